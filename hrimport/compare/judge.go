package compare

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"dfoimport/hrimport/compare/legacy"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
)

// judge finds the differences of one person.
type judge struct {
	*Input
	*subject
	ourGrace intermediate.Grace
}

func (j *judge) add(field string, r *Reason, legacyValue, ourValue string) *Difference {
	j.Differences = append(j.Differences, Difference{Field: field, Reason: *r, Legacy: legacyValue, DFO: ourValue})
	return &j.Differences[len(j.Differences)-1]
}

func (j *judge) differ(field string, r *Reason, legacyValue, ourValue string) {
	if !sameText(legacyValue, ourValue) {
		j.add(field, r, legacyValue, ourValue)
	}
}

func sameText(a, b string) bool { return a == b || lenient.Clean(a) == lenient.Clean(b) }

func (j *judge) skip(fields ...string) { j.NotCompared = append(j.NotCompared, fields...) }

// allButAffiliations are the fields that take a pair to compare.
var allButAffiliations = Fields[1:]

func (j *judge) run() {
	if couldNotBePaired := len(j.Differences) > 0; couldNotBePaired {
		j.skip(Fields...)
		return
	}
	isSkipped := j.legacy != nil && j.legacy.Skipped != ""
	if isSkipped || j.legacy == nil || j.ours == nil {
		j.skip(allButAffiliations...)
	}
	switch {
	case isSkipped:
		d := j.add(fieldPerson, legacySkips, j.legacy.Skipped, "")
		d.Sentence = "The legacy import skips this person: " + j.legacy.Skipped + "."
	case j.ours == nil && !j.legacy.Active:
		j.add(fieldPerson, inactiveInLegacy, "not active", "")
	case j.legacy == nil && !j.ours.Active:
		j.add(fieldPerson, inactiveInDFO, "", "not active")
	case j.legacy == nil || j.ours == nil:
		j.affiliations()
	default:
		j.pair()
	}
	j.markIfRecent()
}

func (j *judge) pair() {
	j.affiliations()
	j.ids()
	j.differ(fieldBirthDate, birthDateDiffers, j.legacy.BirthDate.String(), j.ours.BirthDate.String())
	j.gender()
	j.names()
	j.reservation()
	j.details()
	j.leadership()
	if j.Legacy.Kind == legacy.Records {
		j.restOfRecord()
	}
}

func (j *judge) reservation() {
	theirs, ours := j.legacy, j.ours
	// The legacy import reserves whoever is not employed yet, so until then its word is not the person's own.
	isComing := ours.IsCurrent() && theirs.Active
	switch {
	case (!ours.Active && !isComing) || j.Legacy.Reservations != legacy.ReservationsKnown:
		j.skip(fieldReserved)
	case theirs.Reserved:
		j.differ(fieldReserved, ReservationLost, publication(true), publication(ours.Reserved))
	case theirs.Active && ours.Active:
		j.differ(fieldReserved, reservationGained, publication(false), publication(ours.Reserved))
	default:
		j.skip(fieldReserved)
	}
}

// details are what Cerebrum holds only for those who are active.
func (j *judge) details() {
	theirs, ours := j.legacy, j.ours
	if !theirs.Active || !ours.Active {
		j.skip(fieldPhones, fieldPrivateMobile, fieldWorkTitle, fieldPersonalTitle)
		return
	}
	j.differ(fieldPhones, phoneDiffers, theirs.Contacts.Phone, ours.Contacts.Phone)
	j.differ(fieldPhones, phoneDiffers, theirs.Contacts.Mobile, ours.Contacts.Mobile)
	j.differ(fieldPrivateMobile, phoneDiffers, theirs.Contacts.PrivateMobile, ours.Contacts.PrivateMobile)
	j.title(fieldWorkTitle, theirs.Titles.Work, ours.Titles.Work)
	j.title(fieldPersonalTitle, theirs.Titles.Personal, ours.Titles.Personal)
	for _, dropped := range theirs.Dropped {
		switch {
		case dropped == legacy.DroppedAddress:
			j.add(fieldOther, addressDropped, dropped.Value, "")
		case dropped == legacy.DroppedEmployment:
			j.add(fieldOther, employmentDropped, dropped.Value, "")
		case dropped.IsPrivate():
			d := j.add(fieldPrivateMobile, fieldDropped, dropped.Value, "")
			d.Sentence = "The new import does not carry this " + dropped.Field + "."
		default:
			j.add(fieldOther, fieldDropped, dropped.Field+" "+dropped.Value, "")
		}
	}
}

func (j *judge) ids() {
	theirs, ours := j.legacy.IDs, j.ours.IDs
	// The writer keeps an id that DFØ's answer lacks, and a leaver's. The record cannot tell those from one that HR has emptied.
	keepsIDs := j.Legacy.Kind == legacy.CerebrumDFO
	switch {
	case keepsIDs && ours.NationalID == "":
		j.skip(fieldNationalID)
	case intermediate.IsDummyNationalID(theirs.NationalID):
		j.differ(fieldNationalID, dummyNationalID, theirs.NationalID, ours.NationalID)
	case theirs.NationalID == "":
		j.differ(fieldNationalID, nationalIDGained, "", ours.NationalID)
	default:
		j.differ(fieldNationalID, nationalIDDiffers, theirs.NationalID, ours.NationalID)
	}
	switch {
	case passportNumber(&j.legacy.Record) == passportNumber(j.ours.Record):
		j.differ(fieldPassport, passportPrefix, theirs.Passport, ours.Passport)
	case keepsIDs && ours.Passport == "":
		j.skip(fieldPassport)
	default:
		j.differ(fieldPassport, passportDiffers, theirs.Passport, ours.Passport)
	}
}

func (j *judge) gender() {
	theirs, ours := string(j.legacy.Gender), string(j.ours.Gender)
	switch {
	case j.ours.Blocked == intermediate.Gone:
		j.skip(fieldGender)
	case j.legacy.Gender == intermediate.UnknownGender && !j.Legacy.Kind.IsDFO():
		j.differ(fieldGender, genderGained, theirs, ours)
	default:
		j.differ(fieldGender, genderDiffers, theirs, ours)
	}
}

func (j *judge) names() {
	theirs, ours := j.legacy, j.ours
	if isCleared := theirs.Name() == "" && !theirs.Active; isCleared {
		j.skip(fieldFirstName, fieldLastName)
		return
	}
	j.differ(fieldLastName, lastNameDiffers, theirs.LastName, ours.LastName)
	if differByMiddleName(theirs.FirstName, ours.FirstName) {
		j.add(fieldFirstName, middleName, theirs.FirstName, ours.FirstName)
	} else {
		j.differ(fieldFirstName, firstNameDiffers, theirs.FirstName, ours.FirstName)
	}
}

func differByMiddleName(a, b string) bool {
	return strings.HasPrefix(a, b+" ") || strings.HasPrefix(b, a+" ")
}

func (j *judge) title(field string, theirs, ours intermediate.Title) {
	if ours.IsEmpty() && !theirs.IsEmpty() {
		j.add(field, titleLost, join(theirs.NB, theirs.EN), "")
		return
	}
	for _, text := range [][2]string{{theirs.NB, ours.NB}, {theirs.EN, ours.EN}} {
		switch a, b := text[0], text[1]; {
		case sameText(a, b):
		case a == "" || b == "":
			j.add(field, titleLanguage, a, b)
		case spells(a, b) || spells(b, a):
			j.add(field, titleSpelling, a, b)
		default:
			j.add(field, titleDiffers, a, b)
		}
	}
}

// spells reports whether short is the full title but for case, a leading number, or words cut off by a dot.
func spells(short, full string) bool {
	parts := strings.Split(plainTitle(short), ".")
	rest, ok := strings.CutPrefix(plainTitle(full), parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		ok = ok && found
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

// plainTitle is in lower case, without a leading number or spaces.
func plainTitle(title string) string {
	title = strings.TrimLeftFunc(title, func(r rune) bool { return !unicode.IsLetter(r) })
	return strings.Join(strings.Fields(strings.ToLower(title)), "")
}

// leadership cannot be gained against a legacy import that never recorded it.
func (j *judge) leadership() {
	theirs, ours := j.legacy.LeaderOf, j.ours.LeaderOf
	if !j.ours.Active && j.Legacy.Kind != legacy.Records {
		ours = nil
	}
	isLost := func(unit intermediate.Stedkode) bool { return !slices.Contains(ours, unit) }
	switch {
	case slices.ContainsFunc(theirs, isLost):
		j.add(fieldLeaderOf, leaderLost, join(theirs...), join(ours...))
	case len(ours) == len(theirs) && len(ours) == len(j.ours.LeaderOf):
	case len(ours) > len(theirs) && j.Legacy.Kind.IsDFO() && !j.Legacy.NoLeaders:
		j.add(fieldLeaderOf, leaderGained, join(theirs...), join(ours...))
	default:
		j.skip(fieldLeaderOf)
	}
}

// restOfRecord shows what two of our own records differ in, beyond what Cerebrum would see today.
func (j *judge) restOfRecord() {
	explained := len(j.Differences) > 0
	for _, change := range intermediate.MaskChanges(intermediate.Diff(&j.legacy.Record, j.ours.Record)) {
		if !explained || strings.HasPrefix(change.Field, "extra.") {
			d := j.add(fieldOther, recordDiffers, change.Old, change.New)
			d.Sentence = "The record's " + change.Field + " differs."
		}
	}
}

// markIfRecent withholds judgement on someone whom DFØ changed after the snapshot. A first import is no
// change, or a new installation would have no faults.
func (j *judge) markIfRecent() {
	isUnexpected := func(d Difference) bool { return d.Verdict != Expected }
	if j.ours == nil || j.Legacy.Taken.IsZero() || !j.Has(isUnexpected) {
		return
	}
	changed := j.ours.SourceChanged
	if j.legacy == nil {
		changed = cmp.Or(changed, j.ours.Created)
	}
	if !changed.After(j.Legacy.Taken) {
		return
	}
	j.TooRecent = true
	for i, d := range j.Differences {
		if d.Verdict == Fault {
			j.Differences[i].Verdict = Review
		}
	}
	j.add(fieldPerson, tooRecent, "taken "+calendar.Clock(j.Legacy.Taken), "changed "+calendar.Clock(changed))
}
