package tables

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lib/pq"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/internal/calendar"
	"dfoimport/internal/postgres"
)

// isLive is the condition on a row of person_affiliation_source.
const isLive = `(deleted_date IS NULL OR deleted_date > now())`

// people are being read, with one query for each table.
type people map[int64]*plan.Person

func (p people) ids() pq.Int64Array { return slices.Sorted(maps.Keys(p)) }

// People returns those of the ids that are persons, without their accounts.
func (t *Tx) People(ctx context.Context, ids []int64) (map[int64]*plan.Person, error) {
	found, err := t.readPersons(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read persons: %w", err)
	}
	if len(found) == 0 {
		return found, nil
	}
	for _, read := range []func(context.Context, people) error{
		t.readIDs, t.readNames, t.readContacts, t.readTitles, t.readAffiliations, t.readMemberships,
	} {
		if err := read(ctx, found); err != nil {
			return nil, fmt.Errorf("read persons: %w", err)
		}
	}
	return found, nil
}

func (t *Tx) readPersons(ctx context.Context, ids []int64) (people, error) {
	type row struct {
		Person, Gender int64
		Born, Deceased calendar.Date
	}
	rows, err := postgres.Select[row](ctx, t.tx, `
		SELECT person_id AS person, gender, birth_date AS born, deceased_date AS deceased
		FROM person_info WHERE person_id = ANY ($1)`, pq.Int64Array(ids))
	found := make(people, len(rows))
	for _, row := range rows {
		person := plan.NewPerson(row.Person)
		person.BirthDate = row.Born
		person.Deceased = row.Deceased
		person.Gender = t.name(genders, int(row.Gender))
		found[row.Person] = person
	}
	return found, err
}

// sourcedRow is a value of some kind from some source.
type sourcedRow struct {
	Person       int64
	Source, Kind int
	Value        string
}

func (t *Tx) keyOf(row sourcedRow, kinds codeTable) plan.Sourced {
	return plan.Sourced{Source: t.name(sources, row.Source), Kind: t.name(kinds, row.Kind)}
}

func (t *Tx) readIDs(ctx context.Context, found people) error {
	rows, err := postgres.Select[sourcedRow](ctx, t.tx, `
		SELECT entity_id AS person, source_system AS source, id_type AS kind, external_id AS value
		FROM entity_external_id WHERE entity_id = ANY ($1)`, found.ids())
	for _, row := range rows {
		found[row.Person].IDs[t.keyOf(row, idTypes)] = row.Value
	}
	return err
}

func (t *Tx) readNames(ctx context.Context, found people) error {
	rows, err := postgres.Select[sourcedRow](ctx, t.tx, `
		SELECT person_id AS person, source_system AS source, name_variant AS kind, name AS value
		FROM person_name WHERE person_id = ANY ($1)`, found.ids())
	for _, row := range rows {
		found[row.Person].Names[t.keyOf(row, nameVariants)] = row.Value
	}
	return err
}

func (t *Tx) readContacts(ctx context.Context, found people) error {
	rows, err := postgres.Select[sourcedRow](ctx, t.tx, `
		SELECT entity_id AS person, source_system AS source, contact_type AS kind, contact_value AS value
		FROM entity_contact_info WHERE entity_id = ANY ($1) ORDER BY contact_pref`, found.ids())
	for _, row := range rows {
		person := found[row.Person]
		person.Contacts = append(person.Contacts, plan.Contact{Sourced: t.keyOf(row, contactTypes), Value: row.Value})
	}
	return err
}

func (t *Tx) readTitles(ctx context.Context, found people) error {
	type row struct {
		Person         int64
		Kind, Language int
		Text           string
	}
	rows, err := postgres.Select[row](ctx, t.tx, `
		SELECT entity_id AS person, name_variant AS kind, name_language AS language, name AS text
		FROM entity_language_name WHERE entity_id = ANY ($1) AND name_variant IN ($2, $3) ORDER BY kind, language`,
		found.ids(), t.code(titleKinds, plan.WorkTitle), t.code(titleKinds, plan.PersonalTitle))
	for _, row := range rows {
		title := plan.Title{Kind: t.name(titleKinds, row.Kind), Language: t.name(languages, row.Language), Text: row.Text}
		found[row.Person].Titles = append(found[row.Person].Titles, title)
	}
	return err
}

func (t *Tx) readAffiliations(ctx context.Context, found people) error {
	type row struct {
		Person, Unit                     int64
		Kind, Source, Status, Precedence int
		Live                             bool
		Created, Confirmed, Ended        calendar.Date
	}
	rows, err := postgres.Select[row](ctx, t.tx, `
		SELECT person_id AS person, ou_id AS unit, affiliation AS kind, source_system AS source,
		       coalesce(status, 0) AS status, precedence, `+isLive+` AS live,
		       create_date AS created, last_date AS confirmed, CASE WHEN NOT `+isLive+` THEN deleted_date END AS ended
		FROM person_affiliation_source WHERE person_id = ANY ($1) ORDER BY precedence`, found.ids())
	for _, row := range rows {
		_, status, _ := strings.Cut(t.name(statuses, row.Status), "/")
		found[row.Person].Affiliations = append(found[row.Person].Affiliations, plan.Affiliation{
			Place:      plan.Place{Unit: row.Unit, Type: t.name(affiliations, row.Kind)},
			Source:     t.name(sources, row.Source),
			Status:     status,
			Precedence: row.Precedence,
			Live:       row.Live,
			Created:    row.Created,
			Confirmed:  row.Confirmed,
			Ended:      row.Ended,
		})
	}
	return err
}

func (t *Tx) readEmployments(ctx context.Context, found people) error {
	type row struct {
		Person int64
		plan.Employment
	}
	rows, err := postgres.Select[row](ctx, t.tx, `
		SELECT person_id AS person, ou_id AS unit, description, coalesce(employment_code, '') AS code,
		       main_employment = 'T' AS main, percentage, start_date AS start, nullif(end_date, '9999-12-31') AS "end"
		FROM person_employment WHERE person_id = ANY ($1) AND source_system = $2 ORDER BY unit, description`,
		found.ids(), t.code(sources, plan.OurSource))
	for _, row := range rows {
		found[row.Person].Employments = append(found[row.Person].Employments, row.Employment)
	}
	return err
}

// readMemberships counts expired groups too.
func (t *Tx) readMemberships(ctx context.Context, found people) error {
	type row struct {
		Person int64
		Name   string
		Kind   int
	}
	rows, err := postgres.Select[row](ctx, t.tx, `
		SELECT member_id AS person, entity_name AS name, group_type AS kind
		FROM group_member JOIN group_info USING (group_id) JOIN entity_name ON entity_id = group_id
		WHERE member_id = ANY ($1) AND value_domain = $2
		  AND (entity_name IN ($3, $4) OR ($5 <> '' AND starts_with(entity_name, $5)))
		ORDER BY name`, found.ids(), t.code(domains, groupNames),
		t.settings.ReservationGroup, t.settings.LegacyReservationGroup, t.settings.LeaderGroupPrefix)
	for _, row := range rows {
		person := found[row.Person]
		if t.settings.IsLeaderGroup(row.Name) && t.name(groupTypes, row.Kind) != affiliationGroup {
			person.Lookalikes = append(person.Lookalikes, row.Name)
		} else {
			person.Groups = append(person.Groups, row.Name)
		}
	}
	return err
}
