//go:build unix

package extractor

import (
	"os/exec"
	"syscall"
)

// killWithChildren makes the end of cmd's context end all that it has started. The
// function that it returns ends what is left of that once cmd has exited.
func killWithChildren(cmd *exec.Cmd) (leftovers func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return func() { _ = cmd.Cancel() }
}
