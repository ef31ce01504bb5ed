//go:build !linux

package index

import "time"

func readSmall(string) (data []byte, written time.Time, ok bool) { return nil, written, false }
