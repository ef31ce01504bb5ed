package rust

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/rust/cargo"
)

type resolver struct {
	tree      lang.Tree
	manifests map[string]*cargo.Manifest
	packages  map[string]*pkg
	loose     *pkg
}

func newResolver(tree lang.Tree) lang.Resolver {
	loose := &pkg{dir: ".", Manifest: cargo.Parse(`package.name = "with no manifest"`)}
	return &resolver{tree, map[string]*cargo.Manifest{}, map[string]*pkg{}, loose}
}

// A source is a file in its package.
type source struct {
	*resolver
	*pkg
	file   string
	target cargo.Target
	// spaces holds those in which a name is sought if no file is known to declare it.
	spaces []lang.Target
}

func (r *resolver) source(file string) *source {
	s := &source{resolver: r, pkg: r.link(r.packageOf(file)), file: file}
	s.target = s.TargetOf(strings.TrimPrefix(file, s.dir+"/"))
	return s
}

func (s *source) own() string { return s.space(s.target.Kind) }

// unit is the space, but for the root of an integration test, which is built by itself.
func (s *source) unit() string {
	if s.target.Kind == cargo.Test && s.target.Name != "" {
		return "the test " + s.file
	}
	return s.own()
}

// testRoots returns the units of the integration tests that the file may be a module of.
func (s *source) testRoots() (units []string) {
	for dir := path.Dir(s.file); dir != s.dir && dir != "."; dir = path.Dir(dir) {
		if root := path.Join(dir, "main.rs"); s.tree.IsFile(root) {
			return []string{s.source(root).unit()}
		}
		names, _ := s.tree.List(dir)
		for _, name := range names {
			if other := s.source(path.Join(dir, name)); path.Ext(name) == ".rs" && other.target.Name != "" {
				units = append(units, other.unit())
			}
		}
	}
	return units
}

func (r *resolver) Resolve(file string, head *lang.Head) *lang.Placement {
	s := r.source(file)
	place := &lang.Placement{Project: s.dir, Space: s.own(), Unit: s.unit(), Needs: []string{s.own(), s.space(cargo.Build)}}
	if s.target.Kind == cargo.Test {
		place.Needs = append(place.Needs, s.space(cargo.Bin))
		if s.target.Name == "" && head.Flags&lang.HasTests != 0 {
			place.Needs = append(place.Needs, s.testRoots()...)
		}
	}
	spaces, visible := []string{s.own()}, r.needs(s.pkg)
	for _, p := range visible {
		place.Needs = append(place.Needs, p.space(cargo.Source))
	}
	// What a procedural macro writes is compiled in the crates that use it.
	if s.Lib != nil && s.Lib.ProcMacro {
		visible = r.allPackages()
	}
	for _, p := range visible {
		spaces = append(spaces, p.space(cargo.Source))
	}
	for _, imp := range head.Imports {
		if other := s.beside(imp.Spec); imp.Kind == lang.Program && imp.Name != "" && other != "" {
			spaces, place.Needs = append(spaces, r.source(other).own()), append(place.Needs, r.source(other).unit())
		}
	}
	for _, space := range slices.Compact(slices.Sorted(slices.Values(spaces))) {
		s.spaces = append(s.spaces, lang.Target{Space: space})
	}
	place.Needs = slices.Compact(slices.Sorted(slices.Values(place.Needs)))
	for _, imp := range head.Imports {
		place.Imports = append(place.Imports, s.resolve(imp))
	}
	if s.isTested(head) {
		place.Suite = &lang.Suite{Runner: "cargo", Dir: s.dir}
	}
	return place
}

func (s *source) isTested(head *lang.Head) bool {
	if s.pkg == s.loose || lang.InFixtureFolder(s.file) || s.target.Section.Test != nil && !*s.target.Section.Test {
		return false
	}
	switch s.target.Kind {
	case cargo.Test:
		return head.Flags&lang.HasTests != 0 || s.target.Name != "" || head.Flags&lang.Doubtful == 0 && !strings.Contains(s.file, "/ui/")
	case cargo.Source, cargo.Bin:
		return head.Flags&lang.HasTests != 0 || strings.Contains(path.Base(s.file), "test") || lang.InTestFolder(strings.TrimPrefix(s.file, s.dir))
	}
	return head.Flags&lang.HasTests != 0 && s.target.Section.Test != nil
}

// beside returns the file at a path from this one's folder, or "".
func (s *source) beside(spec string) string {
	if file := s.tree.Real(path.Join(path.Dir(s.file), spec)); s.tree.IsFile(file) {
		return file
	}
	return ""
}

func (s *source) resolve(imp lang.Import) (resolved lang.Resolution) {
	switch {
	case imp.Kind == lang.Embed:
		// A file that is gone must still lead to those that name it.
		resolved.Targets = []lang.Target{{File: s.tree.Real(path.Join(path.Dir(s.file), imp.Spec))}}
	case imp.Kind == lang.Program && s.beside(imp.Spec) != "":
		resolved.Targets = []lang.Target{{File: s.beside(imp.Spec)}}
	case imp.Kind == lang.Base:
		return s.resolveTrait(strings.Split(imp.Spec, "::"))
	case imp.Kind != lang.Module:
	case imp.Spec == anywhere:
		resolved.Targets = s.spaces
	case imp.Spec == ownPrograms, imp.Spec == allPrograms:
		packages := []*pkg{s.pkg}
		if imp.Spec == allPrograms {
			packages = s.allPackages()
		}
		for _, p := range packages {
			resolved.Targets = append(resolved.Targets, lang.Target{Space: p.space(cargo.Source)}, lang.Target{Space: p.space(cargo.Bin)})
		}
	default:
		// A site's name may be a module's.
		parts := strings.Split(imp.Spec, "::")
		if whole := s.resolveModule(append(parts, imp.Name)); imp.Name != "" && len(whole.Targets) > 0 && whole.Targets[0].File != "" {
			return lang.Resolution{Targets: []lang.Target{{File: whole.Targets[0].File}}}
		}
		return s.resolveModule(parts)
	}
	return resolved
}

var (
	isStandard = lang.Words(`alloc core proc_macro std test`)
	// A crate may pass these on, so that they look like its own.
	isCommonTrait = lang.Words(`Add AsRef AsyncRead AsyncWrite Borrow Clone Debug Default Deref DerefMut Deserialize Deserializer Display Div Drop Eq Error Extend
		From FromIterator FromStr Future Hash Hasher Index Into IntoIterator Iterator Mul Neg Not Ord PartialEq PartialOrd Read Serialize Serializer
		Service Stream Sub TryFrom Visitor Write`)
)

// resolveTrait has a target if a trait is the repository's, so that only its code calls the methods.
func (s *source) resolveTrait(parts []string) lang.Resolution {
	if last := len(parts) - 1; last > 0 && !isCommonTrait(parts[last]) {
		if found := s.resolveModule(parts[:last]); len(found.Targets) > 0 && found.Targets[0].File != "" {
			return lang.Resolution{Targets: []lang.Target{{File: found.Targets[0].File, Spare: true}}}
		}
	}
	return lang.Resolution{}
}

// resolveModule puts first the file of a module, if the layout shows it, and then the spaces where its names may be declared.
func (s *source) resolveModule(parts []string) (resolved lang.Resolution) {
	head, rest, file := parts[0], parts[1:], s.file
	resolved.Targets = s.spaces
	switch crates := s.crates[head]; {
	case head == "crate":
		file = s.root()
	case head == "self":
	case head == "super", s.child(s.file, head) != "":
		rest = parts
	case len(crates) > 0:
		if resolved.Targets, file = nil, path.Join(crates[0].dir, crates[0].LibPath()); len(crates) > 1 {
			file = ""
		}
		for _, p := range s.builtWith(crates...) {
			resolved.Targets = append(resolved.Targets, lang.Target{Space: p.space(cargo.Source)})
		}
	case isStandard(head):
		return lang.Resolution{Standard: true}
	case s.outside[head]:
		return lang.Resolution{Package: head}
	default:
		return resolved
	}
	for _, part := range rest {
		if part == "super" {
			file = s.parent(file)
		} else if file != "" {
			file = s.child(file, part)
		}
	}
	if s.tree.IsFile(file) {
		resolved.Targets = append([]lang.Target{{File: file, Space: s.source(file).own()}}, resolved.Targets...)
	}
	return resolved
}

// root returns the root of the file's crate, or "" if there could be several.
func (s *source) root() string {
	if s.isRoot(s.file) {
		return s.file
	}
	lib, main := path.Join(s.dir, s.LibPath()), path.Join(s.dir, "src/main.rs")
	switch {
	case s.target.Kind != cargo.Source:
		return ""
	case s.tree.IsFile(lib):
		// A module of the binary alone, whose names the library lacks, is served by the spaces.
		return lib
	}
	return main
}

func (s *source) isRoot(file string) bool {
	other := s.source(file)
	rel := strings.TrimPrefix(file, other.dir+"/")
	return rel == other.LibPath() || rel == "src/main.rs" || other.target.Name != "" || other.target.Kind == cargo.Build
}

// child returns the file of a module that another's file declares, or "".
func (s *source) child(file, name string) string {
	dir := strings.TrimSuffix(file, ".rs")
	if path.Base(file) == "mod.rs" || s.isRoot(file) {
		dir = path.Dir(file)
	}
	return s.moduleAt(path.Join(dir, name))
}

func (s *source) moduleAt(dir string) string {
	for _, file := range []string{dir + ".rs", dir + "/mod.rs"} {
		if s.tree.IsFile(file) {
			return file
		}
	}
	return ""
}

func (s *source) parent(file string) string {
	if file == "" {
		return ""
	}
	dir := path.Dir(strings.TrimSuffix(file, "/mod.rs"))
	if root := s.root(); root != "" && path.Dir(root) == dir {
		return root
	}
	return s.moduleAt(dir)
}

func (r *resolver) Role(file string) lang.Role {
	switch dir, name := path.Dir(file), path.Base(file); {
	case name == cargo.FileName:
		// A feature that one package asks of another is on for all that are built with it.
		for _, p := range r.needs(r.packageOf(file)) {
			for len(p.Features) > 0 && dir != "." && !lang.Within(path.Join(p.dir, name), dir) {
				dir = path.Dir(dir)
			}
		}
		return lang.Role{Kind: lang.Settings, Dir: dir}
	case name == "Cargo.lock", name == "rust-toolchain", name == "rust-toolchain.toml":
		return lang.Role{Kind: lang.Settings, Dir: dir}
	case path.Base(dir) == ".cargo" && strings.HasPrefix(name, "config"), path.Base(dir) == ".config" && name == "nextest.toml":
		return lang.Role{Kind: lang.Settings, Dir: path.Dir(dir)}
	case path.Ext(name) == ".rs" && r.source(file).target.Kind == cargo.Build:
		return lang.Role{Kind: lang.Settings, Dir: r.source(file).dir}
	case path.Ext(name) == ".rs" && r.source(file).target.Kind == cargo.Source && r.isNative(r.packageOf(file)):
		return lang.Role{Kind: lang.Native}
	}
	return lang.Role{}
}
