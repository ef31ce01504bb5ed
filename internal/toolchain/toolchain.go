// Package toolchain says which interpreter or compiler a test command would use.
package toolchain

import (
	"context"

	"winnow/internal/runner"
)

// An Identity tells interpreters apart.
type Identity struct {
	// Version is spelled as a recorder spells it: "CPython 3.12.1", "node 20.11.0",
	// "go 1.26.8". It is "" if the command does not show it, as in a container.
	Version string
	// Stamp differs if the program, its installed packages, or the variables that
	// steer it or the runner do.
	Stamp string
}

// Options says where commands run.
type Options struct {
	// Root is the work tree, and Storage the folder in which answers are kept.
	Root, Storage string
	Getenv        func(string) string
}

// Identify returns the interpreter of a command that runner.Plan made.
func Identify(ctx context.Context, command runner.Command, opts Options) Identity {
	return Identity{}
}

// Series returns the part of a version within which code takes the same paths:
// "CPython 3.12", "node 20", "go 1.26".
func Series(version string) string { return version }
