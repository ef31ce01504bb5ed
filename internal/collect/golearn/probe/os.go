//go:build ignore

// This file joins the standard package os. The log of go test's own cache would
// miss what init and TestMain read.

package os

import (
	"internal/testlog"
	"syscall"
)

// The package testing does not import syscall.
var (
	WinnowMode = syscall.WinnowMode
	WinnowLog  = syscall.WinnowLog
	WinnowDir  = syscall.Getwd
	// WinnowExit writes the last records, and WinnowState the values of variables.
	WinnowExit  func(code int)
	WinnowState func()
)

type winnowLogger struct{}

func (winnowLogger) Getenv(string)    {}
func (winnowLogger) Chdir(string)     {}
func (winnowLogger) Stat(path string) { syscall.WinnowPath("stat", path) }
func (winnowLogger) Open(path string) { syscall.WinnowPath("open", path) }

func init() {
	if WinnowMode != 0 {
		testlog.SetLogger(winnowLogger{})
	}
}

//go:norace
func winnowExit(code int) {
	if WinnowExit == nil || syscall.WinnowLost || code == 0 && testlog.PanicOnExit0() {
		return
	}
	WinnowExit(code)
	if WinnowMode == 'u' {
		return
	}
	// A goroutine may still write to what is read now. The crash that can follow
	// comes after the exit code is logged, and nobody sees it.
	syscall.Close(1)
	syscall.Close(2)
	WinnowState()
	// This also spares the second for which the race detector waits.
	syscall.Exit(code)
}
