package intermediate

import (
	"regexp"
	"strings"
	"unicode"
)

// Mask hides a national id or passport number.
func Mask(id string) string { return strings.Repeat("*", len(id)) }

// numberShape matches whole runs of digits, with what would show them to be a phone number or an nbf.
var numberShape = regexp.MustCompile(`"nbf"\s*:\s*"?\d{10}\b|\+\d+|\d{5,6}[ -]\d{4,5}\b|\d+`)

// Scrub hides whatever could be a national id in free text.
func Scrub(text string) string {
	if len(text) < 10 {
		return text
	}
	return numberShape.ReplaceAllStringFunc(text, func(match string) string {
		if _, ok := NationalIDDigits(match); ok {
			return Mask(match)
		}
		return match
	})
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
