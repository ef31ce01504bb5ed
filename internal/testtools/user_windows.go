package testtools

import "os/exec"

func leaveRoot(*exec.Cmd) error { return nil }
