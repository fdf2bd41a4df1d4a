package intermediate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
)

// What FoldName replaces, and with what, in pairs. The search in a report's page has them too.
var (
	// PlainLetters are the letters that Unicode does not part into a base letter and an accent.
	PlainLetters = []string{
		"æ", "a", "ø", "o", "œ", "o", "ł", "l", "đ", "d", "ð", "d", "þ", "th", "ß", "ss", "ŋ", "n", "ŧ", "t", "ı", "i",
	}
	// SpelledOut are the ways to write å, æ and ø on a keyboard that lacks them.
	SpelledOut = []string{"aa", "a", "ae", "a", "oe", "o"}
)

var (
	plainLetters = strings.NewReplacer(PlainLetters...)
	spelledOut   = strings.NewReplacer(SpelledOut...)
)

// FoldName returns one form for the spellings of a name: Pål, PAAL and Pal all give pal. Hyphens and other
// punctuation become spaces.
func FoldName(name string) string {
	folded := strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r), r == '\'', r == '’':
			return -1
		case unicode.IsLetter(r), unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFD.String(name))
	return spelledOut.Replace(plainLetters.Replace(folded))
}

// nameParts are the folded words of a full name, in order.
type nameParts []string

func partsOf(name string) nameParts { return strings.Fields(FoldName(name)) }

// countShared does not count initials.
func (n nameParts) countShared(other nameParts) int {
	count := 0
	for i, part := range n {
		if len(part) > 1 && slices.Index(n, part) == i && slices.Contains(other, part) {
			count++
		}
	}
	return count
}

// agreesWith allows another order, and a middle name more or less.
func (n nameParts) agreesWith(other nameParts) bool {
	shorter := min(len(n), len(other))
	return slices.Equal(n, other) || (shorter > 1 && n.countShared(other) >= shorter)
}

// resembles also allows two typing errors.
func (n nameParts) resembles(other nameParts) bool {
	return n.agreesWith(other) || levenshtein.ComputeDistance(strings.Join(n, ""), strings.Join(other, "")) <= 2
}
