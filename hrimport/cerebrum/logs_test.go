package cerebrum_test

import (
	"regexp"
	"strings"
	"testing"

	"dfoimport/dfo/dfosim"
	. "dfoimport/internal/testenv"
)

// spellOut replaces <table name> by the code's number, and <name> by an entity's id.
func (f *fixture) spellOut(lines ...string) []string {
	for i, line := range lines {
		lines[i] = regexp.MustCompile(`<[^>]+>`).ReplaceAllStringFunc(line, func(reference string) string {
			table, name, isCode := strings.Cut(strings.Trim(reference, "<>"), " ")
			switch {
			case table == "person":
				return f.Holder(1)
			case table == "status":
				return f.Lines(`SELECT status FROM person_aff_status_code WHERE description = $1`, name)[0]
			case isCode:
				return f.Lines(`SELECT code($1, $2)`, table, name)[0]
			}
			return f.Lines(`SELECT entity_id FROM entity_name WHERE entity_name = $1 UNION SELECT ou_id FROM units WHERE stedkode = $1`, table)[0]
		})
	}
	return lines
}

const (
	changeLog = `SELECT concat_ws(' ', category || ':' || type, subject_entity, dest_entity, change_params)
	             FROM change_log JOIN change_type USING (change_type_id) ORDER BY change_id`
	eventLines = `SELECT concat_ws(' ', event_type, subject_type, subject_ident, event_data) FROM events ORDER BY event_id`

	source, cached = `"src":<authoritative_system DFO_SAP>,"src_str":"DFO_SAP"`, `"src":<authoritative_system Cached>,"src_str":"Cached"`
	employedAt     = `"affiliation":<person_affiliation ANSATT>,"affiliationstr":"ANSATT","ou_id":`
	asProfessor    = `"source":<authoritative_system DFO_SAP>,"sourcestr":"DFO_SAP","status":<status ANSATT/vitenskapelig>,"statusstr":"ANSATT/vitenskapelig"`
	group          = `<DFO-elektroniske-reservasjoner>`
)

func TestLogsOfANewPerson(t *testing.T) {
	f := newFixture(t)
	f.after(func(e *employee) { e.Reserved = true })
	Equal(t, "change_log", f.Lines(changeLog), f.spellOut(
		`entity:create <person>`, `person:create <person>`,
		`entity_external_id:add <person> {"id_type":<entity_external_id DFO_PID>,"id_type_str":"DFO_PID",`+source+`,"value":"1"}`,
		`entity_external_id:add <person> {"id_type":<entity_external_id NO_BIRTHNO>,"id_type_str":"NO_BIRTHNO",`+source+`,"value":"`+fnr+`"}`,
		`person_name:add <person> {"name":"Ingvild","name_variant":<person_name FIRST>,"name_variant_str":"FIRST",`+source+`}`,
		`person_name:add <person> {"name":"Prøvestad","name_variant":<person_name LAST>,"name_variant_str":"LAST",`+source+`}`,
		`person_name:add <person> {"name":"Ingvild Prøvestad","name_variant":<person_name FULL>,"name_variant_str":"FULL",`+cached+`}`,
		`person_name:add <person> {"name":"Ingvild","name_variant":<person_name FIRST>,"name_variant_str":"FIRST",`+cached+`}`,
		`person_name:add <person> {"name":"Prøvestad","name_variant":<person_name LAST>,"name_variant_str":"LAST",`+cached+`}`,
		`entity_name:add <person> {"name":"Professor","name_language":<language en>,"name_language_str":"en","name_variant":<entity_name WORKTITLE>,"name_variant_str":"WORKTITLE"}`,
		`entity_name:add <person> {"name":"Professor","name_language":<language nb>,"name_language_str":"nb","name_variant":<entity_name WORKTITLE>,"name_variant_str":"WORKTITLE"}`,
		`entity_cinfo:add <person> {`+source+`,"type":<contact_info PHONE>,"type_str":"PHONE","value":"+4722000001"}`,
		`person_aff:add <person> {`+employedAt+`<110000>}`, `person_aff_src:add <person> {`+employedAt+`<110000>,`+asProfessor+`}`,
		`entity:create `+group, `group:create `+group,
		`entity_name:add `+group+` {"domain":<value_domain group_names>,"domain_str":"group_names","name":"DFO-elektroniske-reservasjoner"}`,
		`group_member:add `+group+` <person>`,
	))
	modified := func(attribute string) string { return `modify person <person> {"attributes":["` + attribute + `"]}` }
	Equal(t, "events", f.Lines(eventLines), f.spellOut(
		`create person <person> {"attributes":["exportID","birthDate","gender","description","deseasedDate"]}`, `create group `+group+` {"attributes":["description"]}`,
		`add group DFO-elektroniske-reservasjoner {"attributes":["member"],"objects":[{"object_id":<person>,"object_type":"person","object_ident":"<person>"}]}`,
		modified("Dfo_pid"), modified("nationalIdNumber"), modified("name"), modified("name"), modified("name"), modified("title"), modified("title"),
		modified("phone"), modified("affiliation"), modified("affiliation"), `modify group DFO-elektroniske-reservasjoner {"attributes":["identifier"]}`,
	))
	Equal(t, "who", f.Lines(`SELECT DISTINCT concat(change_by, change_program) FROM change_log`), []string{"dfoimport"})

	const entries = `SELECT concat(change_type_id, subject_entity, dest_entity, change_params::jsonb) FROM change_log `
	Equal(t, "audit_log", f.Lines(`SELECT concat(change_type, entity, target, params) FROM audit_log WHERE operator = 2 ORDER BY record_id`), f.Lines(entries+`ORDER BY change_id`))
	Equal(t, "event_log", f.Lines(`SELECT concat(event_type, subject_entity, dest_entity, change_params::jsonb) FROM event_log ORDER BY event_id`),
		f.Lines(entries+`JOIN event_to_target ON event_type = change_type_id ORDER BY change_id`))
	Equal(t, "audit metadata", f.Lines(`
		SELECT string_agg(key || '=' || coalesce(value, 'null'), ' ' ORDER BY key) FROM audit_log, jsonb_each_text(metadata)
		WHERE metadata->>'change' IN ('group:create', 'group_member:add') GROUP BY record_id ORDER BY record_id`), []string{
		"change=group:create change_program=dfoimport entity_name=null entity_type=group operator_name=bootstrap_account operator_type=account target_name=null target_type=null",
		"change=group_member:add change_program=dfoimport entity_name=DFO-elektroniske-reservasjoner entity_type=group operator_name=bootstrap_account operator_type=account target_name=null target_type=person",
	})
}

func TestLogsOfChangesAndRemovals(t *testing.T) {
	f := newFixture(t)
	f.after(func(e *employee) { e.Mobile, e.Secondary = "91000001", []dfosim.Job{secondary(5, 10000021)} })
	f.Add(f.Holder(1), "spread LDAP_person", "title WORKTITLE nn Gamal", "title WORKTITLE nb Gammel",
		"account ingvild AD_account", "type ingvild ANSATT 110000 5", "type ingvild ANSATT 130000 10")
	f.changes()
	f.after(func(e *employee) { e.FirstName, e.LastName, e.Mobile, e.Main[0].Unit = "", "", "", 10000002 })
	Equal(t, "change_log", f.Lines(changeLog), f.spellOut(
		`person_name:remove <person> {"name_variant":<person_name FIRST>,"name_variant_str":"FIRST",`+source+`}`,
		`person_name:remove <person> {"name_variant":<person_name LAST>,"name_variant_str":"LAST",`+source+`}`,
		`entity_name:remove <person> {"name":null,"name_language":"nn","name_language_str":"nn","name_variant":"WORKTITLE","name_variant_str":"WORKTITLE"}`,
		`entity_name:modify <person> {"name":"Professor","name_language":<language nb>,"name_variant":<entity_name WORKTITLE>}`,
		`entity_cinfo:remove <person> {`+source+`,"type":<contact_info MOBILE>,"type_str":"MOBILE"}`,
		`person_aff_src:remove <person> {`+employedAt+`<110000>,`+asProfessor+`}`,
		`person_aff:add <person> {`+employedAt+`<110100>}`, `person_aff_src:add <person> {`+employedAt+`<110100>,`+asProfessor+`}`,
		`account_type:modify <ingvild> {"new_pri":15,"old_pri":5}`,
		`account_type:add <ingvild> {"aff_str":"ANSATT","affiliation":<person_affiliation ANSATT>,"ou_id":<110100>,"priority":20}`,
	))
	Contains(t, strings.Join(f.Lines(eventLines), "\n"), f.spellOut(
		`modify person <person> {"attributes":["cellPhone"],"context":["LDAP_person"]}`,
		`modify account ingvild {"attributes":["accountType"],"context":["AD_account"]}`)...)
}

func TestOnlyTheLogsThatTheSiteHas(t *testing.T) {
	f := newFixture(t)
	f.Exec(`DROP TABLE audit_log, event_log, event_to_target`)
	f.sync()
	const counts = `SELECT count(*) FROM change_log UNION ALL SELECT count(*) FROM events`
	Equal(t, "rows", f.Lines(counts), []string{"17", "13"})
	f.config.Logs = []string{"events"}
	f.after(func(e *employee) { e.Phone = "" })
	Equal(t, "rows with a setting", f.Lines(counts), []string{"17", "14"})
}
