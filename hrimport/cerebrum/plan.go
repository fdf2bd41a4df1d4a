package cerebrum

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// plan is the difference between a person and a target, in the order in which Cerebrum logs it. Making one does no I/O.
type plan struct {
	*site
	person *person
	target target

	differences []difference
	changes     []change
	// unconfirmed means that a live affiliation's last_date is to move to today.
	unconfirmed bool
	// mailboxes are the accounts whose addresses Cerebrum would now have recomputed.
	mailboxes []string
}

func (s *site) plan(p *person, t target) *plan {
	pl := &plan{site: s, person: p, target: t, differences: p.values().differences(t.values)}
	pl.differences = slices.DeleteFunc(pl.differences, func(d difference) bool { return d.Kind == groupSlot && slices.Contains(p.lookalikes, d.Name) })
	pl.planPerson()
	for _, kind := range slices.Sorted(maps.Keys(t.ids)) {
		if key := (sourced{OurSource, kind}); p.ids[key] != t.ids[kind] {
			pl.add(change{is: byPresence(p.ids[key], t.ids[kind], idAdd, idModify, idRemove), sourced: key, old: p.ids[key], new: t.ids[kind]})
		}
	}
	pl.planNames()
	pl.planValues(titleSlot, func(d difference) bool { return d.new == "" }, titleRemove)
	pl.planValues(titleSlot, func(d difference) bool { return d.old != "" && d.new != "" }, titleModify)
	pl.planValues(titleSlot, func(d difference) bool { return d.old == "" }, titleAdd)
	pl.planValues(phoneSlot, func(d difference) bool { return d.old != "" }, contactRemove)
	pl.planValues(phoneSlot, func(d difference) bool { return d.new != "" }, contactAdd)
	after := pl.planAffiliations()
	for _, leaders := range []bool{false, true} {
		pl.planValues(groupSlot, func(d difference) bool { return s.isLeaderGroup(d.Name) == leaders && d.new != "" }, memberAdd)
		pl.planValues(groupSlot, func(d difference) bool { return s.isLeaderGroup(d.Name) == leaders && d.new == "" }, memberRemove)
	}
	pl.planAccountTypes(after)
	return pl
}

func (pl *plan) add(c change) { pl.changes = append(pl.changes, c) }

func (pl *plan) planPerson() {
	show := func(v values) string {
		return strings.TrimSpace(v[slot{Kind: birthDateSlot}] + " " + v[slot{Kind: genderSlot}])
	}
	if pl.person.id == 0 {
		pl.add(change{is: entityCreate})
		pl.add(change{is: personCreate, new: show(pl.target.values)})
	} else if slices.ContainsFunc(pl.differences, func(d difference) bool { return d.Kind == birthDateSlot || d.Kind == genderSlot }) {
		pl.add(change{is: personModify, old: show(pl.person.values()), new: show(pl.target.values)})
	}
}

func (pl *plan) planValues(kind slotKind, applies func(difference) bool, is changeType) {
	for _, d := range pl.differences {
		if d.Kind != kind || !applies(d) {
			continue
		}
		c := change{is: is, sourced: sourced{kind: d.Name}, language: d.Language, old: d.old, new: d.new}
		switch is {
		case contactRemove:
			c.source, c.new = OurSource, ""
		case contactAdd:
			c.source, c.old = OurSource, ""
		default:
		}
		pl.add(c)
	}
}

func (pl *plan) planNames() {
	names := maps.Clone(pl.person.names)
	set := func(key sourced, value string) (changed bool) {
		old, present := names[key]
		if old == value {
			return false
		}
		is := byPresence(old, value, nameAdd, nameModify, nameRemove)
		if present && is == nameAdd {
			is = nameModify
		}
		pl.add(change{is: is, sourced: key, old: old, new: value})
		if names[key] = value; value == "" {
			delete(names, key)
		}
		return true
	}
	planned := len(pl.changes)
	for _, variant := range []string{firstName, lastName} {
		set(sourced{OurSource, variant}, pl.target.values[slot{Kind: nameSlot, Name: variant}])
	}
	full, first, last := cachedName(names, pl.NameOrder)
	if len(pl.changes) == planned || full == "" {
		return
	}
	changed := []bool{set(sourced{cachedSource, fullName}, full), set(sourced{cachedSource, firstName}, first), set(sourced{cachedSource, lastName}, last)}
	if slices.Contains(changed, true) {
		pl.noteMailboxes(pl.person.accounts...)
	}
}

// cachedName returns the name on display, or "" if no source in the order has a whole one.
func cachedName(names map[sourced]string, order []string) (full, first, last string) {
	joined := func(source string) string {
		first, hasFirst := names[sourced{source, firstName}]
		if last, hasLast := names[sourced{source, lastName}]; hasFirst && hasLast {
			return strings.TrimPrefix(first+" "+last, " ")
		}
		return ""
	}
	for _, source := range order {
		if full == "" {
			full = cmp.Or(names[sourced{source, fullName}], joined(source))
		}
		if full != "" && joined(source) == full {
			return full, names[sourced{source, firstName}], names[sourced{source, lastName}]
		}
	}
	if words := strings.Fields(full); len(words) > 1 {
		return full, strings.Join(words[:len(words)-1], " "), words[len(words)-1]
	}
	return full, "", ""
}

func (pl *plan) noteMailboxes(accounts ...*account) {
	for _, a := range accounts {
		hasMail := slices.ContainsFunc(pl.MailSpreads, func(part string) bool {
			return strings.Contains(strings.ToLower(strings.Join(a.spreads, "\n")), strings.ToLower(part))
		})
		if hasMail && !a.expired && !slices.Contains(pl.mailboxes, a.name) {
			pl.mailboxes = append(pl.mailboxes, a.name)
		}
	}
}
