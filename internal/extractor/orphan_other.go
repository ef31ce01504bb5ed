//go:build unix && !linux

package extractor

import "syscall"

func dieWithParent(*syscall.SysProcAttr) {}
