package plan

import (
	"strings"

	"dfoimport/hrimport"
)

// The causes of cases in Cerebrum.
const (
	IDsConflict        hrimport.Cause = "cerebrum-ids-conflict"
	TwoEmployeeNumbers hrimport.Cause = "cerebrum-two-employee-numbers"
	MayBeSomeoneElse   hrimport.Cause = "cerebrum-may-be-someone-else"
	AnswerWithdrawn    hrimport.Cause = "cerebrum-answer-withdrawn"
	MayExistAlready    hrimport.Cause = "cerebrum-may-exist-already"
	UnreadableRecord   hrimport.Cause = "cerebrum-unreadable-record"
	PersonLocked       hrimport.Cause = "cerebrum-person-locked"
	MailTaskOverdue    hrimport.Cause = "cerebrum-mail-task-overdue"
	CannotCreate       hrimport.Cause = "cerebrum-cannot-create"
	WriteRefused       hrimport.Cause = "cerebrum-write-refused"
	MissingUnit        hrimport.Cause = "cerebrum-missing-unit"
	IDTaken            hrimport.Cause = "cerebrum-id-taken"
	MissingCode        hrimport.Cause = "cerebrum-missing-code"
	MailAddress        hrimport.Cause = "cerebrum-mail-address"
	Unmaintained       hrimport.Cause = "cerebrum-unmaintained"
	Leftover           hrimport.Cause = "cerebrum-leftover"
	AwaitsApply        hrimport.Cause = "cerebrum-awaits-apply"
	AwaitsLegacy       hrimport.Cause = "cerebrum-awaits-legacy"
	CannotHandBack     hrimport.Cause = "cerebrum-cannot-hand-back"
	OwnImportRunning   hrimport.Cause = "cerebrum-own-import-running"
	LegacyStopped      hrimport.Cause = "cerebrum-legacy-stopped"
	EmploymentUnknown  hrimport.Cause = "cerebrum-employment-unknown"
)

// Everyone is the subject of a case about the whole institution, where a faculty could have been.
const Everyone = "everyone"

// IsCause reports whether a cause is one of these.
func IsCause(cause hrimport.Cause) bool { return strings.HasPrefix(string(cause), "cerebrum-") }

// Advices has the causes, worst first.
var Advices = []hrimport.Advice{{
	Cause: OwnImportRunning,
	Cost:  hrimport.CostsAccess,
	Meaning: "Cerebrum's own DFØ import has made changes since we took over, so the two overwrite each other. " +
		"The case closes a day after its last change.",
	Whose:  hrimport.Cerebrum,
	Remedy: "Stop that import, and then have everyone written again.",
	Verb:   hrimport.Sync,
}, {
	Cause:   LegacyStopped,
	Cost:    hrimport.CostsAccess,
	Meaning: "The legacy import seems to be stopped, and this faculty is not enrolled, so its leavers stay in.",
	Whose:   hrimport.Operator,
	Remedy:  "Start the legacy import again, whole, or enrol the faculty.",
	Verb:    hrimport.ApplyUnits,
}, {
	Cause:   AwaitsApply,
	Cost:    hrimport.CostsAccess,
	Meaning: "cerebrum.write is all, but another import has people in this unit, so we write nobody new there.",
	Whose:   hrimport.Operator,
	Remedy:  "Enrol the unit.",
	Verb:    hrimport.ApplyUnits,
}, {
	Cause:   CannotHandBack,
	Cost:    hrimport.CostsAccess,
	Meaning: "We cannot queue tasks for Cerebrum's own import, so we go on maintaining these people after the undo.",
	Whose:   hrimport.Cerebrum,
	Remedy:  "Grant us SELECT, INSERT and UPDATE on task_queue. The undo then finishes by itself.",
}, {
	Cause: Unmaintained,
	Cost:  hrimport.CostsAccess,
	Meaning: "These people have live affiliations from DFØ, but are not enrolled, so they would stay in after leaving. " +
		"DFØ does not list them, or a backup from before their enrolment has been restored, " +
		"or only some units were taken over from Cerebrum's own import.",
	Whose: hrimport.Operator,
	Remedy: "End the affiliation in bofh for anyone whom DFØ no longer knows. " +
		"For the others, sync, and then enrol the unit again.",
	Verb: hrimport.ApplyUnits,
}, {
	Cause:          UnreadableRecord,
	Cost:           hrimport.CostsAccess,
	Meaning:        "What we have stored about the employee cannot be read, so nothing is written.",
	Whose:          hrimport.Operator,
	Remedy:         "Close the case if DFØ does not know the number. Otherwise fetch the employee afresh.",
	Verb:           hrimport.Fetch,
	IsClosedByHand: true,
}, {
	Cause:   MayBeSomeoneElse,
	Cost:    hrimport.CostsAccess,
	Meaning: "The person in Cerebrum who has the employee's id looks like someone else, so nothing is written.",
	Whose:   hrimport.Operator,
	Remedy:  "If the id is wrong, have HR correct it. Otherwise find out who this is, and say so.",
	Verb:    hrimport.AnswerCase,
}, {
	Cause:   MayExistAlready,
	Cost:    hrimport.CostsAccess,
	Meaning: "Cerebrum has someone with this birth date and nearly this name, so the employee is not created.",
	Whose:   hrimport.Operator,
	Remedy:  "Find out whether it is the same person, and say so.",
	Verb:    hrimport.AnswerCase,
}, {
	Cause:   AnswerWithdrawn,
	Cost:    hrimport.CostsAccess,
	Meaning: "The answer that told these persons apart is withdrawn, so nothing is written.",
	Whose:   hrimport.Operator,
	Remedy:  "Say which of them the employee is.",
	Verb:    hrimport.AnswerCase,
}, {
	Cause:   IDsConflict,
	Cost:    hrimport.CostsAccess,
	Meaning: "The employee's ids point to more than one person in Cerebrum, so nothing is written.",
	Whose:   hrimport.Cerebrum,
	Remedy:  "Join the persons, or correct the wrong id. To go on meanwhile, say who the employee is.",
	Verb:    hrimport.AnswerCase,
}, {
	Cause:   TwoEmployeeNumbers,
	Cost:    hrimport.CostsAccess,
	Meaning: "The person in Cerebrum already has another employee number that is active.",
	Whose:   hrimport.HR,
	Remedy:  "End one of the employments in DFØ, or correct the national id. If they are two people, say so.",
	Verb:    hrimport.AnswerCase,
}, {
	Cause:   CannotCreate,
	Cost:    hrimport.CostsAccess,
	Meaning: "A new person needs a birth date, and a national id or passport.",
	Whose:   hrimport.HR,
	Remedy:  "Enter what is missing in DFØ.",
}, {
	Cause:   WriteRefused,
	Cost:    hrimport.CostsAccess,
	Meaning: "Cerebrum's database refused this person's rows.",
	Whose:   hrimport.Cerebrum,
	Remedy:  "Look at the constraint that the detail names. The write is retried by itself.",
}, {
	Cause: MissingUnit,
	Cost:  hrimport.CostsAccess,
	Meaning: "Cerebrum lacks this unit. " +
		"Until it is there, its people keep the affiliations of that type that they have.",
	Whose:  hrimport.Cerebrum,
	Remedy: "Run Cerebrum's own Orgreg import. The write is retried by itself.",
}, {
	Cause:   MissingCode,
	Cost:    hrimport.CostsAccess,
	Meaning: "Cerebrum lacks this affiliation status, so its people keep the affiliations of that type that they have.",
	Whose:   hrimport.Cerebrum,
	Remedy:  "Add the code to Cerebrum, or correct the profile.",
}, {
	Cause:   PersonLocked,
	Cost:    hrimport.CostsAccess,
	Meaning: "Another job in Cerebrum holds a lock on this person's rows.",
	Whose:   hrimport.Cerebrum,
	Remedy:  "Nothing, unless it lasts: then end that job's transaction. The write is retried by itself.",
}, {
	Cause:   IDTaken,
	Meaning: "Another person in Cerebrum holds one of the employee's ids, so that id is not written.",
	Whose:   hrimport.Cerebrum,
	Remedy:  "Remove the id from the wrong person, or have HR correct it.",
}, {
	Cause: AwaitsLegacy,
	Meaning: "The undo would leave these people without an affiliation of this type, " +
		"so they keep ours, and we go on maintaining them.",
	Whose:  hrimport.Cerebrum,
	Remedy: "See that the legacy import runs, and has them. The undo then finishes by itself.",
}, {
	Cause:   EmploymentUnknown,
	Meaning: "The record lacks the job's title, percentage or start, so it gives no row in person_employment.",
	Whose:   hrimport.Operator,
	Remedy:  "Have HR enter it, unless a fresh fetch brings it.",
	Verb:    hrimport.Sync,
}, {
	Cause:   Leftover,
	Meaning: "A SAP affiliation in a retired unit is still live, and nothing will end it.",
	Whose:   hrimport.Cerebrum,
	Remedy:  "Register the person in DFØ or the guest system if they are to stay, and end it.",
}, {
	Cause:   MailTaskOverdue,
	Meaning: "A task to recompute an account's mail addresses has waited in Cerebrum for over an hour.",
	Whose:   hrimport.Cerebrum,
	Remedy: "See that job_runner runs update_mail_addresses.py, and read its log. " +
		"For one account, run `email update` in bofh.",
}, {
	Cause:   MailAddress,
	Meaning: "A name or account type changed for an account with a mailbox, and we cannot queue tasks in Cerebrum.",
	Whose:   hrimport.Cerebrum,
	Remedy: "The manual's page on Cerebrum says how to have this done by itself. " +
		"Until then, run `email update` for the account in bofh, and close the case.",
	Verb:           hrimport.CloseCase,
	IsClosedByHand: true,
}}
