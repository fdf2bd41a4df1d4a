package plan

import (
	"maps"
	"strings"
)

// nameRows holds one source's names by variant. A row that is there may be empty.
type nameRows map[string]string

func (p *Plan) planNames() {
	names := maps.Clone(p.Person.Names)
	ours := ourNames(p.target.values[nameSlot(FirstName)], p.target.values[nameSlot(LastName)])
	if !p.setNames(names, OurSource, ours, FirstName, LastName) {
		return
	}
	cached, _ := cachedNames(names, p.site.Settings.NameOrder)
	if cached == nil {
		cached = p.target.display
	}
	if cached != nil && p.setNames(names, CachedSource, cached, FullName, FirstName, LastName) {
		p.noteMailboxes(p.Person.unexpiredAccounts()...)
	}
}

// ourNames stores a single name as Cerebrum needs it: as the last name, beside a first name that is empty.
func ourNames(first, last string) nameRows {
	switch {
	case first == "" && last == "":
		return nil
	case last == "":
		return nameRows{FirstName: "", LastName: first}
	}
	return nameRows{FirstName: first, LastName: last}
}

// setNames plans the changes to some variants of one source, makes them in names, and reports whether there are any.
func (p *Plan) setNames(names map[Sourced]string, source string, wanted nameRows, variants ...string) (changed bool) {
	for _, variant := range variants {
		key := Sourced{source, variant}
		old, had := names[key]
		name, has := wanted[variant]
		if had == has && old == name {
			continue
		}
		changed = true
		p.add(Change{Type: byPresence(had, has, NameAdd, NameModify, NameRemove), Sourced: key, Old: old, New: name})
		if has {
			names[key] = name
		} else {
			delete(names, key)
		}
	}
	return changed
}

// cachedNames returns the name on display, and the first source in the order that has a whole name.
func cachedNames(names map[Sourced]string, order []string) (cached nameRows, from string) {
	full := ""
	for _, source := range order {
		joined := joinedName(names, source)
		if full == "" {
			from = source
			full = names[Sourced{source, FullName}]
		}
		if full == "" {
			full = joined
		}
		// The parts come from the first source whose parts make up the full name.
		if full != "" && joined == full {
			first := names[Sourced{source, FirstName}]
			last := names[Sourced{source, LastName}]
			return nameRows{FullName: full, FirstName: first, LastName: last}, from
		}
	}

	words := strings.Fields(full)
	switch len(words) {
	case 0:
		return nil, ""
	case 1:
		return nameRows{FullName: full}, from
	}
	last := len(words) - 1
	return nameRows{FullName: full, FirstName: strings.Join(words[:last], " "), LastName: words[last]}, from
}

// joinedName is "" unless the source has both rows.
func joinedName(names map[Sourced]string, source string) string {
	first, hasFirst := names[Sourced{source, FirstName}]
	last, hasLast := names[Sourced{source, LastName}]
	if !hasFirst || !hasLast {
		return ""
	}
	return strings.TrimPrefix(first+" "+last, " ")
}
