package compare

import "slices"

// Verdict says how much a difference matters.
type Verdict string

// The verdicts.
const (
	Fault    Verdict = "fault"
	Review   Verdict = "review"
	Expected Verdict = "expected"
	Equal    Verdict = "equal"
)

var worstFirst = []Verdict{Fault, Review, Expected, Equal}

// Rank is 0 for the worst verdict.
func (v Verdict) Rank() int { return slices.Index(worstFirst, v) }

// Reason is a kind of difference. Its code is stable: files of accepted differences name it.
type Reason struct {
	Code     string  `json:"reason"`
	Verdict  Verdict `json:"verdict"`
	Sentence string  `json:"explanation"`
	rank     int
}

// Reasons lists every reason, the worst first.
var Reasons []*Reason

func reason(verdict Verdict, code, sentence string) *Reason {
	r := &Reason{Code: code, Verdict: verdict, Sentence: sentence, rank: len(Reasons)}
	Reasons = append(Reasons, r)
	return r
}

// ReasonNamed returns nil for an unknown code.
func ReasonNamed(code string) *Reason {
	for _, r := range Reasons {
		if r.Code == code {
			return r
		}
	}
	return nil
}

// isAcceptedOnlyByName reports whether it takes both a person and the code to accept a difference. That holds
// for the two losses, and for those who could not be paired, since either loss may hide there.
func isAcceptedOnlyByName(code string) bool {
	return slices.Contains([]string{AccessLost.Code, ReservationLost.Code, repeatedID.Code, conflictingIDs.Code}, code)
}

// The two reasons that a report opens with.
var (
	AccessLost      = reason(Fault, "access-lost", "Employed in the legacy import, but not in DFØ: would lose access.")
	ReservationLost = reason(Fault, "reservation-lost", "Reserved in the legacy import, but not in DFØ: would be published.")
)

var (
	repeatedID        = reason(Fault, "repeated-id", "Several people on one side have this id, so none of them is paired.")
	conflictingIDs    = reason(Fault, "conflicting-ids", "The ids point to more than one person on the other side, so none of them is paired.")
	unitUnmapped      = reason(Fault, "unit-unmapped", "The position's unit has no stedkode in Orgreg, so the affiliation would be lost.")
	unitDiffers       = reason(Fault, "unit-differs", "The affiliation is at another unit in DFØ.")
	affiliationLost   = reason(Fault, "affiliation-lost", "One of several employments is missing in DFØ.")
	notWritten        = reason(Fault, "not-written", "The person is enrolled, but Cerebrum lacks this affiliation. See `dfoimport cases`, or run `dfoimport sync`.")
	statusDiffers     = reason(Fault, "status-differs", "The employment has another status in DFØ.")
	primaryDiffers    = reason(Fault, "primary-differs", "The main position is at another unit in DFØ.")
	nationalIDDiffers = reason(Fault, "national-id-differs", "The national id differs.")
	birthDateDiffers  = reason(Fault, "birth-date-differs", "The birth date differs.")
	genderDiffers     = reason(Fault, "gender-differs", "The gender differs.")
	lastNameDiffers   = reason(Fault, "last-name-differs", "The last name differs.")

	guestLost         = reason(Review, "guest-lost", "A guest or casual-pay affiliation is not in DFØ: it is lost unless it is registered elsewhere.")
	guestChanged      = reason(Review, "guest-status-differs", "A guest or casual-pay affiliation has another status in DFØ.")
	onlyInDFO         = reason(Review, "only-in-dfo", "Active in DFØ, but unknown to the legacy import: would get access.")
	affiliationGained = reason(Review, "affiliation-gained", "DFØ gives an affiliation that the legacy import does not.")
	tooRecent         = reason(Review, "too-recent", "Changed in DFØ after the legacy snapshot was taken: too recent to judge.")
	reclassified      = reason(Review, "code-reclassified", "The profile counts this job code as academic, and the legacy import does not.")
	secondJobStatus   = reason(Review, "second-job-status", "The status would change: of two jobs at one unit, the legacy import stored the second's, and we store the main one's.")
	passportPrefix    = reason(Review, "passport-country-differs", "The passport has another country prefix, so Cerebrum will not match on it.")
	passportDiffers   = reason(Review, "passport-differs", "The passport differs, or is on one side only.")
	nationalIDGained  = reason(Review, "national-id-gained", "Only DFØ has a national id.")
	firstNameDiffers  = reason(Review, "first-name-differs", "The first name differs.")
	titleDiffers      = reason(Review, "title-differs", "The title differs. The legacy import takes the largest job's, and DFØ the main one's.")
	titleLost         = reason(Review, "title-lost", "DFØ gives no such title. The profile's table may lack it.")
	phoneDiffers      = reason(Review, "phone-differs", "The phone number differs, or is on one side only.")
	leaderLost        = reason(Review, "leader-lost", "No longer a leader of this unit. DFØ counts only the main position.")
	leaderGained      = reason(Review, "leader-gained", "A leader of this unit on the new side only.")
	recordDiffers     = reason(Review, "record-differs", "Another value in the record differs.")
	middleName        = reason(Review, "middle-name", "The first names differ only by a middle name.")
	reservationGained = reason(Review, "reservation-gained", "Reserved in DFØ only: would no longer be published.")

	graceWindow       = reason(Expected, "grace-window", "The two imports have different grace periods around a start or an end.")
	legacySkips       = reason(Expected, "legacy-skips", "The legacy import skips this person.")
	legacyLacksUnit   = reason(Expected, "legacy-lacks-unit", "The legacy side does not have this unit.")
	inactiveInLegacy  = reason(Expected, "only-in-legacy-inactive", "Known only to the legacy import, and not active there.")
	inactiveInDFO     = reason(Expected, "only-in-dfo-inactive", "Known only to DFØ, and not active there.")
	dummyNationalID   = reason(Expected, "dummy-national-id", "The legacy side has a placeholder for a national id.")
	genderGained      = reason(Expected, "gender-gained", "The legacy side has no gender, as for someone with only a passport, and DFØ has one.")
	titleSpelling     = reason(Expected, "title-spelling", "The title differs only in case, abbreviation or a leading number.")
	titleLanguage     = reason(Expected, "title-language", "Only one side has the title in this language.")
	fieldDropped      = reason(Expected, "field-not-imported", "The new import does not carry this field.")
	addressDropped    = reason(Expected, "address-not-imported", "The new import does not carry addresses.")
	employmentDropped = reason(Expected, "employment-not-imported", "The new import does not maintain the person's rows in person_employment.")
)
