package dfo

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"dfoimport/intermediate"
	"dfoimport/internal/lenient"
)

const maxListed = 500_000

// resource is one of the two kinds of object in the API.
type resource[T Employee | Position] struct {
	envelope string
	// absence begins the faultText of DFØ's own 404.
	absence string
	// keys are those that T has, and extraKeys those that the profile asks for.
	keys      map[string]bool
	extraKeys []string
}

// extraKey is where an Employee keeps the profile's extra fields.
const extraKey = "profile_extra"

func employeeResource(profile *Profile) resource[Employee] {
	return resource[Employee]{
		envelope: "ansatt", absence: "IKKE ANSATT", keys: keysOf[Employee](), extraKeys: profile.ExtraFields(),
	}
}

var positionResource = resource[Position]{envelope: "stilling", absence: "UBESATT STILLING", keys: keysOf[Position]()}

func keysOf[T Employee | Position]() map[string]bool {
	keys := map[string]bool{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys[key] = key != "" && key != extraKey
	}
	return keys
}

// trimmed is an object with only the keys that we use. That takes a third of the memory of a decoded one.
type trimmed struct {
	// id is 0 for an element that is of no use.
	id   intermediate.ID
	json []byte
}

// each calls visit for every element in the envelope. The element is valid only during the call.
func (res resource[T]) each(r io.Reader, visit func(trimmed) error) error {
	return lenient.Document(r, func(dec *jsontext.Decoder) error {
		if dec.PeekKind() != '{' {
			return res.errNoEnvelope()
		}
		hasEnvelope := false
		var object trimmed
		err := lenient.Members(dec, func(name []byte) error {
			if string(name) != res.envelope {
				return dec.SkipValue()
			}
			hasEnvelope = true
			return lenient.Each(dec, maxListed, func() error {
				if err := res.trim(dec, &object); err != nil {
					return err
				}
				return visit(object)
			})
		})
		if err == nil && !hasEnvelope {
			return res.errNoEnvelope()
		}
		return err
	})
}

func (res resource[T]) errNoEnvelope() error {
	return fmt.Errorf("is not a JSON object with the key %q", res.envelope)
}

// trim reads the next value into object, and reuses its memory.
func (res resource[T]) trim(dec *jsontext.Decoder, object *trimmed) error {
	object.id = 0
	object.json = append(object.json[:0], '{')
	if dec.PeekKind() != '{' {
		return dec.SkipValue()
	}

	extras := make([]string, len(res.extraKeys))
	err := lenient.Members(dec, func(name []byte) error {
		isID := string(name) == "id"
		isUsed := res.keys[string(name)]
		extra := slices.IndexFunc(res.extraKeys, func(key string) bool { return key == string(name) })
		if isUsed {
			object.json = append(object.json, '"')
			object.json = append(object.json, name...)
			object.json = append(object.json, `":`...)
		}

		value, err := dec.ReadValue()
		if isUsed {
			object.json = append(object.json, value...)
			object.json = append(object.json, ',')
		}
		if extra >= 0 {
			extras[extra] = string(value)
		}
		if isID {
			object.id = idIn(value)
		}
		if len(object.json) > maxAnswerSize {
			return errors.New("has an object over the limit of 4 MiB")
		}
		return err
	})
	object.json = res.appendExtras(object.json, extras)
	return err
}

func idIn(raw jsontext.Value) intermediate.ID {
	var value lenient.Value
	_ = json.Unmarshal(raw, &value, lenient.Options) // A value that cannot be read is no id.
	return idOf(value)
}

// appendExtras ends the object. A field that DFØ did not send is null.
func (res resource[T]) appendExtras(object []byte, values []string) []byte {
	object = append(object, `"`+extraKey+`":{`...)
	for i, key := range res.extraKeys {
		if i > 0 {
			object = append(object, ',')
		}
		object, _ = jsontext.AppendQuote(object, key)
		object = append(object, ':')
		object = append(object, cmp.Or(values[i], "null")...)
	}
	return append(object, "}}"...)
}

// decode fails only for a list that is too long.
func decode[T Employee | Position](trimmed []byte) (*T, error) {
	object := new(T)
	if err := json.Unmarshal(trimmed, object, lenient.Options); err != nil {
		return nil, errors.New("has a list that is too long")
	}
	if employee, ok := any(object).(*Employee); ok {
		employee.keepOnlyPassports()
	}
	return object, nil
}

func (res resource[T]) readOne(r io.Reader, wanted intermediate.ID) (*T, error) {
	notThatOne := func() error { return fmt.Errorf("does not hold exactly that one %s", res.envelope) }
	var found *T
	err := res.each(r, func(object trimmed) (err error) {
		if found != nil || object.id != wanted {
			return notThatOne()
		}
		found, err = decode[T](object.json)
		return err
	})
	if err == nil && found == nil {
		return nil, notThatOne()
	}
	return found, err
}
