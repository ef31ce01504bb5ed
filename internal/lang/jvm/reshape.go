package jvm

import "strings"

// reshape makes a copy of Kotlin source that the grammar takes.
func reshape(src string) string {
	return strings.NewReplacer("fun interface ", "    interface ", "..<", ".. ").Replace(src)
}
