package resolve

import (
	"math"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"winnow/internal/lang"
	"winnow/internal/lang/js/resolve/glob"
	"winnow/internal/lang/js/resolve/static"
)

// maxExtends bounds the files that one tsconfig may extend, which ends cycles.
const maxExtends = 32

// A tsconfig is a tsconfig.json or jsconfig.json with all that it extends.
// Its folders are paths of the tree.
type tsconfig struct {
	// files is the file itself and those it extends, found or not.
	files   []string
	baseURL string
	// paths maps a pattern to its replacements, which start from baseURL, or
	// else from pathsDir.
	paths       []pathRule
	pathsDir    string
	rootDir     string
	rootDirs    []string
	outDirs     []string
	includeDirs []string
	references  []string
}

type pathRule struct {
	pattern      string
	replacements []string
}

// rank is highest for the rule that the compiler prefers.
func (p pathRule) rank() int {
	if at := strings.IndexByte(p.pattern, '*'); at >= 0 {
		return at
	}
	return math.MaxInt
}

func isTSConfigName(name string) bool {
	return strings.HasSuffix(name, ".json") && (strings.HasPrefix(name, "tsconfig") || strings.HasPrefix(name, "jsconfig"))
}

// compilersAt returns the compiler settings in a folder, and those of the same
// package that they refer to. Which of them covers a file is not worked out:
// runners pick by rules of their own.
func (r *resolver) compilersAt(dir string) []*tsconfig {
	return remember(r.compilers, dir, func() []*tsconfig {
		var configs []*tsconfig
		names, _ := r.tree.List(dir)
		for _, name := range names {
			if isTSConfigName(name) {
				configs = append(configs, r.tsconfig(path.Join(dir, name)))
			}
		}
		for _, config := range configs {
			for _, file := range config.references {
				if path.Dir(file) != dir && r.project(path.Dir(file)) == r.project(dir) {
					configs = append(configs, r.tsconfig(file))
				}
			}
		}
		return configs
	})
}

func (r *resolver) tsconfig(file string) *tsconfig {
	return remember(r.tsconfigs, file, func() *tsconfig {
		config := &tsconfig{}
		for _, reference := range r.readTSConfig(config, file).Get("references.#.path").Array() {
			target := path.Join(path.Dir(file), reference.Str)
			if !strings.HasSuffix(target, ".json") {
				target = path.Join(target, "tsconfig.json")
			}
			config.references = append(config.references, target)
		}
		return config
	})
}

// readTSConfig applies a file to config, after those that it extends.
func (r *resolver) readTSConfig(config *tsconfig, file string) gjson.Result {
	config.files = append(config.files, file)
	text, ok := r.tree.Read(file)
	if !ok || len(config.files) > maxExtends {
		return gjson.Result{}
	}
	json, _ := static.ParseJSON(text)
	dir := path.Dir(file)
	for _, base := range json.Get("extends").Array() {
		for _, extended := range r.extended(dir, base.Str) {
			r.readTSConfig(config, extended)
		}
	}

	configDir := absolute(path.Dir(config.files[0]))
	expand := func(value gjson.Result) string { return strings.Replace(value.Str, "${configDir}", configDir, 1) }
	folders := func(values gjson.Result) (dirs []string) {
		for _, value := range values.Array() {
			dirs = append(dirs, place(dir, expand(value)))
		}
		return dirs
	}
	for key, value := range json.Get("compilerOptions").ForEach {
		switch key.Str {
		case "baseUrl":
			config.baseURL = strings.Join(folders(value), "")
		case "rootDir":
			config.rootDir = strings.Join(folders(value), "")
		case "rootDirs":
			config.rootDirs = folders(value)
		case "outDir", "declarationDir":
			config.outDirs = append(config.outDirs, folders(value)...)
		case "paths":
			config.paths, config.pathsDir = nil, dir
			for pattern, replacements := range value.ForEach {
				rule := pathRule{pattern: pattern.Str}
				for _, replacement := range replacements.Array() {
					rule.replacements = append(rule.replacements, expand(replacement))
				}
				config.paths = append(config.paths, rule)
			}
			slices.SortStableFunc(config.paths, func(a, b pathRule) int { return b.rank() - a.rank() })
		}
	}
	for _, include := range folders(json.Get("include")) {
		config.includeDirs = append(config.includeDirs, glob.Base(include+"/"))
	}
	return json
}

// extended returns the files that an "extends" value names.
func (r *resolver) extended(dir, spec string) []string {
	asFile := func(p string) string {
		switch p = r.tree.Real(p); {
		case r.tree.IsFile(p), strings.HasSuffix(p, ".json"):
			return p
		case r.tree.IsDir(p) && !r.tree.IsFile(p+".json"):
			return path.Join(p, "tsconfig.json")
		}
		return p + ".json"
	}
	if _, installed, found := strings.Cut(spec, "node_modules/"); found {
		spec = installed
	}
	if strings.HasPrefix(spec, ".") {
		return []string{asFile(path.Join(dir, spec))}
	}
	name, subpath := splitPackage(spec)
	dirs, _ := r.localPackages(dir, name)
	var files []string
	for _, at := range dirs {
		target := subpath
		if m := r.manifest(at); m != nil {
			if entries := m.subpath(m.fields["exports"], subpath); len(entries) > 0 {
				target = entries[0].path
			} else if field := m.fields["tsconfig"].Str; subpath == "." && field != "" {
				target = field
			}
		}
		files = append(files, asFile(path.Join(at, target)))
	}
	return files
}

// candidates returns the paths that "paths" and "baseUrl" give a bare import,
// the compiler's choice first.
func (c *tsconfig) candidates(spec string) []string {
	base := c.baseURL
	if base == "" {
		base = c.pathsDir
	}
	var found []string
	for _, rule := range c.paths {
		if wild, ok := matchStar(rule.pattern, spec); ok || rule.pattern == spec {
			for _, replacement := range rule.replacements {
				found = append(found, place(base, strings.Replace(replacement, "*", wild, 1)))
			}
		}
	}
	if c.baseURL != "" {
		found = append(found, path.Join(c.baseURL, spec))
	}
	return found
}

// overlays returns the paths that "rootDirs" lays over p.
func (c *tsconfig) overlays(p string) []string {
	var found []string
	for _, root := range c.rootDirs {
		if lang.Within(p, root) {
			for _, other := range c.rootDirs {
				found = append(found, path.Join(other, below(p, root)))
			}
		}
	}
	return found
}

// extenders returns the folders whose compiler settings extend a file.
func (r *resolver) extenders(file string) []string {
	var dirs []string
	for other := range r.tree.Under(".") {
		if other != file && isTSConfigName(path.Base(other)) && slices.Contains(r.tsconfig(other).files, file) {
			dirs = append(dirs, path.Dir(other))
		}
	}
	return dirs
}
