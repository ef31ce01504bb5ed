//go:build ignore

// This file joins the standard package syscall, which is ready before any code
// that could read a file or start a process.

package syscall

var (
	winnowFile = -1
	// WinnowMode is the first letter of the variable, and 0 in a process that is not recorded.
	WinnowMode byte
	// WinnowLost is set if a record could not be written.
	WinnowLost bool
)

func init() {
	const name = "WINNOW_PROBE"
	if value, _ := Getenv(name); value != "" {
		// The tests must not see it, nor a child write to the same log.
		Unsetenv(name)
		if file, err := Open(value[1:], O_WRONLY|O_CREAT|O_APPEND|O_CLOEXEC, 0o600); err == nil {
			winnowFile, WinnowMode = file, value[0]
		}
	}
}

// WinnowLog writes a record in one call, so that goroutines need no lock.
//
//go:norace
func WinnowLog(fields ...string) {
	if WinnowMode == 0 {
		return
	}
	record := make([]byte, 0, 512)
	for _, field := range fields {
		record = append(append(record, field...), 0)
	}
	record = append(record, "\x1e\n"...)
	if size, _ := write(winnowFile, record); size != len(record) {
		WinnowLost = true
	}
}

// WinnowPath logs a path with the folder to which it is relative.
func WinnowPath(kind, path string) {
	dir := ""
	if path != "" && path[0] != '/' {
		dir, _ = Getwd()
	}
	WinnowLog(kind, dir, path)
}

func winnowStart(program string, argv []string, attr *ProcAttr) {
	if WinnowMode == 0 {
		return
	}
	here, _ := Getwd()
	dir := ""
	if attr != nil {
		dir = attr.Dir
	}
	WinnowLog(append([]string{"start", here, dir, program}, argv...)...)
}
