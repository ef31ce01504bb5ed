package index

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/codec"
	"winnow/internal/text"
)

// A Vanished is a name that a symbol of a test file uses, and that nothing defines.
type Vanished struct {
	TestFile, User string
	// File is where the name is looked for, which for Go may be only the package's folder.
	File, Name string
	// Kind is a guess, unless the snapshot still has the symbol.
	Kind lang.SymbolKind
	// Imported is set if the whole module is gone.
	Imported bool
	// Recent is set if an edit since the snapshot may be the cause.
	Recent bool
}

// Vanished returns the names that some test files use in vain, sorted. It errs towards too few.
func (ix *Index) Vanished(tests []*link.File) []Vanished {
	lost := ix.lostSinceSnapshot(tests)
	found := slices.Clone(lost)
	for _, f := range tests {
		for at := range f.Symbols {
			for _, v := range ix.undefined(f, &f.Symbols[at]) {
				if !slices.ContainsFunc(lost, v.isPartOf) {
					found = append(found, v)
				}
			}
		}
	}
	// An alias is no user itself.
	found = slices.DeleteFunc(found, func(v Vanished) bool {
		return strings.HasPrefix(v.User, "<") && v.User != lang.LoadName && !strings.HasPrefix(v.User, lang.TitlePrefix)
	})
	slices.SortFunc(found, func(a, b Vanished) int {
		return cmp.Or(strings.Compare(a.TestFile, b.TestFile), strings.Compare(a.User, b.User), strings.Compare(a.File, b.File), strings.Compare(a.Name, b.Name))
	})
	return slices.Compact(found)
}

// isPartOf reports whether a finding in the snapshot says the same, by the name or by its module.
func (v Vanished) isPartOf(lost Vanished) bool {
	return lost.TestFile == v.TestFile && lost.User == v.User && (lost.Name == v.Name || lost.Imported && v.hasModule(lost.File))
}

// undefined goes by the files on disk alone.
func (ix *Index) undefined(f *link.File, symbol *lang.Symbol) (found []Vanished) {
	for _, ref := range symbol.Refs {
		if ref.Use != lang.Used && ref.Use != lang.Extends {
			continue
		}
		check := ix.unbound
		if f.Place.Space != "" {
			check = func(f *link.File, ref lang.Ref) (Vanished, bool) { return ix.undeclared(f, symbol, ref) }
		}
		if v, ok := check(f, ref); ok {
			if v.TestFile, v.User, v.Kind = f.Path, symbol.Name, lang.Function; f.Place.Space == "" && unicode.IsUpper([]rune(v.Name)[0]) {
				v.Kind = lang.Type
			}
			v.Recent = slices.ContainsFunc(ix.Differing, func(file string) bool {
				return file == f.Path || file == v.File || path.Dir(file) == v.File || !ix.Tree().IsFile(file) && v.hasModule(file)
			})
			found = append(found, v)
		}
	}
	return found
}

// hasModule reports whether a file may be the module that was not found.
func (v Vanished) hasModule(file string) bool {
	stem := func(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
	return stem(file) == v.Name || v.Imported && strings.Contains("/"+file, "/"+stem(v.File))
}

// unbound checks a name that a Python or JavaScript file takes from a module.
func (ix *Index) unbound(f *link.File, ref lang.Ref) (v Vanished, ok bool) {
	if ref.Kind == lang.Scoped {
		head, rest, _ := strings.Cut(ref.Name, ".")
		bindings := slices.DeleteFunc(slices.Clone(f.Bindings), func(b lang.Binding) bool { return b.Name != head })
		if len(bindings) != 1 {
			return v, false
		}
		ref = bindings[0].Ref
		ref.Name = lang.Join(ref.Name, rest)
	}
	if ref.Kind != lang.Imported || f.Imports[ref.Index].Kind != lang.Module {
		return v, false
	}
	imp, resolved := f.Imports[ref.Index], f.Place.Imports[ref.Index]
	if len(resolved.Targets) == 0 && resolved.Package == "" && !resolved.Standard {
		v.Name, _, _ = strings.Cut(lang.Join(imp.Name, ref.Name), ".")
		v.File, v.Imported = moduleFile(f, imp.Spec), true
		return v, v.Name != "" && (!resolved.Unknown || lang.IsRelative(imp.Spec) && !ix.mayBeBuilt(v.File))
	}
	// The sources that stand for build output are a guess, and a build may add names.
	if path.Ext(f.Path) != ".py" && lang.IsRelative(imp.Spec) && !ix.Tree().IsDir(path.Dir(moduleFile(f, imp.Spec))) {
		return v, false
	}
	for _, target := range resolved.Targets {
		id, known := ix.Find(link.Demand{File: target.File, Path: lang.Join(target.Path, ref.Name)}.Key())
		// A module may make up its submodules, and then stands in for them.
		standsIn := imp.Name != "" && target.Path == "" && !strings.Contains("/"+target.File, "/"+imp.Name)
		if !known || target.Under != "" || standsIn {
			return v, false
		}
		if v, ok = ix.leadsNowhere(id, 0); !ok {
			return v, false
		}
	}
	return v, ok && resolved.Package == "" && !resolved.Unknown && !ix.sets(f, v.Name)
}

// moduleFile guesses the path of a module that is not there.
func moduleFile(importer *link.File, spec string) string {
	dir, ext := path.Dir(importer.Path), path.Ext(importer.Path)
	if lang.IsRelative(spec) && ext != ".py" {
		if path.Ext(spec) != "" {
			ext = ""
		}
		return path.Join(dir, spec) + ext
	}
	rest := strings.TrimLeft(spec, ".")
	if ups := len(spec) - len(rest); ups > 0 {
		dir = path.Join(dir, strings.Repeat("../", ups-1))
	} else {
		dir = importer.Place.Project
	}
	return path.Join(dir, strings.ReplaceAll(rest, ".", "/")) + ext
}

// mayBeBuilt reports whether a module that the index lacks is on disk, or lies in a folder that the index lacks too.
func (ix *Index) mayBeBuilt(file string) bool {
	entries, _ := os.ReadDir(ix.abs(path.Dir(file)))
	return !ix.Tree().IsDir(path.Dir(file)) || slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return stemOf(entry.Name()) == stemOf(path.Base(file)) })
}

// sets reports whether a file may itself give a module the name, by assigning it or through setattr.
func (ix *Index) sets(f *link.File, name string) bool {
	data, _ := ix.read(f.Path)
	name = regexp.QuoteMeta(name)
	return regexp.MustCompile(`\.` + name + `\s*=[^=]|,\s*["']` + name + `["']`).Match(text.Decode(data))
}

// leadsNowhere follows a Name through re-exports, to the file that lacks it.
func (ix *Index) leadsNowhere(name ID, depth int) (v Vanished, ok bool) {
	const maxReexports = 8
	if ix.Owner(name) == store.NoFile || depth > maxReexports {
		return v, false
	}
	for _, to := range ix.Out(name) {
		switch kind := ix.Kind(to); {
		case ix.Key(to) == link.MissingKey():
			v.File = ix.Path(ix.Owner(name))
			v.Name, _, _ = strings.Cut(ix.Label(name), ".")
			// Every module has names such as __file__, and a default for CommonJS.
			if ok = v.Name != "" && !strings.HasPrefix(v.Name, "__") && v.Name != "default" && !ix.IsBroken(v.File); !ok {
				return v, false
			}
		case kind == link.Name:
			if v, ok = ix.leadsNowhere(to, depth+1); !ok {
				return v, false
			}
		case kind == link.Symbol || kind == link.Hub:
			return v, false
		}
	}
	return v, ok
}

var isGoBuiltin = lang.Words(`append cap clear close complex copy delete imag len make max min new panic print println real recover
	any bool byte complex64 complex128 error float32 float64 int int8 int16 int32 int64 rune string uint uint8 uint16 uint32 uint64 uintptr`)

// undeclared checks a name that a Go file looks up in its own package, or in another of the project.
func (ix *Index) undeclared(f *link.File, symbol *lang.Symbol, ref lang.Ref) (Vanished, bool) {
	isDeclared := func(space string) bool {
		id, ok := ix.Find(link.SpaceKey(space, ref.Name))
		return !ok || len(ix.Out(id)) > 0
	}
	space, dir := f.Place.Space, path.Dir(f.Path)
	switch {
	case ref.Kind == lang.Imported && f.Imports[ref.Index].Kind == lang.Module && len(f.Place.Imports[ref.Index].Targets) == 1:
		space = f.Place.Imports[ref.Index].Targets[0].Space
		dir = ix.folderOf(space)
	case ref.Kind != lang.Scoped || isGoBuiltin(ref.Name):
		return Vanished{}, false
	}
	// The facts of a dot import have each name twice, and it may be declared on either side.
	isTwin := func(other lang.Ref) bool {
		return other.Name == ref.Name && other.Kind != ref.Kind && (other.Kind == lang.Scoped || other.Kind == lang.Imported)
	}
	if ref.Name == "" || ref.Name == symbol.Name || dir == "" || isDeclared(space) || slices.ContainsFunc(symbol.Refs, isTwin) {
		return Vanished{}, false
	}
	return Vanished{File: dir, Name: ref.Name}, ix.calls(f, symbol, ref.Name)
}

func (ix *Index) folderOf(space string) string {
	if unit, ok := ix.Find(link.UnitKey(space)); ok && len(ix.Out(unit)) > 0 {
		return path.Dir(ix.Path(ix.Owner(ix.Out(unit)[0])))
	}
	return ""
}

// calls tells a call from a field's name in a literal, which the facts do not.
func (ix *Index) calls(f *link.File, symbol *lang.Symbol, name string) bool {
	data, _ := ix.read(f.Path)
	lines := strings.Split(string(text.Decode(data)), "\n")
	body := strings.Join(lines[min(len(lines), max(0, symbol.Line-1)):min(len(lines), symbol.EndLine)], "\n")
	return strings.Contains(body, name+"(") && !strings.Contains(body, name+":") && regexp.MustCompile(`(^|\W)`+regexp.QuoteMeta(name)+`\(`).MatchString(body)
}

// lostSinceSnapshot goes by the symbols that the snapshot has and the files on disk
// lack. It alone can tell of methods, and of modules that are gone.
func (ix *Index) lostSinceSnapshot(tests []*link.File) (found []Vanished) {
	isTest := map[string]bool{}
	for _, f := range tests {
		isTest[f.Path] = true
	}
	for _, file := range ix.Differing {
		id, known := ix.base.FindFile(file)
		if !known || ix.base.File(id).Facts == "" || ix.IsBroken(file) {
			continue
		}
		for _, symbol := range codec.Decode(ix.base.File(id).Facts).Symbols {
			lost, ok := ix.base.Find(link.SymbolKey(file, symbol.Name))
			if !ok || ix.Owner(lost) != store.NoFile {
				continue
			}
			for _, user := range ix.strandedBy(lost) {
				if test := ix.Path(ix.Owner(user)); isTest[test] && (symbol.Kind != lang.Method || ix.isNear(test, file)) {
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

// strandedBy returns the symbols that still use a way which led to a lost one, and now leads to none.
func (ix *Index) strandedBy(lost ID) (users []ID) {
	var seen Set
	for ways := []ID{lost}; len(ways) > 0; ways = ways[1:] {
		for _, from := range ix.base.In(ways[0]) {
			switch kind := ix.Kind(from); {
			case kind == link.Symbol:
				if owner := ix.Owner(from); owner != store.NoFile && !ix.Kind(ways[0]).IsGate() &&
					(slices.Contains(ix.Out(from), ways[0]) || !slices.Contains(ix.Differing, ix.Path(owner)) && !ix.usesAnew(from)) {
					users = append(users, from)
				}
			case kind == link.Name && ix.base.Label(from) != "", kind == link.Hub, kind == link.Member, kind.IsGate():
				if seen.Add(from) && !ix.leadsToCode(from, 0) {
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
		return ix.Kind(to) == link.Name && !slices.Contains(ix.base.Out(user), to) && ix.leadsToCode(to, 0)
	})
}

func (ix *Index) leadsToCode(way ID, depth int) bool {
	const maxDepth = 8
	return depth > maxDepth || slices.ContainsFunc(ix.Out(way), func(to ID) bool {
		kind := ix.Kind(to)
		return kind == link.Symbol || kind.IsGate() || kind == link.Hub && ix.Key(to) != link.MissingKey() || kind == link.Name && ix.leadsToCode(to, depth+1)
	})
}
