// Package cerebrum writes our records to Cerebrum's database, row for row as Cerebrum's own HR import would,
// and leads the cutover from the import before us. Package tables has the SQL, and package plan decides what
// to write. docs/cerebrum.md describes the result.
package cerebrum

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"dfoimport/dfo"
	"dfoimport/hrimport/cerebrum/plan"
	"dfoimport/hrimport/cerebrum/tables"
	"dfoimport/intermediate"
)

// Config says where Cerebrum is, what we may write there, and by which rules.
type Config struct {
	Database string `yaml:"database"`
	Write    Permit `yaml:"write"`
	plan.Settings
}

// DefaultConfig writes nothing, and otherwise has Cerebrum's own defaults.
func DefaultConfig() Config { return Config{Settings: plan.DefaultSettings()} }

// Validate gives each mistake to reject.
func (c Config) Validate(profile *dfo.Profile, reject func(key string, err error)) {
	require := func(key string, holds bool, otherwise string) {
		if !holds {
			reject(key, errors.New(otherwise))
		}
	}
	require("name_order", c.Write.IsNone() || slices.Contains(c.NameOrder, plan.OurSource),
		"must be the site's SYSTEM_LOOKUP_ORDER, with DFO_SAP in it, such as [Override, DFO_SAP, SAP, FS, GREG, Manual]")
	require("reservation_group", c.ReservationGroup == "" || c.ReservationGroup != c.LegacyReservationGroup,
		"must differ from legacy_reservation_group, from which nobody is removed")
	for key, rule := range c.Precedence {
		require("precedence."+key, isRoleKey(key) && isPrecedenceRule(rule),
			"must be default, TYPE or TYPE/status, with [low, high], [low, high, step] or [number]")
	}
	for key, rule := range c.AccountPriorities {
		require("account_priorities."+key, isRoleKey(key) && isPriorityRange(rule),
			"must be default, TYPE or TYPE/status, with [low, high] up to 1000")
	}
	for _, log := range c.Logs {
		require("logs", tables.IsLog(log), fmt.Sprintf("%s is none of change_log, audit_log, events and event_log", log))
	}
	for field, kind := range c.ExtraIDs {
		reserved := []string{"", plan.EmployeeNumber, plan.NationalID, plan.Passport}
		require("extra_ids."+field, profile.Extra[field] != "", "is not among the profile's extra fields")
		require("extra_ids."+field, !slices.Contains(reserved, kind),
			"must be an external id type other than DFO_PID, NO_BIRTHNO and PASSNR")
	}
}

func isRoleKey(key string) bool {
	kind, _, _ := strings.Cut(key, "/")
	return key == "default" || kind == intermediate.Employed || kind == intermediate.Associated
}

func isPrecedenceRule(rule []int) bool {
	if len(rule) < 1 || len(rule) > 3 || slices.Min(rule) < 1 {
		return false
	}
	return len(rule) == 1 || rule[0] < rule[1]
}

func isPriorityRange(rule []int) bool {
	return len(rule) == 2 && rule[0] >= 0 && rule[0] < rule[1] && rule[1] <= 1000
}
