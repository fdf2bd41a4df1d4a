package hrimport

// Action is something that advice tells a person to do. A front end words it as a command, or as a button.
type Action struct {
	Verb Verb `json:"verb"`
	// Target is the employee, case or unit to do it with, if there is one.
	Target string `json:"target,omitzero"`
}

// Verb is a kind of Action.
type Verb string

// The verbs.
const (
	Fetch        Verb = "fetch"
	Sync         Verb = "sync"
	AcceptOrgreg Verb = "accept-orgreg"
	Remap        Verb = "remap"
	Check        Verb = "check"
	StartDaemon  Verb = "start-daemon"
	Release      Verb = "release"
	AnswerCase   Verb = "answer-case"
	CloseCase    Verb = "close-case"
	ListCases    Verb = "list-cases"
	ListHolds    Verb = "list-holds"
	ListFailing  Verb = "list-failing"
	AddToProfile Verb = "add-to-profile"
	Compare      Verb = "compare"
	ListAccepted Verb = "list-accepted"
	ListUnits    Verb = "list-units"
	PlanUnits    Verb = "plan-units"
	ApplyUnits   Verb = "apply-units"
	ApplyAnyway  Verb = "apply-anyway"
	ApplyStopped Verb = "apply-stopped"
	RetireUnits  Verb = "retire-units"
	ListExposed  Verb = "list-exposed"
	UndoUnits    Verb = "undo-units"
)

// On returns the action on a target.
func (v Verb) On(target string) Action { return Action{Verb: v, Target: target} }

// Action returns the action that needs no target.
func (v Verb) Action() Action { return Action{Verb: v} }
