package risk

import (
	"cmp"
	"slices"
)

// Hops returns how many imports lie between each file and the nearest tested one. It
// is 0 for those, and for files too far away for it to count. Files are positions.
func Hops(neighbours [][]int32, tested []int32) []int {
	hops, seen := make([]int, len(neighbours)), make([]bool, len(neighbours))
	for _, file := range tested {
		seen[file] = true
	}
	for hop, rim := 1, tested; hop <= maxHops; hop++ {
		var next []int32
		for _, file := range rim {
			for _, other := range neighbours[file] {
				if !seen[other] {
					seen[other], hops[other], next = true, hop, append(next, other)
				}
			}
		}
		rim = next
	}
	return hops
}

// Cycles returns the sets of files that all import one another, at some distance.
// Each is sorted, and the largest comes first.
func Cycles(imports [][]int32) (cycles [][]int32) {
	// This is Tarjan's algorithm. A file's order is 0 until it is met, and done once it is in a set.
	order, met, done := make([]int, len(imports)), 0, len(imports)+1
	var stack []int32
	var visit func(file int32) (earliest int)
	visit = func(file int32) int {
		met++
		earliest, height := met, len(stack)
		order[file], stack = met, append(stack, file)
		for _, other := range imports[file] {
			if order[other] == 0 {
				earliest = min(earliest, visit(other))
			}
			earliest = min(earliest, order[other])
		}
		if earliest < order[file] {
			return earliest
		}
		for _, member := range stack[height:] {
			order[member] = done
		}
		if len(stack) > height+1 {
			cycles = append(cycles, slices.Sorted(slices.Values(stack[height:])))
		}
		stack = stack[:height]
		return done
	}
	for file := range imports {
		if order[file] == 0 {
			visit(int32(file))
		}
	}
	slices.SortFunc(cycles, func(a, b []int32) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a[0], b[0])) })
	return cycles
}
