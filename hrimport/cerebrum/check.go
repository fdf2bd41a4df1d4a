package cerebrum

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"dfoimport/internal/postgres"
)

// grants lists what the writer needs beyond SELECT and its logs.
var grants = map[string]string{
	"entity_info": "INSERT", "entity_name": "INSERT", "person_affiliation": "INSERT",
	"person_info": "INSERT UPDATE", "group_info": "INSERT UPDATE", "person_affiliation_source": "INSERT UPDATE", "account_type": "INSERT UPDATE",
	"entity_external_id": "INSERT UPDATE DELETE", "person_name": "INSERT UPDATE DELETE", "entity_language_name": "INSERT UPDATE DELETE",
	"entity_contact_info": "INSERT DELETE", "group_member": "INSERT DELETE", "entity_id_seq": "USAGE",
}

// Check tests the schema, the codes and, if we may write, the grants. It returns the logs that we would write.
func (w *Writer) Check(ctx context.Context) (logs []string, err error) {
	err = readOnly(ctx, w.db, func(tx *sqlx.Tx) error {
		s, err := readSiteForWriting(ctx, tx, w.config)
		if err != nil {
			return err
		}
		if logs = slices.Sorted(slices.Values(s.logTables)); w.config.Write.IsNone() {
			return nil
		}
		needed := maps.Clone(grants)
		for _, log := range logs {
			needed[log], needed[log+"_seq"] = "INSERT", "USAGE"
		}
		var privileges postgres.Columns
		for name, all := range needed {
			for privilege := range strings.FieldsSeq(all) {
				privileges.Add(name, privilege)
			}
		}
		var lacking []string
		err = privileges.Select(ctx, tx, &lacking, `
			SELECT privilege || ' on ' || name FROM unnest($1::text[], $2::text[]) AS g (name, privilege)
			WHERE NOT CASE privilege WHEN 'USAGE' THEN has_sequence_privilege(name, 'USAGE, UPDATE') ELSE has_table_privilege(name, privilege) END
			ORDER BY name, privilege`)
		if len(lacking) > 0 {
			return errors.New("the database user lacks " + strings.Join(lacking, ", "))
		}
		return err
	})
	return logs, err
}

// Warnings returns what should be looked into before a unit is enrolled. A query that fails gives no sign
// either way: the site may have no change log, and Check reports the rest.
func (w *Writer) Warnings(ctx context.Context) (warnings []string) {
	warnIf := func(warning, condition string, parameters ...any) {
		var holds bool
		if w.db.GetContext(ctx, &holds, "SELECT "+condition, parameters...) == nil && holds {
			warnings = append(warnings, warning)
		}
	}
	warnIf("Cerebrum's own DFØ import has made changes in the last day. It must be stopped before any unit is enrolled.", `
		EXISTS (SELECT FROM (SELECT tstamp, change_program FROM change_log ORDER BY change_id DESC LIMIT 50000) AS recent
		        WHERE change_program LIKE 'Cerebrum.modules.no.dfo%' AND tstamp > now() - interval '1 day')`)
	for _, role := range w.store.Profile().Roles() {
		warnIf("The profile gives "+role+", which Cerebrum has no code for. Is it misspelt?",
			`NOT EXISTS (SELECT FROM person_aff_status_code JOIN person_affiliation_code ON code = affiliation WHERE code_str || '/' || status_str = $1)`, role)
	}
	if group := string(w.config.LegacyReservationGroup); group != "" && !w.config.Write.IsAll() {
		warnIf("Cerebrum has no group "+group+". Set cerebrum.legacy_reservation_group to the one that the publishing jobs read, or to off.",
			`NOT EXISTS (SELECT FROM entity_name WHERE entity_name = $1)`, group)
	}
	return warnings
}
