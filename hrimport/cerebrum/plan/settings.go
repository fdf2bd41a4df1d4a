package plan

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"dfoimport/intermediate"
)

// Settings are the site's rules, which Cerebrum keeps outside its database.
type Settings struct {
	// NameOrder is the site's SYSTEM_LOOKUP_ORDER.
	NameOrder         []string `yaml:"name_order"`
	Precedence        Ranges   `yaml:"precedence"`
	AccountPriorities Ranges   `yaml:"account_priorities"`
	InitialAccount    string   `yaml:"initial_account"`
	// Logs is nil for those whose tables exist.
	Logs []string `yaml:"logs"`

	ReservationGroup       Switchable `yaml:"reservation_group"`
	LegacyReservationGroup Switchable `yaml:"legacy_reservation_group"`
	LeaderGroupPrefix      Switchable `yaml:"leader_group_prefix"`
	// ExtraIDs maps an extra field of the record to an external id type.
	ExtraIDs map[string]string `yaml:"extra_ids"`
	// MailSpreads are parts of the names of the spreads that give an account a mailbox.
	MailSpreads []string `yaml:"mail_spreads"`
	// AccountTypes lets an account's types follow its owner's employments.
	AccountTypes bool `yaml:"account_types"`
	// Employments is nil until the site has said whether we are to write person_employment.
	Employments *bool `yaml:"employments"`
}

// WritesEmployments reports whether the site has asked for that.
func (s Settings) WritesEmployments() bool { return s.Employments != nil && *s.Employments }

// DefaultSettings are Cerebrum's own defaults.
func DefaultSettings() Settings {
	return Settings{
		Precedence:             Ranges{"default": {200, 300}},
		InitialAccount:         "bootstrap_account",
		ReservationGroup:       "DFO-elektroniske-reservasjoner",
		LegacyReservationGroup: "SAP-elektroniske-reservasjoner",
		LeaderGroupPrefix:      "adm-leder-",
		MailSpreads:            []string{"exchange", "imap"},
		AccountTypes:           true,
	}
}

// IsLeaderGroup reports whether a group is named as a leader group.
func (s Settings) IsLeaderGroup(name string) bool {
	if s.LeaderGroupPrefix == "" || s.IsReservationGroup(name) {
		return false
	}
	return strings.HasPrefix(name, string(s.LeaderGroupPrefix))
}

// IsReservationGroup reports whether a group is ours or the legacy one.
func (s Settings) IsReservationGroup(name string) bool {
	return name == string(s.ReservationGroup) || name == string(s.LegacyReservationGroup)
}

// HasMailbox reports whether one of the account's spreads gives it a mailbox.
func (s Settings) HasMailbox(account *Account) bool {
	spreads := strings.ToLower(strings.Join(account.Spreads, "\n"))
	return slices.ContainsFunc(s.MailSpreads, func(part string) bool {
		return strings.Contains(spreads, strings.ToLower(part))
	})
}

// Ranges gives the numbers that a role may get. Its keys are TYPE/status, TYPE or "default".
type Ranges map[string][]int

// For returns the most specific range, or nil.
func (r Ranges) For(role intermediate.Role) []int {
	for _, key := range []string{role.String(), role.Type} {
		if numbers, ok := r[key]; ok {
			return numbers
		}
	}
	return r["default"]
}

// Switchable is a name that "off" turns into "".
type Switchable string

// UnmarshalYAML reads a name or off.
func (s *Switchable) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return errors.New("must be a name, or off")
	}
	switch strings.ToLower(node.Value) {
	case "off", "false", "none":
		*s = ""
	default:
		*s = Switchable(node.Value)
	}
	return nil
}
