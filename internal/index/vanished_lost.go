package index

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/codec"
)

// This file finds what tests have lost since the snapshot.

// lostSinceSnapshot goes by the symbols that the snapshot has and the files on disk
// lack. It alone can tell of methods, and of modules that are gone.
func (ix *Index) lostSinceSnapshot(tests []*link.File) (found []Vanished) {
	isTest := map[string]bool{}
	for _, f := range tests {
		isTest[f.Path] = true
	}
	for _, file := range ix.Differing {
		id, known := ix.earlier.FindFile(file)
		if !known || ix.earlier.Flags(id)&store.Claimed == 0 || ix.IsBroken(file) {
			continue
		}
		for _, symbol := range codec.Decode(ix.earlier.Stored(id)).Symbols {
			lost, ok := ix.earlier.Find(link.SymbolKey(file, symbol.Name))
			// No test names a method that runs implicitly.
			if !ok || ix.Owner(lost) != store.NoFile || symbol.Flags&lang.Implicit != 0 {
				continue
			}
			holders := sync.OnceValue(func() Set { return ix.holders(file, symbol.Owner, isTest) })
			for _, user := range ix.strandedBy(lost, symbol.Kind == lang.Method) {
				test := ix.Path(ix.Owner(user))
				if isTest[test] && (symbol.Kind != lang.Method || ix.isNear(test, file) && ix.mayHold(user, holders()) && ix.asksFor(user, symbol.Name)) {
					found = append(found, Vanished{test, ix.Label(user), file, symbol.Name, symbol.Kind, !ix.Tree().IsFile(file), true})
				}
			}
		}
	}
	return found
}

// isNear reports whether a test may have values of a file's types, and not just others with a method so named.
func (ix *Index) isNear(test, file string) bool {
	return path.Dir(test) == path.Dir(file) || slices.ContainsFunc(ix.Imports(ix.Facts(test)), func(other string) bool { return lang.Within(file, path.Dir(other)) })
}

// asksFor reports whether a symbol takes a method from some value. The graph also counts a mere string, such as a test's title.
func (ix *Index) asksFor(user ID, method string) bool {
	f, name := ix.Facts(ix.Path(ix.Owner(user))), lastName(method)
	lines := strings.Split(ix.source(f.Path), "\n")
	for _, symbol := range f.Symbols {
		if symbol.Name == ix.Label(user) && symbol.Line > 0 {
			lines = lines[min(len(lines), symbol.Line-1):min(len(lines), symbol.EndLine)]
		}
	}
	return regexp.MustCompile(`(?m)(\.\s*|[,\[]\s*["'])` + name + `(\W|$)`).MatchString(strings.Join(lines, "\n"))
}

// lastName returns a pattern for a name without its owner.
func lastName(name string) string { return regexp.QuoteMeta(name[strings.LastIndexByte(name, '.')+1:]) }

// holders returns the nodes of the snapshot that use a type, at any distance.
func (ix *Index) holders(file, owner string, isTest map[string]bool) (holders Set) {
	var ways []ID
	// A Go type may be declared in any file of its package, whose folder names the space.
	for _, key := range []link.Key{link.SymbolKey(file, owner), link.SpaceKey(path.Dir(file), owner)} {
		if id, ok := ix.earlier.Find(key); ok && holders.Add(id) {
			ways = append(ways, id)
		}
	}
	for ; len(ways) > 0; ways = ways[1:] {
		for _, from := range ix.earlier.In(ways[0]) {
			switch kind := ix.Kind(from); {
			// A test file's load counts only for its own code, such as a hook outside any suite.
			case kind == link.Load && (ix.Kind(ways[0]) != link.Name || !isTest[ix.earlier.Path(ix.earlier.Owner(from))]):
			case kind == link.Types, kind == link.Outline, kind == link.Unit, kind == link.Exposure, kind == link.ExposedName, kind == link.Pattern:
			case kind == link.Member && ix.Kind(ways[0]) != link.Request && ix.Kind(ways[0]) != link.StrictRequest:
			case holders.Add(from):
				ways = append(ways, from)
			}
		}
	}
	return holders
}

// mayHold reports whether a symbol of a test file may have a value of a type: by
// itself, through its test's set-up, or as a helper that is given one.
func (ix *Index) mayHold(user ID, holders Set) bool {
	callers := ix.earlier.In(user)
	return holders.Has(user) || slices.ContainsFunc(callers, holders.Has) || !slices.ContainsFunc(callers, func(id ID) bool { return ix.Kind(id) == link.Test })
}

// strandedBy returns the symbols that still use a way which led to a lost one, and now leads to none.
func (ix *Index) strandedBy(lost ID, isMethod bool) (users []ID) {
	var seen Set
	for ways := []ID{lost}; len(ways) > 0; ways = ways[1:] {
		for _, from := range ix.earlier.In(ways[0]) {
			switch kind := ix.Kind(from); {
			case kind == link.Symbol:
				if owner := ix.Owner(from); owner != store.NoFile && !ix.Kind(ways[0]).IsGate() &&
					(slices.Contains(ix.Out(from), ways[0]) || !slices.Contains(ix.Differing, ix.Path(owner)) && !ix.usesAnew(from)) {
					users = append(users, from)
				}
			case kind == link.Name && ix.earlier.Label(from) != "", kind == link.Hub, kind == link.Member, kind.IsGate():
				// A path such as Cart.empty leads to the type as well, which is still there.
				if seen.Add(from) && (isMethod && kind == link.Name && ix.Kind(ways[0]) == link.Member || !ix.leadsToCode(from, 0)) {
					ways = append(ways, from)
				}
			}
		}
	}
	return users
}

// usesAnew reports whether a symbol has come to use code that it did not, as when its import resolves elsewhere.
func (ix *Index) usesAnew(user ID) bool {
	return slices.ContainsFunc(ix.Out(user), func(to ID) bool {
		return ix.Kind(to) == link.Name && !slices.Contains(ix.earlier.Out(user), to) && ix.leadsToCode(to, 0)
	})
}

func (ix *Index) leadsToCode(way ID, depth int) bool {
	const maxDepth = 8
	return depth > maxDepth || slices.ContainsFunc(ix.Out(way), func(to ID) bool {
		kind := ix.Kind(to)
		return kind == link.Symbol || kind.IsGate() || kind == link.Hub && ix.Key(to) != link.MissingKey() || kind == link.Name && ix.leadsToCode(to, depth+1)
	})
}
