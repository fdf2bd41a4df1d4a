package store

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lib/pq"

	"dfoimport/intermediate"
	"dfoimport/internal/words"
)

// storable makes outside text safe for a text column and its index.
func storable(text string) string {
	const limit = 500
	text = text[:min(len(text), limit)]
	text = strings.ReplaceAll(text, "\x00", "\ufffd")
	return strings.ToValidUTF8(text, "\ufffd")
}

func nullTime(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

func nullText(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// numberArray writes the numbers that are not 0 as a set. It is text, since unnest cannot give each row an array.
func numberArray[T ~int64](numbers []T) string {
	var texts []string
	for _, number := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		if number != 0 {
			texts = append(texts, strconv.FormatInt(int64(number), 10))
		}
	}
	return "{" + strings.Join(texts, ",") + "}"
}

// textArray is only for texts that need no quotes.
func textArray[T ~string](texts []T) string { return "{" + words.Join(texts, ",") + "}" }

// conditions builds a WHERE clause from the parts of a filter that are set.
type conditions struct {
	clauses    []string
	parameters []any
}

// parameter returns the placeholder for a value.
func (c *conditions) parameter(value any) string {
	c.parameters = append(c.parameters, value)
	return fmt.Sprintf("$%d", len(c.parameters))
}

// add takes a clause in which ? stands for the value.
func (c *conditions) add(isWanted bool, clause string, value any) {
	if isWanted {
		c.clauses = append(c.clauses, strings.ReplaceAll(clause, "?", c.parameter(value)))
	}
}

func (c *conditions) where() string {
	if len(c.clauses) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(c.clauses, " AND ")
}

// limitClause is empty for 0, which is no limit.
func limitClause(limit int) string {
	if limit == 0 {
		return ""
	}
	return " LIMIT " + strconv.Itoa(limit)
}

// Who narrows a list to some people. A field that is empty selects everyone.
type Who struct {
	IDs []intermediate.ID
	// Units are stedkode prefixes, of which the record must have one now.
	Units []string
	// EverIn are stedkode prefixes, of which the record must have had one at some time.
	EverIn []string
}

// narrow needs the table people in the query, as p.
func (w Who) narrow(c *conditions, idColumn string) {
	c.add(len(w.IDs) > 0, idColumn+" = ANY (?)", pq.Array(w.IDs))
	c.add(len(w.Units) > 0, hasUnitUnder("p.units"), unitPattern(w.Units))
	c.add(len(w.EverIn) > 0, hasUnitUnder("p.ever_units"), unitPattern(w.EverIn))
}

// hasUnitUnder takes a unitPattern. Matching the array as text is several times faster than unnesting it.
func hasUnitUnder(column string) string { return column + "::text LIKE ANY (?)" }

func unitPattern(prefixes []string) pq.StringArray {
	var patterns pq.StringArray
	for _, prefix := range prefixes {
		patterns = append(patterns, "{"+escapeLike(prefix)+"%", "%,"+escapeLike(prefix)+"%")
	}
	return patterns
}

var escapeLike = strings.NewReplacer(`\`, `\\`, "%", `\%`, "_", `\_`).Replace
