package cerebrum

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// Leftover is a live SAP affiliation in a unit where nothing maintains it any more.
type Leftover struct {
	Person      int64                 `json:"person_id"`
	Name        string                `json:"name"`
	Affiliation string                `json:"affiliation"`
	Stedkode    intermediate.Stedkode `json:"stedkode"`
	Why         string                `json:"why"`

	place place
}

// listLeftovers also brings their cases up to date.
func (w *Writer) listLeftovers(ctx context.Context) (leftovers []Leftover, err error) {
	units, err := w.store.CutoverUnits(ctx)
	if slices.ContainsFunc(units, func(unit store.CutoverUnit) bool { return unit.State == store.Retired }) {
		err = readOnly(ctx, w.db, func(tx *sqlx.Tx) error {
			s, err := readSite(ctx, tx, w.config)
			if err == nil {
				leftovers, err = s.leftovers(ctx, tx, units)
			}
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	cases := make([]hrimport.Case, len(leftovers))
	for i, l := range leftovers {
		cases[i] = hrimport.Case{Cause: hrimport.Leftover, Subject: string(l.Stedkode), Detail: fmt.Sprintf("person %d %s, %s: %s", l.Person, l.Name, l.Affiliation, l.Why)}
	}
	return leftovers, w.store.SetLeftovers(ctx, cases)
}

func (s *site) leftovers(ctx context.Context, tx *sqlx.Tx, units Units) (leftovers []Leftover, err error) {
	var retired pq.Int64Array
	for unit, stedkode := range s.stedkoder {
		if units.at(string(stedkode)).State == store.Retired {
			retired = append(retired, unit)
		}
	}
	var l Leftover
	var kind, status int
	var replaced bool
	err = each(ctx, tx, `
		SELECT a.person_id, coalesce(name, ''), ou_id, affiliation, coalesce(status, 0),
		       EXISTS (SELECT FROM person_affiliation_source WHERE (person_id, ou_id, affiliation, source_system) = (a.person_id, a.ou_id, a.affiliation, $5))
		FROM person_affiliation_source a
		LEFT JOIN person_name n ON (n.person_id, n.source_system, name_variant) = (a.person_id, $3, $4)
		WHERE a.source_system = $1 AND ou_id = ANY ($2) AND `+isLive+` ORDER BY 1, 3, 4`,
		[]any{s.code(sources, LegacySource), retired, s.code(sources, cachedSource), s.code(nameVariants, fullName), s.code(sources, OurSource)},
		[]any{&l.Person, &l.Name, &l.place.Unit, &kind, &status, &replaced}, func() {
			l.place.Type, l.Stedkode = s.name(affiliations, kind), s.stedkoder[l.place.Unit]
			l.Affiliation = cmp.Or(s.name(statuses, status), l.place.Type)
			if l.Why = "nothing replaces it"; replaced {
				l.Why = fmt.Sprintf("replaced; ends once we have maintained the person for %d days", units.at(string(l.Stedkode)).AfterDays)
			}
			leftovers = append(leftovers, l)
		})
	return leftovers, err
}
