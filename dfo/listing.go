package dfo

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"sync"

	"dfoimport/intermediate"
)

const (
	// maxFaults is where a listing with some bad records has become a bad listing.
	maxFaults = 1000
	// largeObject is the size from which an object is kept decoded. It may be a position that thousands hold.
	largeObject = 16 << 10
)

// Listing is all employees, or all positions, as of one day.
type Listing[T Employee | Position] struct {
	byID map[intermediate.ID]*listed[T]
	// Faults name the records that were skipped, and why.
	Faults []error
}

// listed is one object, which is decoded when it is wanted.
type listed[T Employee | Position] struct {
	trimmed []byte
	decoded *T
}

// get returns nil for nil.
func (l *listed[T]) get() *T {
	switch {
	case l == nil:
		return nil
	case l.decoded != nil:
		return l.decoded
	}
	object, _ := decode[T](l.trimmed) // Only a large one can fail, and those are decoded already.
	return object
}

// IDs returns the ids in order.
func (l Listing[T]) IDs() []intermediate.ID { return slices.Sorted(maps.Keys(l.byID)) }

// IsEmpty reports whether nothing is listed.
func (l Listing[T]) IsEmpty() bool { return len(l.byID) == 0 }

func (l Listing[T]) hasAny(fits func(*T) bool) bool {
	for _, object := range l.byID {
		if fits(object.get()) {
			return true
		}
	}
	return false
}

// ReadEmployees reads a saved listing of employees.
func ReadEmployees(r io.Reader, profile *Profile) (Listing[Employee], error) {
	return employeeResource(profile).readListing(r, newPool[Employee]())
}

// ReadPositions reads a saved listing of positions.
func ReadPositions(r io.Reader) (Listing[Position], error) {
	return positionResource.readListing(r, newPool[Position]())
}

func (res resource[T]) readListing(r io.Reader, objects *pool[T]) (Listing[T], error) {
	listing := Listing[T]{byID: map[intermediate.ID]*listed[T]{}}
	var conflicting []intermediate.ID
	number := 0
	err := res.each(r, func(element trimmed) error {
		number++
		if len(listing.Faults) > maxFaults {
			return fmt.Errorf("has over %d records that cannot be used, such as: %w", maxFaults, listing.Faults[0])
		}
		if element.id == 0 {
			listing.skip("%s number %d is skipped: it has no readable id", res.envelope, number)
			return nil
		}

		object, err := objects.keep(element)
		earlier := listing.byID[element.id]
		switch {
		case err != nil:
			listing.skip("%s %s is skipped: it %w", res.envelope, element.id, err)
		case earlier != nil && !reflect.DeepEqual(earlier.get(), object.get()):
			listing.skip("%s %s is skipped: it is listed twice, with different data", res.envelope, element.id)
			conflicting = append(conflicting, element.id)
		default:
			listing.byID[element.id] = object
		}
		return nil
	})
	for _, id := range conflicting {
		delete(listing.byID, id)
	}
	return listing, err
}

func (l *Listing[T]) skip(format string, args ...any) {
	l.Faults = append(l.Faults, fmt.Errorf(format, args...))
}

// pool lets the listings of two days share the objects that are equal, as nearly all are.
type pool[T Employee | Position] struct {
	mu   sync.Mutex
	byID map[intermediate.ID]*listed[T]
}

func newPool[T Employee | Position]() *pool[T] {
	return &pool[T]{byID: map[intermediate.ID]*listed[T]{}}
}

func (p *pool[T]) keep(element trimmed) (*listed[T], error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if known := p.byID[element.id]; known != nil && bytes.Equal(known.trimmed, element.json) {
		return known, nil
	}
	object := &listed[T]{trimmed: bytes.Clone(element.json)}
	if len(element.json) >= largeObject {
		var err error
		if object.decoded, err = decode[T](element.json); err != nil {
			return nil, err
		}
	}
	p.byID[element.id] = object
	return object, nil
}
