package cerebrum

import (
	"context"
	"fmt"
	"strings"

	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/intermediate"
)

// Checked is what Check has found in a Cerebrum that we can write to.
type Checked struct {
	// Logs are those that a write goes to.
	Logs []string
	// CanQueueTasks is false if mail addresses must be updated by hand.
	CanQueueTasks bool
}

// UnfitError is an error from Check that has its own remedy.
type UnfitError = tables.UnfitError

// Check tests the schema, the codes, the statuses that the profile gives and, if we may write, the grants.
func (w *Writer) Check(ctx context.Context, roles []intermediate.Role) (Checked, error) {
	var checked Checked
	err := w.db.Rehearse(ctx, func(tx *tables.Tx) error {
		checked.Logs = tx.Logs()
		checked.CanQueueTasks = tx.Site.CanQueueTasks
		if err := requireRoles(tx, roles); err != nil {
			return err
		}
		if !w.config.Write.IsNone() {
			if err := tx.RequireGrants(ctx); err != nil {
				return err
			}
		}
		return w.requireEmploymentsStated(ctx, tx)
	})
	return checked, err
}

func requireRoles(tx *tables.Tx, roles []intermediate.Role) error {
	var missing []string
	for _, role := range roles {
		if !tx.Site.Roles[role] {
			missing = append(missing, role.String())
		}
	}
	if len(missing) > 0 {
		return &UnfitError{
			Problem: fmt.Sprintf("the profile gives %s, which Cerebrum has no code for", strings.Join(missing, " and ")),
			Remedy:  "Correct the profile, or add the code.",
		}
	}
	return nil
}

func (w *Writer) requireEmploymentsStated(ctx context.Context, tx *tables.Tx) error {
	if w.config.Employments != nil {
		return nil
	}
	isFilled, err := tx.HasLegacyEmployments(ctx)
	if err != nil || !isFilled {
		return err
	}
	return &UnfitError{
		Problem: "the legacy import has filled person_employment, which Cristin's export takes its employees from",
		Remedy:  "Set `cerebrum.employments` to true to have us maintain it, or to false if nothing reads it.",
	}
}
