package importer

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// SyncRequest describes a sync.
type SyncRequest struct {
	Run
	// AcceptOrgreg takes Orgreg's list even if it looks like an accident.
	AcceptOrgreg bool
}

// Sync reconciles every record with DFØ's listings. Absence from a listing proves nothing, so whoever is
// missing, or has a position that is, is looked up singly. If the listings fail, that is everyone who is stored,
// and the summary says that new hires could not be seen. It can be interrupted and run again.
func (im *Importer) Sync(ctx context.Context, request SyncRequest) (Summary, error) {
	r := im.start(request.Run, brakePolicy{defers: true})
	began, err := im.Store.Now(ctx)
	if err != nil {
		return r.summary, err
	}
	acceptance := checkList
	if request.AcceptOrgreg {
		acceptance = acceptList
	}
	if err := r.refreshUnits(ctx, acceptance); err != nil {
		return r.summary, err
	}
	missing, err := r.commitEveryoneListed(ctx)
	if err != nil {
		return r.summary, err
	}

	gaveUp := r.lookUpOrLeave(ctx, missing)
	if gaveUp != nil && !errors.Is(gaveUp, errDFODown) {
		return r.summary, gaveUp
	}
	// Look-ups that have failed must not keep the other leavers in.
	if err := r.settleDeferred(ctx); err != nil {
		return r.summary, err
	}
	if err := cmp.Or(gaveUp, r.whyIncomplete()); err != nil {
		return r.summary, err
	}
	if err := r.noteFinished(ctx, began); err != nil {
		return r.summary, err
	}
	return r.finish(ctx)
}

// settleDeferred holds each kind of harm that is over the limit, and lets the rest pass once it is confirmed singly.
func (r *running) settleDeferred(ctx context.Context) error {
	if err := r.holdOverflowing(ctx); err != nil {
		return err
	}
	unconfirmed, err := r.passDeferred(ctx)
	if err != nil {
		return err
	}
	return r.lookUpOrLeave(ctx, unconfirmed)
}

// whyIncomplete is nil if the sync may count as finished.
func (r *running) whyIncomplete() error {
	if r.listingErr != nil && r.summary.Outcomes[Failed] == r.done {
		return r.listingErr
	}
	if r.hasGoneBack {
		return errVoidTicket
	}
	return nil
}

// commitEveryoneListed returns those who must be looked up singly.
func (r *running) commitEveryoneListed(ctx context.Context) ([]intermediate.ID, error) {
	listings, err := r.fetchListings(ctx)
	if _, hasFailed := errors.AsType[listingError](err); hasFailed {
		return r.doWithoutListings(ctx, err)
	}
	if err != nil {
		return nil, err
	}
	current, err := r.importer.Store.IDs(ctx, store.PeopleFilter{OnlyCurrent: true})
	if err != nil {
		return nil, err
	}
	return r.commitListed(ctx, listings, distinct(append(listings.census.IDs(), current...)))
}

// doWithoutListings returns everyone who is stored, but for those whom DFØ has forgotten.
func (r *running) doWithoutListings(ctx context.Context, failure error) ([]intermediate.ID, error) {
	if ctx.Err() != nil {
		return nil, failure
	}
	slog.Warn("the listings failed, so everyone who is stored is looked up singly", "error", failure)
	r.listingErr = failure
	r.summary.ListingError = failure.Error()
	ids, err := r.importer.Store.IDs(ctx, store.PeopleFilter{ExceptGone: true})
	r.total = len(ids)
	return ids, err
}

// lookUpOrLeave fetches people singly, and leaves those that fail to the daemon.
func (r *running) lookUpOrLeave(ctx context.Context, ids []intermediate.ID) error {
	r.summary.LookedUp += len(ids)
	unanswered, lookUpErr := r.lookUp(ctx, ids)
	if r.DryRun || ctx.Err() != nil {
		return lookUpErr
	}
	if err := r.importer.Store.AddWork(ctx, store.EmployeeRequests(unanswered, "retry after "+r.Cause)...); err != nil {
		return err
	}
	return lookUpErr
}

// noteFinished also queues everyone who is enrolled, so that drift in Cerebrum is mended too.
func (r *running) noteFinished(ctx context.Context, began time.Time) error {
	if r.DryRun {
		return nil
	}
	return r.importer.Store.Update(ctx, func(tx store.Tx) error {
		if err := tx.FinishSync(ctx, began, r.summary.ListingError); err != nil {
			return err
		}
		if err := tx.QueueEnrolled(ctx); err != nil {
			return err
		}
		return r.audit(ctx, tx)
	})
}

// audit records a change that is about nobody in particular.
func (r *running) audit(ctx context.Context, tx store.Tx) error {
	if r.Operation == nil {
		return nil
	}
	return tx.Audit(ctx, *r.Operation, nil)
}
