package index

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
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
		free := sync.OnceValue(func() map[string][]int { return ix.freeNames(f.Path) })
		for at := range f.Symbols {
			for _, v := range ix.undefined(f, &f.Symbols[at], free) {
				if !slices.ContainsFunc(lost, v.isPartOf) {
					found = append(found, v)
				}
			}
		}
	}
	// An alias is no user itself.
	found = slices.DeleteFunc(found, func(v Vanished) bool {
		return strings.HasPrefix(v.User, "<") && v.User != lang.LoadName && !strings.HasPrefix(v.User, lang.TitlePrefix) || ix.doubts(v)
	})
	// The file as a whole is listed only for what none of its parts is.
	listed := map[[2]string]bool{}
	for _, v := range found {
		if v.User != lang.LoadName {
			listed[[2]string{v.TestFile, v.Name}] = true
		}
	}
	found = slices.DeleteFunc(found, func(v Vanished) bool { return v.User == lang.LoadName && listed[[2]string{v.TestFile, v.Name}] })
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
func (ix *Index) undefined(f *link.File, symbol *lang.Symbol, free func() map[string][]int) (found []Vanished) {
	// There every name is taken for a use, so one that leads nowhere says nothing.
	if f.Language.Flat {
		return nil
	}
	for _, ref := range symbol.Refs {
		check := ix.unbound
		switch {
		case ref.Use == lang.Exists && ref.Kind == lang.Imported && symbol.Kind == lang.Load && isPython(f.Path):
			check = ix.unimportable
		case ref.Use != lang.Used && ref.Use != lang.Extends:
			continue
		case f.Place.Space != "":
			check = func(f *link.File, ref lang.Ref) (Vanished, bool) { return ix.undeclared(f, symbol, ref, free) }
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

func isPython(file string) bool { return path.Ext(file) == ".py" }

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
		v.File, v.Imported = ix.moduleFile(f, imp.Spec), true
		return v, v.Name != "" && !ix.hasOtherForm(v.File) && (!resolved.Unknown || lang.IsRelative(imp.Spec) && ix.Tree().IsDir(path.Dir(v.File)))
	}
	// The sources that stand for build output are a guess, and a build may add names.
	if !isPython(f.Path) && lang.IsRelative(imp.Spec) && !ix.Tree().IsDir(path.Dir(ix.moduleFile(f, imp.Spec))) {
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
	return v, ok && resolved.Package == "" && !resolved.Unknown && !ix.sets(f, v.Name) && !ix.mayBeSubmodule(v)
}

// unimportable checks a name that a Python file imports, which stops it loading even if nothing uses it.
func (ix *Index) unimportable(f *link.File, ref lang.Ref) (v Vanished, ok bool) {
	imp, resolved := f.Imports[ref.Index], f.Place.Imports[ref.Index]
	if len(resolved.Targets) == 0 {
		return ix.unbound(f, ref)
	}
	binds := func(b lang.Binding) bool { return b.Name == imp.Name || b.Name == lang.Star || b.Name == lang.Fallback }
	for _, target := range resolved.Targets {
		if target.Path != imp.Name || !ix.world.IsCode(target.File) || ix.IsBroken(target.File) || slices.ContainsFunc(ix.Facts(target.File).Bindings, binds) {
			return v, false
		}
		v = Vanished{File: target.File, Name: imp.Name}
	}
	return v, v.Name != "" && !strings.HasPrefix(v.Name, "__") && resolved.Package == "" && !resolved.Unknown && !ix.mayBeSubmodule(v)
}

// moduleFile guesses the path of a module that is not there.
func (ix *Index) moduleFile(importer *link.File, spec string) string {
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
		dir = ix.rootOf(importer, spec)
	}
	return path.Join(dir, strings.ReplaceAll(rest, ".", "/")) + ext
}

// rootOf returns the folder that an absolute import starts from, such as src, going by the packages that load on its way.
func (ix *Index) rootOf(importer *link.File, spec string) string {
	top, _, _ := strings.Cut(spec, ".")
	for at, imp := range importer.Imports {
		for _, file := range importer.Place.Imports[at].Loads {
			if imp.Spec == spec && path.Base(path.Dir(file)) == top {
				return path.Dir(path.Dir(file))
			}
		}
	}
	return importer.Place.Project
}

var (
	isPythonForm = lang.Words(`.py .so .pyd .in`)
	// These stand beside a JavaScript module, and never for it.
	isCompanion = lang.Words(`css html less md mdx sass scss`)
)

// hasOtherForm reports whether a module that the index lacks is on disk, as an ignored file or as what a build makes it from.
func (ix *Index) hasOtherForm(module string) bool {
	name := strings.TrimSuffix(path.Base(module), path.Ext(module))
	entries, _ := os.ReadDir(ix.abs(path.Dir(module)))
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		if entry.IsDir() {
			// A Python package that git removes leaves its __pycache__ behind.
			return entry.Name() == name && (!isPython(module) || ix.hasOtherForm(path.Join(path.Dir(module), name, "__init__.py")))
		}
		suffix, ok := strings.CutPrefix(entry.Name(), name+".")
		if isPython(module) {
			return ok && isPythonForm(path.Ext(entry.Name()))
		}
		return ok && !strings.Contains(suffix, ".") && !isCompanion(suffix)
	})
}

// mayBeSubmodule reports whether a name that a Python package lacks may be a module that a build adds to it.
func (ix *Index) mayBeSubmodule(v Vanished) bool {
	return path.Base(v.File) == "__init__.py" && ix.hasOtherForm(path.Join(path.Dir(v.File), v.Name+".py"))
}

func (ix *Index) source(file string) string {
	data, _ := ix.read(file)
	return string(text.Decode(data))
}

// sets reports whether a file may itself give a module the name, by assigning it or through setattr.
func (ix *Index) sets(f *link.File, name string) bool {
	name = regexp.QuoteMeta(name)
	return regexp.MustCompile(`\.` + name + `\s*=[^=]|,\s*["']` + name + `["']`).MatchString(ix.source(f.Path))
}

// doubts reports whether a test file allows for the name to be absent, or asserts that it is.
func (ix *Index) doubts(v Vanished) bool {
	source, name := ix.source(v.TestFile), lastName(v.Name)
	if !isPython(v.TestFile) {
		return regexp.MustCompile(`\.` + name + `\)\s*\.(toBeUndefined|not\.toBeDefined|to\.be\.undefined|toBe\(undefined)|\.` + name + `\?\.\(`).MatchString(source)
	}
	absence := regexp.MustCompile(`\b(Import|ModuleNotFound|Attribute)Error\b`)
	mention, catches := regexp.MustCompile(`(^|\W)`+name+`(\W|$)`), absence.MatchString(source)
	// guard is the indentation of the outermost block that is open and allows for it, or -1.
	guard := -1
	for line := range strings.Lines(source) {
		code := strings.TrimLeft(line, " \t")
		indent := len(line) - len(code)
		switch {
		case strings.TrimSpace(code) == "" || code[0] == '#':
		case guard >= 0 && indent > guard:
			if mention.MatchString(code) {
				return true
			}
		case catches && strings.HasPrefix(code, "try:"), strings.HasPrefix(code, "with ") && absence.MatchString(code),
			strings.HasPrefix(code, "if ") && strings.Contains(code, "TYPE_CHECKING"):
			guard = indent
		default:
			guard = -1
		}
	}
	return false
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
