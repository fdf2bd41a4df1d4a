package intermediate

import (
	"errors"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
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
