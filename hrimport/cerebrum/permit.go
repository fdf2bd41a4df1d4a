package cerebrum

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"dfoimport/intermediate"
)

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
