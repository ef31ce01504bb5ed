package extractor

import (
	"os/exec"
	"strconv"
)

// killWithChildren makes the end of cmd's context end all that it has started.
// Once cmd has exited, nothing leads to its children any more.
func killWithChildren(cmd *exec.Cmd) (leftovers func()) {
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() == nil {
			return nil
		}
		return cmd.Process.Kill()
	}
	return func() {}
}
