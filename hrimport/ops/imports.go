package ops

import (
	"context"
	"errors"
	"fmt"

	"dfoimport/hrimport"
	"dfoimport/hrimport/importer"
	"dfoimport/intermediate"
	"dfoimport/internal/words"
)

// RunRequest is the part of a request that the operations which make records share.
type RunRequest struct {
	Intent
	ShowIDs bool
	// Report, if given, is called for each person as they are done, so that a large run needs no memory for them.
	Report func(PersonResult)
	// Progress, if given, is told how many people are done.
	Progress func(done, total int)
}

// PersonResult is what became of one person.
type PersonResult struct {
	ID      intermediate.ID       `json:"id"`
	Name    string                `json:"name"`
	Outcome importer.Outcome      `json:"outcome"`
	Harms   []hrimport.Harm       `json:"harms,omitempty"`
	Error   string                `json:"error,omitzero"`
	Changes []intermediate.Change `json:"changes"`
}

// newRun starts an operation, and gives the importer what it needs to audit it and to report on it.
func (s *Service) newRun(ctx context.Context, actor Actor, request RunRequest, c change) (importer.Run, error) {
	run := importer.Run{Cause: c.action + " by " + actor.Name(), DryRun: request.DryRun, Progress: request.Progress}
	mask, err := maskFor(actor, request.ShowIDs)
	if err != nil {
		return run, err
	}
	if err := s.requireFreshProfile(ctx); err != nil {
		return run, err
	}
	if request.Report != nil {
		run.Report = func(result importer.Result) { request.Report(personResult(result, mask)) }
	}
	if request.DryRun {
		return run, nil
	}
	c.Intent = request.Intent
	operation, err := s.begin(ctx, actor, c)
	run.Operation = &operation
	return run, err
}

func personResult(result importer.Result, mask mask) PersonResult {
	row := PersonResult{
		ID: result.ID, Outcome: result.Outcome, Harms: result.Harms, Changes: mask.changes(result.Changes),
	}
	if result.Record != nil {
		row.Name = mask.text(result.Record.Name())
	}
	if result.Err != nil {
		row.Error = mask.text(result.Err.Error())
	}
	return row
}

// ImportRequest names the employees to fetch.
type ImportRequest struct {
	RunRequest
	IDs []intermediate.ID
}

// Import fetches employees from DFØ now.
func (s *Service) Import(ctx context.Context, actor Actor, request ImportRequest) (importer.Summary, error) {
	if err := s.requireFor(ctx, actor, Viewer, request.IDs...); err != nil {
		return importer.Summary{}, err
	}
	run, err := s.newRun(ctx, actor, request.RunRequest, change{action: "import"})
	if err != nil {
		return importer.Summary{}, err
	}
	return s.Importer.Import(ctx, importer.ImportRequest{Run: run, IDs: request.IDs})
}

// SyncRequest describes a sync.
type SyncRequest struct {
	RunRequest
	// AcceptOrgreg takes Orgreg's list even if it has lost over a tenth of its units.
	AcceptOrgreg bool
}

// Synced is how a sync ended.
type Synced struct {
	importer.Summary
	Notices []Notice
}

// Sync reconciles all records with DFØ, and then Cerebrum with the records.
func (s *Service) Sync(ctx context.Context, actor Actor, request SyncRequest) (Synced, error) {
	if err := actor.requireForEveryone(Operator); err != nil {
		return Synced{}, err
	}
	c := change{action: "sync"}
	if request.AcceptOrgreg {
		c.detail = "accepting Orgreg's list"
	}
	run, err := s.newRun(ctx, actor, request.RunRequest, c)
	if err != nil {
		return Synced{}, err
	}
	var synced Synced
	synced.Summary, err = s.Importer.Sync(ctx, importer.SyncRequest{Run: run, AcceptOrgreg: request.AcceptOrgreg})
	if err != nil || request.DryRun {
		return synced, err
	}
	if err := s.drain(ctx, run); err != nil {
		text := "The records are stored, and the daemon will write them when it can: " + err.Error()
		synced.Notices = append(synced.Notices, Notice{Text: text})
	}
	return synced, nil
}

// Remap maps everyone's stored source data again with the present profile.
func (s *Service) Remap(ctx context.Context, actor Actor, request RunRequest) (importer.Summary, error) {
	if err := actor.requireForEveryone(Operator); err != nil {
		return importer.Summary{}, err
	}
	if !request.DryRun {
		if err := s.requireSameProfile(ctx); err != nil {
			return importer.Summary{}, err
		}
	}
	run, err := s.newRun(ctx, actor, request, change{action: "remap"})
	if err != nil {
		return importer.Summary{}, err
	}
	return s.Importer.Remap(ctx, run)
}

func (s *Service) requireFreshProfile(ctx context.Context) error {
	if !s.IsLongRunning {
		return nil
	}
	err := s.requireSameProfile(ctx)
	if _, isRefusal := errors.AsType[*hrimport.Error](err); isRefusal {
		return conflict("the daemon has another profile than the console, so nothing is fetched from here until both are restarted")
	}
	return err
}

func (s *Service) requireSameProfile(ctx context.Context) error {
	daemons, err := s.Store.Daemons(ctx)
	if err != nil {
		return err
	}
	for _, daemon := range daemons {
		if daemon.Profile != s.Importer.Profile.Fingerprint() {
			return conflict("the daemon on %s has another profile, and would map people back; "+
				"restart every copy of the daemon, and then try again", daemon.Host).Then(hrimport.Remap.Action())
		}
	}
	return nil
}

// drain writes to Cerebrum all that is due, if there is a Cerebrum. No daemon may be running, so it also fetches
// those whom the writer wants fetched afresh.
func (s *Service) drain(ctx context.Context, run importer.Run) error {
	if s.Writer == nil {
		return nil
	}
	if err := s.Writer.Drain(ctx); err != nil {
		return err
	}
	awaited, err := s.Store.AwaitingFetch(ctx)
	if err != nil || len(awaited) == 0 {
		return err
	}
	run.Report = nil
	run.Progress = nil
	summary, err := s.Importer.Import(ctx, importer.ImportRequest{Run: run, IDs: awaited})
	if err != nil {
		return err
	}
	if err := s.Store.QueueWrites(ctx, awaited, 0); err != nil {
		return err
	}
	if err := s.Writer.Drain(ctx); err != nil {
		return err
	}
	if failed := summary.Outcomes[importer.Failed]; failed > 0 {
		return fmt.Errorf("%s must be fetched afresh before they are written, and DFØ did not answer for them",
			words.People(failed))
	}
	return nil
}

func (s *Service) requireCerebrum() error {
	if s.Writer == nil {
		return hrimport.Refuse(hrimport.Invalid, "the configuration has no cerebrum.database")
	}
	return nil
}
