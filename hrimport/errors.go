package hrimport

import "fmt"

// Code says what kind of refusal an Error is. Any other error is a failure of ours, or of a server.
type Code string

// The codes.
const (
	// Invalid is a request that cannot be right, whatever is stored.
	Invalid  Code = "invalid"
	NotFound Code = "not-found"
	// Conflict is a request that the present state does not allow.
	Conflict Code = "conflict"
	// Forbidden is a request that this person may not make.
	Forbidden Code = "forbidden"
)

// Error is a refusal: something that we will not do. Its message is for the person who asked.
type Error struct {
	Code    Code
	Message string
	// Remedy is what the message ends by advising, if anything.
	Remedy Action
}

func (e *Error) Error() string { return e.Message }

// Refuse returns a refusal.
func Refuse(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Then adds the remedy.
func (e *Error) Then(remedy Action) *Error {
	e.Remedy = remedy
	return e
}
