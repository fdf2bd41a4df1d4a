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
	*Person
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

func (j *judge) run() {
	switch {
	case len(j.Differences) > 0: // Could not be paired.
		return
	case j.legacy != nil && j.legacy.Skipped != "":
		j.add(fieldPerson, legacySkips, j.legacy.Skipped, "").Sentence = "The legacy import skips this person: " + j.legacy.Skipped + "."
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
	theirs, ours := j.legacy, j.ours
	j.affiliations()
	j.identity()
	if ours.Active && theirs.Reserved {
		j.differ(fieldReserved, ReservationLost, publication(true), publication(ours.Reserved))
	}
	// Cerebrum holds the rest only for those who are active.
	if theirs.Active && ours.Active {
		if ours.Reserved && !j.Legacy.NoReservations {
			j.differ(fieldReserved, reservationGained, publication(theirs.Reserved), publication(true))
		}
		j.differ(fieldPhones, phoneDiffers, theirs.Contacts.Phone, ours.Contacts.Phone)
		j.differ(fieldPhones, phoneDiffers, theirs.Contacts.Mobile, ours.Contacts.Mobile)
		j.differ(fieldPhones, phoneDiffers, theirs.Contacts.PrivateMobile, ours.Contacts.PrivateMobile)
		j.title(fieldWorkTitle, theirs.Titles.Work, ours.Titles.Work)
		j.title(fieldPersonalTitle, theirs.Titles.Personal, ours.Titles.Personal)
		for _, dropped := range theirs.Dropped {
			if dropped == legacy.DroppedAddress {
				j.add(fieldOther, addressDropped, dropped.Value, "")
			} else {
				j.add(fieldOther, fieldDropped, dropped.Field+" "+dropped.Value, "")
			}
		}
	}
	j.leadership()
	if j.Legacy.Kind == legacy.Records {
		j.restOfRecord()
	}
}

func (j *judge) identity() {
	theirs, ours := j.legacy, j.ours
	// The writer never deletes an id, so Cerebrum is right to have one that DFØ has dropped.
	keepsIDs := j.Legacy.Kind == legacy.CerebrumDFO
	switch {
	case keepsIDs && ours.IDs.NationalID == "":
	case intermediate.IsDummyNationalID(theirs.IDs.NationalID):
		j.differ(fieldNationalID, dummyNationalID, theirs.IDs.NationalID, ours.IDs.NationalID)
	case theirs.IDs.NationalID == "":
		j.differ(fieldNationalID, nationalIDGained, "", ours.IDs.NationalID)
	default:
		j.differ(fieldNationalID, nationalIDDiffers, theirs.IDs.NationalID, ours.IDs.NationalID)
	}
	if passportNumber(&theirs.Record) == passportNumber(ours.Record) {
		j.differ(fieldPassport, passportPrefix, theirs.IDs.Passport, ours.IDs.Passport)
	} else if !keepsIDs || ours.IDs.Passport != "" {
		j.differ(fieldPassport, passportDiffers, theirs.IDs.Passport, ours.IDs.Passport)
	}
	j.differ(fieldBirthDate, birthDateDiffers, theirs.BirthDate.String(), ours.BirthDate.String())
	if ours.Blocked != intermediate.Gone {
		j.differ(fieldGender, genderDiffers, string(theirs.Gender), string(ours.Gender))
	}
	if theirs.Name() == "" && !theirs.Active { // Cerebrum has cleared it.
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
	if theirs != ours && ours == (intermediate.Title{}) {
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
	plain := func(title string) string {
		return strings.Join(strings.Fields(strings.ToLower(strings.TrimLeftFunc(title, func(r rune) bool { return !unicode.IsLetter(r) }))), "")
	}
	parts := strings.Split(plain(short), ".")
	rest, ok := strings.CutPrefix(plain(full), parts[0])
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

// leadership cannot be gained against a legacy import that never recorded it.
func (j *judge) leadership() {
	theirs, ours := j.legacy.LeaderOf, j.ours.LeaderOf
	if !j.ours.Active && j.Legacy.Kind != legacy.Records {
		ours = nil
	}
	if slices.ContainsFunc(theirs, func(unit intermediate.Stedkode) bool { return !slices.Contains(ours, unit) }) {
		j.add(fieldLeaderOf, leaderLost, join(theirs...), join(ours...))
	} else if len(ours) > len(theirs) && j.Legacy.Kind.IsDFO() && !j.Legacy.NoLeaders {
		j.add(fieldLeaderOf, leaderGained, join(theirs...), join(ours...))
	}
}

// restOfRecord shows what two of our own records differ in, beyond what Cerebrum would see today.
func (j *judge) restOfRecord() {
	explained := len(j.Differences) > 0
	for _, change := range intermediate.MaskChanges(intermediate.Diff(&j.legacy.Record, j.ours.Record)) {
		if !explained || strings.HasPrefix(change.Field, "extra.") {
			j.add(fieldOther, recordDiffers, change.Old, change.New).Sentence = "The record's " + change.Field + " differs."
		}
	}
}

// markIfRecent withholds judgement on someone whom DFØ changed after the snapshot. A first import is no
// change, or a new installation would have no faults.
func (j *judge) markIfRecent() {
	if j.ours == nil || j.Legacy.Taken.IsZero() || !slices.ContainsFunc(j.Differences, func(d Difference) bool { return d.Verdict != Expected }) {
		return
	}
	changed := j.ours.SourceChanged
	if j.legacy == nil {
		changed = cmp.Or(changed, j.ours.Created)
	}
	if j.TooRecent = changed.After(j.Legacy.Taken); j.TooRecent {
		for i, d := range j.Differences {
			if d.Verdict == Fault {
				j.Differences[i].Verdict = Review
			}
		}
		j.add(fieldPerson, tooRecent, "taken "+calendar.Clock(j.Legacy.Taken), "changed "+calendar.Clock(changed))
	}
}
