package plan

import (
	"maps"
	"slices"
	"strings"

	"dfoimport/internal/calendar"
)

// Plan is the rows that bring one person to a target, in the order in which Cerebrum logs them.
type Plan struct {
	Person  *Person
	Changes []Change
	// BirthDate and Gender are what the person is to have.
	BirthDate calendar.Date
	Gender    string
	// Confirm are live affiliations of ours whose last_date is to move to today.
	Confirm []Place
	// Groups are to exist, with our settings.
	Groups []string
	// Mailboxes are the accounts whose mail addresses Cerebrum would now recompute.
	Mailboxes []*Account
	// Affiliations are the person's rows from all sources, as they will be.
	Affiliations []Affiliation

	site        *Site
	target      target
	differences []difference
}

func (s *Site) plan(person *Person, wanted target) *Plan {
	plan := &Plan{Person: person, site: s, target: wanted, Gender: wanted.values[genderSlot]}
	plan.BirthDate, _ = calendar.Parse(wanted.values[birthDateSlot]) // It fails only for "", which is no date.
	plan.differences = slices.DeleteFunc(person.values().differences(wanted.values), func(d difference) bool {
		// They are a member already. Resetting the group's type makes it count.
		return d.Kind == groupKind && slices.Contains(person.Lookalikes, d.Name)
	})

	plan.planPerson()
	plan.planIDs()
	plan.planNames()
	plan.planTitles()
	plan.planPhones()
	plan.planAffiliations()
	plan.planGroups()
	plan.planAccountTypes()
	plan.planEmployments()
	return plan
}

// Claims returns the ids that the plan gives the person.
func (p *Plan) Claims() []ExternalID {
	var ids []ExternalID
	for kind, value := range p.target.ids {
		if value != "" {
			ids = append(ids, ExternalID{kind, value})
		}
	}
	return ids
}

func (p *Plan) add(change Change) { p.Changes = append(p.Changes, change) }

func (p *Plan) differencesIn(kind slotKind) []difference {
	var found []difference
	for _, d := range p.differences {
		if d.Kind == kind {
			found = append(found, d)
		}
	}
	return found
}

// byPresence picks the type for a value that comes, changes or goes.
func byPresence(had, has bool, add, modify, remove ChangeType) ChangeType {
	switch {
	case !had:
		return add
	case !has:
		return remove
	}
	return modify
}

func (p *Plan) planPerson() {
	before := strings.TrimSpace(p.Person.BirthDate.String() + " " + p.Person.Gender)
	after := strings.TrimSpace(p.BirthDate.String() + " " + p.Gender)
	switch {
	case p.Person.ID == 0:
		p.add(Change{Type: EntityCreate})
		p.add(Change{Type: PersonCreate, New: after})
	case before != after:
		p.add(Change{Type: PersonModify, Old: before, New: after})
	}
}

func (p *Plan) planIDs() {
	for _, kind := range slices.Sorted(maps.Keys(p.target.ids)) {
		key := Sourced{OurSource, kind}
		old := p.Person.IDs[key]
		wanted := p.target.ids[kind]
		if old != wanted {
			changeType := byPresence(old != "", wanted != "", IDAdd, IDModify, IDRemove)
			p.add(Change{Type: changeType, Sourced: key, Old: old, New: wanted})
		}
	}
}

func (p *Plan) planTitles() {
	titles := p.differencesIn(titleKind)
	for _, turn := range []ChangeType{TitleRemove, TitleModify, TitleAdd} {
		for _, d := range titles {
			if turn == byPresence(d.old != "", d.new != "", TitleAdd, TitleModify, TitleRemove) {
				p.add(Change{Type: turn, Sourced: Sourced{Kind: d.Name}, Language: d.Language, Old: d.old, New: d.new})
			}
		}
	}
}

// planPhones updates nothing in place, since Cerebrum does not.
func (p *Plan) planPhones() {
	phones := p.differencesIn(phoneKind)
	for _, d := range phones {
		if d.old != "" {
			p.add(Change{Type: ContactRemove, Sourced: Sourced{OurSource, d.Name}, Old: d.old})
		}
	}
	for _, d := range phones {
		if d.new != "" {
			p.add(Change{Type: ContactAdd, Sourced: Sourced{OurSource, d.Name}, New: d.new})
		}
	}
}

func (p *Plan) planGroups() {
	var reservations, leaderships []difference
	for _, d := range p.differencesIn(groupKind) {
		if p.site.isLeadership(d.slot) {
			leaderships = append(leaderships, d)
		} else {
			reservations = append(reservations, d)
		}
	}
	p.planMemberships(reservations)
	p.planMemberships(leaderships)

	// Cerebrum's own import makes the reservation group even if nobody is reserved.
	if group := p.site.Settings.ReservationGroup; group != "" {
		p.Groups = append(p.Groups, string(group))
	}
	for key, value := range p.target.values {
		if key.Kind == groupKind && value == member {
			p.Groups = append(p.Groups, key.Name)
		}
	}
}

// planMemberships joins before it leaves, so that a leader who moves is never without a group.
func (p *Plan) planMemberships(groups []difference) {
	for _, d := range groups {
		if d.new == member {
			p.add(Change{Type: MemberAdd, Sourced: Sourced{Kind: d.Name}, New: member})
		}
	}
	for _, d := range groups {
		if d.new != member {
			p.add(Change{Type: MemberRemove, Sourced: Sourced{Kind: d.Name}, Old: member})
		}
	}
}

func (p *Plan) joinedGroups() []string {
	var groups []string
	for _, change := range p.Changes {
		if change.Type == MemberAdd {
			groups = append(groups, change.Kind)
		}
	}
	return groups
}

func (p *Plan) noteMailboxes(accounts ...*Account) {
	for _, account := range accounts {
		if !slices.Contains(p.Mailboxes, account) {
			p.Mailboxes = append(p.Mailboxes, account)
		}
	}
}
