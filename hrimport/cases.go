package hrimport

import (
	"slices"
	"strings"

	"dfoimport/intermediate"
)

// Cause is a kind of trouble that needs a person. Every gap in a record is one.
type Cause string

// The causes that are not gaps.
const (
	OrgregRefused    Cause = "orgreg-refused"
	FailingForADay   Cause = "failing"
	SharedNationalID Cause = "shared-national-id"

	IDsConflict        Cause = "cerebrum-ids-conflict"
	TwoEmployeeNumbers Cause = "cerebrum-two-employee-numbers"
	MayBeSomeoneElse   Cause = "cerebrum-may-be-someone-else"
	AnswerWithdrawn    Cause = "cerebrum-answer-withdrawn"
	MayExistAlready    Cause = "cerebrum-may-exist-already"
	UnreadableRecord   Cause = "cerebrum-unreadable-record"
	PersonLocked       Cause = "cerebrum-person-locked"
	MailTaskOverdue    Cause = "cerebrum-mail-task-overdue"
	CannotCreate       Cause = "cerebrum-cannot-create"
	WriteRefused       Cause = "cerebrum-write-refused"
	MissingUnit        Cause = "cerebrum-missing-unit"
	IDTaken            Cause = "cerebrum-id-taken"
	MissingCode        Cause = "cerebrum-missing-code"
	MailAddress        Cause = "cerebrum-mail-address"
	Leftover           Cause = "cerebrum-leftover"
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
)

// Advice says what a cause means, and who does what about it.
type Advice struct {
	Cause   Cause  `json:"-"`
	Meaning string `json:"meaning"`
	Whose   string `json:"whose_move"`
	Remedy  string `json:"remedy"`
}

// advice is ordered worst first.
var advice = []Advice{
	{FailingForADay, "The fetch has failed for over a day, so the record may be out of date.", Operator,
		"Read the error with `dfoimport explain`, run `dfoimport check`, and take it to DFØ if it is theirs."},
	{OrgregRefused, "Orgreg's list was refused, so new and changed units do not arrive.", Orgreg,
		"Restore the units in Orgreg. If they are meant to be gone, run `dfoimport sync --accept-orgreg`."},
	{UnreadableRecord, "What we have stored about the employee cannot be read, so nothing is written.", Operator,
		"Run `dfoimport import` for the employee. If DFØ does not know the number, close the case."},
	{MayBeSomeoneElse, "The person in Cerebrum who has the employee's id looks like someone else, so nothing is written.", Operator,
		"If the id is wrong, have HR correct it. Otherwise find out who this is, and say so with `dfoimport cases answer`."},
	{MayExistAlready, "Cerebrum has someone with this birth date and nearly this name, so the employee is not created.", Operator,
		"Find out whether it is the same person, and say so with `dfoimport cases answer`."},
	{AnswerWithdrawn, "The answer that told these persons apart is withdrawn, so nothing is written.", Operator,
		"Say which of them the employee is with `dfoimport cases answer`."},
	{IDsConflict, "The employee's ids point to more than one person in Cerebrum, so nothing is written.", Cerebrum,
		"Join the persons, or correct the wrong id. To go on meanwhile, say who the employee is with `dfoimport cases answer`."},
	{TwoEmployeeNumbers, "The person in Cerebrum already has another employee number that is active.", HR,
		"End one of the employments in DFØ, or correct the national id. If they are two people, say so with `dfoimport cases answer`."},
	{CannotCreate, "A new person needs a birth date, and a national id or passport.", HR,
		"Enter what is missing in DFØ."},
	{WriteRefused, "Cerebrum's database refused this person's rows.", Cerebrum,
		"Look at the constraint that the detail names. The write is retried by itself."},
	{Cause(intermediate.UnmappedPosition), "The profile knows neither the position's code nor its category.", Operator,
		"Add the code to the position_codes table, with all eight digits. Then restart the daemon and run `dfoimport remap`. If the position has no code, HR enters one."},
	{Cause(intermediate.UnknownUnit), "Orgreg gives this DFØ unit no stedkode, or several.", Orgreg,
		"Give one valid unit in Orgreg this DFØ id and a stedkode. Its people then follow by themselves."},
	{Cause(intermediate.PositionWithoutUnit), "The position has no unit in DFØ.", HR, "Link the position to a unit."},
	{Cause(intermediate.VacantPosition), "DFØ calls the employee's position vacant.", HR, "Enter the employee as its holder."},
	{Cause(intermediate.UndatedPosition), "The start or end date of the position cannot be read.", HR, "Correct the date in DFØ."},
	{Cause(intermediate.UnreadablePosition), "The id of one of the employee's positions cannot be read.", HR,
		"Enter the position again, or report the answer to DFØ."},
	{PersonLocked, "Another job in Cerebrum holds a lock on this person's rows.", Cerebrum,
		"Nothing, unless it lasts: then end that job's transaction. The write is retried by itself."},
	{MissingUnit, "Cerebrum lacks this unit. Until it is there, its people keep the affiliations of that type that they have.", Cerebrum,
		"Run Cerebrum's own Orgreg import. The write is retried by itself."},
	{MissingCode, "Cerebrum lacks this affiliation status, so its people keep the affiliations of that type that they have.", Cerebrum,
		"Add the code to Cerebrum, or correct the profile."},
	{SharedNationalID, "Several current employees have one national id.", HR,
		"Correct the national id, or end one of the employments."},
	{IDTaken, "Another person in Cerebrum holds one of the employee's ids, so that id is not written.", Cerebrum,
		"Remove the id from the wrong person, or have HR correct it."},
	{Leftover, "A SAP affiliation in a retired unit is still live.", Cerebrum,
		"One that is replaced ends by itself. For any other, register the person in DFØ or the guest system if they are to stay, and end it."},
	{MailTaskOverdue, "A task to recompute an account's mail addresses has waited in Cerebrum for over an hour.", Cerebrum,
		"See that job_runner runs update_mail_addresses.py, and read its log. For one account, run `email update` in bofh."},
	{MailAddress, "A name or account type changed for an account with a mailbox, and we cannot queue tasks in Cerebrum.", Cerebrum,
		"Run `email update` for the account in bofh, then `dfoimport cases close`. The manual's page on Cerebrum says how to have this done by itself."},
}

// IsInCerebrum reports whether the cause arises when a record is written.
func (c Cause) IsInCerebrum() bool { return strings.HasPrefix(string(c), "cerebrum-") }

// Rank is 0 for the worst cause.
func (c Cause) Rank() int {
	return slices.IndexFunc(advice, func(a Advice) bool { return a.Cause == c })
}

// Advice returns what to do about the cause.
func (c Cause) Advice() Advice {
	if rank := c.Rank(); rank >= 0 {
		return advice[rank]
	}
	return Advice{Cause: c}
}
