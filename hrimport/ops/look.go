package ops

import (
	"context"

	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// This file is for those who have no access to the database themselves. What they look at is audited.

// Portrait is an explanation with all of the history.
type Portrait struct {
	*Explanation
	// History has the newest first.
	History []Version
}

// Look shows nothing that it could not audit.
func (s *Service) Look(ctx context.Context, actor Actor, id intermediate.ID) (*Portrait, error) {
	explanation, err := s.Explain(ctx, actor, ExplainRequest{ID: id})
	if err != nil {
		return nil, err
	}
	history, err := s.versions(ctx, store.VersionFilter{ID: id}, mask{})
	if err != nil {
		return nil, err
	}
	if err := s.auditLook(ctx, actor, change{action: "look", employees: []intermediate.ID{id}}); err != nil {
		return nil, err
	}
	return &Portrait{Explanation: explanation, History: history.Rows}, nil
}

// Secret is a value that is masked.
type Secret string

// The secrets.
const (
	NationalID    Secret = "national id"
	Passport      Secret = "passport"
	PrivateMobile Secret = "private mobile"
)

// In returns the value that a record has.
func (s Secret) In(record *intermediate.Record) string {
	switch s {
	case NationalID:
		return record.IDs.NationalID
	case Passport:
		return record.IDs.Passport
	case PrivateMobile:
		return record.Contacts.PrivateMobile
	}
	return ""
}

// Reveal returns one masked value of an employee.
func (s *Service) Reveal(ctx context.Context, actor Actor, id intermediate.ID, secret Secret) (string, error) {
	if err := s.requireFor(ctx, actor, Operator, id); err != nil {
		return "", err
	}
	record, err := s.record(ctx, id)
	if err != nil {
		return "", err
	}
	value := secret.In(record)
	if value == "" {
		return "", notFound("employee %s has no such value", id)
	}
	if err := s.auditLook(ctx, actor, change{action: "reveal", detail: string(secret), employees: []intermediate.ID{id}}); err != nil {
		return "", err
	}
	return value, nil
}

func (s *Service) auditLook(ctx context.Context, actor Actor, c change) error {
	return s.commit(ctx, actor, c, func(store.Tx) error { return nil })
}
