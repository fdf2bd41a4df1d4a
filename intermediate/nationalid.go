package intermediate

import (
	"strconv"
	"strings"
)

// separators are what people type between groups of digits.
var separators = strings.NewReplacer(" ", "", "\u00a0", "", "-", "")

// NationalIDDigits returns the 11 digits of anything that has the shape of a national id. Ten digits get a
// zero in front, since a system that stores the id as a number drops it.
func NationalIDDigits(text string) (digits string, ok bool) {
	digits = withoutSeparators(text)
	if len(digits) == 10 {
		digits = "0" + digits
	}
	return digits, len(digits) == 11 && isDigits(digits)
}

// ParseNationalID reads a national id that is to identify someone. Ten digits count only if the check digits
// hold once the zero is back: a Swedish id such as 800517-1234 has ten digits too.
func ParseNationalID(text string) (id string, ok bool) {
	id, ok = NationalIDDigits(text)
	if !ok || len(withoutSeparators(text)) == 11 {
		return id, ok
	}
	valid, _ := WithCheckDigits(id[:9])
	return id, id == valid
}

// IsDummyNationalID reports whether id is one of the placeholders that many people share.
func IsDummyNationalID(id string) bool {
	return strings.HasSuffix(id, "00000") || strings.HasSuffix(id, "00100") || strings.HasSuffix(id, "00200")
}

// WithCheckDigits completes the first nine digits of a national id. Some beginnings have no valid ending.
func WithCheckDigits(digits string) (id string, ok bool) {
	for _, weights := range []string{"376189452", "5432765432"} {
		sum := 0
		for i := range len(weights) {
			sum += int(weights[i]-'0') * int(digits[i]-'0')
		}
		check := (11 - sum%11) % 11
		if check == 10 {
			return "", false
		}
		digits += strconv.Itoa(check)
	}
	return digits, true
}

func withoutSeparators(text string) string {
	if isDigits(text) {
		return text
	}
	return separators.Replace(text)
}

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}
