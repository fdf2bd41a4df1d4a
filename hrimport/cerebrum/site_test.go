package cerebrum_test

import (
	"testing"
	"time"

	"dfoimport/dfo/dfosim"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

func (f *fixture) employments() []string {
	return f.Lines(`
		SELECT concat_ws(' ', code_str, stedkode, e.description, employment_code, main_employment, percentage, start_date, end_date)
		FROM person_employment e JOIN units USING (ou_id) JOIN authoritative_system_code ON code = source_system ORDER BY 1`)
}

func TestEmployments(t *testing.T) {
	const legacyRow = "SAP 110000 Professor 1013 T 100.00 2020-01-01 9999-12-31"
	f, person := newLegacySite(t)
	f.Exec(`INSERT INTO person_employment SELECT $1, ou_id, 'Professor', code('authoritative_system', 'SAP'),
		'1013', 'T', 100, '2020-01-01', '9999-12-31' FROM units WHERE stedkode = '110000'`, person)
	f.refuses(apply("11"), "Set `cerebrum.employments`")
	f.config.Employments = new(false)
	f.take(apply("11"))
	Equal(t, "when it is false", f.employments(), []string{legacyRow})

	f.config.Employments = new(true)
	side := secondary(5, 10000002)
	side.Start, side.End = calendar.MustParse("2021-02-01"), calendar.MustParse("2099-01-31")
	f.changes()
	f.after(asIs)
	Equal(t, "they are not logged", f.changes(), nil)
	f.after(func(e *employee) { e.Secondary = []dfosim.Job{side} })
	Equal(t, "rows", f.employments(), []string{
		"DFO_SAP 110000 Professor 1013 T 100.00 2020-01-01 9999-12-31",
		"DFO_SAP 110100 Seniorrådgiver 1364 F 20.00 2021-02-01 2099-01-31", legacyRow,
	})

	f.after(func(e *employee) { e.Secondary, e.Raw = nil, map[string]string{"dellonnsprosent": `"80.00"`} })
	reduced := []string{"DFO_SAP 110000 Professor 1013 T 80.00 2020-01-01 9999-12-31", legacyRow}
	Equal(t, "after a change", f.employments(), reduced)

	f.after(func(e *employee) { e.Main[0].Position, e.Raw = 6, map[string]string{"dellonnsprosent": "null"} })
	Equal(t, "what is unknown takes nothing away", f.employments(), reduced)
	Equal(t, "cases", f.cases(), []string{"cerebrum-employment-unknown:11"})

	f.take(undo("11"))
	Equal(t, "after an undo", f.employments(), []string{legacyRow})
}

func TestALeaversEmploymentEndsAndThenGoes(t *testing.T) {
	f := newFixture(t)
	f.config.Employments = new(true)
	f.sync()
	f.after(func(e *employee) { e.End = calendar.Of(time.Now()).Add(-9) })
	Contains(t, f.employments()[0], calendar.Of(time.Now()).Add(-9).String())
	f.DFO.Change(1, func(e *employee) { e.End = calendar.Of(time.Now()).Add(-31) })
	f.Fetch(1)
	f.retry()
	Equal(t, "a month later", f.employments(), nil)
}

func TestAccountTypesCanBeTurnedOff(t *testing.T) {
	f := newFixture(t)
	f.config.AccountTypes = false
	f.AddPerson("id DFO_SAP DFO_PID 1", professor+" 200", "account ingvild AD_account", "type ingvild ANSATT 110000 5")
	Equal(t, "types", f.after(at(faculty12), "type"), []string{"type ingvild ANSATT 110000 5"})
}

func TestMissingCodesGetTheRightCure(t *testing.T) {
	f := newFixture(t)
	f.config.NameOrder = []string{"DFO_SAP", "MANUELL"}
	_, err := f.writer().Check(t.Context(), nil)
	Fails(t, err, "MANUELL", "Correct `name_order`", "Manual")

	f.Exec(`DELETE FROM entity_external_id_code WHERE code_str = 'DFO_PID'`)
	_, err = f.writer().Check(t.Context(), nil)
	Fails(t, err, "DFO_PID", "DfoConstants", "--only-insert-codes", "SYSTEM_LOOKUP_ORDER")
}
