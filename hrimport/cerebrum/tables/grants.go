package tables

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"dfoimport/internal/postgres"
)

// grants lists privileges by table or sequence.
type grants map[string]string

// writeGrants is what the writer needs beyond SELECT and its logs.
var writeGrants = grants{
	"entity_id_seq":             "USAGE",
	"entity_info":               "INSERT",
	"entity_name":               "INSERT",
	"person_affiliation":        "INSERT",
	"person_info":               "INSERT UPDATE",
	"group_info":                "INSERT UPDATE",
	"person_affiliation_source": "INSERT UPDATE",
	"account_type":              "INSERT UPDATE",
	"entity_contact_info":       "INSERT DELETE",
	"group_member":              "INSERT DELETE",
	"entity_external_id":        "INSERT UPDATE DELETE",
	"person_name":               "INSERT UPDATE DELETE",
	"entity_language_name":      "INSERT UPDATE DELETE",
}

var taskGrants = grants{"task_queue": "SELECT INSERT UPDATE"}

// RequireGrants fails unless the database user may make every write.
func (t *Tx) RequireGrants(ctx context.Context) error {
	needed := maps.Clone(writeGrants)
	if t.settings.WritesEmployments() {
		needed[Employments.Name] = "SELECT INSERT UPDATE DELETE"
	}
	for _, log := range t.writing.logs {
		needed[log] = "INSERT"
		needed[log+"_seq"] = "USAGE"
	}
	lacking, err := t.lackingGrants(ctx, needed)
	if err != nil {
		return err
	}
	if len(lacking) > 0 {
		return fmt.Errorf("the database user lacks %s", strings.Join(lacking, ", "))
	}
	return nil
}

func (t *Tx) lackingGrants(ctx context.Context, needed grants) ([]string, error) {
	var rows postgres.Columns
	for name, privileges := range needed {
		for privilege := range strings.FieldsSeq(privileges) {
			rows.Add(name, privilege)
		}
	}
	var lacking []string
	err := rows.Select(ctx, t.tx, &lacking, `
		SELECT privilege || ' on ' || name FROM unnest($1::text[], $2::text[]) AS g (name, privilege)
		WHERE CASE WHEN to_regclass(name) IS NULL THEN true
		           WHEN privilege = 'USAGE' THEN NOT has_sequence_privilege(name, 'USAGE, UPDATE')
		           ELSE NOT has_table_privilege(name, privilege) END
		ORDER BY name, privilege`)
	if err != nil {
		return nil, fmt.Errorf("read our grants: %w", err)
	}
	return lacking, nil
}
