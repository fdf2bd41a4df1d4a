package cerebrum

import (
	"context"
	"fmt"

	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/intermediate"
)

// Holder returns the person who has an employee number, or nil.
func (w *Writer) Holder(ctx context.Context, id intermediate.ID) (*plan.Person, error) {
	var directory plan.Directory
	err := w.db.Read(ctx, func(tx *tables.Tx) (err error) {
		number := plan.ExternalID{Kind: plan.EmployeeNumber, Value: id.String()}
		if directory.Holders, err = tx.Holders(ctx, []plan.ExternalID{number}); err != nil {
			return err
		}
		directory.People, err = tx.PeopleWithAccounts(ctx, directory.Holders[number])
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("cannot read Cerebrum: %w", err)
	}
	return directory.Holder(id), nil
}
