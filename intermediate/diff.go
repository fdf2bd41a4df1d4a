package intermediate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"dfoimport/internal/calendar"
)

// Change is one value that differs between two records. A value that is missing is "".
type Change struct {
	Field string `json:"field"`
	Old   string `json:"old"`
	New   string `json:"new"`
}

func (c Change) String() string {
	return c.Field + ": " + cmp.Or(c.Old, "(none)") + " → " + cmp.Or(c.New, "(none)")
}

// The names of the record's plain values, in a Change and in a hold.
const (
	FirstNameField     = "first_name"
	LastNameField      = "last_name"
	BirthDateField     = "birth_date"
	GenderField        = "gender"
	NationalIDField    = "ids.NO_BIRTHNO"
	PassportField      = "ids.PASSNR"
	PhoneField         = "contacts.PHONE"
	MobileField        = "contacts.MOBILE"
	PrivateMobileField = "contacts.PRIVATEMOBILE"
	WorkTitleField     = "titles.WORKTITLE"
	PersonalTitleField = "titles.PERSONALTITLE"
	LeaderOfField      = "leader_of"
)

// Diff lists every value that differs, apart from the date that the records hold for.
func Diff(before, after *Record) []Change {
	var d differ
	d.flag("active", before.Active, after.Active)
	d.text("blocked", string(before.Blocked), string(after.Blocked))
	d.date("next_change", before.NextChange, after.NextChange)
	d.text(FirstNameField, before.FirstName, after.FirstName)
	d.text(LastNameField, before.LastName, after.LastName)
	d.date(BirthDateField, before.BirthDate, after.BirthDate)
	d.text(GenderField, string(before.Gender), string(after.Gender))
	d.text(NationalIDField, before.IDs.NationalID, after.IDs.NationalID)
	d.text(PassportField, before.IDs.Passport, after.IDs.Passport)
	d.text(PhoneField, before.Contacts.Phone, after.Contacts.Phone)
	d.text(MobileField, before.Contacts.Mobile, after.Contacts.Mobile)
	d.text(PrivateMobileField, before.Contacts.PrivateMobile, after.Contacts.PrivateMobile)
	d.text(WorkTitleField+".nb", before.Titles.Work.NB, after.Titles.Work.NB)
	d.text(WorkTitleField+".en", before.Titles.Work.EN, after.Titles.Work.EN)
	d.text(PersonalTitleField+".nb", before.Titles.Personal.NB, after.Titles.Personal.NB)
	d.text(PersonalTitleField+".en", before.Titles.Personal.EN, after.Titles.Personal.EN)
	d.text("main_position", before.MainPosition.String(), after.MainPosition.String())
	d.affiliations(before.Affiliations, after.Affiliations)
	diffList(&d, LeaderOfField, before.LeaderOf, after.LeaderOf)
	d.flag("reserved", before.Reserved, after.Reserved)
	if !maps.Equal(before.Extra, after.Extra) {
		names := slices.AppendSeq(slices.Collect(maps.Keys(before.Extra)), maps.Keys(after.Extra))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			d.text("extra."+name, before.Extra[name], after.Extra[name])
		}
	}
	diffList(&d, "problems", before.Problems, after.Problems)
	diffList(&d, "recheck_on", before.RecheckOn, after.RecheckOn)
	return d
}

func (p Problem) String() string { return string(p.Code) + " " + p.Detail }

// Period writes an inclusive period whose bounds may be open.
func Period(from, through calendar.Date) string { return from.String() + ".." + through.String() }

type differ []Change

func (d *differ) text(field, before, after string) {
	if before != after {
		*d = append(*d, Change{field, before, after})
	}
}

func (d *differ) flag(field string, before, after bool) {
	d.text(field, strconv.FormatBool(before), strconv.FormatBool(after))
}

func (d *differ) date(field string, before, after calendar.Date) {
	if before != after {
		d.text(field, before.String(), after.String())
	}
}

func diffList[T comparable](d *differ, field string, before, after []T) {
	join := func(values []T) string {
		texts := make([]string, len(values))
		for i, value := range values {
			texts[i] = fmt.Sprint(value)
		}
		return strings.Join(texts, ", ")
	}
	if !slices.Equal(before, after) {
		d.text(field, join(before), join(after))
	}
}

// affiliations pairs the periods of each position in order.
func (d *differ) affiliations(before, after []Affiliation) {
	whole := func(a Affiliation) string { return a.String() + " " + Period(a.Start, a.End) }
	field := func(a Affiliation) string { return "affiliations." + a.Position.String() }
	before = slices.Clone(before)
	for _, now := range after {
		i := slices.IndexFunc(before, func(a Affiliation) bool { return a.Position == now.Position })
		if i < 0 {
			d.text(field(now), "", whole(now))
			continue
		}
		if before[i] != now {
			d.affiliation(field(now)+".", before[i], now)
		}
		before = slices.Delete(before, i, i+1)
	}
	for _, was := range before {
		d.text(field(was), whole(was), "")
	}
}

func (d *differ) affiliation(prefix string, before, after Affiliation) {
	d.text(prefix+"type", before.Type, after.Type)
	d.text(prefix+"status", before.Status, after.Status)
	d.text(prefix+"stedkode", string(before.Stedkode), string(after.Stedkode))
	d.text(prefix+"org_unit", before.OrgUnit.String(), after.OrgUnit.String())
	d.flag(prefix+"main", before.Main, after.Main)
	d.date(prefix+"start", before.Start, after.Start)
	d.date(prefix+"end", before.End, after.End)
	d.date(prefix+"active_from", before.ActiveFrom, after.ActiveFrom)
	d.date(prefix+"active_through", before.ActiveThrough, after.ActiveThrough)
	d.flag(prefix+"active", before.Active, after.Active)
	d.flag(prefix+"kept", before.Kept, after.Kept)
	d.flag(prefix+"held", before.Held, after.Held)
	d.text(prefix+"job_code", before.JobCode, after.JobCode)
	d.text(prefix+"job_title", before.JobTitle, after.JobTitle)
	d.text(prefix+"percentage", before.Percentage, after.Percentage)
}
