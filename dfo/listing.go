package dfo

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"dfoimport/intermediate"
	"dfoimport/internal/lenient"
)

const (
	maxListed = 500_000
	// maxFaults is where a listing with some bad records has become a bad listing.
	maxFaults = 1000
)

// Listing is all employees, or all positions, as of one day.
type Listing[T Employee | Position] struct {
	ByID map[intermediate.ID]*T
	// Faults name the records that were skipped, and why.
	Faults []error
}

// IDs returns the ids in order.
func (l Listing[T]) IDs() []intermediate.ID { return slices.Sorted(maps.Keys(l.ByID)) }

// resource is one of the two kinds of object in the API.
type resource[T Employee | Position] struct {
	envelope string
	// absence begins the faultText of DFØ's own 404.
	absence string
	decode  func(jsontext.Value) (*T, error)
	id      func(*T) lenient.Value
}

func employeeResource(profile *Profile) resource[Employee] {
	fields := profile.ExtraFields()
	return resource[Employee]{
		envelope: "ansatt", absence: "IKKE ANSATT",
		decode: func(raw jsontext.Value) (*Employee, error) { return decodeEmployee(raw, fields) },
		id:     func(e *Employee) lenient.Value { return e.ID },
	}
}

var positionResource = resource[Position]{
	envelope: "stilling", absence: "UBESATT STILLING",
	decode: decodePosition,
	id:     func(p *Position) lenient.Value { return p.ID },
}

// ReadEmployees reads a saved listing of employees.
func ReadEmployees(r io.Reader, profile *Profile) (Listing[Employee], error) {
	return employeeResource(profile).readListing(r, Listing[Employee]{})
}

// ReadPositions reads a saved listing of positions.
func ReadPositions(r io.Reader) (Listing[Position], error) {
	return positionResource.readListing(r, Listing[Position]{})
}

// each calls visit for every element in the envelope. The element is valid only during the call.
func (res resource[T]) each(r io.Reader, visit func(jsontext.Value) error) error {
	return lenient.Document(r, func(dec *jsontext.Decoder) error {
		missing := fmt.Errorf("is not a JSON object with the key %q", res.envelope)
		if dec.PeekKind() != '{' {
			return missing
		}
		err := lenient.Members(dec, func(name string) error {
			if name != res.envelope {
				return dec.SkipValue()
			}
			missing = nil
			return lenient.Each(dec, maxListed, func() error {
				raw, err := dec.ReadValue()
				if err != nil {
					return err
				}
				return visit(raw)
			})
		})
		return cmp.Or(err, missing)
	})
}

// read returns the id 0 for an element that is of no use.
func (res resource[T]) read(raw jsontext.Value) (*T, intermediate.ID) {
	object, err := res.decode(raw)
	if err != nil || object == nil {
		return nil, 0
	}
	return object, idOf(res.id(object))
}

func (res resource[T]) readOne(r io.Reader, wanted intermediate.ID) (*T, error) {
	notThatOne := func() error { return fmt.Errorf("does not hold exactly that one %s", res.envelope) }
	var found *T
	err := res.each(r, func(raw jsontext.Value) error {
		object, id := res.read(raw)
		if found != nil || id != wanted {
			return notThatOne()
		}
		found = object
		return nil
	})
	if err == nil && found == nil {
		return nil, notThatOne()
	}
	return found, err
}

// readListing shares the objects that equal those in an earlier listing. That halves the memory of a census.
func (res resource[T]) readListing(r io.Reader, earlier Listing[T]) (Listing[T], error) {
	listing := Listing[T]{ByID: map[intermediate.ID]*T{}}
	var conflicting []intermediate.ID
	number := 0
	err := res.each(r, func(raw jsontext.Value) error {
		number++
		object, id := res.read(raw)
		switch {
		case id == 0:
			listing.skip("%s number %d is skipped: it has no readable id", res.envelope, number)
		case listing.ByID[id] != nil && !reflect.DeepEqual(listing.ByID[id], object):
			listing.skip("%s %s is skipped: it is listed twice, with different data", res.envelope, id)
			conflicting = append(conflicting, id)
		case reflect.DeepEqual(earlier.ByID[id], object):
			listing.ByID[id] = earlier.ByID[id]
		default:
			listing.ByID[id] = object
		}
		if len(listing.Faults) > maxFaults {
			return fmt.Errorf("has over %d records that cannot be used, such as: %w", maxFaults, listing.Faults[0])
		}
		return nil
	})
	for _, id := range conflicting {
		delete(listing.ByID, id)
	}
	return listing, err
}

func (l *Listing[T]) skip(format string, args ...any) {
	l.Faults = append(l.Faults, fmt.Errorf(format, args...))
}
