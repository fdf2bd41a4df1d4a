package cerebrum

import (
	"cmp"
	"slices"

	"dfoimport/intermediate"
)

const (
	precedenceStep = 5
	priorityStep   = 5
	// priorityRangeStep is the step inside a configured range.
	priorityRangeStep = 2
)

func sameRow(a sourceAffiliation) func(sourceAffiliation) bool {
	return func(b sourceAffiliation) bool { return a.place == b.place && a.source == b.source }
}

// planAffiliations returns the person's rows as they will be.
func (pl *plan) planAffiliations() []sourceAffiliation {
	before := pl.person.affiliations
	rows := slices.Clone(before)
	for i, row := range rows {
		wanted := slices.ContainsFunc(pl.target.affiliations, func(a sourceAffiliation) bool { return a.place == row.place && a.status == row.status })
		ends := (row.source == OurSource && !wanted) || (row.source == LegacySource && slices.Contains(pl.target.retire, row.place))
		if row.live && ends {
			rows[i].live = false
			pl.add(change{is: affiliationRemove, affiliation: row})
		}
	}

	var added []int
	for _, wanted := range pl.target.affiliations {
		i := slices.IndexFunc(rows, sameRow(wanted))
		if i < 0 {
			wanted.precedence = newPrecedence(rows, len(before), ruleFor(pl.Precedence, wanted.role()))
			i, rows = len(rows), append(rows, wanted)
		} else if rows[i].live {
			pl.unconfirmed = pl.unconfirmed || rows[i].confirmed < pl.today
			continue
		}
		rows[i].status, rows[i].live, added = wanted.status, true, append(added, i)
	}
	for i, row := range rows {
		if row.source == LegacySource && !row.live && slices.Contains(pl.target.revive, row.place) {
			rows[i].live, added = true, append(added, i)
		}
	}

	// The highest moves first, since precedences must be unique after each update.
	for i, old := range slices.Backward(before) {
		if rows[i].precedence != old.precedence {
			pl.add(change{is: precedenceMove, affiliation: rows[i], oldNumber: old.precedence})
		}
	}
	for _, i := range added {
		if !slices.Contains(pl.person.places, rows[i].place) {
			pl.add(change{is: placeAdd, affiliation: rows[i]})
		}
		pl.add(change{is: affiliationAdd, affiliation: rows[i]})
	}
	return rows
}

// newPrecedence counts every row of the person, deleted ones too. For a rule with a single number it moves
// those in the way up. Rows from firstNew on were added by this plan, and stay ahead.
func newPrecedence(rows []sourceAffiliation, firstNew int, rule []int) int {
	holder := func(number int) int {
		return slices.IndexFunc(rows, func(row sourceAffiliation) bool { return row.precedence == number })
	}
	number := rule[0]
	if len(rule) == 1 {
		for holder(number) >= firstNew {
			number++
		}
		free := number
		for holder(free) >= 0 {
			free++
		}
		for ; free > number; free-- {
			rows[holder(free-1)].precedence = free
		}
		return number
	}
	step := precedenceStep
	if len(rule) == 3 {
		step = rule[2]
	}
	for _, row := range rows {
		if row.precedence < rule[1] {
			number = max(number, row.precedence)
		}
	}
	for holder(number) >= 0 {
		number += step
	}
	return number
}

// planAccountTypes follows a change of employment on a person's only account, if that is purely an employee's.
func (pl *plan) planAccountTypes(after []sourceAffiliation) {
	unexpired := slices.DeleteFunc(slices.Clone(pl.person.accounts), func(a *account) bool { return a.expired })
	if len(unexpired) != 1 || slices.ContainsFunc(unexpired[0].types, func(t accountType) bool { return !followsDFO(t, after) }) {
		return
	}
	only := unexpired[0]
	var taken []int
	for _, a := range pl.person.accounts {
		for _, t := range a.types {
			taken = append(taken, t.priority)
		}
	}
	for _, c := range pl.changes {
		if c.affiliation.source != OurSource || c.affiliation.Type != intermediate.Employed {
			continue
		}
		write := change{affiliation: c.affiliation, account: only}
		switch i := slices.IndexFunc(only.types, func(t accountType) bool { return t.Unit == c.affiliation.Unit }); {
		case c.is == affiliationRemove && i >= 0 && len(only.types) > 1:
			write.is, write.oldNumber = accountTypeModify, only.types[i].priority
		case c.is == affiliationAdd && i < 0:
			write.is = accountTypeAdd
		default:
			continue
		}
		write.affiliation.precedence = newPriority(taken, ruleFor(pl.AccountPriorities, c.affiliation.role()))
		taken = append(taken, write.affiliation.precedence)
		pl.add(write)
		pl.noteMailboxes(only)
	}
}

func followsDFO(t accountType, rows []sourceAffiliation) bool {
	here := slices.DeleteFunc(slices.Clone(rows), func(row sourceAffiliation) bool { return !row.live || row.Unit != t.Unit })
	byPrecedence := func(a, b sourceAffiliation) int { return cmp.Compare(a.precedence, b.precedence) }
	return t.Type == intermediate.Employed && (len(here) == 0 || slices.MinFunc(here, byPrecedence).source == OurSource)
}

func newPriority(taken, rule []int) int {
	if rule == nil {
		return slices.Max(append([]int{0}, taken...)) + priorityStep
	}
	number, high := rule[0], rule[1]
	for _, priority := range taken {
		if priority < high {
			number = max(number, priority)
		}
	}
	if number += priorityRangeStep; number >= high {
		for number = high - 1; slices.Contains(taken, number); {
			number--
		}
	}
	return number
}
