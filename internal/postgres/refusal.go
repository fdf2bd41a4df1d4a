package postgres

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lib/pq"
)

// ErrLocked means that another transaction holds a row for longer than this one has said that it will wait.
var ErrLocked = errors.New("another transaction holds a lock")

// IsRefusal reports whether the server refused a statement because of some of its rows: a value is bad, or a
// row is locked. The other rows can then be written without those.
func IsRefusal(err error) bool {
	refusal := pq.As(err)
	if refusal == nil {
		return false
	}
	// Cardinality, data, constraints, limits, and errors that a trigger raises.
	badData := []string{"21", "22", "23", "54", "P0"}
	return isLockTimeout(refusal) || slices.Contains(badData, string(refusal.Code.Class()))
}

func isLockTimeout(refusal *pq.Error) bool { return refusal.Code.Name() == "lock_not_available" }

// Isolate runs write on all items. If some are refused it halves the batch until they are alone, and gives
// each to reject, with ErrLocked or with an error that quotes no value.
func Isolate[T any](items []T, write func([]T) error, reject func(T, error) error) error {
	err := write(items)
	if !IsRefusal(err) {
		return err
	}
	if len(items) == 1 {
		return reject(items[0], withoutValues(pq.As(err)))
	}
	half := len(items) / 2
	if err := Isolate(items[:half], write, reject); err != nil {
		return err
	}
	return Isolate(items[half:], write, reject)
}

func withoutValues(refusal *pq.Error) error {
	if isLockTimeout(refusal) {
		return ErrLocked
	}
	cause := refusal.Code.Name() + " " + refusal.Table + " " + refusal.Constraint
	return fmt.Errorf("the database refused the data: %s", strings.TrimSpace(cause))
}
