package resolve

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
)

// A root is a folder on sys.path or, if name is set, the folder that a manifest
// installs as the package so named.
type root struct{ dir, name string }

// A scope is what the files of one folder have in common as importers.
type scope struct {
	dir     string
	test    bool
	project *project
	// roots belong to the importer's own project.
	roots []root
	// guess is the one of them, if any, that is on sys.path only if the
	// importer is run as a script.
	guess string
}

type scopeKey struct {
	dir  string
	test bool
}

func (r *resolver) scopeOf(dir string, test bool) *scope {
	key := scopeKey{dir, test}
	if s, ok := r.scopes[key]; ok {
		return s
	}
	s := &scope{dir: dir, test: test, project: r.project(r.projectOf(dir))}
	add := func(dirs ...string) {
		for _, at := range dirs {
			if !slices.Contains(s.roots, root{dir: at}) {
				s.roots = append(s.roots, root{dir: at})
			}
		}
	}
	s.roots = slices.Clone(s.project.roots)
	if settings := r.configOf(dir); settings != nil {
		add(settings.dir)
		add(settings.pythonPath...)
	}
	for at := range lang.Upward(dir) {
		if r.tree.IsFile(path.Join(at, "conftest.py")) {
			add(r.baseOf(at))
		}
		if r.tree.IsFile(path.Join(at, "manage.py")) && !r.isPackage(at) {
			add(at)
		}
	}
	if !test && !r.isPackage(dir) && !slices.Contains(s.roots, root{dir: dir}) {
		s.guess = dir
	}
	add(r.baseOf(dir))
	r.scopes[key] = s
	return s
}

// baseOf returns the folder that pytest puts on sys.path for a file in dir.
func (r *resolver) baseOf(dir string) string {
	for dir != "." && r.isPackage(dir) {
		dir = path.Dir(dir)
	}
	return dir
}

// A match is as much of a dotted name as one root offers.
type match struct {
	*module
	// parents is the files that load first, and rest the parts not found.
	parents, rest []string
	// guessed is set if nothing shows that the root is on sys.path.
	guessed bool
	// foreign is set if the root is not one of the importer's own.
	foreign bool
	// unlikely is set if the root is guessed and is itself a package. Such a module
	// is more often named after an installed one than imported under that name.
	unlikely bool
}

// isReal reports whether the match holds code. A bare folder may only happen to
// have the name of an installed package, which then wins.
func (m match) isReal() bool { return len(m.files)+len(m.parents) > 0 }

// isOwn reports whether the match rules out an installed package of that name.
func (m match) isOwn() bool { return m.isReal() && !m.guessed }

// isFinal reports whether a search for the name can stop.
func (m match) isFinal() bool { return !m.isNamespace() && len(m.rest) == 0 }

// descend follows the rest of a name as far as it leads.
func (r *resolver) descend(m match) match {
	for len(m.rest) > 0 && m.dir != "" {
		child := r.find(m.dir, m.rest[0])
		if child == nil {
			break
		}
		m.module, m.parents, m.rest = child, slices.Concat(m.parents, m.files), m.rest[1:]
	}
	return m
}

func (r *resolver) matchAt(at root, parts []string) (match, bool) {
	if at.name == "" {
		top := r.find(at.dir, parts[0])
		// C sources beside a project's Python are seldom modules of that name.
		if top == nil || top.compiled && !slices.ContainsFunc(top.files, isSource) {
			return match{}, false
		}
		return r.descend(match{module: top, rest: parts[1:]}), true
	}
	prefix := strings.Split(at.name, ".")
	if len(parts) < len(prefix) || !slices.Equal(parts[:len(prefix)], prefix) {
		return match{}, false
	}
	return r.descend(match{module: r.packageAt(at.dir), rest: parts[len(prefix):]}), true
}

// search returns every match of a dotted name, which may be relative.
func (r *resolver) search(from *scope, spec string) []match { return r.searchFor(from, spec, "") }

// searchFor is search for a module from which name is taken. A namespace package
// may go on in any root, unless it has a submodule of that name.
func (r *resolver) searchFor(from *scope, spec, name string) []match {
	parts := strings.FieldsFunc(spec, func(c rune) bool { return c == '.' })
	if dots := len(spec) - len(strings.TrimLeft(spec, ".")); dots > 0 {
		matches := r.searchRelative(from.dir, dots, parts)
		return append(matches, r.otherPortions(from, matches, dots, parts, name)...)
	}
	if len(parts) == 0 {
		return nil
	}
	var matches []match
	try := func(at root, guessed bool) {
		if m, ok := r.matchAt(at, parts); ok {
			m.guessed, m.foreign = guessed, !slices.Contains(from.roots, at)
			m.unlikely = guessed && r.isPackage(at.dir)
			matches = append(matches, m)
		}
	}
	for _, at := range from.roots {
		try(at, at == root{dir: from.guess})
	}
	if isStandard(parts[0]) {
		try(root{dir: "."}, false)
		return slices.DeleteFunc(matches, func(m match) bool { return !m.isReal() })
	}
	isFinal := func(m match) bool {
		if m.isNamespace() && len(m.rest) == 0 {
			sub := r.find(m.dir, name)
			return sub != nil && !sub.isNamespace() || name == "" && isTestFolder(spec)
		}
		return m.isFinal()
	}
	if slices.ContainsFunc(matches, func(m match) bool { return !m.guessed && isFinal(m) }) {
		return matches
	}
	declared, others := r.rootsOffering(from, parts[0])
	for _, at := range declared {
		try(at, false)
	}
	if !slices.ContainsFunc(matches, isFinal) {
		for _, at := range others {
			try(at, true)
		}
	}
	return matches
}

func (r *resolver) searchRelative(dir string, dots int, parts []string) []match {
	dir = path.Join(dir, strings.Repeat("../", dots-1))
	if lang.Within(dir, "..") {
		return nil
	}
	start := match{module: r.packageAt(dir), parents: r.parents(dir), rest: parts}
	if r.isPackage(dir) {
		start.parents = start.parents[:len(start.parents)-1]
	}
	return []match{r.descend(start)}
}

// otherPortions follows a relative import that starts in a namespace package,
// and finds nothing there, into that package's folders under other roots.
func (r *resolver) otherPortions(from *scope, found []match, dots int, parts []string, name string) (matches []match) {
	dir := path.Join(from.dir, strings.Repeat("../", dots-1))
	if len(found) == 0 || r.isPackage(dir) || found[0].isFinal() || len(found[0].rest) == 0 && r.find(found[0].dir, name) != nil {
		return nil
	}
	for _, at := range from.roots {
		if at.name == "" && at.dir != dir && lang.Within(dir, at.dir) {
			spec := strings.Join(append(strings.Split(below(dir, at.dir), "/"), parts...), ".")
			if !strings.HasPrefix(spec, ".") {
				matches = append(matches, r.searchFor(from, spec, name)...)
			}
		}
	}
	return matches
}

// The usual folders for type stubs of outside packages, which never run.
var isStubFolder = lang.Words(`stubs typings typeshed`)

// rootsOffering returns the folders beyond the importer's own roots that hold a
// top-level name: those that are a project's roots, and the others.
func (r *resolver) rootsOffering(from *scope, name string) (declared, others []root) {
	for _, dir := range r.holdersOf(name) {
		switch at := (root{dir: path.Clean(dir)}); {
		case slices.Contains(from.roots, at):
		case at.dir == "." || slices.Contains(r.project(r.projectOf(at.dir)).roots, at):
			declared = append(declared, at)
		case r.isPackage(at.dir) && from.project.requires(name):
			// An adapter is often named after the dependency that it wraps.
		case slices.ContainsFunc(strings.Split(at.dir, "/"), isStubFolder):
		default:
			others = append(others, at)
		}
	}
	for _, p := range r.projectsDeclaring("package-dir", "package_dir") {
		for _, at := range p.roots {
			if at.name != "" && !slices.Contains(from.roots, at) {
				declared = append(declared, at)
			}
		}
	}
	return declared, others
}

// portions returns a submodule from the other copies of a package that spans
// several roots in the style of pkgutil or pkg_resources.
func (r *resolver) portions(from *scope, pkg match, spec, name string) []match {
	// Reading an __init__.py is put off until a second copy has the submodule.
	if strings.HasPrefix(spec, ".") || len(r.holdersOf(path.Base(pkg.dir))) < 2 {
		return nil
	}
	matches := slices.DeleteFunc(r.search(from, spec+"."+name), func(m match) bool { return len(m.rest) > 0 })
	if len(matches) == 0 {
		return nil
	}
	if src, _ := r.tree.Read(pkg.files[0]); !strings.Contains(src, "__path__") && !strings.Contains(src, "declare_namespace") {
		return nil
	}
	return matches
}
