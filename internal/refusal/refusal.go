// Package refusal marks the errors that are a client's to mend. A server shows their
// text, and hides that of any other.
package refusal

import (
	"errors"
	"fmt"
	"net/http"
	"time"
)

// A Kind says what is wrong. Its value is the status that HTTP gives it.
type Kind int

// The kinds.
const (
	Invalid      Kind = http.StatusBadRequest
	Unauthorized Kind = http.StatusUnauthorized
	Forbidden    Kind = http.StatusForbidden
	Missing      Kind = http.StatusNotFound
	Conflict     Kind = http.StatusConflict
	TooLarge     Kind = http.StatusRequestEntityTooLarge
	TooOften     Kind = http.StatusTooManyRequests
)

// An Error names its cause and the next step.
type Error struct {
	Kind    Kind
	Message string
	// Code is OAuth's name for it, if it has one.
	Code string
	// Ceiling is the most bytes that would do, and Wait the time until a new try may.
	Ceiling int64
	Wait    time.Duration
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an error of a kind.
func (k Kind) Errorf(format string, args ...any) *Error {
	return &Error{Kind: k, Message: fmt.Sprintf(format, args...)}
}

// Wrap gives an error a kind, unless it is nil.
func (k Kind) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return k.Errorf("%v", err)
}

// Of returns the refusal that an error is, or nil.
func Of(err error) *Error {
	found, _ := errors.AsType[*Error](err)
	return found
}

// Is reports whether an error is of a kind.
func (k Kind) Is(err error) bool { return Of(err) != nil && Of(err).Kind == k }
