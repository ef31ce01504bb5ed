package store

import "math"

// An adjacency holds each node's neighbours, one list after another in ends.
//
// Most lists are short. So where a list stops is kept in one byte, as counted from the
// start of its run of nodes. A run with too many edges for that has whole numbers in wide.
type adjacency struct {
	// runs holds the start of each run, or isWide and its place in wide.
	runs, wide []uint32
	stops      []byte
	ends       packed
}

const (
	adjacencySections = 4
	edgeRun           = 8
	isWide            = 1 << 31
)

func adjacencyOf(sections [][]byte) adjacency {
	return adjacency{cast[uint32](sections[0]), cast[uint32](sections[1]), sections[2], packedOf(sections[3])}
}

// span returns the range of a node's neighbours in ends.
func (a *adjacency) span(id ID) (first, end uint32) {
	start := a.runs[id/edgeRun]
	if start&isWide != 0 {
		at := start&^isWide + uint32(id%edgeRun)
		return a.wide[at], a.wide[at+1]
	}
	if first = start; id%edgeRun > 0 {
		first += uint32(a.stops[id-1])
	}
	return first, start + uint32(a.stops[id])
}

func (a *adjacency) count(id ID) int {
	first, end := a.span(id)
	return int(end - first)
}

func (a *adjacency) appendTo(list []ID, id ID) []ID {
	first, end := a.span(id)
	return a.ends.appendRange(list, first, end)
}

// packAdjacency returns the sections for lists that start at starts, which ends with the number of edges.
func packAdjacency(starts []uint32, ends []byte) [][]byte {
	var wide []uint32
	nodes := len(starts) - 1
	runs, stops := make([]uint32, 0, nodes/edgeRun+1), make([]byte, nodes)
	for first := 0; first < nodes; first += edgeRun {
		run := starts[first : min(first+edgeRun, nodes)+1]
		if run[len(run)-1]-run[0] > math.MaxUint8 {
			runs, wide = append(runs, isWide|uint32(len(wide))), append(wide, run...)
			continue
		}
		runs = append(runs, run[0])
		for i, stop := range run[1:] {
			stops[first+i] = byte(stop - run[0])
		}
	}
	return [][]byte{bytesOf(runs), bytesOf(wide), stops, ends}
}
