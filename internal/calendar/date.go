// Package calendar has the calendar day that all rules are stated in: a day in Europe/Oslo,
// whatever the host's zone.
package calendar

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // The host may have no zone files.

	"github.com/go-json-experiment/json/jsontext"
)

// Oslo is the zone in which days begin and end.
var Oslo = func() *time.Location {
	zone, err := time.LoadLocation("Europe/Oslo")
	if err != nil {
		panic(err)
	}
	return zone
}()

// Date counts days, so dates compare with < and >. The zero Date is "none": null in JSON and SQL.
type Date int32

const (
	unixEpoch     = 719163 // 1970-01-01, when 0001-01-01 is day 1.
	secondsPerDay = 24 * 60 * 60
)

var errNotADate = errors.New("not a date; write it as YYYY-MM-DD")

// New returns the given day.
func New(year int, month time.Month, day int) Date {
	return Date(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix()/secondsPerDay + unixEpoch) //nolint:gosec // Year 9999 fits.
}

// Of returns the day that it is in Oslo at t.
func Of(t time.Time) Date { return New(t.In(Oslo).Date()) }

// Parse reads a date as systems send it: year first, perhaps followed by a time.
func Parse(text string) (Date, error) {
	return parse(text, time.DateOnly, "2006-1-2", "20060102")
}

// ParseTyped also reads the spellings of people and spreadsheets, if the order of day and month is certain.
func ParseTyped(text string) (Date, error) {
	return parse(text, "2006-1-2", "20060102", "2.1.2006", "2006/1/2", "2006.1.2")
}

func parse(text string, layouts ...string) (Date, error) {
	text = strings.TrimSpace(text)
	if i := strings.IndexAny(text, "T "); i >= 0 && strings.Contains(text[i:], ":") {
		// The first or last second of a day only dresses up a date. Any other instant is on the day that Oslo has then.
		instant, err := time.Parse(time.RFC3339, text[:i]+"T"+text[i+1:])
		if clock := instant.Format(time.TimeOnly); err == nil && instant.Year() < 9999 && clock != "00:00:00" && clock != "23:59:59" {
			text = Of(instant).String() + text[i:]
		}
		text = text[:i]
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil && t.Year() >= 1800 {
			return New(t.Date()), nil
		}
	}
	return 0, errNotADate
}

// MustParse is Parse for literals.
func MustParse(text string) Date {
	date, err := Parse(text)
	if err != nil {
		panic(fmt.Errorf("%q: %w", text, err))
	}
	return date
}

// IsZero reports whether there is no date.
func (d Date) IsZero() bool { return d == 0 }

// Add moves the date by some days. No date stays no date.
func (d Date) Add(days int) Date {
	if d.IsZero() {
		return 0
	}
	return d + Date(days) //nolint:gosec // Callers add grace periods, not millennia.
}

// AsEnd reads the date as the end of a period, where any day in year 9999 means no end.
func (d Date) AsEnd() Date {
	if d.utc().Year() == 9999 {
		return 0
	}
	return d
}

// Within reports whether d is in the inclusive period, of which either bound may be open.
func (d Date) Within(from, through Date) bool {
	return d >= from && (through.IsZero() || d <= through)
}

// EndsBefore compares the ends of two periods, where no date is no end.
func EndsBefore(end, other Date) bool {
	return !end.IsZero() && (other.IsZero() || end < other)
}

// Earliest returns the first of the dates that are given, or none.
func Earliest(dates ...Date) Date {
	var first Date
	for _, d := range dates {
		if !d.IsZero() && (first.IsZero() || d < first) {
			first = d
		}
	}
	return first
}

// Midnight returns the instant at which the day begins in Oslo.
func (d Date) Midnight() time.Time {
	year, month, day := d.utc().Date()
	return time.Date(year, month, day, 0, 0, 0, 0, Oslo)
}

// Format writes the date in a layout of package time. No date gives "".
func (d Date) Format(layout string) string {
	if d.IsZero() {
		return ""
	}
	return d.utc().Format(layout)
}

func (d Date) String() string { return d.Format(time.DateOnly) }

func (d Date) utc() time.Time { return time.Unix((int64(d)-unixEpoch)*secondsPerDay, 0).UTC() }

// MarshalJSONTo writes YYYY-MM-DD or null.
func (d Date) MarshalJSONTo(enc *jsontext.Encoder) error {
	if d.IsZero() {
		return enc.WriteToken(jsontext.Null)
	}
	return enc.WriteToken(jsontext.String(d.String()))
}

// UnmarshalText reads what MarshalJSONTo wrote.
func (d *Date) UnmarshalText(text []byte) error {
	t, err := time.Parse(time.DateOnly, string(text))
	if err != nil {
		return errNotADate
	}
	*d = New(t.Date())
	return nil
}

// Value makes a Date an SQL parameter.
func (d Date) Value() (driver.Value, error) {
	if d.IsZero() {
		return nil, nil //nolint:nilnil // NULL.
	}
	return d.String(), nil
}

// Scan reads an SQL date.
func (d *Date) Scan(value any) error {
	switch value := value.(type) {
	case nil:
		*d = 0
	case time.Time:
		*d = New(value.Date())
	default:
		return fmt.Errorf("cannot read %T as a date", value)
	}
	return nil
}
