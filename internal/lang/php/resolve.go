package php

import (
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
)

// space holds all names of the repository, since any package may be loaded beside any other.
const space = "php"

// ofClass starts the Spec of an import that is a class, and no path.
const ofClass = `\`

type resolver struct {
	tree lang.Tree
	// files lists all that is no test, once a pattern has asked for it.
	files     []string
	patterns  map[string][]lang.Target
	manifests map[string]*manifest
	homes     map[string]*home
}

func newResolver(tree lang.Tree) lang.Resolver {
	return &resolver{tree: tree, patterns: map[string][]lang.Target{}, manifests: map[string]*manifest{}, homes: map[string]*home{}}
}

func (r *resolver) Resolve(file string, head *lang.Head) *lang.Placement {
	place := &lang.Placement{Project: ".", Space: space, Suite: r.suite(file, head)}
	for dir := range lang.Upward(path.Dir(file)) {
		if r.tree.IsFile(path.Join(dir, "composer.json")) {
			place.Project = dir
		}
	}
	for _, imp := range head.Imports {
		var resolved lang.Resolution
		switch {
		case imp.Kind == lang.Module && strings.HasPrefix(imp.Spec, ofClass):
			resolved = r.class(imp.Spec[len(ofClass):])
		case strings.HasSuffix(imp.Spec, "vendor/autoload.php"):
			resolved.Package, resolved.Targets = "composer", spare(r.preloaded(path.Dir(file)))
		case imp.Kind == lang.Module:
			resolved.Targets = r.include(file, imp.Spec)
		case imp.Kind == lang.Pattern && strings.HasPrefix(imp.Spec, here):
			resolved.Targets = r.match(path.Join(path.Dir(file), imp.Spec))
		case imp.Kind == lang.Pattern:
			resolved.Targets = r.match("*" + strings.TrimLeft(imp.Spec, "*/"))
		}
		// What a file such as a.inc uses is not known, since it is not read as PHP.
		resolved.Unknown = slices.ContainsFunc(resolved.Targets, func(t lang.Target) bool { return !isSource(path.Ext(t.File)) })
		place.Imports = append(place.Imports, resolved)
	}
	return place
}

func spare(targets []lang.Target) []lang.Target {
	for i := range targets {
		targets[i].Spare = true
	}
	return targets
}

// include finds a file. Unless its path starts here, any folder may be on the include path.
func (r *resolver) include(from, spec string) (targets []lang.Target) {
	beside := r.tree.Real(path.Join(path.Dir(from), spec))
	if r.tree.IsFile(beside) {
		targets = append(targets, lang.Target{File: beside})
	}
	for _, file := range r.tree.Named(path.Base(spec)) {
		if file != beside && !strings.HasPrefix(spec, here) && strings.HasSuffix("/"+file, "/"+spec) {
			targets = append(targets, lang.Target{File: r.tree.Real(file), Spare: r.tree.IsFile(beside)})
		}
	}
	return targets
}

func (r *resolver) match(pattern string) []lang.Target {
	if r.files == nil {
		r.files = []string{}
		for file := range r.tree.Under(".") {
			if isIncluded(path.Ext(file)) && !strings.HasSuffix(file, "Test.php") {
				r.files = append(r.files, file)
			}
		}
	}
	targets, known := r.patterns[pattern]
	if !known {
		for _, file := range r.files {
			if lang.Match(pattern, file) {
				targets = append(targets, lang.Target{File: file})
			}
		}
		r.patterns[pattern] = targets
	}
	return targets
}

var (
	isIncluded = lang.Words(`.inc .php .phtml`)
	isSource   = lang.Words(extensions)
)

// class finds for the map the file of a class, by PSR-4 or else by the end of its path.
func (r *resolver) class(full string) (resolved lang.Resolution) {
	name := strings.ReplaceAll(full, `\`, "/") + ".php"
	if len(r.tree.Named(path.Base(name))) == 0 && !strings.Contains(name, "/") {
		// PSR-0 takes an underscore for a folder.
		name = strings.ReplaceAll(name, "_", "/")
	}
	files := r.tree.Named(path.Base(name))
	for _, file := range files {
		dir, _, _ := flat.Nearest(r.tree, path.Dir(file), func(name string) bool { return name == "composer.json" })
		if r.manifest(dir).places(full, strings.TrimPrefix(file, dir+"/")) {
			resolved.Targets = append(resolved.Targets, lang.Target{File: file})
		}
	}
	vendor, _, isQualified := strings.Cut(name, "/")
	if len(resolved.Targets) == 0 && !isBuiltIn(full) {
		for _, file := range files {
			if strings.HasSuffix(strings.ToLower("/"+file), strings.ToLower("/"+name)) {
				resolved.Targets = append(resolved.Targets, lang.Target{File: file})
			}
		}
	}
	if resolved.Standard = len(resolved.Targets) == 0 && !isQualified; len(resolved.Targets) == 0 && isQualified {
		resolved.Package = vendor
	}
	return resolved
}

// These of PHP's own classes often have a namesake in a project.
var isBuiltIn = lang.Words(`Attribute Closure DateTime DateTimeImmutable Error ErrorException Exception Generator InvalidArgumentException
	Iterator LogicException OutOfBoundsException RuntimeException Throwable UnexpectedValueException`)

// A manifest is a composer.json.
type manifest struct {
	Name string   `json:"name"`
	Main autoload `json:"autoload"`
	Dev  autoload `json:"autoload-dev"`
	text string
}

type autoload struct {
	// Each folder of PSR4 is a string, or a list of them.
	PSR4  map[string]any `json:"psr-4"`
	Files []string       `json:"files"`
}

func (r *resolver) manifest(dir string) *manifest {
	m := r.manifests[dir]
	if m == nil {
		m = &manifest{}
		m.text, _ = r.tree.Read(path.Join(dir, "composer.json"))
		_ = json.Unmarshal([]byte(m.text), m)
		r.manifests[dir] = m
	}
	return m
}

// places reports whether PSR-4 puts a class in a file.
func (m *manifest) places(class, file string) bool {
	for _, rules := range []map[string]any{m.Main.PSR4, m.Dev.PSR4} {
		for prefix, value := range rules {
			dirs, _ := value.([]any)
			rest, ok := strings.CutPrefix(class, prefix)
			if ok && slices.ContainsFunc(append([]any{value}, dirs...), func(dir any) bool {
				text, isText := dir.(string)
				return isText && path.Join(text, strings.ReplaceAll(rest, `\`, "/")+".php") == file
			}) {
				return true
			}
		}
	}
	return false
}

// preloaded returns what Composer includes for the code in a folder: the files of
// the packages around it, and of those in the repository that they require.
func (r *resolver) preloaded(from string) (targets []lang.Target) {
	var around []string
	for dir := range lang.Upward(from) {
		if r.tree.IsFile(path.Join(dir, "composer.json")) {
			around = append(around, dir)
		}
	}
	for _, dir := range flat.Closure(around, r.required) {
		m := r.manifest(dir)
		for _, file := range slices.Concat(m.Main.Files, m.Dev.Files) {
			if file = path.Join(dir, file); r.tree.IsFile(file) {
				targets = append(targets, lang.Target{File: file})
			}
		}
	}
	return targets
}

func (r *resolver) required(by string) (dirs []string) {
	for _, file := range r.tree.Named("composer.json") {
		if name := r.manifest(path.Dir(file)).Name; name != "" && strings.Contains(r.manifest(by).text, `"`+name+`"`) {
			dirs = append(dirs, path.Dir(file))
		}
	}
	return dirs
}

// A home is a folder that PHPUnit starts in.
type home struct {
	settings *Settings
	loads    []lang.Target
}

func (r *resolver) home(dir string) *home {
	if h := r.homes[dir]; h != nil {
		return h
	}
	var text string
	for _, name := range slices.Backward(SettingsNames()) {
		if found, ok := r.tree.Read(path.Join(dir, name)); ok {
			text = found
		}
	}
	h := &home{settings: ReadSettings(text), loads: r.preloaded(dir)}
	files := []string{h.settings.Bootstrap, "tests/Pest.php"}
	for _, suite := range h.settings.Suites {
		files = append(files, suite.Bootstrap)
	}
	if text == "" {
		// The command line may name one.
		files = append(files, "bootstrap.php", "tests/bootstrap.php", "test/bootstrap.php")
	}
	for _, file := range files {
		if file = path.Join(dir, file); r.tree.IsFile(file) {
			h.loads = append(h.loads, lang.Target{File: file})
		}
	}
	r.homes[dir] = h
	return h
}

// suite returns nil unless PHPUnit collects the file, or would if it were given its folder.
func (r *resolver) suite(file string, head *lang.Head) *lang.Suite {
	if head.Flags&(lang.HasTests|lang.Broken) == 0 || strings.Contains("/"+file, "/vendor/") {
		return nil
	}
	dir, _, found := flat.Nearest(r.tree, path.Dir(file), func(name string) bool { return slices.Contains(SettingsNames(), name) })
	if !found {
		dir, _, _ = flat.Nearest(r.tree, path.Dir(file), func(name string) bool { return name == "composer.json" })
	}
	h, rel := r.home(dir), strings.TrimPrefix(file, dir+"/")
	collected, excluded := h.settings.Collects(rel)
	isNamed := strings.HasSuffix(file, "Test.php") || path.Ext(file) == ".phpt"
	if !collected && (excluded || !isNamed || lang.InFixtureFolder(strings.ToLower(rel)) || len(h.settings.Suites) > 0 && !lang.InTestFolder(strings.ToLower(rel))) {
		return nil
	}
	return &lang.Suite{Runner: "phpunit", Dir: dir, Loads: h.loads}
}

func (r *resolver) Role(file string) lang.Role {
	if name := path.Base(file); name == "composer.json" || name == "composer.lock" || slices.Contains(SettingsNames(), name) {
		return lang.Role{Kind: lang.Settings, Dir: path.Dir(file)}
	}
	return lang.Role{}
}
