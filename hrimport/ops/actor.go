package ops

import (
	"cmp"
	"context"
	"slices"

	"dfoimport/hrimport"
	"dfoimport/hrimport/store"
	"dfoimport/intermediate"
)

// Role is what someone may do. Each role may do all that the ones before it may.
type Role int

// The roles. The zero Role may do nothing.
const (
	// Viewer may look, and have an employee fetched afresh.
	Viewer Role = iota + 1
	Operator
)

// Actor is whoever asks.
type Actor struct {
	// User is who the system knows them to be.
	User string
	// As is the name that they go by, if it is another.
	As   string
	Role Role
	// Units are the stedkode prefixes whose people they may deal with. With none, they may deal with everyone.
	Units []string
}

// Name is what colleagues see.
func (a Actor) Name() string { return cmp.Or(a.As, a.User) }

func forbidden(format string, args ...any) error {
	return hrimport.Refuse(hrimport.Forbidden, format, args...)
}

func (a Actor) require(role Role) error {
	switch {
	case a.Role >= role:
		return nil
	case role == Operator:
		return forbidden("only an operator may do this")
	}
	return forbidden("you have no role here")
}

// requireForEveryone is for operations that cannot be limited to some units.
func (a Actor) requireForEveryone(role Role) error {
	if err := a.require(role); err != nil {
		return err
	}
	if len(a.Units) > 0 {
		return forbidden("this concerns the whole institution, and your role is for some units")
	}
	return nil
}

// requireUnits returns the stedkode prefixes that were asked for or, if none were, the actor's own.
func (a Actor) requireUnits(role Role, wanted []string) ([]string, error) {
	if err := a.require(role); err != nil {
		return nil, err
	}
	if len(wanted) == 0 {
		return a.Units, nil
	}
	for _, prefix := range wanted {
		if len(a.Units) > 0 && !intermediate.Stedkode(prefix).Under(a.Units...) {
			return nil, forbidden("your role is not for unit %s", prefix)
		}
	}
	return wanted, nil
}

// within limits a filter to the actor's people.
func (a Actor) within(who Who) Who {
	who.EverIn = a.Units
	return who
}

// requireFor answers the same for someone in another unit as for a number that nobody has.
func (s *Service) requireFor(ctx context.Context, actor Actor, role Role, ids ...intermediate.ID) error {
	if err := actor.require(role); err != nil {
		return err
	}
	if len(actor.Units) == 0 || len(ids) == 0 {
		return nil
	}
	theirs, err := s.Store.IDs(ctx, store.PeopleFilter{Who: actor.within(Who{IDs: ids})})
	if err != nil {
		return err
	}
	for _, id := range ids {
		if _, isTheirs := slices.BinarySearch(theirs, id); !isTheirs {
			return notFound("nobody in your units has the employee number %s", id)
		}
	}
	return nil
}
