// Package ops has everything that an operator can ask or do, once. Each operation takes an Actor and a request.
// It checks the actor's role and units, masks what it returns, and audits what it changes. It refuses with a
// *hrimport.Error. It prints nothing, and knows nothing of flags or forms.
package ops

import (
	"context"

	"dfoimport/hrimport"
	"dfoimport/hrimport/cerebrum"
	"dfoimport/hrimport/importer"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
)

// Service is one installation.
type Service struct {
	Store    *store.Store
	Importer *importer.Importer
	Cerebrum cerebrum.Config
	// Writer is nil if no Cerebrum is configured.
	Writer *cerebrum.Writer
	// IsLongRunning means that the profile may have been edited since it was read. Then only the daemons' will do.
	IsLongRunning bool
}

// The store's types that requests and results hold, so that a front end needs only this package.
//
//nolint:revive // Each is described in the store.
type (
	Affected      = store.Affected
	AuditEntry    = store.AuditEntry
	AuditFilter   = store.AuditFilter
	CutoverState  = store.CutoverState
	CutoverUnit   = store.CutoverUnit
	DayCount      = store.DayCount
	Entry         = store.Entry
	Hold          = store.Hold
	HoldFilter    = store.HoldFilter
	JournalFilter = store.JournalFilter
	PendingFetch  = store.PendingFetch
	Status        = store.Status
	NewVersion    = store.NewVersion
	WakeUp        = store.WakeUp
	WakeUpFilter  = store.WakeUpFilter
	Who           = store.Who
)

// Intent is the part of a request that every change has.
type Intent struct {
	// Why is kept in the audit log.
	Why    string
	DryRun bool
}

// Notice is something that the person who asked should know.
type Notice struct {
	Text string `json:"text"`
	// Action is what the text ends by advising, if anything.
	Action hrimport.Action `json:"action,omitzero"`
}

// change is what the audit log is to say of an operation.
type change struct {
	Intent
	action, detail string
	employees      []intermediate.ID
}

// begin gives an operation its number.
func (s *Service) begin(ctx context.Context, actor Actor, c change) (store.Operation, error) {
	ticket, err := s.Store.NextTicket(ctx)
	return store.Operation{
		Number: ticket.Number,
		User:   actor.User,
		As:     actor.As,
		Action: c.action,
		Detail: c.detail,
		Why:    intermediate.Scrub(c.Why),
	}, err
}

// commit runs save and writes the audit log, in one transaction. A dry run does neither.
func (s *Service) commit(ctx context.Context, actor Actor, c change, save func(store.Tx) error) error {
	if c.DryRun {
		return nil
	}
	operation, err := s.begin(ctx, actor, c)
	if err != nil {
		return err
	}
	return s.Store.Update(ctx, func(tx store.Tx) error {
		if err := save(tx); err != nil {
			return err
		}
		return tx.Audit(ctx, operation, c.employees)
	})
}

// today goes by the database's clock, as the import does.
func (s *Service) today(ctx context.Context) (calendar.Date, error) {
	now, err := s.Store.Now(ctx)
	return calendar.Of(now), err
}

func invalid(format string, args ...any) *hrimport.Error {
	return hrimport.Refuse(hrimport.Invalid, format, args...)
}

func notFound(format string, args ...any) *hrimport.Error {
	return hrimport.Refuse(hrimport.NotFound, format, args...)
}

func conflict(format string, args ...any) *hrimport.Error {
	return hrimport.Refuse(hrimport.Conflict, format, args...)
}

// Page is the beginning of a list.
type Page[T any] struct {
	Rows []T
	// HasMore means that the limit has cut the list short.
	HasMore bool
}

// readPage asks read for one row more than the limit, to see whether there is one. A limit of 0 is none.
func readPage[T any](limit int, read func(limit int) ([]T, error)) (Page[T], error) {
	if limit == 0 {
		rows, err := read(0)
		return Page[T]{Rows: rows}, err
	}
	rows, err := read(limit + 1)
	return Page[T]{Rows: rows[:min(limit, len(rows))], HasMore: len(rows) > limit}, err
}
