package intermediate

import (
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// ParsePhone returns a number in E.164. Without a country code it is Norwegian.
func ParsePhone(text string) (e164 string, ok bool) {
	// Nearly all numbers are eight Norwegian digits, and the library needs many times as long for them.
	national := strings.TrimPrefix(text, "+47")
	national = strings.TrimPrefix(national, "0047")
	national = withoutSeparators(national)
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
