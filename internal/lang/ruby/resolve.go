package ruby

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
)

// space holds all constants of the repository, since any gem may be loaded beside any other.
const space = "ruby"

type resolver struct {
	tree lang.Tree
	// files lists all Ruby files, once a pattern has asked for them.
	files    []string
	patterns map[string][]lang.Target
	homes    map[string]*home
}

func newResolver(tree lang.Tree) lang.Resolver {
	return &resolver{tree: tree, patterns: map[string][]lang.Target{}, homes: map[string]*home{}}
}

func (r *resolver) Resolve(file string, head *lang.Head) *lang.Placement {
	home := r.homeOf(path.Dir(file))
	place := &lang.Placement{Project: home.project, Space: space, Suite: r.suite(file, head)}
	for _, imp := range head.Imports {
		var resolved lang.Resolution
		switch {
		case imp.Kind == lang.Base:
			if imp.Spec == ownTests && place.Suite != nil || imp.Spec != ownTests && r.isOwn(file, imp.Spec) {
				resolved.Targets = []lang.Target{{File: file, Spare: true}}
			}
		case imp.Kind == lang.Module:
			resolved = r.require(file, imp.Spec)
		case imp.Kind == lang.Embed:
			resolved.Targets = r.templates(r.railsRoot(file))
		case imp.Spec == boot:
			root := r.railsRoot(file)
			resolved.Targets = slices.Concat(r.match(path.Join(root, "config/*")), r.match(path.Join(root, "db/*schema.rb")), r.match(path.Join(root, "db/migrate/*")))
		case imp.Spec == ownGems:
			resolved.Targets = r.gems()
		case imp.Kind == lang.Pattern && strings.HasPrefix(imp.Spec, here):
			resolved.Targets = r.match(path.Join(path.Dir(file), imp.Spec))
		case imp.Kind == lang.Pattern:
			resolved.Targets = r.match("*" + strings.TrimLeft(imp.Spec, "*/"))
		}
		place.Imports = append(place.Imports, resolved)
	}
	return place
}

var isLoadRoot = lang.Words(`app lib spec src test tests`)

// require finds a file on the load path. That is not known, so any folder may be on it.
func (r *resolver) require(from, spec string) (resolved lang.Resolution) {
	name := spec
	if !strings.HasSuffix(spec, ".rb") {
		name += ".rb"
	}
	if strings.HasPrefix(spec, here) {
		for _, name := range []string{name, spec} {
			if file := r.tree.Real(path.Join(path.Dir(from), name)); r.tree.IsFile(file) {
				return lang.Resolution{Targets: []lang.Target{{File: file}}}
			}
		}
		return resolved
	}
	var own, usual, others []lang.Target
	home := r.homeOf(path.Dir(from)).dir
	for _, file := range slices.Concat(r.tree.Named(path.Base(name)), r.tree.Named(path.Base(spec))) {
		root, ok := strings.CutSuffix("./"+strings.TrimSuffix(file, ".rb"), "/"+strings.TrimSuffix(name, ".rb"))
		switch root = path.Clean(root); {
		case !ok, path.Ext(file) == "":
		case root == home, isLoadRoot(path.Base(root)) && path.Dir(root) == home:
			own = append(own, lang.Target{File: r.tree.Real(file)})
		case path.Base(root) == "lib":
			usual = append(usual, lang.Target{File: r.tree.Real(file)})
		default:
			others = append(others, lang.Target{File: r.tree.Real(file), Spare: true})
		}
	}
	if resolved.Targets = slices.Compact(own); len(own) == 0 {
		resolved.Targets = slices.Concat(usual, others)
	}
	if len(own)+len(usual) == 0 {
		resolved.Package, _, _ = strings.Cut(spec, "/")
	}
	return resolved
}

func (r *resolver) all() []string {
	if r.files == nil {
		r.files = []string{}
		for file := range r.tree.Under(".") {
			if ext := path.Ext(file); ext == ".rb" || ext == ".rake" || ext == ".gemspec" {
				r.files = append(r.files, file)
			}
		}
	}
	return r.files
}

// match returns the files that a pattern may load. Tests are among them only if it asks for those.
func (r *resolver) match(pattern string) []lang.Target {
	targets, known := r.patterns[pattern]
	if !known {
		for _, file := range r.all() {
			name := path.Base(file)
			if (lang.Match(pattern, file) || lang.Match(pattern+".rb", file)) && path.Ext(name) != ".gemspec" && (path.Ext(name) == ".rb" || strings.HasSuffix(pattern, ".rake")) &&
				(!isTestName(name) || !lang.InTestFolder(file) || strings.Contains(path.Base(pattern), "_")) {
				targets = append(targets, lang.Target{File: file})
			}
		}
		r.patterns[pattern] = targets
	}
	return targets
}

func (r *resolver) gems() (targets []lang.Target) {
	for _, file := range r.all() {
		if name, ok := strings.CutSuffix(path.Base(file), ".gemspec"); ok {
			for _, main := range []string{name, strings.ReplaceAll(name, "-", "/")} {
				if main = path.Join(path.Dir(file), "lib", main+".rb"); r.tree.IsFile(main) {
					targets = append(targets, lang.Target{File: main})
				}
			}
		}
	}
	return targets
}

// railsRoot returns the folder of the application or the engine that a file defines.
func (r *resolver) railsRoot(file string) string {
	for dir := range lang.Upward(path.Dir(path.Dir(file))) {
		if r.tree.IsDir(path.Join(dir, "app")) || r.tree.IsDir(path.Join(dir, "config")) {
			return dir
		}
	}
	return "."
}

var isTemplate = lang.Words(`.arb .builder .erb .haml .jbuilder .rabl .slim`)

func (r *resolver) templates(root string) (targets []lang.Target) {
	for file := range r.tree.Under(path.Join(root, "app")) {
		if isTemplate(path.Ext(file)) {
			targets = append(targets, lang.Target{File: file})
		}
	}
	return targets
}

var (
	isPatchFolder = lang.Words(`core_ext core_extensions ext extensions freedom_patches initializers monkey_patches monkeypatches overrides patches`)
	isFramework   = lang.Words(`ActionController ActionDispatch ActionMailer ActionView ActiveJob ActiveModel ActiveRecord ActiveSupport MiniTest
		Minitest Net RSpec Rails Test`)
)

// isOwn reports whether a class without a base is the project's. Otherwise the file may reopen
// another's, whose objects come about without its name.
func (r *resolver) isOwn(file, class string) bool {
	names, parts := strings.Split(class, "::"), strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")
	if isCore(class) || isFramework(names[0]) && !slices.Contains(parts, "lib") || slices.ContainsFunc(parts, isPatchFolder) {
		return false
	}
	for at, part := range parts {
		if fold(part) == fold(names[0]) || at == len(parts)-1 && fold(part) == fold(names[len(names)-1]) {
			return true
		}
	}
	name := strings.ToLower(names[0])
	return len(r.tree.Named(name+".rb")) > 0
}

// A home is the folder that a runner starts in, for the files below it.
type home struct {
	dir string
	// project is the topmost folder with a manifest.
	project string
}

func isManifest(name string) bool {
	return name == "Gemfile" || name == "gems.rb" || path.Ext(name) == ".gemspec"
}

func (r *resolver) homeOf(dir string) *home {
	if h := r.homes[dir]; h != nil {
		return h
	}
	h := &home{dir: ".", project: "."}
	r.homes[dir] = h
	var found bool
	if h.dir, _, found = flat.Nearest(r.tree, dir, func(name string) bool { return isManifest(name) || name == ".rspec" }); !found {
		for above := range lang.Upward(dir) {
			if base := path.Base(above); base == "spec" || base == "test" {
				h.dir = path.Dir(above)
			}
		}
		return h
	}
	for above := range lang.Upward(h.dir) {
		if files, _ := r.tree.List(above); slices.ContainsFunc(files, isManifest) {
			h.project = above
		}
	}
	return h
}

var isSettings = lang.Words(`.rspec .rspec-local .rspec_parallel .ruby-version .simplecov Gemfile.lock Rakefile gems.locked`)

func (r *resolver) Role(file string) lang.Role {
	if name := path.Base(file); isManifest(name) || isSettings(name) {
		return lang.Role{Kind: lang.Settings, Dir: path.Dir(file)}
	}
	return lang.Role{}
}
