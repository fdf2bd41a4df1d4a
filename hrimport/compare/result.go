package compare

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"time"

	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Basis says what was compared, and what holds for the comparison as a whole.
type Basis struct {
	Institution  string              `json:"institution"`
	Date         calendar.Date       `json:"date"`
	Legacy       legacy.Kind         `json:"legacy"`
	LegacyTaken  time.Time           `json:"legacy_taken,omitzero"`
	Reservations legacy.Reservations `json:"-"`
	// Obstacles are why no unit can be ready, whatever its people show.
	Obstacles []string `json:"obstacles"`
	// Notes are what else a reader must know.
	Notes []string `json:"notes"`
}

// Result is everyone, judged. It needs neither side any more. The names of its fields, and of theirs, are the
// form that it is stored in.
type Result struct {
	Basis
	// Units are the stedkode prefixes that were compared, or none for all.
	Units     []string
	UnitNames map[string]string
	People    []*Person
	Stale     []StaleException

	showsIDs bool
}

// Covers reports whether everyone under a stedkode prefix was compared. The prefix "" is the whole institution.
func (r *Result) Covers(prefix string) bool {
	return len(r.Units) == 0 || intermediate.Stedkode(prefix).Under(r.Units...)
}

// Without returns the result with nothing of one employee in it.
func (r *Result) Without(id intermediate.ID) *Result {
	without := *r
	without.People = slices.DeleteFunc(slices.Clone(r.People), func(p *Person) bool { return p.ID == id })
	without.Stale = nil // They name people by any number, and the next run finds them again.
	return &without
}

// Encode returns the result for the store, masked.
func (r *Result) Encode() ([]byte, error) {
	stored := *r
	if r.showsIDs {
		stored.People = make([]*Person, len(r.People))
		for i, person := range r.People {
			stored.People[i] = person.clone()
			stored.People[i].mask()
		}
	}
	var encoded bytes.Buffer
	zip, _ := gzip.NewWriterLevel(&encoded, gzip.BestSpeed) // It fails only for an unknown level.
	err := errors.Join(gob.NewEncoder(zip).Encode(stored), zip.Close())
	return encoded.Bytes(), err
}

// DecodeResult reads what Encode wrote.
func DecodeResult(encoded []byte) (*Result, error) {
	var result Result
	zip, err := gzip.NewReader(bytes.NewReader(encoded))
	if err == nil {
		err = gob.NewDecoder(zip).Decode(&result)
	}
	if err != nil {
		return nil, fmt.Errorf("read a stored comparison: %w", err)
	}
	for _, person := range result.People {
		for i := range person.Differences {
			difference := &person.Differences[i]
			if reason := ReasonNamed(difference.Code); reason != nil {
				difference.rank = reason.rank
			}
		}
	}
	return &result, nil
}
