package report

import (
	"errors"
	"fmt"
)

// The kinds of Error that callers tell apart, with errors.Is.
var (
	// ErrUnknown means that a file is not a report in any known format.
	ErrUnknown = errors.New("not a report")
	// ErrCutOff means that a report is empty or ends too soon.
	ErrCutOff = errors.New("report is cut off")
)

// An Error says why and where a report could not be read.
type Error struct {
	File string
	// Line counts from 1. It is zero if the error is about the whole file.
	Line int
	// Offset counts bytes of UTF-8. It is set for JSON, which is often one line.
	Offset int64
	// Message gives the cause and the next step.
	Message string
	// Err is ErrUnknown, ErrCutOff, an error of the file system, or nil.
	Err error
}

func (e *Error) Error() string {
	place := e.File
	if e.Line > 0 {
		place += fmt.Sprintf(":%d", e.Line)
	}
	if e.Offset > 0 {
		place += fmt.Sprintf(": byte %d", e.Offset)
	}
	return place + ": " + e.Message
}

func (e *Error) Unwrap() error { return e.Err }

func cutOff(line int, cause string) *Error {
	return &Error{Line: line, Message: cause + "; rerun the tests to get a full report", Err: ErrCutOff}
}

func malformed(line int, cause string) *Error {
	return &Error{Line: line, Message: Clean(cause) + "; write the report again, with nothing else writing to its file"}
}

func overLimit(line int, cause string) *Error {
	return &Error{Line: line, Message: Clean(cause) + "; split the run into smaller reports"}
}

func unknown(line int, cause string) *Error {
	var names []string
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return &Error{Line: line, Message: Clean(cause) + "; give a report in one of these formats: " + join(", ", names...), Err: ErrUnknown}
}
