package cerebrum

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

const schemaVersion = "0.9.23"

// Code tables.
const (
	entityTypes  = "entity_type_code"
	sources      = "authoritative_system_code"
	idTypes      = "entity_external_id_code"
	nameVariants = "person_name_code"
	titleKinds   = "entity_name_code"
	languages    = "language_code"
	contactTypes = "contact_info_code"
	genders      = "gender_code"
	affiliations = "person_affiliation_code"
	statuses     = "person_aff_status_code" // Named TYPE/status here.
	groupTypes   = "group_type_code"
	visibilities = "group_visibility_code"
	domains      = "value_domain_code"
	spreads      = "spread_code"
	changeTypes  = "change_type" // Named category:type here.
)

// External id types.
const (
	employeeNumber = "DFO_PID"
	nationalID     = "NO_BIRTHNO"
	passport       = "PASSNR"
	legacyNumber   = "NO_SAPNO"
)

// logModules gives the module, and its known version, behind each log table.
var logModules = map[string]struct{ name, version string }{
	"change_log": {"changelog", "1.6"}, "audit_log": {"auditlog", "1.0"}, "events": {"events", "1.1"}, "event_log": {"eventlog", "1.2"},
}

// site is what one transaction knows of the installation. It is read anew each time, since Cerebrum's own
// jobs add codes and units.
type site struct {
	Config
	today calendar.Date
	// codes differ between installations, so everything here is known by name.
	codes map[codeName]int
	names map[codeNumber]string

	stedkoder  map[int64]intermediate.Stedkode
	byStedkode map[intermediate.Stedkode][]int64
	byDFOID    map[intermediate.ID][]int64

	logTables []string
	operator  int64
}

type codeName struct{ table, name string }

type codeNumber struct {
	table  string
	number int
}

func (s *site) code(table, name string) int { return s.codes[codeName{table, name}] }

func (s *site) name(table string, number int) string { return s.names[codeNumber{table, number}] }

// each runs a query, and calls visit after scanning each row into the targets.
func each(ctx context.Context, tx *sqlx.Tx, query string, parameters, targets []any, visit func()) error {
	rows, err := tx.QueryContext(ctx, query, parameters...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

func readSite(ctx context.Context, tx *sqlx.Tx, config Config) (*site, error) {
	s := &site{
		Config: config, codes: map[codeName]int{}, names: map[codeNumber]string{},
		stedkoder: map[int64]intermediate.Stedkode{}, byStedkode: map[intermediate.Stedkode][]int64{}, byDFOID: map[intermediate.ID][]int64{},
	}
	if err := tx.GetContext(ctx, &s.today, `SELECT current_date`); err != nil {
		return nil, err
	}
	queries := []string{
		`SELECT '` + statuses + `', code_str || '/' || status_str, status FROM ` + statuses + ` JOIN ` + affiliations + ` ON code = affiliation`,
	}
	for _, table := range []string{entityTypes, sources, idTypes, nameVariants, titleKinds, languages, contactTypes, genders, affiliations, groupTypes, visibilities, domains} {
		queries = append(queries, fmt.Sprintf(`SELECT '%s', code_str, code FROM %[1]s`, table))
	}
	if err := s.readCodes(ctx, tx, queries...); err != nil {
		return nil, fmt.Errorf("read Cerebrum's codes: %w", err)
	}

	var unit int64
	var text string
	err := each(ctx, tx, `SELECT ou_id, to_char(fakultet * 10000 + institutt * 100 + avdeling, 'FM000000') FROM stedkode`, nil, []any{&unit, &text}, func() {
		stedkode := intermediate.Stedkode(text)
		s.stedkoder[unit], s.byStedkode[stedkode] = stedkode, append(s.byStedkode[stedkode], unit)
	})
	return s, err
}

func (s *site) readCodes(ctx context.Context, tx *sqlx.Tx, queries ...string) error {
	var table, name string
	var number int
	return each(ctx, tx, strings.Join(queries, " UNION ALL "), nil, []any{&table, &name, &number}, func() {
		s.codes[codeName{table, name}], s.names[codeNumber{table, number}] = number, name
	})
}

// readSiteForWriting refuses an installation that we cannot write to correctly.
func readSiteForWriting(ctx context.Context, tx *sqlx.Tx, config Config) (*site, error) {
	logs, err := checkVersions(ctx, tx, config.Logs)
	if err != nil {
		return nil, err
	}
	s, err := readSite(ctx, tx, config)
	if err != nil {
		return nil, err
	}
	s.logTables = logs
	queries := []string{`SELECT '` + spreads + `', code_str, code FROM ` + spreads}
	if len(logs) > 0 {
		queries = append(queries, `SELECT '`+changeTypes+`', category || ':' || type, change_type_id FROM `+changeTypes)
	}
	if err := s.readCodes(ctx, tx, queries...); err != nil {
		return nil, err
	}
	if err := s.checkCodes(); err != nil {
		return nil, err
	}

	var unit int64
	var text string
	err = each(ctx, tx, `SELECT DISTINCT entity_id, external_id FROM entity_external_id WHERE id_type = $1`,
		[]any{s.code(idTypes, "DFO_OU_ID")}, []any{&unit, &text}, func() {
			if id, err := intermediate.ParseID(text); err == nil {
				s.byDFOID[id] = append(s.byDFOID[id], unit)
			}
		})
	if err != nil {
		return nil, err
	}
	err = each(ctx, tx, `SELECT entity_id FROM entity_name WHERE (value_domain, entity_name) = ($1, $2)`,
		[]any{s.code(domains, "account_names"), s.InitialAccount}, []any{&s.operator}, func() {})
	if err == nil && s.operator == 0 {
		err = fmt.Errorf("there is no account %s; set cerebrum.initial_account to the site's INITIAL_ACCOUNTNAME", s.InitialAccount)
	}
	return s, err
}

// checkVersions returns the logs to write.
func checkVersions(ctx context.Context, tx *sqlx.Tx, configured []string) (logs []string, err error) {
	versions := map[string]string{}
	var name, version string
	err = each(ctx, tx, `SELECT name, value FROM cerebrum_metainfo`, nil, []any{&name, &version}, func() {
		versions[strings.TrimPrefix(name, "sqlmodule_")] = version
	})
	if err != nil {
		return nil, fmt.Errorf("read Cerebrum's version: %w", err)
	}
	if version := versions["cerebrum_database_schema_version"]; version != schemaVersion {
		return nil, fmt.Errorf("the schema version is %q, and this release can only write to %s", version, schemaVersion)
	}
	if logs = configured; logs == nil {
		err = tx.SelectContext(ctx, &logs, `SELECT log FROM unnest(string_to_array($1, ' ')) AS log WHERE to_regclass(log) IS NOT NULL`,
			strings.Join(slices.Collect(maps.Keys(logModules)), " "))
	}
	for _, log := range logs {
		if module := logModules[log]; versions[module.name] != "" && versions[module.name] != module.version {
			return nil, fmt.Errorf("the module %s has schema version %q, and this release can only write to %s", module.name, versions[module.name], module.version)
		}
	}
	return logs, err
}

func (s *site) checkCodes() error {
	required := map[string][]string{
		entityTypes: {"person", "group"}, sources: append([]string{OurSource, cachedSource}, s.NameOrder...),
		idTypes:      slices.AppendSeq([]string{employeeNumber, nationalID, passport}, maps.Values(s.ExtraIDs)),
		nameVariants: {firstName, lastName, fullName}, titleKinds: {workTitle, personalTitle}, languages: {"nb", "en"},
		contactTypes: {"PHONE", "MOBILE", "PRIVATEMOBILE"}, genders: {"M", "F", "X"},
		groupTypes: {internalGroup, affiliationGroup}, visibilities: {"A", "I"}, domains: {"group_names", "account_names"},
	}
	if len(s.logTables) > 0 {
		for _, change := range loggedChanges {
			required[changeTypes] = append(required[changeTypes], string(change))
		}
	}
	var missing []string
	for _, table := range slices.Sorted(maps.Keys(required)) {
		for _, name := range required[table] {
			if _, found := s.codes[codeName{table, name}]; !found {
				missing = append(missing, table+" "+name)
			}
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("these codes are missing, or misspelt in the configuration: %s", strings.Join(missing, ", "))
	}
	return nil
}

// unit finds a unit by its DFØ id, else by its stedkode. It returns 0 unless there is exactly one.
func (s *site) unit(dfoID intermediate.ID, stedkode intermediate.Stedkode) int64 {
	for _, candidates := range [][]int64{s.byDFOID[dfoID], s.byStedkode[stedkode]} {
		if len(candidates) == 1 {
			return candidates[0]
		}
	}
	return 0
}
