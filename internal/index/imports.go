package index

import (
	"slices"
	"strings"

	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
)

// Imports returns the files that a file imports, sorted. A Go file imports
// whole packages, and its own without a word, so it has those that declare a name it uses.
func (ix *Index) Imports(f *link.File) (paths []string) {
	if f.Place.Space != "" {
		paths = ix.declarers(f)
	}
	for at, imp := range f.Imports {
		for _, target := range f.Place.Imports[at].Targets {
			if (imp.Kind == lang.Module || imp.Kind == lang.Types) && target.Under == "" && ix.world.IsCode(target.File) {
				paths = append(paths, target.File)
			}
		}
	}
	paths = append(paths, slices.DeleteFunc(ix.ToldImports(f.Path), func(path string) bool { return !ix.world.IsCode(path) })...)
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == f.Path })
}

// ToldImports returns the files that extractors say a file imports.
func (ix *Index) ToldImports(path string) (paths []string) {
	for _, edge := range ix.told.edges[path] {
		paths = append(paths, edge.modules...)
	}
	return paths
}

// Declarers appends the files that declare the name which a hub stands for.
func (ix *Index) Declarers(files []FileID, hub ID) []FileID {
	for _, to := range ix.Out(hub) {
		// A type's name leads to its methods too.
		if owner := ix.Owner(to); owner != store.NoFile && (len(files) == 0 || files[len(files)-1] != owner) &&
			ix.Kind(to) == link.Symbol && !strings.Contains(ix.Label(to), ".") {
			files = append(files, owner)
		}
	}
	return files
}

func (ix *Index) declarers(f *link.File) (paths []string) {
	file, _ := ix.FindFile(f.Path)
	var hubs []ID
	// A large file uses each name many times.
	var latest [256]ID
	for _, node := range ix.Nodes(file) {
		if kind := ix.Kind(node); kind == link.Symbol || kind == link.Load {
			for _, to := range ix.Out(node) {
				if seen := &latest[uint8(to)]; *seen != to+1 && ix.Kind(to) == link.Hub && !ix.IsTold(to) {
					*seen, hubs = to+1, append(hubs, to)
				}
			}
		}
	}
	slices.Sort(hubs)
	var files []FileID
	for _, hub := range slices.Compact(hubs) {
		files = ix.Declarers(files, hub)
	}
	slices.Sort(files)
	for _, other := range slices.Compact(files) {
		paths = append(paths, ix.Path(other))
	}
	return paths
}

// Ties counts dependencies by how sure they are.
type Ties struct {
	// Calls counts the names that symbols use, and Imports those that name a module of the project.
	Calls, Imports int
	// Computed counts the imports of computed names, and Mentions the strings that name a module or a program.
	Computed, Mentions int
	// Unknown counts the code that may run anything, as eval does, and the imports that cannot be resolved.
	Unknown int
}

// Ties returns those of a file.
func (ix *Index) Ties(f *link.File) (t Ties) {
	for at, imp := range f.Imports {
		switch resolved := f.Place.Imports[at]; {
		case imp.Kind == lang.Pattern:
			t.Computed++
		case resolved.Unknown:
			t.Unknown++
		case len(resolved.Targets) == 0:
		case imp.Kind == lang.Mention || imp.Kind == lang.Program:
			t.Mentions++
		case imp.Kind == lang.Module || imp.Kind == lang.Types:
			t.Imports++
		}
	}
	for _, edge := range ix.told.edges[f.Path] {
		t.addTold(edge.kind)
	}
	for at := range f.Symbols {
		if slices.ContainsFunc(f.Symbols[at].Refs, func(ref lang.Ref) bool { return ref.Kind == lang.Anything && ref.Name == lang.ReachProject }) {
			t.Unknown++
		}
	}
	file, _ := ix.FindFile(f.Path)
	for _, node := range ix.Nodes(file) {
		for _, to := range ix.Out(node) {
			if isTestEdge(ix.Kind(node), ix.Kind(to)) && (ix.Kind(to) != link.Hub || len(ix.Out(to)) > 0) {
				t.Calls++
			}
		}
	}
	return t
}

// addTold counts an extractor's dependency by its dep_type.
func (t *Ties) addTold(kind string) {
	switch kind {
	case "call":
		t.Calls++
	case "dynamic_import":
		t.Computed++
	case "tainted_import":
		t.Mentions++
	case "eval_import":
		t.Unknown++
	default:
		t.Imports++
	}
}
