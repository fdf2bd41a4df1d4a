// Package lenient decodes JSON whose types drift: numbers that become strings, lists that become
// bare objects. A field of the wrong type never fails the object around it.
package lenient

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"dfoimport/internal/calendar"
)

// Options lets a bad byte cost one value instead of the document.
var Options = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// maxText is the width of Cerebrum's text columns, and far above any field that DFØ describes.
const maxText = 255

// maxItems bounds a list within an object. The longest is that of a position's holders.
const maxItems = 10_000

type kind uint8

const (
	absent kind = iota
	null
	text
	boolean
	unreadable
)

// Value is one scalar field. Its zero value stands for a field that is absent.
type Value struct {
	text string
	kind kind
}

// Unreadable is a value that is there, but means nothing.
var Unreadable = Value{kind: unreadable}

// Null is a value that is there, and empty.
var Null = Value{kind: null}

// Clean trims text and composes it to NFC.
func Clean(s string) string { return norm.NFC.String(strings.TrimSpace(s)) }

// Of returns s as a Value.
func Of(s string) Value {
	s = Clean(s)
	damaged := func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) }
	if utf8.RuneCountInString(s) > maxText || strings.ContainsFunc(s, damaged) {
		return Unreadable
	}
	return Value{s, text}
}

// IsAbsent reports whether the object lacked the key. That says nothing of the value, as null does.
func (v Value) IsAbsent() bool { return v.kind == absent }

// IsUnreadable reports whether the value is of a kind that no field has.
func (v Value) IsUnreadable() bool { return v.kind == unreadable }

// IsEmpty reports whether the field was absent, null or blank.
func (v Value) IsEmpty() bool { return v.text == "" && v.kind != unreadable }

// String returns the text of the value, or "" if it has none.
func (v Value) String() string { return v.text }

// Text returns a string or number as text; ok is false for anything else that is there.
func (v Value) Text() (s string, ok bool) { return v.text, v.kind != boolean && v.kind != unreadable }

// Code returns the one form of a code that may come as 1, "1" or "01".
func (v Value) Code() string {
	if v.text == "" || strings.Trim(v.text, "0123456789") != "" {
		return strings.ToUpper(v.text)
	}
	if code := strings.TrimLeft(v.text, "0"); code != "" {
		return code
	}
	return "0"
}

// Bool reads true and false, quoted or not. An empty value is false.
func (v Value) Bool() (value, ok bool) {
	value = strings.EqualFold(v.text, "true")
	return value, value || v.IsEmpty() || strings.EqualFold(v.text, "false")
}

// Date reads a date. An empty value is no date.
func (v Value) Date() (date calendar.Date, ok bool) {
	if v.IsEmpty() {
		return 0, true
	}
	date, err := calendar.Parse(v.text)
	return date, err == nil
}

// UnmarshalJSONFrom accepts any JSON value.
func (v *Value) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	kind := dec.PeekKind()
	if kind == '{' || kind == '[' {
		*v = Unreadable
		return dec.SkipValue()
	}
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	switch kind {
	case 'n':
		*v = Null
	case 't', 'f':
		*v = Value{token.String(), boolean}
	case '0':
		*v = Of(strings.TrimSuffix(token.String(), ".0"))
	default:
		*v = Of(token.String())
	}
	return nil
}

// MarshalJSONTo writes JSON that decodes to the same Value.
func (v Value) MarshalJSONTo(enc *jsontext.Encoder) error {
	switch v.kind {
	case absent, null:
		return enc.WriteToken(jsontext.Null)
	case boolean:
		return enc.WriteValue(jsontext.Value(v.text))
	case unreadable:
		return enc.WriteValue(jsontext.Value("{}"))
	default:
		return enc.WriteToken(jsontext.String(v.text))
	}
}

// Item is an object in a List.
type Item[T any] interface {
	// Unreadable returns what stands in for an element that is not an object.
	Unreadable() T
}

// List is a list of objects that may come as a bare object, or hold nulls. It is nil only if absent.
type List[T Item[T]] []T

// UnmarshalJSONFrom accepts any JSON value.
func (l *List[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	*l = List[T]{}
	return Each(dec, maxItems, func() error {
		var item T
		if dec.PeekKind() == '{' {
			*l = append(*l, item)
			return json.UnmarshalDecode(dec, &(*l)[len(*l)-1])
		}
		var other Value
		err := other.UnmarshalJSONFrom(dec)
		if !other.IsEmpty() {
			*l = append(*l, item.Unreadable())
		}
		return err
	})
}

// Each calls read for each element of the next value that is not null. A value that is not an array
// is a list of one. read must consume the element. A list of more than limit elements is an error.
func Each(dec *jsontext.Decoder, limit int, read func() error) error {
	element := func() error {
		if kind := dec.PeekKind(); kind == 'n' || kind == 0 {
			return dec.SkipValue() // Kind 0 is a syntax error, which this returns.
		}
		return read()
	}
	if dec.PeekKind() != '[' {
		return element()
	}
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for count := 0; dec.PeekKind() != ']'; count++ {
		if count == limit {
			return fmt.Errorf("has a list of over %d elements", limit)
		}
		if err := element(); err != nil {
			return err
		}
	}
	_, err := dec.ReadToken()
	return err
}

// Members calls read with the name of each member of the next value, which must be an object. read must
// consume the member's value, and the name is valid only until then.
func Members(dec *jsontext.Decoder, read func(name []byte) error) error {
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for dec.PeekKind() != '}' {
		quoted, err := dec.ReadValue()
		if err != nil {
			return err
		}
		name := quoted[1 : len(quoted)-1]
		if bytes.IndexByte(name, '\\') >= 0 {
			name, _ = jsontext.AppendUnquote(nil, quoted) // A bad byte only makes it a name that we do not know.
		}
		if err := read(name); err != nil {
			return err
		}
	}
	_, err := dec.ReadToken()
	return err
}
