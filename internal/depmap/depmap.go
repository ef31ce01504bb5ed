// Package depmap says which files import which.
//
// It reads the imports as they are written, and leaves out what a selection adds
// for safety: modules that load on the way, strings that may name a file, and all
// that a computed import may match. So it may lack a dependency, and no test is
// ever skipped by it.
//
// Paths are the work tree's.
package depmap

import (
	"slices"
	"strings"
	"sync"

	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/lang/codec"
	"winnow/internal/lang/languages"
	"winnow/internal/parallel"
)

// A Map reads an index on demand, and keeps what it has read. It is for one
// goroutine, and callers do not modify what it returns.
type Map struct {
	ix      *index.Index
	sources map[string]*source
	units   func() *units
	users   func() *users
}

// A source is a file's imports, with what each resolves to.
type source struct {
	path string
	// facts is the stored form, and empty for a file that is not code.
	facts string
	sites []lang.Site
	// place has one resolution for each site.
	place *lang.Placement
	// spaces is nil unless the language is Flat, and then has those of each import that
	// is used, but for the ones that stand for a guess, whose specs start with "<".
	spaces map[lang.Import][]lang.Target

	// These are filled in on demand.
	edges    []Edge
	hasEdges bool
	exports  *exports
}

// New returns the map of an index. It costs nothing until it is asked.
func New(ix *index.Index) *Map {
	m := &Map{ix: ix, sources: map[string]*source{}}
	m.units, m.users = sync.OnceValue(m.findUnits), sync.OnceValue(m.findUsers)
	return m
}

func (m *Map) source(path string) *source {
	if s := m.sources[path]; s != nil {
		return s
	}
	s := &source{path: path, place: &lang.Placement{}}
	m.sources[path] = s
	language, claim := languages.For(path)
	if id, ok := m.ix.FindFile(path); ok && claim == lang.Source {
		s.facts = m.ix.Stored(id)
	}
	if s.facts == "" {
		return s
	}
	var head *lang.Head
	head, s.sites = codec.Sites(s.facts)
	head.Imports = make([]lang.Import, len(s.sites))
	for at, site := range s.sites {
		// What a computed import may match makes no edge, and is costly to find.
		if head.Imports[at] = site.Import; site.Kind == lang.Pattern {
			head.Imports[at] = lang.Import{Kind: lang.Mention}
		}
	}
	if !language.Flat {
		s.place = m.ix.Resolver(language).Resolve(path, head)
		return s
	}
	// What such a file sees depends on all its imports.
	head.Imports = append(head.Imports, codec.Head(s.facts).Imports...)
	s.place, s.spaces = m.ix.Resolver(language).Resolve(path, head), map[lang.Import][]lang.Target{}
	for at := len(s.sites); at < len(head.Imports); at++ {
		for _, target := range s.place.Imports[at].Targets {
			if imp := head.Imports[at]; target.Space != "" && !strings.HasPrefix(imp.Spec, "<") {
				s.spaces[imp] = append(s.spaces[imp], target)
			}
		}
	}
	return s
}

// Files returns the files under a folder that may import something, sorted.
func (m *Map) Files(dir string) []string {
	return slices.DeleteFunc(slices.Collect(m.ix.Tree().Under(dir)), func(path string) bool {
		return !languages.IsSource(path) && m.ix.ToldImports(path) == nil
	})
}

// Edges returns one edge for each file that a file depends on, sorted by path.
func (m *Map) Edges(path string) []Edge {
	s := m.source(path)
	m.settle(s)
	return s.edges
}

func (m *Map) settle(s *source) {
	if !s.hasEdges {
		s.edges, s.hasEdges = merge(m.imports(s)), true
	}
}

// Load finds the edges of many files, on every core where that pays.
func (m *Map) Load(paths []string) {
	var inSpaces []*source
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		// Only these have their symbols decoded, and they read no other source.
		if s := m.source(path); s.place.Space != "" && !s.hasEdges {
			inSpaces = append(inSpaces, s)
		} else {
			m.settle(s)
		}
	}
	parallel.For(len(inSpaces), func(_, at int) { m.settle(inSpaces[at]) })
}

// Actionable returns those of a file's edges that are worth a look.
func (m *Map) Actionable(path string) []Edge {
	// Which files of a space are meant is costly to find, and never in such doubt.
	s := m.source(path)
	if s.place.Space != "" && !slices.ContainsFunc(s.sites, func(site lang.Site) bool { return site.Flags != 0 }) {
		return nil
	}
	// Nothing is to be done about an import for a type checker, and a followed edge repeats its barrel's.
	return slices.DeleteFunc(slices.Clone(m.Edges(path)), func(edge Edge) bool {
		return !edge.IsLow() || edge.Flags&lang.TypeOnly != 0 || edge.Barrel != ""
	})
}
