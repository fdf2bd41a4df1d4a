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
	// Warnings should be looked into before a unit is enrolled.
	Warnings []string
}

// Check tests the schema, the codes, the statuses that the profile gives and, if we may write, the grants.
func (w *Writer) Check(ctx context.Context, roles []intermediate.Role) (Checked, error) {
	var checked Checked
	err := w.db.Rehearse(ctx, func(tx *tables.Tx) (err error) {
		checked.Logs = tx.Logs()
		checked.CanQueueTasks = tx.CanQueueTasks()
		if err := requireRoles(tx, roles); err != nil {
			return err
		}
		if !w.config.Write.IsNone() {
			if err := tx.RequireGrants(ctx); err != nil {
				return err
			}
		}
		checked.Warnings, err = w.warnings(ctx, tx)
		return err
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
		return fmt.Errorf("the profile gives %s, which Cerebrum has no code for; correct the profile, or add the code",
			strings.Join(missing, " and "))
	}
	return nil
}

func (w *Writer) warnings(ctx context.Context, tx *tables.Tx) ([]string, error) {
	var warnings []string
	running, err := tx.OwnImportIsRunning(ctx)
	if err != nil {
		return nil, err
	}
	if running {
		warnings = append(warnings,
			"Cerebrum's own DFØ import has made changes in the last day. It must be stopped before any unit is enrolled.")
	}

	group := string(w.config.LegacyReservationGroup)
	hasGroup, err := tx.HasGroup(ctx, group)
	if err != nil {
		return nil, err
	}
	if !hasGroup && group != "" && !w.config.Write.IsAll() {
		warnings = append(warnings, "Cerebrum has no group "+group+
			". Set cerebrum.legacy_reservation_group to the one that the publishing jobs read, or to off.")
	}
	return warnings, nil
}
