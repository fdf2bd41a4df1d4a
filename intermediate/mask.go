package intermediate

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Mask hides a national id, a passport number or a private phone number.
func Mask(id string) string { return strings.Repeat("*", len(id)) }

// MaskChanges returns the changes with those values hidden, and with whatever else could be a national id.
func MaskChanges(changes []Change) []Change {
	changes = slices.Clone(changes)
	for i := range changes {
		change := &changes[i]
		hide := hiderOf(change.Field)
		change.Old = hide(change.Old)
		change.New = hide(change.New)
	}
	return changes
}

func hiderOf(field string) func(string) string {
	switch {
	case field == NationalIDField, field == PassportField, field == PrivateMobileField:
		return Mask
	case strings.HasSuffix(field, "_name"), strings.HasPrefix(field, "extra."):
		return Scrub
	}
	return func(value string) string { return value }
}

// Masked is MaskChanges for a record.
func (r *Record) Masked() *Record {
	masked := *r
	masked.IDs.NationalID = Mask(r.IDs.NationalID)
	masked.IDs.Passport = Mask(r.IDs.Passport)
	masked.Contacts.PrivateMobile = Mask(r.Contacts.PrivateMobile)
	masked.FirstName = Scrub(r.FirstName)
	masked.LastName = Scrub(r.LastName)
	masked.Extra = maps.Clone(r.Extra)
	for name, value := range masked.Extra {
		masked.Extra[name] = Scrub(value)
	}
	return &masked
}

// numberShape matches whole runs of digits, with what would show them to be a phone number or an nbf.
var numberShape = regexp.MustCompile(`"nbf"\s*:\s*"?\d{10}\b|\+\d+|\d{5,6}[ -]\d{4,5}\b|\d+`)

// Scrub hides whatever could be a national id in free text.
func Scrub(text string) string {
	if !hasTenDigits(text) {
		return text
	}
	return numberShape.ReplaceAllStringFunc(text, func(match string) string {
		if _, ok := NationalIDDigits(match); ok {
			return Mask(match)
		}
		return match
	})
}

// hasTenDigits spares most texts the regular expression, which is slow.
func hasTenDigits(text string) bool {
	digits := 0
	for i := range len(text) {
		if '0' <= text[i] && text[i] <= '9' {
			digits++
		}
	}
	return digits >= 10
}

// Printable replaces the characters by which outside text could steer a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}
