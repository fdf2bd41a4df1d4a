// Package words puts numbers and lists into English.
package words

import "fmt"

// Count returns a number with its noun, such as "1 person" or "2 people".
func Count(count int, one, many string) string {
	if count == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", count, many)
}

// People is Count for people.
func People(count int) string { return Count(count, "person", "people") }
