// Package words puts numbers and lists into English.
package words

import (
	"fmt"
	"strings"
)

// Count returns a number with its noun, such as "1 person" or "2 people".
func Count(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}

// People is Count for people.
func People(count int) string { return Count(count, "person", "people") }

// Agreeing returns the form of a word that goes with a count.
func Agreeing(count int, one, many string) string {
	if count == 1 {
		return one
	}
	return many
}

// Join is strings.Join for any kind of string.
func Join[T ~string](values []T, separator string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return strings.Join(texts, separator)
}

// Some lists at most limit of the texts, and counts the rest.
func Some(texts []string, limit int) string {
	if len(texts) <= limit {
		return strings.Join(texts, ", ")
	}
	return fmt.Sprintf("%s, and %d more", strings.Join(texts[:limit], ", "), len(texts)-limit)
}

// YesNo words a truth value.
func YesNo(is bool) string {
	if is {
		return "yes"
	}
	return "no"
}
