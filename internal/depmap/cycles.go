package depmap

import (
	"cmp"
	"slices"

	"winnow/internal/lang"
	"winnow/internal/risk"
)

// A Cycle is a set of files that all import one another, at some distance.
type Cycle struct {
	// Files is sorted.
	Files []string
	// Leaving counts the imports of files outside it.
	Leaving int
	// AtLoad counts the files that are still in a cycle by the imports that run as they load.
	AtLoad int
	// The edge from Source is the best to remove. Without it, the largest set has Remaining files.
	Source    string
	Break     *Edge
	Remaining int
}

// maxTrials bounds the edges of a cycle whose removal is tried, so that its cost stays linear.
const maxTrials = 128

// An arc is an edge between positions in a list of files.
type arc struct {
	from, to int32
	*Edge
}

// arcs returns the written imports among some files, and counts those that lead elsewhere.
func (m *Map) arcs(paths []string) (arcs []arc, leaving int) {
	positions := make(map[string]int32, len(paths))
	for at, path := range paths {
		positions[path] = int32(at)
	}
	m.Load(paths)
	for from, path := range paths {
		edges := m.Edges(path)
		for i := range edges {
			if to, ok := positions[edges[i].Path]; ok && edges[i].IsWritten() {
				arcs = append(arcs, arc{int32(from), to, &edges[i]})
			} else if edges[i].IsWritten() {
				leaving++
			}
		}
	}
	return arcs, leaving
}

// setsOf returns the cycles that some of the arcs make, the largest first. Arcs are sorted by their start.
func setsOf(files int, arcs []arc, keep func(arc) bool) [][]int32 {
	imports, ends := make([][]int32, files), make([]int32, 0, len(arcs))
	for _, a := range arcs {
		if keep(a) {
			ends = append(ends, a.to)
			imports[a.from] = ends[len(ends)-1-len(imports[a.from]):]
		}
	}
	return risk.Cycles(imports)
}

func (m *Map) cycleSets(paths []string) (sets [][]string) {
	arcs, _ := m.arcs(paths)
	for _, set := range setsOf(len(paths), arcs, func(arc) bool { return true }) {
		files := make([]string, len(set))
		for i, at := range set {
			files[i] = paths[at]
		}
		sets = append(sets, files)
	}
	return sets
}

// CycleOf returns the files that are in a cycle with one, sorted, or nil.
func (m *Map) CycleOf(path string) []string {
	reached := append(slices.Concat(Rings([]string{path}, 0, m.Dependencies)...), path)
	slices.Sort(reached)
	for _, set := range m.cycleSets(reached) {
		if slices.Contains(set, path) {
			return set
		}
	}
	return nil
}

// Cycles returns those among some sorted files, the largest first.
func (m *Map) Cycles(paths []string) (cycles []Cycle) {
	for _, files := range m.cycleSets(paths) {
		arcs, leaving := m.arcs(files)
		cycle := Cycle{Files: files, Leaving: leaving}
		for _, set := range setsOf(len(files), arcs, func(a arc) bool { return a.Flags <= lang.Guarded }) {
			cycle.AtLoad += len(set)
		}
		best, remaining := weakest(len(files), arcs)
		cycle.Source, cycle.Break, cycle.Remaining = files[best.from], best.Edge, remaining
		cycles = append(cycles, cycle)
	}
	return cycles
}

// ease says how much less work it is to remove an edge than a plain import.
func (e *Edge) ease() int {
	switch {
	case e.Flags&lang.TypeOnly != 0:
		return 4
	case e.Flags&(lang.Deferred|lang.Dynamic) != 0:
		return 3
	case e.Flags&lang.Guarded != 0:
		return 2
	}
	return 1
}

// weakest returns the arc that frees the most files for the least work, and the size of what is left.
func weakest(files int, arcs []arc) (best arc, remaining int) {
	out, in := make([]int, files), make([]int, files)
	for _, a := range arcs {
		out[a.from]++
		in[a.to]++
	}
	// The only way into or out of a file is sure to free it, so such arcs are tried first.
	ways := func(a arc) int { return min(out[a.from], in[a.to], 2) }
	trials := slices.Clone(arcs)
	slices.SortStableFunc(trials, func(a, b arc) int {
		return cmp.Or(cmp.Compare(ways(a), ways(b)), cmp.Compare(b.ease(), a.ease()), cmp.Compare(len(a.Names), len(b.Names)))
	})
	most := -1
	for _, trial := range trials[:min(len(trials), maxTrials)] {
		left := 0
		if sets := setsOf(files, arcs, func(a arc) bool { return a != trial }); sets != nil {
			left = len(sets[0])
		}
		if worth := (files - left) * trial.ease(); worth > most {
			best, remaining, most = trial, left, worth
		}
	}
	return best, remaining
}
