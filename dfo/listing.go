package dfo

import (
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"dfoimport/intermediate"
	"dfoimport/internal/lenient"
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
	return employeeResource(profile).readListing(r, nil)
}

// ReadPositions reads a saved listing of positions.
func ReadPositions(r io.Reader) (Listing[Position], error) {
	return positionResource.readListing(r, nil)
}

// each calls visit for every element in the envelope, with nil for one that is not an object.
func (res resource[T]) each(r io.Reader, visit func(*T)) error {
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
			return lenient.Each(dec, func() error {
				raw, err := dec.ReadValue()
				if err == nil {
					object, _ := res.decode(raw)
					visit(object)
				}
				return err
			})
		})
		if err != nil {
			return err
		}
		return missing
	})
}

// readListing passes each object through shrink, if given, which may replace it by an equal one or by nil.
func (res resource[T]) readListing(r io.Reader, shrink func(intermediate.ID, *T) *T) (Listing[T], error) {
	listing := Listing[T]{ByID: map[intermediate.ID]*T{}}
	var conflicting []intermediate.ID
	number := 0
	err := res.each(r, func(object *T) {
		number++
		var id intermediate.ID
		if object != nil {
			id = idOf(res.id(object))
		}
		if id == 0 {
			listing.Faults = append(listing.Faults, fmt.Errorf("%s number %d is skipped: it has no readable id", res.envelope, number))
			return
		}
		if shrink != nil {
			if object = shrink(id, object); object == nil {
				return
			}
		}
		if earlier := listing.ByID[id]; earlier != nil && !reflect.DeepEqual(earlier, object) {
			conflicting = append(conflicting, id)
		}
		listing.ByID[id] = object
	})
	for _, id := range conflicting {
		delete(listing.ByID, id)
		listing.Faults = append(listing.Faults, fmt.Errorf("%s %s is skipped: it is listed twice, with different data", res.envelope, id))
	}
	return listing, err
}
