package intermediate

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/nyaruka/phonenumbers"
)

// ID is DFØ's number for an employee, a position or a unit. Zero is none.
type ID int64

// maxID leaves room above DFØ's eight digits, and keeps a national id from passing as an employee number.
const maxID = 999_999_999

var errNotAnID = errors.New("an id is a positive number of at most nine digits")

// ParseID reads an id, with or without leading zeros.
func ParseID(text string) (ID, error) {
	number, err := strconv.ParseUint(strings.TrimSpace(text), 10, 32)
	if err != nil || number == 0 || number > maxID {
		return 0, errNotAnID
	}
	return ID(number), nil
}

func (id ID) String() string {
	if id == 0 {
		return ""
	}
	return strconv.FormatInt(int64(id), 10)
}

// MarshalJSONTo writes a string without leading zeros, or null.
func (id ID) MarshalJSONTo(enc *jsontext.Encoder) error { return stringOrNull(enc, id.String()) }

// UnmarshalText reads an id.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}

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

var separators = strings.NewReplacer(" ", "", "\u00a0", "", "-", "")

// ParseNationalID returns the 11 digits of a national id, restoring a lost leading zero.
func ParseNationalID(text string) (id string, ok bool) {
	if !isDigits(text) {
		text = separators.Replace(text)
	}
	if len(text) == 10 {
		text = "0" + text
	}
	return text, len(text) == 11 && isDigits(text)
}

// IsDummyNationalID reports whether id is one of the placeholders that many people share.
func IsDummyNationalID(id string) bool {
	return strings.HasSuffix(id, "00000") || strings.HasSuffix(id, "00100") || strings.HasSuffix(id, "00200")
}

// ParsePhone returns a number in E.164. Without a country code it is Norwegian.
func ParsePhone(text string) (e164 string, ok bool) {
	// Nearly all numbers are eight Norwegian digits, and the library needs many times as long for them.
	national := separators.Replace(strings.TrimPrefix(strings.TrimPrefix(text, "+47"), "0047"))
	if len(national) == 8 && national[0] >= '2' && isDigits(national) {
		return "+47" + national, true
	}
	number, err := phonenumbers.Parse(text, "NO")
	if err != nil || phonenumbers.IsPossibleNumberWithReason(number) != phonenumbers.IS_POSSIBLE {
		return "", false
	}
	// The library also takes placeholders such as 00000000, which have the right length.
	if number.GetCountryCode() == 47 && !phonenumbers.IsValidNumber(number) {
		return "", false
	}
	return phonenumbers.Format(number, phonenumbers.E164), true
}

// Mask hides a national id or passport number.
func Mask(id string) string { return strings.Repeat("*", len(id)) }

// numberShape matches whole runs of digits, with what would show them to be a phone number or an nbf.
var numberShape = regexp.MustCompile(`"nbf"\s*:\s*"?\d{10}\b|\+\d+|\d{5,6}[ -]\d{5}\b|\d+`)

// Scrub hides whatever could be a national id in free text.
func Scrub(text string) string {
	if len(text) < 10 {
		return text
	}
	return numberShape.ReplaceAllStringFunc(text, func(match string) string {
		if _, ok := ParseNationalID(match); ok {
			return Mask(match)
		}
		return match
	})
}

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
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

// Printable replaces the characters by which outside text could steer a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// AreSimilarNames reports whether two full names differ by at most two letters.
func AreSimilarNames(a, b string) bool {
	return a != "" && b != "" && levenshtein.ComputeDistance(strings.ToLower(a), strings.ToLower(b)) <= 2
}
