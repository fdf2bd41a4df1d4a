package calendar_test

import (
	"testing"
	"time"

	"dfoimport/internal/calendar"
	. "dfoimport/internal/testenv"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"2027-03-01": "2027-03-01", " 2027-3-1 ": "2027-03-01", "20270301": "2027-03-01",
		"2027-03-01T00:00:00.0000000+00:00": "2027-03-01", "2027-03-01 23:59:59": "2027-03-01",
		"2027-02-28T23:00:00Z": "2027-03-01", "2027-03-01T23:59:59Z": "2027-03-01", "2027-03-01T00:00:00+02:00": "2027-03-01", "9999-12-31T23:30:00Z": "9999-12-31",
		"2027-02-30": "", "01.03.2027": "", "0001-01-01": "", "2027-03-01 or later": "", "": "",
	} {
		got, _ := calendar.Parse(text)
		Equal(t, text, got.String(), want)
	}
}

func TestParseTypedRefusesWhatIsAmbiguous(t *testing.T) {
	for text, want := range map[string]string{"1.3.2027": "2027-03-01", "2027/03/01": "2027-03-01", "01/03/2027": "", "01.03.27": ""} {
		got, _ := calendar.ParseTyped(text)
		Equal(t, text, got.String(), want)
	}
}

func TestDaysAreOslosAcrossBothClockChanges(t *testing.T) {
	for day, midnight := range map[string]string{
		"2027-03-28": "2027-03-27T23:00:00Z", "2027-03-29": "2027-03-28T22:00:00Z",
		"2027-10-31": "2027-10-30T22:00:00Z", "2027-11-01": "2027-10-31T23:00:00Z",
	} {
		date := calendar.MustParse(day)
		Equal(t, day, date.Midnight().UTC().Format(time.RFC3339), midnight)
		Equal(t, "at midnight", calendar.Of(date.Midnight()), date)
		Equal(t, "just before", calendar.Of(date.Midnight().Add(-time.Second)), date.Add(-1))
	}
}
