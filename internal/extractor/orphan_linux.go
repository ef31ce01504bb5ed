package extractor

import "syscall"

// dieWithParent ends the program even if winnow is killed outright.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
