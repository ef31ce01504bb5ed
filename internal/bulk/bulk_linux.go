package bulk

import "golang.org/x/sys/unix"

const hasHugePages = true

// adviseHuge may fail, or have no effect. The memory is as good either way.
func adviseHuge(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
