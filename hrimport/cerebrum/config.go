// Package cerebrum reads people from Cerebrum's database, and writes our records to it, row for row as
// Cerebrum's own HR import would. docs/cerebrum.md describes what is written.
package cerebrum

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"dfoimport/dfo"
	"dfoimport/intermediate"
)

// Source systems.
const (
	OurSource    = "DFO_SAP"
	LegacySource = "SAP"
	cachedSource = "Cached"
)

// Config holds the site's settings, which Cerebrum keeps outside its database.
type Config struct {
	Database string `yaml:"database"`
	Write    Permit `yaml:"write"`
	// NameOrder is the site's SYSTEM_LOOKUP_ORDER.
	NameOrder []string `yaml:"name_order"`
	// Precedence and AccountPriorities are keyed by TYPE/status, TYPE or "default".
	Precedence        map[string][]int `yaml:"precedence"`
	AccountPriorities map[string][]int `yaml:"account_priorities"`
	InitialAccount    string           `yaml:"initial_account"`
	// Logs is nil for those whose tables exist.
	Logs []string `yaml:"logs"`

	ReservationGroup       Switchable `yaml:"reservation_group"`
	LegacyReservationGroup Switchable `yaml:"legacy_reservation_group"`
	LeaderGroupPrefix      Switchable `yaml:"leader_group_prefix"`
	// ExtraIDs maps an extra field of the record to an external id type.
	ExtraIDs map[string]string `yaml:"extra_ids"`
	// MailSpreads are parts of the names of the spreads that give an account a mailbox.
	MailSpreads []string `yaml:"mail_spreads"`
}

// DefaultConfig writes nothing, and otherwise has Cerebrum's own defaults.
func DefaultConfig() Config {
	return Config{
		Precedence: map[string][]int{"default": {200, 300}}, InitialAccount: "bootstrap_account",
		ReservationGroup: "DFO-elektroniske-reservasjoner", LegacyReservationGroup: "SAP-elektroniske-reservasjoner",
		LeaderGroupPrefix: "adm-leder-", MailSpreads: []string{"exchange", "imap"},
	}
}

// Validate gives each mistake to reject. Without a profile it checks only what reading needs.
func (c Config) Validate(profile *dfo.Profile, reject func(key string, err error)) {
	if profile == nil {
		return
	}
	if !c.Write.IsNone() && !slices.Contains(c.NameOrder, OurSource) {
		reject("name_order", errors.New("must be the site's SYSTEM_LOOKUP_ORDER, with DFO_SAP in it, such as [Override, DFO_SAP, SAP, FS, GREG, Manual]"))
	}
	if c.ReservationGroup != "" && c.ReservationGroup == c.LegacyReservationGroup {
		reject("reservation_group", errors.New("must differ from legacy_reservation_group, from which nobody is removed"))
	}
	for key, rule := range c.Precedence {
		if len(rule) < 1 || len(rule) > 3 || slices.Min(rule) < 1 || (len(rule) > 1 && rule[0] >= rule[1]) || !isRuleKey(key) {
			reject("precedence."+key, errors.New("must be default, TYPE or TYPE/status, with [low, high], [low, high, step] or [number]"))
		}
	}
	for key, rule := range c.AccountPriorities {
		if len(rule) != 2 || rule[0] < 0 || rule[0] >= rule[1] || rule[1] > 1000 || !isRuleKey(key) {
			reject("account_priorities."+key, errors.New("must be default, TYPE or TYPE/status, with [low, high] up to 1000"))
		}
	}
	for _, log := range c.Logs {
		if logModules[log].name == "" {
			reject("logs", fmt.Errorf("%s is none of change_log, audit_log, events and event_log", log))
		}
	}
	for field, kind := range c.ExtraIDs {
		if profile.Extra[field] == "" {
			reject("extra_ids."+field, errors.New("is not among the profile's extra fields"))
		} else if kind == "" || slices.Contains([]string{employeeNumber, nationalID, passport}, kind) {
			reject("extra_ids."+field, errors.New("must be an external id type other than DFO_PID, NO_BIRTHNO and PASSNR"))
		}
	}
}

func isRuleKey(key string) bool {
	kind, _, _ := strings.Cut(key, "/")
	return key == "default" || kind == intermediate.Employed || kind == intermediate.Associated
}

func ruleFor(rules map[string][]int, role intermediate.Role) []int {
	for _, key := range []string{role.String(), role.Type} {
		if rule, ok := rules[key]; ok {
			return rule
		}
	}
	return rules["default"]
}

// Switchable is a name that "off" turns into "".
type Switchable string

// UnmarshalYAML reads a name or off.
func (s *Switchable) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return errors.New("must be a name, or off")
	}
	if *s = Switchable(node.Value); slices.Contains([]string{"off", "false", "none"}, strings.ToLower(node.Value)) {
		*s = ""
	}
	return nil
}

// Permit lists the stedkode prefixes that may be written. The prefix "" permits all.
type Permit []string

// All permits everything, and enrols everyone.
var All = Permit{""}

// IsNone reports whether nothing may be written.
func (p Permit) IsNone() bool { return len(p) == 0 }

// IsAll reports whether the legacy import has been replaced.
func (p Permit) IsAll() bool { return slices.Contains(p, "") }

// Covers reports whether everything under a prefix may be written.
func (p Permit) Covers(prefix string) bool {
	return p.IsAll() || intermediate.Stedkode(prefix).Under(p...)
}

func (p Permit) String() string {
	switch {
	case p.IsNone():
		return "none"
	case p.IsAll():
		return "all"
	}
	return "[" + strings.Join(p, ", ") + "]"
}

// UnmarshalYAML reads none, all or a list. It takes the text of a number, so that 05 keeps its zero.
func (p *Permit) UnmarshalYAML(node *yaml.Node) error {
	switch {
	case node.Value == "none":
		*p = nil
	case node.Value == "all":
		*p = All
	case node.Kind != yaml.SequenceNode:
		return errors.New("must be none, all, or a list of stedkode prefixes such as [15, 1203]")
	}
	for _, item := range node.Content {
		prefix, err := intermediate.ParsePrefix(item.Value)
		if err != nil {
			return err
		}
		*p = append(*p, prefix)
	}
	return nil
}
