//go:build !linux

package store

import "os"

// stampOf has no stamp to give here, so every reader checks the snapshot.
func stampOf(os.FileInfo) string { return "" }
