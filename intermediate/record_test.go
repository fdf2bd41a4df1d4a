package intermediate_test

import (
	"reflect"
	"strings"
	"testing"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

// formatOne must open unchanged in every later release.
const formatOne = `{"format":1,"institution":"university","id":"123456","date":"2027-01-04","active":true,"blocked":null,` +
	`"next_change":"2027-02-01","first_name":"Åsne","last_name":"Diktvik","birth_date":"1987-05-04","gender":"F",` +
	`"ids":{"DFO_PID":"123456","NO_BIRTHNO":"04558710001","PASSNR":"SE-X1"},"contacts":{"PHONE":"+4722000001","MOBILE":"+4791000001","PRIVATEMOBILE":"+4741000001"},` +
	`"titles":{"WORKTITLE":{"nb":"Stipendiat","en":"PhD Fellow"},"PERSONALTITLE":{"nb":"Leder","en":"Head"}},` +
	`"affiliations":[{"type":"ANSATT","status":"vitenskapelig","stedkode":"150500","org_unit":"10000001","position":"30000001","main":true,` +
	`"start":"2023-07-01","end":"2027-06-30","active_from":"2023-06-25","active_through":"2027-06-30","active":true,"kept":true,"held":true}],` +
	`"leader_of":["150500"],"reserved":true,"extra":{"a":"1","b":"2"},"problems":[{"code":"unknown-unit","detail":"10000077"}],` +
	`"main_position":"30000001","recheck_on":["2027-02-01"]}`

func TestFormatOneRoundTrips(t *testing.T) {
	record := Must(intermediate.Decode([]byte(formatOne)))(t)
	Equal(t, "encoded", string(Must(record.On(record.Date).Encode())(t)), formatOne)

	_, err := intermediate.Decode([]byte(strings.Replace(formatOne, `"format":1`, `"format":2`, 1)))
	Fails(t, err, "format 2")
}

func TestRecordOnAnyDay(t *testing.T) {
	record := Must(intermediate.Decode([]byte(formatOne)))(t)
	for day, want := range map[string]struct {
		Active bool
		Next   string
	}{
		"2023-06-24": {false, "2023-06-25"}, "2023-06-25": {true, "2027-02-01"}, "2027-02-01": {true, "2027-07-01"},
		"2027-06-30": {true, "2027-07-01"}, "2027-07-01": {false, ""},
	} {
		on := record.On(calendar.MustParse(day))
		Equal(t, day+" active", on.Active, want.Active)
		Equal(t, day+" next change", on.NextChange.String(), want.Next)
	}
}

// A field that Diff forgets would never be stored when it is the only one to change.
func TestDiffSeesEveryField(t *testing.T) {
	before, after := Must(intermediate.Decode([]byte(formatOne)))(t), Must(intermediate.Decode([]byte(formatOne)))(t)
	identity := map[string]bool{".Format": true, ".Institution": true, ".ID": true, ".Date": true, ".IDs.Employee": true}
	var visit func(path string, value reflect.Value)
	visit = func(path string, value reflect.Value) {
		switch {
		case identity[path]:
		case value.Kind() == reflect.Struct:
			for field, part := range value.Fields() {
				visit(path+"."+field.Name, part)
			}
		case value.Kind() == reflect.Slice:
			visit(path, value.Index(0))
		default:
			original := reflect.ValueOf(value.Interface())
			if value.SetZero(); original.IsZero() {
				value.SetString("gone")
			}
			if len(intermediate.Diff(before, after)) == 0 {
				t.Errorf("a change of %s gives no difference", path)
			}
			value.Set(original)
		}
	}
	visit("", reflect.ValueOf(after).Elem())
	Equal(t, "differences of equal records", intermediate.Diff(before, after), nil)
}

func TestMaskedChangesHoldNoIDs(t *testing.T) {
	record := Must(intermediate.Decode([]byte(formatOne)))(t)
	for _, change := range intermediate.MaskChanges(intermediate.Diff(&intermediate.Record{}, record)) {
		Lacks(t, change.String(), "04558710001", "SE-X1")
	}
}

func TestParsePhone(t *testing.T) {
	for text, want := range map[string]string{
		"22000001": "+4722000001", "22 00 00 01": "+4722000001", "220-00-001": "+4722000001", "0047 91000001": "+4791000001",
		"+47 (91) 00 00 01": "+4791000001", "4791000001": "+4791000001", "+46 (0)70 1234567": "+46701234567", "0046701234567": "+46701234567",
		"47000001": "+4747000001", "ukjent": "", "1234": "", "00000000": "", "220000011": "",
	} {
		got, _ := intermediate.ParsePhone(text)
		Equal(t, text, got, want)
	}
}

func TestScrub(t *testing.T) {
	for _, text := range []string{"04558710001", "4558710001", "045587-10001", "045587 10001", "fnr04558710001x", "04558710001 12345", `"nbf": 04558710001`} {
		Lacks(t, intermediate.Scrub(text), "10001")
	}
	for _, text := range []string{`{"id": "00123456", "nbf": 1803855600}`, "+46701234567", "2027-01-04 unit 10000077"} {
		Equal(t, "scrubbed", intermediate.Scrub(text), text)
	}
}
