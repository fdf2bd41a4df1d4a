package compare

import (
	"fmt"
	"slices"
	"strings"

	"dfoimport/hrimport/compare/legacy"
	"dfoimport/internal/words"
)

// conclude says whether the counts allow a switch, and puts them into words.
func (s *Summary) conclude() {
	if s.People == 0 {
		s.Obstacles = append(slices.Clone(s.Obstacles), "Nobody on either side is in these units.")
	}
	s.Ready = s.Fault+s.LastAffiliationLost+s.UnjudgedLosses+len(s.Obstacles) == 0

	sentences := slices.Concat(s.Obstacles, []string{s.describeFaults()})
	if s.LastAffiliationLost > 0 {
		sentences = append(sentences, fmt.Sprintf("%s would lose their last affiliation, which must be accepted first.",
			words.Count(s.LastAffiliationLost, "guest", "guests")))
	}
	if s.UnjudgedLosses > 0 {
		sentences = append(sentences, fmt.Sprintf("%s may lose access or a reservation, but changed in DFØ after "+
			"the legacy data was taken: compare again with newer data.", words.People(s.UnjudgedLosses)))
	}
	if s.AcceptedLosses > 0 {
		sentences = append(sentences, fmt.Sprintf("%s will lose access or a reservation, and that is accepted.",
			words.People(s.AcceptedLosses)))
	}
	if s.AcceptedUnpaired > 0 {
		sentences = append(sentences, fmt.Sprintf("%s could not be compared, and that is accepted.",
			words.People(s.AcceptedUnpaired)))
	}
	if s.Review > 0 {
		sentences = append(sentences, s.describeReviews())
	}
	s.Sentences = sentences
	s.Answer = strings.Join(sentences, " ")
	s.Notes = slices.Concat(s.describeGraces(), s.describeDropped(), s.Notes)
}

func (s *Summary) describeFaults() string {
	if s.Fault == 0 {
		return "Nobody has a fault."
	}
	faults := fmt.Sprintf("%s: %d would lose access", words.Count(s.Fault, "person has a fault", "people have faults"),
		s.AccessLost)
	switch s.Reservations {
	case legacy.ReservationsKnown:
		return fmt.Sprintf("%s, and %d would be published against their will.", faults, *s.ReservationLost)
	case legacy.ReservationsUnknown:
		return faults + ", and an unknown number would be published against their will."
	}
	return faults + "."
}

func (s *Summary) describeReviews() string {
	reviews := words.Count(s.Review, "person needs a review", "people need a review")
	if s.TooRecent > 0 {
		return fmt.Sprintf("%s, and %d changed too recently to judge.", reviews, s.TooRecent)
	}
	return reviews + "."
}

func (s *Summary) describeGraces() []string {
	if s.GraceMayExplain == 0 {
		return nil
	}
	return []string{fmt.Sprintf("For %s, the legacy import's longer grace may explain what is lost. "+
		"Check that the comparison was given that import's grace.", words.People(s.GraceMayExplain))}
}

func (s *Summary) describeDropped() []string {
	names := map[string]string{
		addressDropped.Code:    "the addresses",
		employmentDropped.Code: "the employments",
		fieldDropped.Code:      "other values, such as a fax or a second phone,",
	}
	var notes []string
	for _, reason := range s.Reasons {
		if name := names[reason.Code]; name != "" {
			notes = append(notes, fmt.Sprintf("After the switch, nothing maintains %s of %s.", name, words.People(reason.People)))
		}
	}
	return notes
}
