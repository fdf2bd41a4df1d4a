package tables

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/intermediate"
	"dfoimport/internal/postgres"
)

// codeTable is a table that gives numbers to names. The numbers differ between installations.
type codeTable string

const (
	entityTypes  codeTable = "entity_type_code"
	sources      codeTable = "authoritative_system_code"
	idTypes      codeTable = "entity_external_id_code"
	nameVariants codeTable = "person_name_code"
	titleKinds   codeTable = "entity_name_code"
	languages    codeTable = "language_code"
	contactTypes codeTable = "contact_info_code"
	genders      codeTable = "gender_code"
	affiliations codeTable = "person_affiliation_code"
	statuses     codeTable = "person_aff_status_code" // Named TYPE/status here.
	groupTypes   codeTable = "group_type_code"
	visibilities codeTable = "group_visibility_code"
	domains      codeTable = "value_domain_code"
	spreads      codeTable = "spread_code"
	changeTypes  codeTable = "change_type" // Named category:type here.
)

func (table codeTable) query() string {
	columns := "code_str AS name, code AS number FROM " + string(table)
	switch table {
	case statuses:
		columns = "code_str || '/' || status_str, status FROM person_aff_status_code " +
			"JOIN person_affiliation_code ON code = affiliation"
	case changeTypes:
		columns = "category || ':' || type, change_type_id FROM change_type"
	}
	return fmt.Sprintf("SELECT '%s' AS code_table, %s", table, columns)
}

type codeName struct {
	table codeTable
	name  string
}

type codeNumber struct {
	table  codeTable
	number int
}

// codes translates both ways.
type codes struct {
	numbers map[codeName]int
	names   map[codeNumber]string
}

// code returns 0 for a name that Cerebrum lacks.
func (t *Tx) code(table codeTable, name string) int { return t.codes.numbers[codeName{table, name}] }

func (t *Tx) name(table codeTable, number int) string {
	return t.codes.names[codeNumber{table, number}]
}

// readCodes takes the tables in one query. The first of them names the columns.
func (t *Tx) readCodes(ctx context.Context, tables ...codeTable) error {
	type row struct {
		Table  codeTable `db:"code_table"`
		Name   string    `db:"name"`
		Number int       `db:"number"`
	}
	var queries []string
	for _, table := range tables {
		queries = append(queries, table.query())
	}
	rows, err := postgres.Select[row](ctx, t.tx, strings.Join(queries, " UNION ALL "))
	if err != nil {
		return fmt.Errorf("read Cerebrum's codes: %w", err)
	}
	for _, row := range rows {
		t.codes.numbers[codeName{row.Table, row.Name}] = row.Number
		t.codes.names[codeNumber{row.Table, row.Number}] = row.Name
	}
	return nil
}

// requireCodes fails unless Cerebrum has every code that a write can need, whatever the record.
func (t *Tx) requireCodes() error {
	required := map[codeTable][]string{
		entityTypes:  {"person", "group"},
		sources:      append([]string{plan.OurSource, plan.CachedSource}, t.settings.NameOrder...),
		idTypes:      {plan.EmployeeNumber, plan.NationalID, plan.Passport},
		nameVariants: {plan.FirstName, plan.LastName, plan.FullName},
		titleKinds:   {plan.WorkTitle, plan.PersonalTitle},
		languages:    {"nb", "en"},
		contactTypes: {intermediate.Phone, intermediate.Mobile, intermediate.PrivateMobile},
		genders:      {"M", "F", "X"},
		groupTypes:   {internalGroup, affiliationGroup},
		visibilities: {"A", "I"},
		domains:      {groupNames, accountNames},
	}
	required[idTypes] = slices.AppendSeq(required[idTypes], maps.Values(t.settings.ExtraIDs))
	if len(t.writing.logs) > 0 {
		for _, change := range loggedChanges {
			required[changeTypes] = append(required[changeTypes], string(change))
		}
	}

	var missing []string
	for table, names := range required {
		for _, name := range names {
			if _, found := t.codes.numbers[codeName{table, name}]; !found {
				missing = append(missing, string(table)+" "+name)
			}
		}
	}
	if len(missing) == 0 {
		return nil
	}
	slices.Sort(missing)
	problem := "these codes are missing: " + strings.Join(slices.Compact(missing), ", ")
	if t.code(sources, plan.OurSource) == 0 || t.code(idTypes, plan.EmployeeNumber) == 0 {
		return &UnfitError{Problem: problem, Remedy: "Add Cerebrum.modules.no.dfo.constants/DfoConstants to " +
			"CLASS_CONSTANTS, and run `makedb.py --only-insert-codes`, never --update-codes. " +
			"Put system_dfo_sap before system_sap in SYSTEM_LOOKUP_ORDER."}
	}
	return &UnfitError{Problem: problem, Remedy: "Correct `name_order` or `extra_ids`. " +
		"Cerebrum's source systems are " + strings.Join(t.names(sources), ", ") + "."}
}

// names returns all in one table, in order.
func (t *Tx) names(table codeTable) []string {
	var names []string
	for code := range t.codes.numbers {
		if code.table == table {
			names = append(names, code.name)
		}
	}
	slices.Sort(names)
	return names
}

// UnfitError says why we cannot write to an installation, when the cure is not a grant.
type UnfitError struct{ Problem, Remedy string }

func (e *UnfitError) Error() string { return e.Problem + ". " + e.Remedy }
