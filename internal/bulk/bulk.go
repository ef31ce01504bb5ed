// Package bulk allocates the few large arrays that a short command fills once.
//
// The first touch of each page of fresh memory is a fault, and in a virtual machine those
// take longer than the work on the page. A huge page has one fault for 512 of them.
package bulk

import "unsafe"

const (
	hugePage = 2 << 20
	// least is the size from which it takes less time to clear a huge page than to fault in small ones.
	least = 256 << 10
)

// Make is make([]T, n).
func Make[T any](n int) []T {
	size := int(unsafe.Sizeof(*new(T)))
	if !hasHugePages || n*size < least {
		return make([]T, n)
	}
	// What is not used is never touched, and so takes no memory.
	whole := (n*size + hugePage - 1) &^ (hugePage - 1)
	room := make([]T, (whole+hugePage)/size+2)
	start := unsafe.Pointer(unsafe.SliceData(room))
	skipped := int(-uintptr(start) & (hugePage - 1))
	adviseHuge(unsafe.Slice((*byte)(unsafe.Add(start, skipped)), whole))
	return room[(skipped+size-1)/size:][:n:n]
}
