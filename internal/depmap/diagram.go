package depmap

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Diagram is the part of a map that is to be drawn.
type Diagram struct {
	Nodes []Node
	Links []Link
	// MoreNodes and MoreLinks count what was left out.
	MoreNodes, MoreLinks int
}

// A Node is a file or, if Files is set, a folder.
type Node struct {
	Path  string
	Files int
	Role  Role
}

// A Role is what a node is to its diagram. Most have none.
type Role string

// The roles.
const (
	Focus    Role = "focus"
	Changed  Role = "changed"
	Selected Role = "test"
)

// A Link runs between positions in Nodes, from what depends to what it depends on.
type Link struct {
	From, To int
	// Count is the number of edges that it stands for.
	Count int
	// Weak is set if none of them is a plain import.
	Weak bool
}

// maxLinks is the most that Mermaid draws unless it is told otherwise.
const maxLinks = 500

// A sketch gathers a diagram. Nodes come in the order of their worth, and those beyond the limit are only counted.
type sketch struct {
	Diagram
	limit int
	at    map[string]int
	links map[[2]int]Link
}

func newSketch(limit int) *sketch {
	return &sketch{limit: limit, at: map[string]int{}, links: map[[2]int]Link{}}
}

func (s *sketch) node(node Node) {
	switch _, known := s.at[node.Path]; {
	case known:
	case len(s.Nodes) < s.limit:
		s.at[node.Path], s.Nodes = len(s.Nodes), append(s.Nodes, node)
	default:
		s.at[node.Path] = -1
		s.MoreNodes++
	}
}

func (s *sketch) files(paths []string, role Role) {
	for _, path := range paths {
		s.node(Node{Path: path, Role: role})
	}
}

// inTurns adds two lists of files, so that a limit leaves some of each. The role is the first's.
func (s *sketch) inTurns(first []string, role Role, second []string) {
	for i := range max(len(first), len(second)) {
		if i < len(first) {
			s.node(Node{Path: first[i], Role: role})
		}
		if i < len(second) {
			s.node(Node{Path: second[i]})
		}
	}
}

// link reports whether both ends are drawn.
func (s *sketch) link(from, to string, weak bool) bool {
	start, hasStart := s.at[from]
	end, hasEnd := s.at[to]
	if !hasStart || !hasEnd || start < 0 || end < 0 || start == end {
		return false
	}
	old := s.links[[2]int{start, end}]
	s.links[[2]int{start, end}] = Link{start, end, old.Count + 1, weak && (old.Count == 0 || old.Weak)}
	return true
}

func (s *sketch) done() *Diagram {
	inOrder := func(a, b Link) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) }
	s.Links = slices.SortedFunc(maps.Values(s.links), func(a, b Link) int { return cmp.Or(cmp.Compare(b.Count, a.Count), inOrder(a, b)) })
	if len(s.Links) > maxLinks {
		s.Links, s.MoreLinks = s.Links[:maxLinks], len(s.Links)-maxLinks
	}
	slices.SortFunc(s.Links, inOrder)
	return &s.Diagram
}

func (e *Edge) isWeak() bool { return e.Flags != 0 || e.Barrel != "" }

// steps returns the distance of each file in some rings, and 0 for those at the start.
func steps(start []string, rings [][]string) map[string]int {
	distance := map[string]int{}
	for step, ring := range slices.Concat([][]string{start}, rings) {
		for _, path := range ring {
			distance[path] = step
		}
	}
	return distance
}

// Around draws a file, what it depends on and what depends on it, up to a depth and a number of nodes.
func (m *Map) Around(path string, depth, limit int) *Diagram {
	s, start := newSketch(limit), []string{path}
	s.files(start, Focus)
	below, above := Rings(start, depth, m.Dependencies), Rings(start, depth, m.Dependents)
	s.inTurns(slices.Concat(below...), "", slices.Concat(above...))
	toBelow, toAbove := steps(start, below), steps(start, above)
	isNext := func(distance map[string]int, near, far string) bool {
		step, ok := distance[near]
		return ok && distance[far] == step+1
	}
	// Edges among the neighbours would hide those that lead to the file.
	for _, node := range s.Nodes {
		for _, edge := range m.Edges(node.Path) {
			if isNext(toBelow, node.Path, edge.Path) || isNext(toAbove, edge.Path, node.Path) {
				s.link(node.Path, edge.Path, edge.isWeak())
			}
		}
	}
	return s.done()
}

// A Reach is a test file that a change selects, with the changed file that is the reason.
type Reach struct{ Test, Source string }

// Change draws some changed files, what depends on them up to a depth, and the selected test files.
func (m *Map) Change(changed []string, tests []Reach, depth, limit int) *Diagram {
	s, rings := newSketch(limit), Rings(changed, depth, m.Dependents)
	s.files(changed, Changed)
	selected, isSelected := make([]string, len(tests)), map[string]bool{}
	for i, reach := range tests {
		selected[i], isSelected[reach.Test] = reach.Test, true
	}
	s.inTurns(selected, Selected, slices.DeleteFunc(slices.Concat(rings...), func(path string) bool { return isSelected[path] }))
	distance, linked := steps(changed, rings), map[string]bool{}
	for _, node := range s.Nodes {
		from, isNear := distance[node.Path]
		for _, edge := range m.Edges(node.Path) {
			if to, ok := distance[edge.Path]; ok && (!isNear || to == 0 || to < from) && s.link(node.Path, edge.Path, edge.isWeak()) {
				linked[node.Path] = true
			}
		}
	}
	for _, reach := range tests {
		if !linked[reach.Test] {
			s.link(reach.Test, reach.Source, true)
		}
	}
	return s.done()
}

// Folder draws the edges among a folder's files. If those are too many, subfolders stand for theirs.
func (m *Map) Folder(paths []string, limit int) *Diagram {
	groupOf, nodes := group(paths, limit)
	m.Load(paths)
	type tie struct {
		from, to string
		weak     bool
	}
	var ties []tie
	degree := map[string]int{}
	for _, path := range paths {
		for _, edge := range m.Edges(path) {
			// The barrel's own edges show where the followed ones lead.
			if from, to := groupOf[path], groupOf[edge.Path]; to != "" && to != from && edge.Barrel == "" {
				ties = append(ties, tie{from, to, edge.isWeak()})
				degree[from]++
				degree[to]++
			}
		}
	}
	if len(nodes) > limit {
		slices.SortStableFunc(nodes, func(a, b Node) int { return cmp.Compare(degree[b.Path], degree[a.Path]) })
	}
	s := newSketch(limit)
	for _, node := range nodes {
		s.node(node)
	}
	for _, t := range ties {
		s.link(t.from, t.to, t.weak)
	}
	return s.done()
}

// group returns the node that stands for each file, and the nodes in order. They are
// the files if those fit, and else the deepest level of folders that does.
func group(paths []string, limit int) (groupOf map[string]string, nodes []Node) {
	groupOf = make(map[string]string, len(paths))
	for _, path := range paths {
		groupOf[path], nodes = path, append(nodes, Node{Path: path})
	}
	if len(paths) <= limit {
		return groupOf, nodes
	}
	chosen := false
	for level, deeper := 1, true; deeper; level++ {
		folderOf, sizes := make(map[string]string, len(paths)), map[string]int{}
		deeper = false
		for _, path := range paths {
			parts := strings.Split(path, "/")
			deeper = deeper || len(parts)-1 > level
			folderOf[path] = cmp.Or(strings.Join(parts[:min(level, len(parts)-1)], "/"), ".")
			sizes[folderOf[path]]++
		}
		if len(sizes) > limit && chosen {
			break
		} else if len(sizes) > 1 {
			groupOf, nodes, chosen = folderOf, nil, true
			for _, folder := range slices.Sorted(maps.Keys(sizes)) {
				nodes = append(nodes, Node{Path: folder, Files: sizes[folder]})
			}
		}
	}
	return groupOf, nodes
}
