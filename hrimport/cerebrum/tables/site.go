package tables

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lib/pq"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

const schemaVersion = "0.9.23"

// The domains in which an entity can have a name.
const (
	groupNames   = "group_names"
	accountNames = "account_names"
)

// module is an optional part of Cerebrum's schema, and the version of it that we know.
type module struct{ name, version string }

var logModules = map[string]module{
	"change_log": {"changelog", "1.6"},
	"audit_log":  {"auditlog", "1.0"},
	"events":     {"events", "1.1"},
	"event_log":  {"eventlog", "1.2"},
}

var (
	taskModule       = module{"task_queue", "1.1"}
	employmentModule = module{"employment", "1.0"}
)

// IsLog reports whether a table is one of the logs that we can write.
func IsLog(table string) bool { return logModules[table] != module{} }

// writing is what only a write needs to know of the installation.
type writing struct {
	logs []string
	// operator is the account in whose name we write.
	operator int64
}

// Logs returns the logs that a write goes to.
func (t *Tx) Logs() []string { return t.writing.logs }

func (t *Tx) readSite(ctx context.Context) error {
	t.Site = &plan.Site{Settings: t.settings, Units: plan.NewUnits(), Roles: map[intermediate.Role]bool{}}
	if err := t.tx.GetContext(ctx, &t.Site.Today, `SELECT current_date`); err != nil {
		return err
	}

	t.codes = codes{numbers: map[codeName]int{}, names: map[codeNumber]string{}}
	err := t.readCodes(ctx, entityTypes, sources, idTypes, nameVariants, titleKinds, languages, contactTypes, genders,
		affiliations, statuses, groupTypes, visibilities, domains, spreads)
	if err != nil {
		return err
	}
	for code := range t.codes.numbers {
		if code.table == statuses {
			kind, status, _ := strings.Cut(code.name, "/")
			t.Site.Roles[intermediate.Role{Type: kind, Status: status}] = true
		}
	}
	return t.readUnits(ctx)
}

func (t *Tx) readUnits(ctx context.Context) error {
	type row struct {
		Unit  int64  `db:"unit"`
		Value string `db:"value"`
	}
	stedkoder, err := postgres.Select[row](ctx, t.tx, `
		SELECT ou_id AS unit, to_char(fakultet * 10000 + institutt * 100 + avdeling, 'FM000000') AS value FROM stedkode`)
	if err != nil {
		return fmt.Errorf("read Cerebrum's units: %w", err)
	}
	for _, row := range stedkoder {
		t.Site.Units.AddStedkode(row.Unit, intermediate.Stedkode(row.Value))
	}

	dfoIDs, err := postgres.Select[row](ctx, t.tx, `
		SELECT DISTINCT entity_id AS unit, external_id AS value FROM entity_external_id WHERE id_type = $1`,
		t.code(idTypes, "DFO_OU_ID"))
	if err != nil {
		return fmt.Errorf("read the DFØ ids of Cerebrum's units: %w", err)
	}
	for _, row := range dfoIDs {
		if id, err := intermediate.ParseID(row.Value); err == nil {
			t.Site.Units.AddDFOID(row.Unit, id)
		}
	}
	return nil
}

// prepareWriting refuses an installation that we cannot write to correctly.
func (t *Tx) prepareWriting(ctx context.Context) error {
	versions, err := t.readVersions(ctx)
	if err != nil {
		return err
	}
	if version := versions["cerebrum_database_schema_version"]; version != schemaVersion {
		return fmt.Errorf("the schema version is %q, and this release can only write to %s", version, schemaVersion)
	}

	t.writing = &writing{}
	if t.writing.logs, err = t.chooseLogs(ctx, versions); err != nil {
		return err
	}
	if len(t.writing.logs) > 0 {
		if err := t.readCodes(ctx, entityTypes, changeTypes); err != nil {
			return err
		}
	}
	if err := t.requireCodes(); err != nil {
		return err
	}
	if versions[taskModule.name] == taskModule.version {
		lacking, err := t.lackingGrants(ctx, taskGrants)
		if err != nil {
			return err
		}
		t.Site.CanQueueTasks = len(lacking) == 0
	}
	if version := versions[employmentModule.name]; t.settings.WritesEmployments() && version != employmentModule.version {
		return &UnfitError{
			Problem: fmt.Sprintf("the module employment has version %q, and not %s", version, employmentModule.version),
			Remedy:  "Set `cerebrum.employments` to false.",
		}
	}
	hasLegacyGroup, err := t.HasGroup(ctx, string(t.settings.LegacyReservationGroup))
	if err != nil {
		return err
	}
	if !hasLegacyGroup {
		t.Site.Settings.LegacyReservationGroup = ""
	}
	return t.findOperator(ctx)
}

func (t *Tx) readVersions(ctx context.Context) (map[string]string, error) {
	type row struct{ Name, Value string }
	rows, err := postgres.Select[row](ctx, t.tx, `SELECT name, value FROM cerebrum_metainfo`)
	if err != nil {
		return nil, fmt.Errorf("read Cerebrum's version: %w", err)
	}
	versions := map[string]string{}
	for _, row := range rows {
		versions[strings.TrimPrefix(row.Name, "sqlmodule_")] = row.Value
	}
	return versions, nil
}

func (t *Tx) chooseLogs(ctx context.Context, versions map[string]string) (logs []string, err error) {
	logs = slices.Clone(t.settings.Logs)
	if logs == nil {
		logs, err = postgres.Select[string](ctx, t.tx,
			`SELECT log FROM unnest($1::text[]) AS log WHERE to_regclass(log) IS NOT NULL`,
			pq.StringArray(slices.Collect(maps.Keys(logModules))))
		if err != nil {
			return nil, fmt.Errorf("look for Cerebrum's logs: %w", err)
		}
	}
	for _, log := range logs {
		known := logModules[log]
		if version := versions[known.name]; version != "" && version != known.version {
			return nil, fmt.Errorf("the module %s has schema version %q, and this release can only write to %s",
				known.name, version, known.version)
		}
	}
	slices.Sort(logs)
	return logs, nil
}

func (t *Tx) findOperator(ctx context.Context) error {
	found, err := t.named(ctx, accountNames, t.settings.InitialAccount)
	if err != nil {
		return err
	}
	if found == 0 {
		return fmt.Errorf("there is no account %s; set cerebrum.initial_account to the site's INITIAL_ACCOUNTNAME",
			t.settings.InitialAccount)
	}
	t.writing.operator = found
	return nil
}

// HasGroup reports whether there is a group with that name.
func (t *Tx) HasGroup(ctx context.Context, name string) (bool, error) {
	id, err := t.named(ctx, groupNames, name)
	return id != 0, err
}

// named returns the entity with a name, or 0.
func (t *Tx) named(ctx context.Context, domain, name string) (int64, error) {
	var id int64
	err := t.tx.GetContext(ctx, &id, `
		SELECT coalesce(min(entity_id), 0) FROM entity_name WHERE (value_domain, entity_name) = ($1, $2)`,
		t.code(domains, domain), name)
	if err != nil {
		return 0, fmt.Errorf("look for %s in Cerebrum: %w", name, err)
	}
	return id, nil
}
