package cerebrum

import (
	"context"
	"fmt"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/intermediate"
)

// Found is an employee's person in Cerebrum.
type Found struct {
	// Person is nil if nobody is surely the employee.
	Person *plan.Person
	// HasNumber is false for a person who was found by national id or passport.
	HasNumber bool
	Units     *plan.Units
}

// Look finds the person who has an employee number. Failing that, and given the record, it finds the one whom the
// writer would give the number to.
func (w *Writer) Look(ctx context.Context, id intermediate.ID, record *intermediate.Record) (Found, error) {
	ids := []plan.ExternalID{{Kind: plan.EmployeeNumber, Value: id.String()}}
	if record != nil {
		ids = append(ids,
			plan.ExternalID{Kind: plan.NationalID, Value: record.IDs.NationalID},
			plan.ExternalID{Kind: plan.Passport, Value: record.IDs.Passport})
	}
	var directory plan.Directory
	var found Found
	err := w.db.Read(ctx, func(tx *tables.Tx) (err error) {
		found.Units = tx.Site.Units
		if directory.Holders, err = tx.Holders(ctx, ids); err != nil {
			return err
		}
		var persons []int64
		for _, holders := range directory.Holders {
			persons = append(persons, holders...)
		}
		directory.People, err = tx.PeopleWithAccounts(ctx, persons)
		return err
	})
	if err != nil {
		return Found{}, fmt.Errorf("cannot read Cerebrum: %w", err)
	}

	found.Person = directory.Holder(id)
	found.HasNumber = found.Person != nil
	if found.HasNumber || record == nil || len(directory.People) != 1 {
		return found, nil
	}
	for _, person := range directory.People {
		if !person.Identity().ContradictsSharedID(record.Identity()) {
			found.Person = person
		}
	}
	return found, nil
}

// Owner returns the ids of the person who owns an account, or none.
func (w *Writer) Owner(ctx context.Context, account string) ([]plan.ExternalID, error) {
	var ids []plan.ExternalID
	err := w.db.Read(ctx, func(tx *tables.Tx) (err error) {
		ids, err = tx.OwnerIDs(ctx, account)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read Cerebrum: %w", err)
	}
	return ids, nil
}
