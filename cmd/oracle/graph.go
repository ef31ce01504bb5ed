package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// An edge runs from a file to one that it imports. Both are relative to the checkout.
type edge struct{ from, to string }

// A graph is what an oracle says of a checkout. Its methods take absolute
// paths, and ignore the files that git does not track.
type graph struct {
	root    string
	tracked map[string]bool
	paths   map[string]string
	// seen holds the files that the oracle read.
	seen map[string]bool
	// edges gives a name or an import for each edge, by which to find it in the source.
	edges map[edge]string
	// members holds the edges that Go's methods and fields make.
	members  map[edge]string
	warnings map[string]bool
}

func newGraph(root string, tracked []string) *graph {
	g := &graph{
		root: root, tracked: map[string]bool{}, paths: map[string]string{}, seen: map[string]bool{},
		edges: map[edge]string{}, members: map[edge]string{}, warnings: map[string]bool{},
	}
	for _, file := range tracked {
		g.tracked[file] = true
	}
	return g
}

// relative returns the tracked file at a path, or nothing. A symbolic link stands for its target.
func (g *graph) relative(path string) string {
	file, ok := g.paths[path]
	if !ok {
		target, _ := filepath.EvalSymlinks(path)
		if name, err := filepath.Rel(g.root, target); err == nil && g.tracked[filepath.ToSlash(name)] {
			file = filepath.ToSlash(name)
		}
		g.paths[path] = file
	}
	return file
}

func (g *graph) see(path string) {
	if file := g.relative(path); file != "" {
		g.seen[file] = true
	}
}

func (g *graph) add(from, to, why string)       { g.addTo(g.edges, from, to, why) }
func (g *graph) addMember(from, to, why string) { g.addTo(g.members, from, to, why) }

func (g *graph) addTo(edges map[edge]string, from, to, why string) {
	e := edge{g.relative(from), g.relative(to)}
	if e.from != "" && e.to != "" && e.from != e.to && (edges[e] == "" || why < edges[e]) {
		edges[e] = why
	}
}

// warn reports, once, something that may make the oracle miss edges.
func (g *graph) warn(message string) {
	if !g.warnings[message] {
		g.warnings[message] = true
		fmt.Fprintln(os.Stderr, "oracle: warning:", message)
	}
}
