package store

import (
	"context"
	"time"

	"github.com/lib/pq"

	"dfoimport/hrimport"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/postgres"
)

// Acceptances returns those of the people under some stedkode prefixes or, with none, all. The oldest come first.
func (q queries) Acceptances(ctx context.Context, units []string) ([]hrimport.Acceptance, error) {
	type row struct {
		Employee                                                intermediate.ID
		Number, Name, Reason, Legacy, DFO, Fingerprint, Why, By string
		Units                                                   pq.StringArray
		Expires                                                 calendar.Date
		At                                                      time.Time
	}
	var c conditions
	c.add(len(units) > 0, hasUnitUnder("units"), unitPattern(units))
	rows, err := list[row](ctx, q, "read acceptances", `
		SELECT employee, legacy_id AS number, name, units, reason, legacy_value AS legacy, dfo_value AS dfo,
		       fingerprint, why, expires, accepted_by AS by, accepted_at AS at
		FROM acceptances`+c.where()+` ORDER BY accepted_at, employee, legacy_id, reason`, c.parameters...)

	acceptances := make([]hrimport.Acceptance, len(rows))
	for i, r := range rows {
		acceptances[i] = hrimport.Acceptance{
			ID: r.Employee, LegacyID: r.Number, Name: r.Name, Reason: r.Reason, Legacy: r.Legacy, DFO: r.DFO,
			Fingerprint: r.Fingerprint, Why: r.Why, Expires: r.Expires, By: r.By, At: r.At,
		}
		for _, unit := range r.Units {
			acceptances[i].Units = append(acceptances[i].Units, intermediate.Stedkode(unit))
		}
	}
	return acceptances, err
}

// SaveAcceptances replaces any earlier acceptance of the same values.
func (q queries) SaveAcceptances(ctx context.Context, acceptances []hrimport.Acceptance) error {
	var rows postgres.Columns
	for _, a := range acceptances {
		rows.Add(int64(a.ID), storable(a.LegacyID), a.Reason, a.Fingerprint, storable(a.Name), textArray(a.Units),
			storable(a.Legacy), storable(a.DFO), storable(a.Why), a.Expires, storable(a.By))
	}
	return failed("save acceptances", rows.Exec(ctx, q.db, `
		INSERT INTO acceptances (
			employee, legacy_id, reason, fingerprint, name, units, legacy_value, dfo_value, why, expires, accepted_by)
		SELECT DISTINCT ON (1, 2, 3, 4)
			employee, legacy_id, reason, fingerprint, name, units::text[], legacy, dfo, why, expires, by
		FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[], $7::text[], $8::text[],
		            $9::text[], $10::date[], $11::text[])
			AS a (employee, legacy_id, reason, fingerprint, name, units, legacy, dfo, why, expires, by)
		ON CONFLICT (employee, legacy_id, reason, fingerprint) DO UPDATE SET
			why = excluded.why, expires = excluded.expires, accepted_by = excluded.accepted_by, accepted_at = now()`))
}

// DeleteAcceptances takes some that Acceptances has returned.
func (q queries) DeleteAcceptances(ctx context.Context, acceptances []hrimport.Acceptance) error {
	var rows postgres.Columns
	for _, a := range acceptances {
		rows.Add(int64(a.ID), a.LegacyID, a.Reason, a.Fingerprint)
	}
	return failed("delete acceptances", rows.Exec(ctx, q.db, `
		DELETE FROM acceptances WHERE (employee, legacy_id, reason, fingerprint) IN (
			SELECT * FROM unnest($1::bigint[], $2::text[], $3::text[], $4::text[]))`))
}
