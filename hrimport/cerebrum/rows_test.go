package cerebrum_test

import (
	"maps"
	"testing"

	"dfoimport/dfo/dfosim"
	"dfoimport/hrimport/cerebrum/plan"
	. "dfoimport/internal/testenv"
)

func TestCreateUpdateAndRemove(t *testing.T) {
	f := newFixture(t)
	created := f.after(func(e *employee) { e.Passport, e.Title, e.Leader, e.Reserved = "X1", "Inst.leder", true, true })
	Equal(t, "created", created, []string{
		professor + " 200", "born 1950-01-02 F", reservations, "group adm-leder-110000",
		"id DFO_SAP DFO_PID 1", "id DFO_SAP NO_BIRTHNO " + fnr, "id DFO_SAP PASSNR SE-X1",
		"name Cached FIRST Ingvild", "name Cached FULL Ingvild Prøvestad", "name Cached LAST Prøvestad", "name DFO_SAP FIRST Ingvild", "name DFO_SAP LAST Prøvestad",
		"phone DFO_SAP PHONE 1 +4722000001",
		"title PERSONALTITLE en Head of Department", "title PERSONALTITLE nb Instituttleder", "title WORKTITLE en Professor", "title WORKTITLE nb Professor",
	})
	Equal(t, "export id", f.Lines(`SELECT export_id FROM person_info`), []string{"exp" + f.Holder(1)})
	Equal(t, "groups", f.Lines(`
		SELECT concat_ws('|', g.description, t.code_str, v.code_str, creator_id) FROM group_info g
		JOIN group_type_code t ON t.code = group_type JOIN group_visibility_code v ON v.code = visibility WHERE group_id > 1 ORDER BY 1`),
		[]string{"Administrerende leder ved 110000|affiliation-group|I|2", "Employees reserved from publication|internal-group|A|2"})

	f.changes()
	f.after(func(e *employee) {
		e.Gender, e.Passport, e.Title, e.Phone, e.Main[0].Code, e.Reserved = "M", "X2", "", "22000002", dfosim.Adviser, false
	})
	Equal(t, "updated", f.changes(), []string{
		"person:modify", "entity_external_id:modify", "entity_name:remove", "entity_name:remove", "entity_name:modify", "entity_name:modify",
		"entity_cinfo:remove", "entity_cinfo:add", "person_aff_src:remove", "person_aff_src:add", "group_member:remove",
	})
	Equal(t, "a missing birth date and missing ids keep the old ones", f.after(func(e *employee) { e.BirthDate, e.Raw = 0, map[string]string{"fnr": "", "annenId": ""} }, "born", "id"),
		[]string{"born 1950-01-02 M", "id DFO_SAP DFO_PID 1", "id DFO_SAP NO_BIRTHNO " + fnr, "id DFO_SAP PASSNR SE-X2"})

	f.after(func(e *employee) { e.Reserved = true })
	f.DFO.Remove(1)
	Equal(t, "removed", f.after(asIs), []string{
		"aff DFO_SAP ANSATT/tekadm 110000 200 ended", "born 1950-01-02 M", "id DFO_SAP DFO_PID 1", "id DFO_SAP NO_BIRTHNO " + fnr, "id DFO_SAP PASSNR SE-X2",
		"name Cached FIRST Ingvild", "name Cached FULL Ingvild Prøvestad", "name Cached LAST Prøvestad",
	})
}

func TestAnUnchangedPersonOnlyHasLastDateMoved(t *testing.T) {
	f := newFixture(t)
	f.sync()
	f.changes()
	f.Exec(`UPDATE person_affiliation_source SET last_date = '2020-01-01', create_date = '2019-01-01'`)
	f.sync()
	Equal(t, "dates", f.Lines(`SELECT concat(last_date = current_date, create_date) FROM person_affiliation_source`), []string{"t2019-01-01"})
	Equal(t, "log", f.changes(), nil)
}

func TestAPersonFromSAPGainsRowsAndKeepsTheirOwn(t *testing.T) {
	f := newFixture(t)
	id := f.fromSAP("born 1950-01-02 M", "title WORKTITLE nn Professor", "phone SAP PHONE 0 22000001", "group other")
	before := f.Facts(id, "id SAP", "name SAP", "aff SAP", "phone SAP", "group")
	Equal(t, "shared fields", f.after(asIs, "born", "title"), []string{"born 1950-01-02 F", "title WORKTITLE en Professor", "title WORKTITLE nb Professor"})
	Equal(t, "the same person", f.Holder(1), id)
	Equal(t, "SAP's rows", f.Facts(id, "id SAP", "name SAP", "aff SAP", "phone SAP", "group"), before)
}

func TestCachedNames(t *testing.T) {
	for name, c := range map[string]struct {
		facts []string
		edit  func(*employee)
		want  []string
	}{
		"an earlier source wins":       {[]string{"name Override FIRST A", "name Override LAST B"}, asIs, []string{"FIRST A", "FULL A B", "LAST B"}},
		"half a name does not":         {[]string{"name Override FIRST A"}, asIs, []string{"FIRST Ingvild", "FULL Ingvild Prøvestad", "LAST Prøvestad"}},
		"an empty first name":          {[]string{"name Override FIRST", "name Override LAST B"}, asIs, []string{"FIRST ", "FULL B", "LAST B"}},
		"a later source has the parts": {[]string{"name Override FULL A B C", "name FS FIRST A", "name FS LAST B C"}, asIs, []string{"FIRST A", "FULL A B C", "LAST B C"}},
		"else the last word is last":   {[]string{"name Override FULL A B C"}, asIs, []string{"FIRST A B", "FULL A B C", "LAST C"}},
		"one word deletes the parts":   {[]string{"name Override FULL A", "name Cached FIRST X", "name Cached LAST Y"}, asIs, []string{"FULL A"}},
		"a source outside the order":   {[]string{"name GREG FULL A B", "name Cached FULL Old"}, func(e *employee) { e.FirstName, e.LastName = "", "" }, []string{"FULL Old"}},
		"a single last name":           {nil, func(e *employee) { e.FirstName, e.LastName = "", "Suryani" }, []string{"FIRST ", "FULL Suryani", "LAST Suryani"}},
		"a single first name":          {nil, func(e *employee) { e.FirstName, e.LastName = "Suryani", "" }, []string{"FIRST ", "FULL Suryani", "LAST Suryani"}},
		"only when our names change":   {[]string{"name DFO_SAP FIRST Ingvild", "name DFO_SAP LAST Prøvestad", "name Cached FULL Old"}, asIs, []string{"FULL Old"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.AddPerson(append(c.facts, "id DFO_SAP DFO_PID 1")...)
			for i := range c.want {
				c.want[i] = "name Cached " + c.want[i]
			}
			Equal(t, "names", f.after(c.edit, "name Cached"), c.want)
		})
	}
}

func TestPrecedence(t *testing.T) {
	const adviser, student = "aff DFO_SAP ANSATT/tekadm 110100", "aff FS STUDENT/aktiv 120000"
	for name, c := range map[string]struct {
		facts []string
		rules map[string][]int
		want  []string
	}{
		"the main one comes first":    {nil, nil, []string{adviser + " 205", professor + " 200"}},
		"deleted rows count":          {[]string{student + " 212 ended", "aff FS STUDENT/aktiv 130000 300"}, nil, []string{adviser + " 222", professor + " 217", student + " 212 ended", "aff FS STUDENT/aktiv 130000 300"}},
		"a revived row keeps its own": {[]string{adviser + " 7 ended"}, nil, []string{adviser + " 7", professor + " 200"}},
		"a rule by status, with a step": {
			[]string{student + " 60"}, map[string][]int{"ANSATT": {60, 100, 10}, "ANSATT/tekadm": {150, 200}}, []string{adviser + " 150", professor + " 70", student + " 60"},
		},
		"a single number moves others up": {
			[]string{student + " 50", "aff FS STUDENT/aktiv 130000 51"}, map[string][]int{"ANSATT": {50}}, []string{adviser + " 51", professor + " 50", student + " 52", "aff FS STUDENT/aktiv 130000 53"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			maps.Copy(f.config.Precedence, c.rules)
			f.AddPerson(append(c.facts, "id FS NO_BIRTHNO "+fnr)...)
			Equal(t, "affiliations", f.after(func(e *employee) { e.Secondary = []dfosim.Job{secondary(5, 10000002)} }, "aff"), c.want)
		})
	}
}

func TestGroupsAreResetAndExpiredOnesCount(t *testing.T) {
	f := newFixture(t)
	id := f.fromSAP("group adm-leder-120000", "group adm-leder-110000", "group adm-leder-forum")
	f.Exec(`UPDATE group_info SET expire_date = '2021-01-01'`)
	Equal(t, "memberships", f.after(func(e *employee) { e.Leader = true }, "group"), []string{"group adm-leder-110000", "group adm-leder-forum"})
	Equal(t, "the reset", f.Lines(`SELECT change_params FROM change_log JOIN change_type USING (change_type_id) WHERE (category, type) = ('group', 'modify')`),
		[]string{`{"old_description":"old","old_expire_date":"2021-01-01","old_visibility":"A"}`})
	Equal(t, "groups, with the empty ones", f.Lines(`SELECT entity_name FROM entity_name JOIN group_info ON group_id = entity_id WHERE expire_date IS NULL OR entity_name ~ '12' ORDER BY entity_name COLLATE "C"`),
		[]string{"DFO-elektroniske-reservasjoner", "adm-leder-110000", "adm-leder-120000"})

	f.changes()
	f.after(at(10000002))
	Equal(t, "a new leader group comes before the old one goes", f.changes()[3:], []string{"entity:create", "group:create", "entity_name:add", "group_member:add", "group_member:remove"})
	Equal(t, "memberships", f.Facts(id, "group adm-leder-1"), []string{"group adm-leder-110100"})
}

func TestGroupsAndExtraIDsAreSettings(t *testing.T) {
	f := newFixture(t)
	f.config.ReservationGroup, f.config.LeaderGroupPrefix, f.config.ExtraIDs = "hidden", "", map[string]string{"feide_id": "FEIDE_ID"}
	f.fromSAP("group adm-leder-120000")
	Equal(t, "facts", f.after(func(e *employee) { e.Leader, e.Reserved = true, true }, "group", "id DFO_SAP FEIDE"),
		[]string{"group adm-leder-120000", "group hidden", "id DFO_SAP FEIDE_ID u1@example.org"})

	f.config.ReservationGroup, f.config.LeaderGroupPrefix = "", "head-"
	f.AddPerson("id DFO_SAP FEIDE_ID taken")
	Equal(t, "facts", f.after(func(e *employee) { e.Reserved, e.Raw = false, map[string]string{"eksternIdent": `"taken"`} }, "group", "id DFO_SAP FEIDE"),
		[]string{"group adm-leder-120000", "group head-110000", "group hidden", "id DFO_SAP FEIDE_ID u1@example.org"})
	Equal(t, "cases", f.cases(), []string{"cerebrum-id-taken:FEIDE_ID"})
	Equal(t, "an emptied extra id", f.after(func(e *employee) { e.Raw["eksternIdent"] = `""` }, "id DFO_SAP FEIDE"), nil)
}

func TestAccountTypesFollowAMove(t *testing.T) {
	const account, old, extra = "account ingvild AD_account", "type ingvild ANSATT 110000 5", "aff DFO_SAP ANSATT/tekadm 130000 205 ended"
	for name, c := range map[string]struct {
		facts  []string
		ranges map[string][]int
		want   []string
	}{
		"an account with no types":     {[]string{account}, nil, []string{"type ingvild ANSATT 110100 5"}},
		"a lone row is left as it is":  {[]string{account, old}, nil, []string{old, "type ingvild ANSATT 110100 10"}},
		"one of several is moved down": {[]string{account, extra, old, "type ingvild ANSATT 130000 20"}, nil, []string{"type ingvild ANSATT 110000 25", "type ingvild ANSATT 110100 30", "type ingvild ANSATT 130000 20"}},
		"all accounts' priorities count": {
			[]string{account, "account past AD_account expired", "type past ANSATT 110000 40"}, nil, []string{"type ingvild ANSATT 110100 45", "type past ANSATT 110000 40"},
		},
		"in a range":               {[]string{account, old}, map[string][]int{"ANSATT": {100, 200}}, []string{old, "type ingvild ANSATT 110100 102"}},
		"at the top of a range":    {[]string{account, old}, map[string][]int{"default": {1, 6}}, []string{old, "type ingvild ANSATT 110100 4"}},
		"not with two accounts":    {[]string{account, "account second AD_account", old}, nil, []string{old}},
		"not with a student's row": {[]string{account, "aff FS STUDENT/aktiv 130000 9", "type ingvild STUDENT 130000 5"}, nil, []string{"type ingvild STUDENT 130000 5"}},
		"not under a live SAP row": {[]string{account, "aff SAP ANSATT/tekadm 110000 50", old}, nil, []string{old}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.config.AccountPriorities = c.ranges
			f.AddPerson(append([]string{"id DFO_SAP DFO_PID 1", professor + " 200"}, c.facts...)...)
			Equal(t, "types", f.after(at(10000002), "type"), c.want)
			Equal(t, "cases", f.cases(), nil)
		})
	}
}

func TestAnAccountTypeGetsTheRangeOfTheNewStatus(t *testing.T) {
	f := newFixture(t)
	f.config.AccountPriorities = plan.Ranges{"ANSATT/vitenskapelig": {100, 150}, "ANSATT/tekadm": {200, 250}}
	f.AddPerson("id DFO_SAP DFO_PID 1", professor+" 200", "aff DFO_SAP ANSATT/tekadm 130000 205 ended",
		"account ingvild AD_account", "type ingvild ANSATT 110000 102", "type ingvild ANSATT 130000 202")
	Equal(t, "types", f.after(func(e *employee) { e.Main[0].Code = dfosim.Adviser }, "type"),
		[]string{"type ingvild ANSATT 110000 204", "type ingvild ANSATT 130000 202"})
}

func TestALeaderGroupOfAnotherTypeIsResetIfItIsWanted(t *testing.T) {
	f := newFixture(t)
	f.fromSAP("group adm-leder-110000")
	f.Exec(`UPDATE group_info SET group_type = code('group_type', 'manual-group')`)
	Equal(t, "facts", f.after(func(e *employee) { e.Leader = true }, "aff DFO", "group"), []string{professor + " 200", "group adm-leder-110000"})
	Equal(t, "no longer a leader", f.after(func(e *employee) { e.Leader = false }, "group"), nil)
}
