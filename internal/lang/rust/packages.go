package rust

import (
	"path"
	"slices"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
	"winnow/internal/lang/rust/cargo"
)

// This file finds a repository's packages, and which depend on which.

// A pkg is a folder with a manifest that declares a package. Files with none above them share one without a name.
type pkg struct {
	dir string
	*cargo.Manifest
	// crates holds the packages of the repository by their names in code, and outside the other names.
	crates  map[string][]*pkg
	outside map[string]bool
	// built is what its library depends on directly, and needs all that its tests do, itself included.
	built []string
	needs []*pkg
}

// space names a part of the package: the names in it, and its unit.
func (p *pkg) space(kind cargo.Kind) string {
	name := p.Package.Name
	if p.dir != "." && path.Base(p.dir) != name {
		name += " in " + p.dir
	} else if p.dir != "." {
		name = p.dir
	}
	if kind == cargo.Source {
		return "the crate " + name
	}
	return "the " + string(kind) + " code of " + name
}

func (r *resolver) manifest(dir string) *cargo.Manifest {
	m, known := r.manifests[dir]
	if !known {
		if text, ok := r.tree.Read(path.Join(dir, cargo.FileName)); ok {
			m = cargo.Parse(text)
		}
		r.manifests[dir] = m
	}
	return m
}

// packageAt returns the package of a folder, or nil.
func (r *resolver) packageAt(dir string) *pkg {
	if m := r.manifest(dir); r.packages[dir] == nil && m != nil && m.Package != nil {
		r.packages[dir] = &pkg{dir: dir, Manifest: m}
	}
	return r.packages[dir]
}

func (r *resolver) packageOf(file string) *pkg {
	for dir := range lang.Upward(path.Dir(file)) {
		if p := r.packageAt(dir); p != nil {
			return p
		}
	}
	return r.loose
}

func (r *resolver) allPackages() (all []*pkg) {
	for _, file := range r.tree.Named(cargo.FileName) {
		if p := r.packageAt(path.Dir(file)); p != nil {
			all = append(all, p)
		}
	}
	return all
}

// link reads a package's dependencies. One without a path may be patched to any package of its name.
func (r *resolver) link(p *pkg) *pkg {
	if p.crates != nil {
		return p
	}
	p.crates, p.outside = map[string][]*pkg{p.LibName(): {p}}, map[string]bool{}
	for _, dep := range p.All() {
		from, isDev := p.dir, dep.Dev
		if dep.Inherited {
			from, dep = r.inherited(p.dir, dep)
		}
		found := []*pkg{r.packageAt(path.Join(from, dep.Path))}
		if dep.Path == "" || found[0] == nil {
			found = slices.DeleteFunc(r.allPackages(), func(other *pkg) bool { return other.Package.Name != dep.Package })
		}
		p.outside[cargo.CrateName(dep.Key)] = len(found) == 0
		for _, other := range found {
			name := cargo.CrateName(dep.Key)
			if dep.Key == dep.Package {
				name = other.LibName()
			}
			if p.crates[name] = append(p.crates[name], other); !isDev {
				p.built = append(p.built, other.dir)
			}
		}
	}
	return p
}

// inherited returns a dependency as the workspace declares it, and the workspace's folder.
func (r *resolver) inherited(dir string, dep cargo.Dependency) (string, cargo.Dependency) {
	for above := range lang.Upward(dir) {
		if m := r.manifest(above); m != nil && m.Workspace != nil {
			all := m.Workspace.List()
			if at := slices.IndexFunc(all, func(other cargo.Dependency) bool { return other.Key == dep.Key }); at >= 0 {
				return above, all[at]
			}
		}
	}
	return dir, dep
}

// builtWith returns some packages, and all that their libraries depend on.
func (r *resolver) builtWith(start ...*pkg) (all []*pkg) {
	var dirs []string
	for _, p := range start {
		dirs = append(dirs, p.dir)
	}
	for _, dir := range flat.Closure(dirs, func(dir string) []string { return r.link(r.packageAt(dir)).built }) {
		all = append(all, r.packageAt(dir))
	}
	return all
}

// needs returns the packages whose code a package's own may use.
func (r *resolver) needs(p *pkg) []*pkg {
	if p == r.loose {
		// It may be a module of any, by a path attribute.
		return append(r.allPackages(), p)
	}
	if p.needs == nil {
		var direct []*pkg
		for _, found := range r.link(p).crates {
			direct = append(direct, found...)
		}
		p.needs = r.builtWith(direct...)
	}
	return p.needs
}

// isNative reports whether a package is part of a library for other languages.
func (r *resolver) isNative(p *pkg) bool {
	exported := slices.DeleteFunc(r.allPackages(), func(other *pkg) bool {
		return !slices.ContainsFunc(other.All(), func(dep cargo.Dependency) bool { return isBinding(dep.Package) }) &&
			(other.Lib == nil || !slices.ContainsFunc(other.Lib.CrateType, isNativeKind))
	})
	return p == r.loose || slices.Contains(r.builtWith(exported...), p)
}

var (
	isBinding    = lang.Words(`cxx jni magnus napi neon pyo3 rustler uniffi wasm-bindgen`)
	isNativeKind = lang.Words(`cdylib dylib staticlib`)
)
