//go:build !linux

package bulk

const hasHugePages = false

func adviseHuge([]byte) {}
