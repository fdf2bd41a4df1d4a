package tables

// statement is one kind of write. They run in this order, each once for a whole batch.
type statement int

const (
	insertEntities statement = iota
	insertPersons
	updatePersons
	deleteIDs
	updateIDs
	insertIDs
	deleteNames
	updateNames
	insertNames
	deleteTitles
	upsertTitles
	deleteContacts
	insertContacts
	endAffiliations
	insertPlaces
	upsertAffiliations
	reviveAffiliations
	confirmAffiliations
	insertMembers
	deleteMembers
	upsertAccountTypes
	deleteEmployments
	upsertEmployments
	statementCount
)

// Rows of three and of four numbers, and of three numbers and a text.
const (
	threeNumbers = `unnest($1::numeric[], $2::numeric[], $3::numeric[])`
	fourNumbers  = `unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::numeric[])`
	keyedTexts   = `unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::text[])`
)

var statements = [statementCount]string{
	insertEntities: `
		INSERT INTO entity_info (entity_id, entity_type) SELECT * FROM unnest($1::numeric[], $2::numeric[])`,
	insertPersons: `
		INSERT INTO person_info (person_id, birth_date, gender, entity_type, export_id)
		SELECT *, 'exp' || id
		FROM unnest($1::numeric[], $2::date[], $3::numeric[], $4::numeric[]) AS r (id, born, gender, kind)`,
	updatePersons: `
		UPDATE person_info SET birth_date = born, gender = r.gender, export_id = 'exp' || id
		FROM unnest($1::numeric[], $2::date[], $3::numeric[]) AS r (id, born, gender) WHERE person_id = id`,

	deleteIDs: `
		DELETE FROM entity_external_id WHERE (entity_id, id_type, source_system) IN (SELECT * FROM ` + threeNumbers + `)`,
	updateIDs: `
		UPDATE entity_external_id SET external_id = value FROM ` + keyedTexts + ` AS r (id, kind, source, value)
		WHERE (entity_id, id_type, source_system) = (id, kind, source)`,
	insertIDs: `
		INSERT INTO entity_external_id (entity_id, id_type, source_system, external_id, entity_type)
		SELECT * FROM unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::text[], $5::numeric[])`,

	deleteNames: `
		DELETE FROM person_name WHERE (person_id, name_variant, source_system) IN (SELECT * FROM ` + threeNumbers + `)`,
	updateNames: `
		UPDATE person_name SET name = value FROM ` + keyedTexts + ` AS r (id, variant, source, value)
		WHERE (person_id, name_variant, source_system) = (id, variant, source)`,
	insertNames: `
		INSERT INTO person_name (person_id, name_variant, source_system, name) SELECT * FROM ` + keyedTexts,

	deleteTitles: `
		DELETE FROM entity_language_name
		WHERE (entity_id, name_variant, name_language) IN (SELECT * FROM ` + threeNumbers + `)`,
	upsertTitles: `
		INSERT INTO entity_language_name (entity_id, name_variant, name_language, name) SELECT * FROM ` + keyedTexts + `
		ON CONFLICT (entity_id, name_variant, name_language) DO UPDATE SET name = excluded.name`,

	deleteContacts: `
		DELETE FROM entity_contact_info
		WHERE (entity_id, contact_type, source_system) IN (SELECT * FROM ` + threeNumbers + `)`,
	insertContacts: `
		INSERT INTO entity_contact_info (entity_id, contact_type, source_system, contact_value, contact_pref)
		SELECT *, 1 FROM ` + keyedTexts,

	endAffiliations: `
		UPDATE person_affiliation_source SET deleted_date = current_date
		WHERE (person_id, ou_id, affiliation, source_system) IN (SELECT * FROM ` + fourNumbers + `)`,
	insertPlaces: `
		INSERT INTO person_affiliation (person_id, ou_id, affiliation) SELECT * FROM ` + threeNumbers,
	upsertAffiliations: `
		INSERT INTO person_affiliation_source (person_id, ou_id, affiliation, source_system, status, precedence)
		SELECT id, unit, kind, source, nullif(status, 0), precedence
		FROM unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::numeric[], $5::numeric[], $6::numeric[])
		     AS r (id, unit, kind, source, status, precedence)
		ON CONFLICT (person_id, ou_id, affiliation, source_system)
		DO UPDATE SET status = excluded.status, last_date = current_date, deleted_date = NULL`,
	// It leaves last_date, which is how we see whether the legacy import is running.
	reviveAffiliations: `
		UPDATE person_affiliation_source SET deleted_date = NULL
		WHERE (person_id, ou_id, affiliation, source_system) IN (SELECT * FROM ` + fourNumbers + `)`,
	confirmAffiliations: `
		UPDATE person_affiliation_source SET last_date = current_date, deleted_date = NULL
		WHERE (person_id, ou_id, affiliation, source_system) IN (SELECT * FROM ` + fourNumbers + `)
		  AND ` + isLive,

	insertMembers: `
		INSERT INTO group_member (group_id, member_id, member_type) SELECT * FROM ` + threeNumbers,
	deleteMembers: `
		DELETE FROM group_member WHERE (group_id, member_id) IN (SELECT * FROM unnest($1::numeric[], $2::numeric[]))`,
	upsertAccountTypes: `
		INSERT INTO account_type (person_id, ou_id, affiliation, account_id, priority)
		SELECT * FROM unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::numeric[], $5::numeric[])
		ON CONFLICT (person_id, ou_id, affiliation, account_id) DO UPDATE SET priority = excluded.priority`,

	deleteEmployments: `
		DELETE FROM person_employment
		WHERE (person_id, ou_id, source_system, description) IN (SELECT * FROM ` + keyedTexts + `)`,
	upsertEmployments: `
		INSERT INTO person_employment (
			person_id, ou_id, source_system, description, employment_code, main_employment, percentage, start_date, end_date)
		SELECT id, unit, source, description, nullif(code, ''), CASE WHEN main THEN 'T' ELSE 'F' END, percentage,
		       first_day, coalesce(last_day, '9999-12-31')
		FROM unnest($1::numeric[], $2::numeric[], $3::numeric[], $4::text[], $5::text[], $6::bool[], $7::numeric[],
		            $8::date[], $9::date[]) AS r (id, unit, source, description, code, main, percentage, first_day, last_day)
		ON CONFLICT (person_id, ou_id, description, source_system) DO UPDATE SET
			employment_code = excluded.employment_code, main_employment = excluded.main_employment,
			percentage = excluded.percentage, start_date = excluded.start_date, end_date = excluded.end_date`,
}
