package dfo

import (
	"maps"
	"slices"

	"dfoimport/intermediate"
	"dfoimport/internal/lenient"
)

// Masked returns the snapshot with national ids, passport numbers and private phone numbers hidden.
func (s *Snapshot) Masked() *Snapshot {
	masked := *s
	masked.Today = s.Today.masked()
	masked.Later = s.Later.masked()
	return &masked
}

func (a *Answer) masked() *Answer {
	if a == nil {
		return nil
	}
	e := *a.Employee
	e.NationalID = hidden(e.NationalID, intermediate.Mask)
	e.PrivateMobile = hidden(e.PrivateMobile, intermediate.Mask)
	e.OtherIDs = slices.Clone(e.OtherIDs)
	for i, id := range e.OtherIDs {
		e.OtherIDs[i].Number = hidden(id.Number, intermediate.Mask)
	}

	// A national id turns up in any field that takes free text.
	for _, freeText := range []*lenient.Value{&e.FirstName, &e.LastName, &e.BirthDate, &e.Title, &e.Phone, &e.Mobile} {
		*freeText = hidden(*freeText, intermediate.Scrub)
	}
	e.Extra = maps.Clone(e.Extra)
	for field, value := range e.Extra {
		e.Extra[field] = hidden(value, intermediate.Scrub)
	}
	return &Answer{Employee: &e, Positions: a.Positions}
}

func hidden(value lenient.Value, hide func(string) string) lenient.Value {
	if text := hide(value.String()); text != value.String() {
		return lenient.Of(text)
	}
	return value
}
