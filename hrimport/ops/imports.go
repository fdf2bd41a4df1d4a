package ops

import (
	"context"

	"dfoimport/hrimport"
	"dfoimport/hrimport/importer"
	"dfoimport/intermediate"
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
	Loss    string                `json:"loss,omitzero"`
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
		ID: result.ID, Outcome: result.Outcome, Loss: result.Loss.String(), Changes: mask.changes(result.Changes),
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
	if err := s.drain(ctx); err != nil {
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
	run, err := s.newRun(ctx, actor, request, change{action: "remap"})
	if err != nil {
		return importer.Summary{}, err
	}
	return s.Importer.Remap(ctx, run)
}

// drain writes to Cerebrum all that is due, if there is a Cerebrum.
func (s *Service) drain(ctx context.Context) error {
	if s.Writer == nil {
		return nil
	}
	return s.Writer.Drain(ctx)
}

func (s *Service) requireCerebrum() error {
	if s.Writer == nil {
		return hrimport.Refuse(hrimport.Invalid, "the configuration has no cerebrum.database")
	}
	return nil
}
