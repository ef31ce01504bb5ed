package depmap

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/languages"
)

// An Edge is an import, and the file that it leads to.
type Edge struct {
	// Path is empty if it leads to no file of the project.
	Path string
	// Raw is the module as it is written. Line is 0 if no statement makes the edge.
	Raw  string
	Line int
	// Names is what is taken, as Path calls it.
	Names []string
	Flags lang.SiteFlags
	// Barrel is the file that the statement names, if the edge was followed from there.
	Barrel string
	// Own is set for a file of the same package, which needs no import.
	Own    bool
	Reason Reason
}

// A Reason says how an import was resolved, or why it was not.
type Reason string

// The reasons. The first four, and the last three, are wikifier's.
const (
	Static      Reason = "resolved_static"
	ViaBarrel   Reason = "via_barrel"
	Conditional Reason = "conditional_guard"
	Dynamic     Reason = "dynamic_literal"
	// SamePackage is the use of a name that another file of the package declares.
	SamePackage Reason = "same_package"
	// MethodName is the call of a name that a method has, of a type that is at hand.
	MethodName Reason = "method_name"
	// WholePackage leads to each file of a package, since no name tells which is meant.
	WholePackage Reason = "whole_package"
	// Ambiguous leads to each of several modules, among which the environment chooses.
	Ambiguous Reason = "ambiguous"
	// Told is the word of a user's extractor.
	Told               Reason = "extractor"
	Computed           Reason = "dynamic_computed"
	External           Reason = "external_or_bare"
	Unresolved         Reason = "unresolved"
	UnresolvedRelative Reason = "unresolved_relative"
)

// Words says a reason to people.
func (r Reason) Words() string {
	switch r {
	case Static:
		return "plain"
	case ViaBarrel:
		return "through a barrel"
	case Conditional:
		return "conditional"
	case Dynamic:
		return "dynamic"
	case MethodName:
		return "by a method's name"
	case Told:
		return "from an extractor"
	case Computed:
		return "computed"
	case External:
		return "outside the project"
	case Unresolved:
		return "missing or generated"
	case UnresolvedRelative:
		return "not at that path"
	}
	return strings.ReplaceAll(string(r), "_", " ")
}

// Confidence is on wikifier's scale, and 0 for an import that leads to no file.
func (e *Edge) Confidence() float64 {
	switch e.Reason {
	case Static, SamePackage:
		return 0.9
	case ViaBarrel, MethodName, WholePackage, Told:
		return 0.7
	case Conditional:
		return 0.55
	case Ambiguous:
		return 0.5
	case Dynamic:
		return 0.4
	}
	return 0
}

// IsConditional reports whether the file may load without carrying the import out.
func (e *Edge) IsConditional() bool { return e.Flags&(lang.Guarded|lang.Deferred) != 0 }

// IsLow reports whether the edge is of low confidence, for another reason than being dynamic.
func (e *Edge) IsLow() bool { return e.Path != "" && e.Flags&lang.Dynamic == 0 && e.Confidence() < 0.6 }

// IsUnresolved reports whether the import may mean a file of the project that cannot be named.
func (e *Edge) IsUnresolved() bool { return e.Path == "" && e.Reason != External }

// IsWritten reports whether an import names the file, or its package.
func (e *Edge) IsWritten() bool { return e.Path != "" && e.Barrel == "" && !e.Own }

// Imports returns an edge for each statement of a file and each file that it leads
// to, in the order of the source. Those that lead to none are among them.
func (m *Map) Imports(path string) []Edge { return m.imports(m.source(path)) }

func (m *Map) imports(s *source) []Edge {
	var list edgeList
	uses, inSpace := m.usesOf(s), s.place.Space != ""
	for at, site := range s.sites {
		resolved := s.place.Imports[at]
		edge := Edge{Raw: site.Spec, Line: site.Line, Flags: site.Flags, Reason: reasonOf(site.Flags)}
		if site.Kind == lang.Pattern {
			edge.Reason = Computed
			list.add(edge)
			continue
		}
		files := filesOf(resolved)
		if !slices.ContainsFunc(resolved.Targets, func(t lang.Target) bool { return !t.Spare }) {
			edge.Reason = missing(site, resolved)
			list.add(edge, takenBy(site)...)
		} else if areRivals(files) {
			edge.Reason = Ambiguous
		}
		for _, edge.Path = range files {
			list.add(edge, takenBy(site)...)
			if !inSpace {
				m.addFollowed(&list, edge, site.Names)
			}
		}
		for _, target := range resolved.Targets {
			if target.Space != "" && s.spaces == nil {
				m.addSpace(&list, uses, edge, target.Space, uses.imported[site.Import])
			}
		}
	}
	if s.spaces != nil {
		m.addNamed(&list, uses)
	} else if inSpace {
		own := Edge{Own: true, Reason: SamePackage}
		m.addDeclarers(&list, uses, own, s.place.Space, uses.own)
		uses.ways[s.place.Space], uses.ways[s.place.Unit] = own, own
		m.addMethods(&list, uses)
	}
	for _, path := range m.ix.ToldImports(s.path) {
		list.add(Edge{Path: path, Reason: Told})
	}
	return slices.DeleteFunc(list.done(), func(edge Edge) bool { return edge.Path == s.path })
}

func reasonOf(flags lang.SiteFlags) Reason {
	switch {
	case flags&lang.Dynamic != 0:
		return Dynamic
	case flags&(lang.Guarded|lang.Deferred) != 0:
		return Conditional
	}
	return Static
}

// missing says why an import has no target.
func missing(site lang.Site, resolved lang.Resolution) Reason {
	switch {
	case !resolved.Unknown && (resolved.Standard || resolved.Package != ""):
		return External
	case strings.HasPrefix(site.Spec, "."):
		return UnresolvedRelative
	}
	return Unresolved
}

func takenBy(site lang.Site) (names []string) {
	if site.Name != "" {
		names = append(names, site.Name)
	}
	for _, taken := range site.Names {
		names = append(names, taken.Name)
	}
	return names
}

// filesOf returns the files that an import names. Where there is code, its stubs and
// other twins do not count.
func filesOf(resolved lang.Resolution) (files []string) {
	hasCode := slices.ContainsFunc(resolved.Targets, func(t lang.Target) bool { return !t.Spare && languages.IsSource(t.File) })
	for _, target := range resolved.Targets {
		if target.File != "" && !target.Spare && target.Under == "" && (!hasCode || languages.IsSource(target.File)) {
			files = append(files, target.File)
		}
	}
	return files
}

// areRivals reports whether files are several modules, and not forms of one such as a.js and a.d.ts.
func areRivals(files []string) bool {
	stem := func(file string) string {
		dir, name := path.Split(file)
		name, _, _ = strings.Cut(name, ".")
		return dir + name
	}
	return len(files) > 1 && slices.ContainsFunc(files[1:], func(file string) bool { return stem(file) != stem(files[0]) })
}

// An edgeList joins the names that one statement takes from one file.
type edgeList struct {
	edges []Edge
	at    map[edgeKey]int
}

type edgeKey struct {
	path, raw string
	line      int
	reason    Reason
}

func (l *edgeList) add(edge Edge, names ...string) {
	if l.at == nil {
		l.at = map[edgeKey]int{}
	}
	key := edgeKey{edge.Path, edge.Raw, edge.Line, edge.Reason}
	at, ok := l.at[key]
	if !ok {
		at, edge.Names = len(l.edges), nil
		l.at[key], l.edges = at, append(l.edges, edge)
	}
	l.edges[at].Names = append(l.edges[at].Names, names...)
}

func (l *edgeList) done() []Edge {
	for i := range l.edges {
		l.edges[i].Names = distinct(l.edges[i].Names)
	}
	return l.edges
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// merge keeps for each file the strongest import of it, with the names that any takes.
func merge(imports []Edge) (edges []Edge) {
	imports = slices.DeleteFunc(imports, func(edge Edge) bool { return edge.Path == "" })
	rank := func(edge *Edge) int {
		if edge.Barrel != "" || edge.Line == 0 {
			return 1<<8 | int(edge.Flags)
		}
		return int(edge.Flags)
	}
	slices.SortStableFunc(imports, func(a, b Edge) int { return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(rank(&a), rank(&b))) })
	list := edgeList{edges: imports[:0]}
	for _, edge := range imports {
		if last := len(list.edges) - 1; last >= 0 && list.edges[last].Path == edge.Path {
			list.edges[last].Names = append(list.edges[last].Names, edge.Names...)
		} else {
			list.edges = append(list.edges, edge)
		}
	}
	return list.done()
}
