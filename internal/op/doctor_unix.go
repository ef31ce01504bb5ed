//go:build unix

package op

import "golang.org/x/sys/unix"

// checkWritable asks without writing.
func checkWritable(dir string) error { return unix.Access(dir, unix.W_OK|unix.X_OK) }
