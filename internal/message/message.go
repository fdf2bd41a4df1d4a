// Package message is a broker message without the broker: its bytes, and the nbf field that both the
// consumer and the scheduler read.
package message

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"mime"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/htmlindex"

	"dfoimport/internal/lenient"
)

// MaxSize is the largest body that is read. DFØ's events are about a hundred bytes.
const MaxSize = 1 << 20

// MaxKept is how much of a body that is too large is journaled.
const MaxKept = 4 << 20

const lastSecondOf9999 = 253402300799

// Message is what was, or is to be, published.
type Message struct {
	Exchange    string
	RoutingKey  string
	ContentType string
	Body        []byte
	// Delayed marks a message that the scheduler has published.
	Delayed bool
}

// Decode reads the body, which must be a JSON object, into fields.
func Decode[T any](m Message, fields *T) error {
	if len(m.Body) >= MaxKept {
		return errors.New("the body has 4 MiB or more, and only that much is kept; the limit is 1 MiB")
	}
	if len(m.Body) > MaxSize {
		return fmt.Errorf("the body has %d bytes; the limit is 1 MiB", len(m.Body))
	}
	body := m.Body
	if _, params, _ := mime.ParseMediaType(m.ContentType); params["charset"] != "" {
		charset, err := htmlindex.Get(params["charset"])
		if err == nil {
			body, err = charset.NewDecoder().Bytes(body)
		}
		if err != nil {
			return errors.New("the content type states a charset that is unknown")
		}
	}
	err := lenient.Document(bytes.NewReader(body), func(dec *jsontext.Decoder) error {
		if dec.PeekKind() != '{' {
			return errors.New("is not a JSON object")
		}
		return json.UnmarshalDecode(dec, fields)
	})
	if err != nil {
		return fmt.Errorf("the body %w", err)
	}
	return nil
}

// NotBefore is the nbf field as it was sent.
type NotBefore struct {
	Raw jsontext.Value `json:"nbf"`
}

// Time returns the time that nbf names, or the zero time if it is absent or null.
func (n NotBefore) Time() (time.Time, error) {
	text := string(n.Raw)
	switch n.Raw.Kind() {
	case 0, 'n':
		return time.Time{}, nil
	case '"':
		if text = text[1 : len(text)-1]; strings.Trim(text, "0123456789") != "" {
			text = ""
		}
	}
	seconds, err := strconv.ParseFloat(text, 64)
	if err != nil || seconds < 0 || seconds > lastSecondOf9999 || seconds != math.Trunc(seconds) {
		return time.Time{}, errors.New("nbf must be whole Unix seconds up to year 9999, as a number or a string of digits")
	}
	return time.Unix(int64(seconds), 0), nil
}
