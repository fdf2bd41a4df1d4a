package importer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"dfoimport/dfo"
	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/orgreg"
)

// ErrNoUnits keeps everyone from being stored as inactive before Orgreg has answered once.
var ErrNoUnits = errors.New("no list of units has been fetched from Orgreg yet")

// errListRefused means that a list from Orgreg was not taken, and that the last good one still serves.
var errListRefused = errors.New("refused the answer from Orgreg")

// Units is a list from Orgreg, with its index. It is never changed, only replaced.
type Units struct {
	store.Replica
	Index orgreg.Index
}

// Units returns the stored list, or ErrNoUnits.
func (im *Importer) Units(ctx context.Context) (*Units, error) {
	return im.readUnits(ctx, im.Store.Replica)
}

// replicaReader is the method Replica of a store or of a transaction.
type replicaReader func(context.Context, store.Replica) (store.Replica, error)

func (im *Importer) readUnits(ctx context.Context, read replicaReader) (*Units, error) {
	units, err := im.readUnitsOrNone(ctx, read)
	if err == nil && units.Version == 0 {
		return nil, ErrNoUnits
	}
	return units, err
}

func (im *Importer) readUnitsOrNone(ctx context.Context, read replicaReader) (*Units, error) {
	last := im.lastUnits.Load()
	if last == nil {
		last = &Units{}
	}
	replica, err := read(ctx, last.Replica)
	if err != nil || replica.Version == last.Version {
		return last, err
	}
	units := im.index(replica.Units, replica.IndexedOn)
	units.Version = replica.Version
	im.lastUnits.Store(units)
	return units, nil
}

func (im *Importer) index(list []orgreg.Unit, day calendar.Date) *Units {
	return &Units{
		Replica: store.Replica{Units: list, IndexedOn: day},
		Index:   orgreg.NewIndex(list, im.Profile.OrgregKeys, day),
	}
}

func (im *Importer) fetchUnits(ctx context.Context, day calendar.Date) (*Units, error) {
	list, faults, err := im.Orgreg.Units(ctx)
	if err != nil {
		return nil, err
	}
	logFaults("fault in Orgreg's list", faults)
	return im.index(list, day), nil
}

// logFaults logs only the first few, since a list can be all faults.
func logFaults(what string, faults []error) {
	for _, fault := range faults[:min(len(faults), 20)] {
		slog.Warn(what, "fault", fault, "faults", len(faults))
	}
}

// acceptance says how a new list is judged.
type acceptance int

const (
	// checkList refuses one that looks like an accident.
	checkList acceptance = iota
	// acceptList takes any that has units that we can use.
	acceptList
)

// judgeUnits returns errListRefused for a list that may not replace the current one.
func (im *Importer) judgeUnits(current, fetched *Units, how acceptance) error {
	against := current.Units
	if how == acceptList {
		against = nil
	}
	if err := orgreg.CheckReplacement(against, fetched.Units, im.Profile.OrgregKeys, fetched.IndexedOn); err != nil {
		return fmt.Errorf("%w: %w", errListRefused, err)
	}
	return nil
}

// CheckUnits returns an error for a list that would not be taken now. It stores nothing.
func (im *Importer) CheckUnits(ctx context.Context, list []orgreg.Unit, day calendar.Date) error {
	// Without the database, there is no list to set it against.
	current, _ := im.readUnitsOrNone(ctx, im.Store.Replica)
	return im.judgeUnits(current, im.index(list, day), checkList)
}

// offerUnits stores a fetched list, or why it was refused. It returns the refusal apart from a failure, since
// the transaction must commit all the same.
func (im *Importer) offerUnits(
	ctx context.Context, tx store.Tx, ticket store.Ticket, fetched *Units, how acceptance,
) (refusal, err error) {
	current, err := im.lockUnits(ctx, tx)
	if err != nil {
		return nil, err
	}
	refusal = im.judgeUnits(current, fetched, how)
	isNewest, err := noteVerdict(ctx, tx, ticket, refusal)
	if err != nil {
		return nil, err
	}
	if refusal == nil && isNewest {
		if err := replaceUnits(ctx, tx, current, fetched); err != nil {
			return nil, err
		}
	}
	// Without any list the job must be retried, not finished.
	if refusal != nil && current.Version == 0 {
		return refusal, nil
	}
	done := store.Done{Subject: dfo.Subject{Kind: dfo.Units}, Ticket: ticket}
	return refusal, tx.FinishJobs(ctx, []store.Done{done}, nil)
}

// lockUnits waits for the commits under way, so that nobody is stored with an old stedkode after the people
// in the changed units have been found.
func (im *Importer) lockUnits(ctx context.Context, tx store.Tx) (*Units, error) {
	if err := tx.LockReplica(ctx); err != nil {
		return nil, err
	}
	return im.readUnitsOrNone(ctx, tx.Replica)
}

func noteVerdict(ctx context.Context, tx store.Tx, ticket store.Ticket, refusal error) (isNewest bool, err error) {
	reason := ""
	cases := store.CasesByPerson{}
	if refusal != nil {
		reason = refusal.Error()
		cases[0] = []hrimport.Case{refusedListCase(reason)}
	}
	isNewest, err = tx.NoteRefresh(ctx, ticket, reason)
	if err != nil || !isNewest {
		return false, err
	}
	return true, tx.ReplaceCases(ctx, store.OrgregOrigin, cases)
}

func refusedListCase(reason string) hrimport.Case {
	return hrimport.Case{Cause: hrimport.OrgregRefused, Subject: "list", Detail: reason}
}

// replaceUnits also asks for the people in each unit whose stedkode has changed.
func replaceUnits(ctx context.Context, tx store.Tx, current, next *Units) error {
	if err := tx.SaveReplica(ctx, next.Units, next.IndexedOn); err != nil {
		return err
	}
	var changed []intermediate.ID
	for _, unit := range current.Index.Changed(next.Index) {
		if id, err := intermediate.ParseID(unit); err == nil {
			changed = append(changed, id)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	followers, err := tx.IDs(ctx, store.PeopleFilter{OrgUnits: changed})
	if err != nil {
		return err
	}
	return tx.AddWork(ctx, store.EmployeeRequests(followers, "a change in Orgreg")...)
}

// refreshUnits is for a run, which cannot count on a daemon. The last good list serves if Orgreg fails.
func (r *running) refreshUnits(ctx context.Context, how acceptance) error {
	failure := r.tryRefresh(ctx, how)
	if failure == nil || how == acceptList {
		return failure
	}
	if _, err := r.importer.Units(ctx); err != nil {
		return errors.Join(failure, err)
	}
	slog.Warn("using the last good list of units", "error", failure)
	return nil
}

func (r *running) tryRefresh(ctx context.Context, how acceptance) error {
	im := r.importer
	ticket, err := im.Store.NextTicket(ctx)
	if err != nil {
		return err
	}
	fetched, err := im.fetchUnits(ctx, ticket.Today())
	if err != nil {
		return err
	}
	if r.DryRun {
		return r.pretendToStore(ctx, fetched, how)
	}

	var refusal error
	err = im.Store.Update(ctx, func(tx store.Tx) (err error) {
		refusal, err = im.offerUnits(ctx, tx, ticket, fetched, how)
		if err != nil || refusal != nil || how != acceptList {
			return err
		}
		return r.audit(ctx, tx)
	})
	signal(im.newWork)
	return errors.Join(err, refusal)
}

func (r *running) pretendToStore(ctx context.Context, fetched *Units, how acceptance) error {
	current, err := r.importer.readUnitsOrNone(ctx, r.importer.Store.Replica)
	if err != nil {
		return err
	}
	if err := r.importer.judgeUnits(current, fetched, how); err != nil {
		return err
	}
	r.committer.units = fetched
	return nil
}
