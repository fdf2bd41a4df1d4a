package intermediate

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Stedkode is a unit's six digits: faculty, institute and group. "" is unknown.
type Stedkode string

// Faculty returns the first two digits.
func (s Stedkode) Faculty() string { return string(s[:min(2, len(s))]) }

// Under reports whether the unit is known, and begins with one of the prefixes.
func (s Stedkode) Under(prefixes ...string) bool {
	for _, prefix := range prefixes {
		if s != "" && strings.HasPrefix(string(s), prefix) {
			return true
		}
	}
	return false
}

// MarshalJSONTo writes null for an unknown unit.
func (s Stedkode) MarshalJSONTo(enc *jsontext.Encoder) error { return stringOrNull(enc, string(s)) }

// ParsePrefix checks the beginning of a stedkode, as an operator gives it.
func ParsePrefix(text string) (string, error) {
	if len(text) > 6 || !isDigits(text) {
		return "", errors.New("a stedkode prefix is one to six digits, such as 15")
	}
	return text, nil
}
