package resolve

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"winnow/internal/lang"
	"winnow/internal/lang/js/resolve/static"
)

// maxRedirects bounds the "imports" entries that may lead to one another.
const maxRedirects = 8

// A search gathers what one import may stand for.
type search struct {
	*resolver
	dir   string
	scope *scope
	// find returns the files that a path stands for.
	find func(path string) []string

	files    []string
	outside  string
	standard bool
	unknown  bool
	// guessed is set if files holds a whole package, for want of a better answer.
	guessed bool
	// undeclared is set if the import names a package that no manifest above asks for.
	// A strict search sets it only if that puts the package out of reach.
	undeclared bool
	// missed is set if an alias leads to a path that the tree lacks, which may
	// be generated.
	missed bool
	// filesOnly is set if the caller reads nothing else, which saves work.
	filesOnly bool
	redirects int
}

func (r *resolver) module(dir string, imp lang.Import) lang.Resolution {
	scope := r.scope(dir)
	if !lang.IsRelative(withoutQuery(imp.Spec)) && len(scope.moduleFolders) == 0 {
		dir = scope.dir // only the settings above matter, so folders share the answer
	}
	return remember(r.modules, request{dir, lang.Import{Spec: imp.Spec}}, func() lang.Resolution {
		s := search{resolver: r, dir: dir, scope: scope, find: r.probe}
		s.run(imp.Spec)
		meant := s.meant(imp.Spec)
		s.addBrowserTwins(imp.Spec)
		s.addAutomaticMocks(imp.Spec)
		found := s.resolution()
		for i := range found.Targets {
			found.Targets[i].Spare = !slices.Contains(meant, found.Targets[i].File)
		}
		return found
	})
}

// fileSearch starts a search for files of the tree, by the settings of a scope.
func (r *resolver) fileSearch(dir string, s *scope) *search {
	return &search{resolver: r, dir: dir, scope: s, find: r.probe, filesOnly: true}
}

func (s *search) resolution() lang.Resolution {
	foreign := slices.ContainsFunc(s.files, func(file string) bool { return isForeignExtension(path.Ext(file)) })
	return lang.Resolution{
		Targets:  targets(s.files),
		Package:  s.outside,
		Standard: s.standard && len(s.files) == 0 && s.outside == "",
		Unknown:  s.unknown || foreign || s.missed && len(s.files) == 0,
	}
}

// found reports whether the import is accounted for when the code runs.
func (s *search) found() bool { return s.outside != "" || slices.ContainsFunc(s.files, isRunnable) }

func (s *search) run(spec string) {
	s.applyAliases(spec)
	if plain := withoutQuery(spec); plain != spec {
		spec = plain
		s.applyAliases(spec)
	}
	switch {
	case hasRuntimeScheme(spec):
		s.standard = true
	case lang.IsRelative(spec):
		s.relative(join(s.dir, spec))
	case strings.HasPrefix(spec, "/"):
		s.rooted(spec)
	default:
		s.bare(spec)
	}
}

// withoutQuery removes what tells a bundler how to load a file: "?raw",
// "#part", "raw-loader!".
func withoutQuery(spec string) string {
	if at := strings.LastIndexByte(spec, '!'); at >= 0 && lang.IsRelative(spec[at+1:]) {
		spec = spec[at+1:]
	}
	if at := strings.IndexAny(spec[min(1, len(spec)):], "?#"); at >= 0 {
		return spec[:at+1]
	}
	return spec
}

// try adds what a path stands for, and reports whether there is anything.
func (s *search) try(p string) bool {
	files := slices.Concat(s.find(p), s.builtFrom(p, s.find))
	if len(files) == 0 {
		if at := strings.LastIndex("/"+p, "/node_modules/"); at >= 0 {
			name, subpath := splitPackage(p[at+len("node_modules/"):])
			s.installedPackage(name, subpath)
			s.outside = name
			return true
		}
		if m := s.outputOwner(p); m != nil {
			files, s.guessed = s.packageSources(m.dir), true
		}
	}
	s.files = append(s.files, files...)
	return len(files) > 0
}

func (s *search) relative(p string) {
	if s.try(p) {
		return
	}
	for dir := range lang.Upward(s.dir) {
		for _, config := range s.compilersAt(dir) {
			for _, other := range config.overlays(p) {
				s.files = append(s.files, s.find(other)...)
			}
		}
	}
	s.unknown = s.unknown || len(s.files) == 0 && s.outside == "" && !s.inSubmodule(p)
}

// rooted resolves a path that starts at the root of a Vite project.
func (s *search) rooted(spec string) {
	for _, root := range s.workingDirs(s.dir, s.scope) {
		s.files = slices.Concat(s.files, s.find(path.Join(root, spec)), s.find(path.Join(root, "public", spec)))
	}
	s.unknown = s.unknown || !s.found()
}

func (s *search) bare(spec string) {
	s.applyCompilerPaths(spec)
	for _, root := range s.scope.moduleRoots {
		s.files = append(s.files, s.find(path.Join(root, spec))...)
	}
	for _, name := range s.scope.moduleFolders {
		for dir := range lang.Upward(s.dir) {
			s.files = append(s.files, s.find(path.Join(dir, name, spec))...)
		}
	}
	if strings.HasPrefix(spec, "#") {
		s.subpathImport(spec)
	} else {
		s.named(spec)
	}
}

// applyCompilerPaths uses the nearest folder whose settings find the import.
func (s *search) applyCompilerPaths(spec string) {
	for dir := range lang.Upward(s.dir) {
		found := false
		for _, config := range s.compilersAt(dir) {
			before := len(s.files)
			for _, p := range config.candidates(spec) {
				if s.strict && len(s.files) > before {
					break
				}
				if p == path.Join(config.baseURL, spec) {
					// Every bare import leads here, so a miss says nothing.
					found = found || len(s.find(p)) > 0
					s.files = append(s.files, s.find(p)...)
				} else if s.try(p) {
					found = true
				}
			}
		}
		if found {
			return
		}
	}
}

// subpathImport resolves "#name" by the "imports" of a manifest above.
func (s *search) subpathImport(spec string) {
	for m := range s.manifestsAbove(s.dir) {
		entries := m.subpath(m.fields["imports"], spec)
		for _, e := range entries {
			if lang.IsRelative(e.path) {
				s.unknown = !s.try(path.Join(m.dir, e.path)) && !isRepeatCondition(e.condition) || s.unknown
			} else {
				s.redirect(e.path)
			}
		}
		if len(entries) > 0 {
			return
		}
	}
	s.unknown = s.unknown || !s.found()
}

// redirect adds what another bare import stands for. Aliases apply only once.
func (s *search) redirect(spec string) {
	if s.redirects++; s.redirects > maxRedirects {
		s.unknown = true
		return
	}
	if hasRuntimeScheme(spec) {
		s.standard = true
		return
	}
	other := search{resolver: s.resolver, dir: s.dir, scope: s.scope, find: s.find, filesOnly: s.filesOnly, redirects: s.redirects}
	other.bare(spec)
	s.files = append(s.files, other.files...)
	s.standard, s.unknown, s.redirects = s.standard || other.standard, s.unknown || other.unknown, other.redirects
	if s.outside == "" {
		s.outside = other.outside
	}
}

// named resolves an import that starts with the name of a package.
func (s *search) named(spec string) {
	name, subpath := splitPackage(spec)
	if isNodeModule(spec) {
		s.standard = true
		// A bundler prefers an installed package, such as "buffer" or "events".
		if s.outside == "" && s.declared(s.dir, name) {
			s.outside = name
		}
		return
	}
	if !isPackageName(name) {
		s.unknown = s.unknown || len(s.files) == 0 && s.outside == ""
		return
	}
	if m := s.owner(s.dir); m != nil && m.name() == name && !m.declares(name) {
		s.inPackage(m.dir, subpath)
		s.unknown = s.unknown || !s.found()
		if m.fields["exports"].Exists() {
			return
		}
	}
	aliased := s.found()
	if s.strict && s.isUnlinked(name) {
		s.undeclared = true
		return
	}
	local := s.installedPackage(name, subpath)
	s.undeclared = s.undeclared || local && !s.strict && !s.declared(s.dir, name)
	switch {
	case s.outside != "":
	case local, s.declared(s.dir, name):
		s.outside = name
	case !aliased && !s.filesOnly:
		s.outside = name
		s.unknown = s.unknown || len(s.files) == 0 && !s.installed(s.dir, name)
	}
}

// installedPackage adds the files of a package if it is in the tree, and
// reports whether it is.
func (s *search) installedPackage(name, subpath string) bool {
	dirs, certain := s.localPackages(s.dir, name)
	for _, dir := range dirs {
		if s.tree.IsFile(dir) {
			s.files = append(s.files, dir) // a packed copy
		} else {
			s.inPackage(dir, subpath)
		}
	}
	s.unknown = s.unknown || certain && len(s.files) == 0 && !s.mayBeSubmodule(name, dirs)
	return len(dirs) > 0
}

func (s *search) inPackage(dir, subpath string) {
	m := s.manifest(dir)
	if m == nil {
		s.try(path.Join(dir, subpath))
		return
	}
	if strings.Contains(subpath, "*") {
		s.try(path.Join(dir, subpath))
		for _, e := range m.subpath(m.fields["exports"], subpath) {
			s.try(path.Join(dir, e.path))
		}
		s.files = append(s.files, s.packageSources(dir)...)
		return
	}
	entries := m.entries(subpath)
	if len(entries) == 0 {
		if s.try(path.Join(dir, subpath)) {
			return
		}
		// Some packages are published from their output folder.
		entries = []entry{{path.Join("dist", subpath), "default"}}
	}
	files, guessed := s.enter(m, entries)
	s.files, s.guessed = append(s.files, files...), s.guessed || guessed
}

// addBrowserTwins adds what the "browser" table of a manifest swaps in.
func (s *search) addBrowserTwins(spec string) {
	swap := func(m *manifest, replaced func(key string) bool) {
		if m == nil || m.fields["browser"].Type != gjson.JSON {
			return
		}
		for key, twin := range m.fields["browser"].ForEach {
			if twin.Str != "" && replaced(key.Str) {
				s.files = append(s.files, s.probe(path.Join(m.dir, twin.Str))...)
			}
		}
	}
	swap(s.owner(s.dir), func(key string) bool { return key == spec && !lang.IsRelative(spec) })
	for _, file := range s.files {
		m := s.owner(path.Dir(file))
		swap(m, func(key string) bool { return slices.Contains(s.probe(path.Join(m.dir, key)), file) })
	}
}

// setting adds what a path or module name in a settings file stands for, and
// reports whether there is anything.
func (s *search) setting(base, text string) bool {
	text = strings.TrimPrefix(text, "file://")
	if strings.HasPrefix(text, static.Root) || strings.HasPrefix(text, "/") || lang.IsRelative(text) {
		return s.try(place(base, text))
	}
	if files := s.find(path.Join(base, text)); len(files) > 0 {
		s.files = append(s.files, files...)
		if name, _ := splitPackage(text); !s.declared(s.dir, name) {
			return true
		}
	}
	s.redirect(text)
	return true
}
