package hrimport

import "dfoimport/intermediate"

// Cause is a kind of trouble that needs a person. Every gap in a record is one.
type Cause string

// The import's causes that are not gaps.
const (
	OrgregRefused    Cause = "orgreg-refused"
	FailingForADay   Cause = "failing"
	SharedNationalID Cause = "shared-national-id"
	NumberReused           = Cause(intermediate.NumberReused)
)

// Case is one piece of trouble. Its subject is the code, unit or id to mend, and may affect many people.
type Case struct {
	Cause   Cause
	Subject string
	// Detail is what differs between the people in it.
	Detail string
	// Persons are those in Cerebrum whom the employee may be. A case that has any can be answered.
	Persons []int64
}

// Name is how an operator refers to the case.
func (c Case) Name() string { return string(c.Cause) + ":" + c.Subject }

// Who has the next move.
const (
	Nobody   = "nobody"
	HR       = "HR"
	Operator = "the dfoimport operator"
	Orgreg   = "the Orgreg editor"
	Cerebrum = "the Cerebrum administrator"
	LocalIT  = "local IT"
)

// Advice says what a cause means, and who does what about it.
type Advice struct {
	Cause   Cause  `json:"-"`
	Meaning string `json:"meaning"`
	Whose   string `json:"whose_move"`
	// Remedy ends with the step that Verb takes, if there is one.
	Remedy string `json:"remedy"`
	Verb   Verb   `json:"-"`
	// IsClosedByHand marks a cause whose end we cannot see.
	IsClosedByHand bool `json:"-"`
	Cost           Cost `json:"-"`
}

// Cost says whom a cause keeps out, or keeps in.
type Cost int

// The costs.
const (
	CostsNoAccess Cost = iota
	// CostsTheInactive is for a gap: whoever had access keeps it.
	CostsTheInactive
	CostsAccess
)

// Advices has the import's causes, worst first.
var Advices = []Advice{{
	Cause:   FailingForADay,
	Cost:    CostsAccess,
	Meaning: "The fetch has failed for over a day, so the record may be out of date.",
	Whose:   Operator,
	Remedy:  "Take the error to DFØ if it is theirs. First test our own side.",
	Verb:    Check,
}, {
	Cause: NumberReused,
	Cost:  CostsAccess,
	Meaning: "The employee number now describes someone else, " +
		"so the record takes nothing from DFØ but a reservation or an end of access.",
	Whose: Operator,
	Remedy: "If DFØ is wrong, have HR correct it. Otherwise say whether this is another person, " +
		"or the same one: then give the employee number as the person.",
	Verb: AnswerCase,
}, {
	Cause:   OrgregRefused,
	Meaning: "Orgreg's list was refused, so new and changed units do not arrive.",
	Whose:   Orgreg,
	Remedy:  "Restore the units in Orgreg. If they are meant to be gone, accept the list.",
	Verb:    AcceptOrgreg,
}, {
	Cause:   Cause(intermediate.UnmappedPosition),
	Cost:    CostsTheInactive,
	Meaning: "The profile knows neither the position's code nor its category.",
	Whose:   Operator,
	Remedy: "Add the code to the position_codes table, with all eight digits, or have HR give the position one. " +
		"Then restart the daemon, and map everyone again.",
	Verb: Remap,
}, {
	Cause:   Cause(intermediate.UnknownUnit),
	Cost:    CostsTheInactive,
	Meaning: "Orgreg gives this DFØ unit no stedkode, or several.",
	Whose:   Orgreg,
	Remedy:  "Give one valid unit in Orgreg this DFØ id and a stedkode. Its people then follow by themselves.",
}, {
	Cause:   Cause(intermediate.PositionWithoutUnit),
	Cost:    CostsTheInactive,
	Meaning: "The position has no unit in DFØ.",
	Whose:   HR,
	Remedy:  "Link the position to a unit.",
}, {
	Cause:   Cause(intermediate.VacantPosition),
	Cost:    CostsTheInactive,
	Meaning: "DFØ calls the employee's position vacant.",
	Whose:   HR,
	Remedy:  "Enter the employee as its holder.",
}, {
	Cause:   Cause(intermediate.UndatedPosition),
	Cost:    CostsTheInactive,
	Meaning: "The start or end date of the position cannot be read.",
	Whose:   HR,
	Remedy:  "Correct the date in DFØ.",
}, {
	Cause:   Cause(intermediate.UnreadablePosition),
	Cost:    CostsTheInactive,
	Meaning: "The id of one of the employee's positions cannot be read.",
	Whose:   HR,
	Remedy:  "Enter the position again, or report the answer to DFØ.",
}, {
	Cause:   SharedNationalID,
	Meaning: "Several current employees have one national id.",
	Whose:   HR,
	Remedy:  "Correct the national id, or end one of the employments.",
}}
