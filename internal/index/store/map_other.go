//go:build !unix

package store

import "os"

// mapFile reads the file: on Windows, a mapped one could not be replaced.
func mapFile(file *os.File, size int64) (data []byte, release func() error, err error) {
	return readFile(file, size)
}
