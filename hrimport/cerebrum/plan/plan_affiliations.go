package plan

import "slices"

const precedenceStep = 5

func (p *Plan) planAffiliations() {
	p.Affiliations = slices.Clone(p.Person.Affiliations)
	p.endAffiliations()
	added := p.addAffiliations()

	// The highest moves first, since precedences must be unique after each update.
	for i, old := range slices.Backward(p.Person.Affiliations) {
		if now := p.Affiliations[i]; now.Precedence != old.Precedence {
			p.add(Change{Type: PrecedenceMove, Affiliation: now, OldNumber: old.Precedence, NewNumber: now.Precedence})
		}
	}
	for _, i := range added {
		if !slices.Contains(p.Person.Places, p.Affiliations[i].Place) {
			p.add(Change{Type: PlaceAdd, Affiliation: p.Affiliations[i]})
		}
		p.add(Change{Type: AffiliationAdd, Affiliation: p.Affiliations[i]})
	}
}

// endAffiliations also ends one whose status changes. It is then added again, as in Cerebrum's own import.
func (p *Plan) endAffiliations() {
	for i, row := range p.Affiliations {
		isWanted := slices.ContainsFunc(p.target.affiliations, func(a Affiliation) bool {
			return a.Place == row.Place && a.Status == row.Status
		})
		isUnwanted := row.Source == OurSource && !isWanted
		isRetired := row.Source == LegacySource && slices.Contains(p.target.retire, row.Place)
		if row.Live && (isUnwanted || isRetired) {
			p.Affiliations[i].Live = false
			p.add(Change{Type: AffiliationRemove, Affiliation: row})
		}
	}
}

// addAffiliations returns the indexes of the rows that it has made or revived.
func (p *Plan) addAffiliations() (added []int) {
	for _, wanted := range p.target.affiliations {
		i := slices.IndexFunc(p.Affiliations, wanted.isSameRow)
		if i >= 0 && p.Affiliations[i].Live {
			if p.Affiliations[i].Confirmed < p.site.Today {
				p.Confirm = append(p.Confirm, wanted.Place)
			}
			continue
		}
		if i < 0 {
			wanted.Precedence = p.newPrecedence(p.site.Settings.Precedence.For(wanted.Role()))
			i = len(p.Affiliations)
			p.Affiliations = append(p.Affiliations, wanted)
		}
		p.Affiliations[i].Status = wanted.Status
		p.Affiliations[i].Live = true
		added = append(added, i)
	}
	for i, row := range p.Affiliations {
		if row.Source == LegacySource && !row.Live && slices.Contains(p.target.revive, row.Place) {
			p.Affiliations[i].Live = true
			added = append(added, i)
		}
	}
	return added
}

// newPrecedence takes [number], [low, high] or [low, high, step]. Every row of the person counts, ended ones
// too. With [200, 300], a person who has 50 and 212 gets 217, and one who has only 50 gets 200.
func (p *Plan) newPrecedence(rule []int) int {
	if len(rule) == 1 {
		return p.makeRoomAt(rule[0])
	}
	step := precedenceStep
	if len(rule) == 3 {
		step = rule[2]
	}
	number := rule[0]
	for _, row := range p.Affiliations {
		if row.Precedence < rule[1] {
			number = max(number, row.Precedence)
		}
	}
	for p.rowWith(number) >= 0 {
		number += step
	}
	return number
}

// makeRoomAt moves the rows in the way up by one. Rows that this plan has added stay ahead.
func (p *Plan) makeRoomAt(number int) int {
	for p.rowWith(number) >= len(p.Person.Affiliations) {
		number++
	}
	free := number
	for p.rowWith(free) >= 0 {
		free++
	}
	for ; free > number; free-- {
		p.Affiliations[p.rowWith(free-1)].Precedence = free
	}
	return number
}

func (p *Plan) rowWith(precedence int) int {
	return slices.IndexFunc(p.Affiliations, func(row Affiliation) bool { return row.Precedence == precedence })
}

// foremost returns the chosen row with the lowest precedence.
func foremost(rows []Affiliation, chosen func(Affiliation) bool) (first Affiliation, found bool) {
	for _, row := range rows {
		if chosen(row) && (!found || row.Precedence < first.Precedence) {
			first = row
			found = true
		}
	}
	return first, found
}
