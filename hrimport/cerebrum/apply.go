package cerebrum

import (
	"context"
	"maps"
	"slices"

	"github.com/jmoiron/sqlx"

	"dfoimport/internal/calendar"
	"dfoimport/internal/postgres"
)

// statement is one kind of write. They run in this order, each once for a whole batch.
type statement int

const (
	insertEntities statement = iota
	insertPersons
	updatePersons
	deleteIDs
	upsertIDs
	deleteNames
	upsertNames
	deleteTitles
	upsertTitles
	deleteContacts
	insertContacts
	endAffiliations
	insertPlaces
	upsertAffiliations
	confirmAffiliations
	insertMembers
	deleteMembers
	upsertAccountTypes
	statementCount
)

var statements = [statementCount]string{
	insertEntities: `INSERT INTO entity_info (entity_id, entity_type) SELECT * FROM unnest($1::numeric[], $2::numeric[])`,
	insertPersons: `
		INSERT INTO person_info (person_id, birth_date, gender, entity_type, export_id)
		SELECT *, 'exp' || id FROM unnest($1::numeric[], $2::date[], $3::numeric[], $4::numeric[]) AS r (id, born, gender, kind)`,
	updatePersons: `
		UPDATE person_info SET birth_date = born, gender = r.gender, export_id = 'exp' || id
		FROM unnest($1::numeric[], $2::date[], $3::numeric[]) AS r (id, born, gender) WHERE person_id = id`,
	deleteIDs: `
		DELETE FROM entity_external_id
		WHERE (entity_id, id_type, source_system) IN (SELECT * FROM unnest($1::numeric[], $2::numeric[], $3::numeric[]))`,
	upsertIDs: `
		INSERT INTO entity_external_id (entity_id, id_type, source_system, external_id, entity_type)
		SELECT * FROM unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::text[], $5::numeric[])
		ON CONFLICT (entity_id, id_type, source_system) DO UPDATE SET external_id = excluded.external_id`,
	deleteNames: `
		DELETE FROM person_name
		WHERE (person_id, name_variant, source_system) IN (SELECT * FROM unnest($1::numeric[], $2::numeric[], $3::numeric[]))`,
	upsertNames: `
		INSERT INTO person_name (person_id, name_variant, source_system, name) SELECT * FROM unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::text[])
		ON CONFLICT (person_id, name_variant, source_system) DO UPDATE SET name = excluded.name`,
	deleteTitles: `
		DELETE FROM entity_language_name
		WHERE (entity_id, name_variant, name_language) IN (SELECT * FROM unnest($1::numeric[], $2::numeric[], $3::numeric[]))`,
	upsertTitles: `
		INSERT INTO entity_language_name (entity_id, name_variant, name_language, name)
		SELECT * FROM unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::text[])
		ON CONFLICT (entity_id, name_variant, name_language) DO UPDATE SET name = excluded.name`,
	deleteContacts: `
		DELETE FROM entity_contact_info
		WHERE (entity_id, contact_type, source_system) IN (SELECT * FROM unnest($1::numeric[], $2::numeric[], $3::numeric[]))`,
	insertContacts: `
		INSERT INTO entity_contact_info (entity_id, contact_type, source_system, contact_value, contact_pref)
		SELECT *, 1 FROM unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::text[])`,
	endAffiliations: `
		UPDATE person_affiliation_source SET deleted_date = current_date
		WHERE (person_id, ou_id, affiliation, source_system) IN (SELECT * FROM unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::numeric[]))`,
	insertPlaces: `INSERT INTO person_affiliation (person_id, ou_id, affiliation) SELECT * FROM unnest($1::numeric[], $2::numeric[], $3::numeric[])`,
	upsertAffiliations: `
		INSERT INTO person_affiliation_source (person_id, ou_id, affiliation, source_system, status, precedence)
		SELECT id, unit, kind, source, nullif(status, 0), precedence
		FROM unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::numeric[], $5::numeric[], $6::numeric[]) AS r (id, unit, kind, source, status, precedence)
		ON CONFLICT (person_id, ou_id, affiliation, source_system) DO UPDATE SET status = excluded.status, last_date = current_date, deleted_date = NULL`,
	confirmAffiliations: `
		UPDATE person_affiliation_source SET last_date = current_date, deleted_date = NULL
		WHERE person_id = ANY ($1::numeric[]) AND source_system = ($2::numeric[])[1] AND ` + isLive,
	insertMembers: `INSERT INTO group_member (group_id, member_id, member_type) SELECT * FROM unnest($1::numeric[], $2::numeric[], $3::numeric[])`,
	deleteMembers: `DELETE FROM group_member WHERE (group_id, member_id) IN (SELECT * FROM unnest($1::numeric[], $2::numeric[]))`,
	upsertAccountTypes: `
		INSERT INTO account_type (person_id, ou_id, affiliation, account_id, priority)
		SELECT * FROM unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::numeric[], $5::numeric[])
		ON CONFLICT (person_id, ou_id, affiliation, account_id) DO UPDATE SET priority = excluded.priority`,
}

// apply writes the plans' rows and their log entries. New persons must have their ids.
func (s *site) apply(ctx context.Context, tx *sqlx.Tx, plans []*plan, groups groupsByName) error {
	var rows [statementCount]postgres.Columns
	journal := logs{site: s}
	for _, pl := range plans {
		var entries []entry
		for _, c := range pl.changes {
			if c.is == precedenceMove {
				if err := s.movePrecedence(ctx, tx, pl.person.id, c.affiliation); err != nil {
					return err
				}
				continue
			}
			pl.addRow(&rows, c, groups)
			// Cerebrum ensures the reservation group after the affiliations, and any other just before it is joined.
			if c.is == memberAdd || c.is == memberRemove || c.account != nil {
				entries = slices.Concat(entries, groups.takeEntries(string(s.ReservationGroup)), groups.takeEntries(c.kind))
			}
			entries = append(entries, s.entry(&pl.person.entity, c, groups))
		}
		if pl.unconfirmed {
			rows[confirmAffiliations].Add(pl.person.id, s.code(sources, OurSource))
		}
		journal.add(append(entries, groups.takeEntries(string(s.ReservationGroup))...))
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		journal.add(groups.takeEntries(name))
	}
	for i := range rows {
		if err := rows[i].Exec(ctx, tx, statements[i]); err != nil {
			return err
		}
	}
	return journal.write(ctx, tx)
}

func (s *site) movePrecedence(ctx context.Context, tx *sqlx.Tx, person int64, a sourceAffiliation) error {
	_, err := tx.ExecContext(ctx, `UPDATE person_affiliation_source SET precedence = $5 WHERE (person_id, ou_id, affiliation, source_system) = ($1, $2, $3, $4)`,
		person, a.Unit, s.code(affiliations, a.Type), s.code(sources, a.source), a.precedence)
	return err
}

func (pl *plan) addRow(rows *[statementCount]postgres.Columns, c change, groups groupsByName) {
	id, personType, source := pl.person.id, pl.code(entityTypes, "person"), pl.code(sources, c.source)
	a, affiliation := c.affiliation, pl.code(affiliations, c.affiliation.Type)
	switch c.is {
	case entityCreate:
		rows[insertEntities].Add(id, personType)
	case personCreate, personModify:
		born, _ := calendar.Parse(pl.target.values[slot{Kind: birthDateSlot}])
		if gender := pl.code(genders, pl.target.values[slot{Kind: genderSlot}]); c.is == personCreate {
			rows[insertPersons].Add(id, born, gender, personType)
		} else {
			rows[updatePersons].Add(id, born, gender)
		}
	case idRemove:
		rows[deleteIDs].Add(id, pl.code(idTypes, c.kind), source)
	case idAdd, idModify:
		rows[upsertIDs].Add(id, pl.code(idTypes, c.kind), source, c.new, personType)
	case nameRemove:
		rows[deleteNames].Add(id, pl.code(nameVariants, c.kind), source)
	case nameAdd, nameModify:
		rows[upsertNames].Add(id, pl.code(nameVariants, c.kind), source, c.new)
	case titleRemove:
		rows[deleteTitles].Add(id, pl.code(titleKinds, c.kind), pl.code(languages, c.language))
	case titleAdd, titleModify:
		rows[upsertTitles].Add(id, pl.code(titleKinds, c.kind), pl.code(languages, c.language), c.new)
	case contactRemove:
		rows[deleteContacts].Add(id, pl.code(contactTypes, c.kind), source)
	case contactAdd:
		rows[insertContacts].Add(id, pl.code(contactTypes, c.kind), source, c.new)
	case affiliationRemove:
		rows[endAffiliations].Add(id, a.Unit, affiliation, pl.code(sources, a.source))
	case placeAdd:
		rows[insertPlaces].Add(id, a.Unit, affiliation)
	case affiliationAdd:
		rows[upsertAffiliations].Add(id, a.Unit, affiliation, pl.code(sources, a.source), pl.code(statuses, a.role().String()), a.precedence)
	case memberAdd:
		rows[insertMembers].Add(groups[c.kind].id, id, personType)
	case memberRemove:
		rows[deleteMembers].Add(groups[c.kind].id, id)
	case accountTypeAdd, accountTypeModify:
		rows[upsertAccountTypes].Add(id, a.Unit, affiliation, c.account.id, a.precedence)
	default:
	}
}
