package ops

import "fmt"

// Code says what kind of refusal an Error is. An error without a code is a failure of ours, or of a server.
type Code string

// The codes.
const (
	// Invalid is a request that cannot be right, whatever is stored.
	Invalid  Code = "invalid"
	NotFound Code = "not-found"
	// Conflict is a request that the present state does not allow.
	Conflict Code = "conflict"
)

// Error is an operation's refusal, with a message for the person who asked.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return e.Message }

func refuse(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}
