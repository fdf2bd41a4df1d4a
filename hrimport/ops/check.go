package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/store"
	"dfoimport/internal/words"
)

// Verdict is how one check went.
type Verdict string

// The verdicts.
const (
	Passed  Verdict = "ok"
	Warning Verdict = "warning"
	Failed  Verdict = "FAILED"
)

// CheckResult is one check.
type CheckResult struct {
	Check  string          `json:"check"`
	Result Verdict         `json:"result"`
	Detail string          `json:"detail"`
	Remedy string          `json:"remedy,omitzero"`
	Action hrimport.Action `json:"action,omitzero"`
}

// Checklist gathers results.
type Checklist struct{ Results []CheckResult }

// Pass records a check that passed.
func (c *Checklist) Pass(check, detail string) {
	c.Results = append(c.Results, CheckResult{Check: check, Result: Passed, Detail: detail})
}

// Warn records something that needs a look, but harms nobody.
func (c *Checklist) Warn(check, detail string, remedy Notice) { c.add(check, Warning, detail, remedy) }

// Fail records a check that failed.
func (c *Checklist) Fail(check, detail string, remedy Notice) { c.add(check, Failed, detail, remedy) }

func (c *Checklist) add(check string, result Verdict, detail string, remedy Notice) {
	c.Results = append(c.Results,
		CheckResult{Check: check, Result: result, Detail: detail, Remedy: remedy.Text, Action: remedy.Action})
}

// Judge records a check that failed with err or, without one, passed with detail. It reports whether it passed.
func (c *Checklist) Judge(check, detail string, err error, remedy Notice) bool {
	if err != nil {
		c.Fail(check, err.Error(), remedy)
		return false
	}
	c.Pass(check, detail)
	return true
}

// Failures counts the checks that failed.
func (c *Checklist) Failures() int {
	count := 0
	for _, result := range c.Results {
		if result.Result == Failed {
			count++
		}
	}
	return count
}

// DatabaseRemedy is what to do if our own database cannot be used.
const DatabaseRemedy = "Start PostgreSQL, or correct `database`. " +
	"Its sslmode is require unless the URL says otherwise, and its user must be able to create tables."

// Check tests whether the installation is ready. Unlike the other operations, it prepares the store itself.
func (s *Service) Check(ctx context.Context, actor Actor, messaging Messaging) (*Checklist, error) {
	if err := actor.requireForEveryone(Operator); err != nil {
		return nil, err
	}
	list := &Checklist{}
	institution := s.Importer.Profile.Institution
	list.Pass("configuration", "the file, its secrets and the profile of "+institution+" are readable")

	s.checkDatabase(ctx, actor, list)
	isRedisWorking := checkRedis(ctx, list, messaging)
	s.checkBroker(ctx, list, messaging, isRedisWorking)
	s.checkSources(ctx, list)
	if s.Writer != nil {
		s.checkCerebrum(ctx, list)
	}
	return list, nil
}

func (s *Service) checkDatabase(ctx context.Context, actor Actor, list *Checklist) {
	err := s.Store.Prepare(ctx, store.Preparation{Institution: s.Importer.Profile.Institution})
	remedy := Notice{Text: DatabaseRemedy}
	if errors.Is(err, store.ErrWrongDatabase) {
		remedy.Text = "See that `database` is the right one. Take a backup before any upgrade."
	}
	if !list.Judge("postgres", "answers, and belongs to this institution", err, remedy) {
		return
	}
	list.Judge("postgres writes", "the database can be written to", s.Store.CheckWritable(ctx),
		Notice{Text: "Point `database` at the primary server, or turn off default_transaction_read_only."})
	list.Judge("postgres encoding", "UTF-8", s.Store.CheckEncoding(ctx),
		Notice{Text: "Dump the database, and restore it into one that is made with ENCODING 'UTF8'."})
	_, err = s.Store.Now(ctx)
	list.Judge("clock", "the database's agrees with this host's", err, Notice{Text: "Set the one that is wrong."})
	s.checkDaemons(ctx, actor, list)
}

func (s *Service) checkDaemons(ctx context.Context, actor Actor, list *Checklist) {
	notices, err := s.DaemonNotices(ctx, actor)
	if err != nil {
		list.Fail("daemon", err.Error(), Notice{Text: DatabaseRemedy})
	}
	for _, notice := range notices {
		list.Warn("daemon", notice.Text, Notice{Action: notice.Action})
	}
}

func (s *Service) checkCerebrum(ctx context.Context, list *Checklist) {
	permit := s.Cerebrum.Write
	checked, err := s.Writer.Check(ctx, s.Importer.Profile.Roles())
	detail := fmt.Sprintf("write is %s; the logs are %s", permit, cmp.Or(strings.Join(checked.Logs, ", "), "none"))
	remedy := Notice{Text: "If Cerebrum's database is up, correct the `cerebrum` section, " +
		"or give its user the grants in the manual's page on the cutover."}
	if unfit, isUnfit := errors.AsType[*cerebrum.UnfitError](err); isUnfit {
		list.Fail("cerebrum", unfit.Problem, Notice{Text: unfit.Remedy})
	} else if list.Judge("cerebrum", detail, err, remedy) && !checked.CanQueueTasks {
		list.Warn("mail addresses",
			"Cerebrum has no task queue, or has not granted it to us, so each changed mailbox opens a case",
			Notice{Text: "See the manual's page on Cerebrum."})
	}
	if err == nil {
		s.checkSituation(ctx, list)
		s.checkMaintained(ctx, list)
	}

	// The check of our own database has said why, if they cannot be read.
	units, _ := s.Store.CutoverUnits(ctx)
	for _, unit := range units {
		if unit.State == store.Undone || permit.Covers(unit.Prefix) {
			continue
		}
		list.Fail("cutover",
			fmt.Sprintf("%s is %s but not permitted, so its leavers stay in Cerebrum", unitName(unit.Prefix), unit.State),
			Notice{Text: "Add it to `cerebrum.write`, or give it back.", Action: hrimport.UndoUnits.On(unit.Prefix)})
	}
}

func (s *Service) checkSituation(ctx context.Context, list *Checklist) {
	const check = "cutover"
	situation, err := s.Writer.Situation(ctx)
	if err != nil {
		list.Fail(check, err.Error(), Notice{})
		return
	}
	for _, warning := range s.warningsIn(situation) {
		list.Warn(check, warning, Notice{})
	}
	if situation.IsOverwrittenByOwnImport() {
		advice := adviceOn(plan.OwnImportRunning)
		list.Fail(check, advice.Meaning, Notice{Text: advice.Remedy, Action: advice.Verb.Action()})
	}
	if awaiting := situation.AwaitingApply(s.Cerebrum.Write); len(awaiting) > 0 {
		list.Fail(check, "cerebrum.write is all, but we write nobody new in "+describeUnits(awaiting)+
			", since another import has people there", Notice{Text: "Enrol them.", Action: hrimport.ApplyUnits.Action()})
	}
	if situation.HasTasksNobodyTakes && s.Cerebrum.Write.IsAll() {
		list.Fail("help desk", "tasks from bofh's `person dfo_import` wait, and we may not take them",
			Notice{Text: "Grant us DELETE on task_queue."})
	}
}

func (s *Service) checkMaintained(ctx context.Context, list *Checklist) {
	const check = "maintained"
	found, err := s.Writer.RefreshUnmaintained(ctx)
	if err != nil || len(found) == 0 {
		list.Judge(check, "everyone whom we have written is still enrolled", err, Notice{})
		return
	}
	var names []string
	for _, person := range found {
		names = append(names, fmt.Sprintf("%s at %s", person.Employee, person.Unit))
	}
	advice := adviceOn(plan.Unmaintained)
	list.Fail(check, "we no longer maintain these, who have live affiliations from DFØ: "+words.Some(names, 20),
		Notice{Text: advice.Remedy, Action: advice.Verb.Action()})
}

func unitName(prefix string) string { return cmp.Or(prefix, "the whole institution") }
