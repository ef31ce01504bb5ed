package dart

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
)

// Manifest is the name of a package's manifest.
const Manifest = "pubspec.yaml"

type resolver struct {
	tree lang.Tree
	// packages holds the folders of the repository's packages by name, once one is asked for.
	packages map[string][]string
}

func newResolver(tree lang.Tree) lang.Resolver { return &resolver{tree: tree} }

func (r *resolver) Resolve(file string, head *lang.Head) *lang.Placement {
	dir, _, _ := flat.Nearest(r.tree, path.Dir(file), func(name string) bool { return name == Manifest })
	place := &lang.Placement{Project: dir, Space: "dart", Suite: r.suite(file, dir, head)}
	for _, imp := range head.Imports {
		resolved := r.resolve(file, dir, imp.Spec)
		switch {
		case imp.Kind == lang.Mention:
			resolved = lang.Resolution{Targets: append(resolved.Targets, r.mentioned(dir, imp.Spec)...)}
		case imp.Name == ofPart:
			// A part that is generated has its library's imports, and no others.
			resolved.Unknown = false
		}
		place.Imports = append(place.Imports, resolved)
	}
	return place
}

func (r *resolver) resolve(from, home, uri string) (resolved lang.Resolution) {
	if decoded, err := url.PathUnescape(uri); err == nil {
		uri = decoded
	}
	var files []string
	switch rest, isPackage := strings.CutPrefix(uri, "package:"); {
	case strings.HasPrefix(uri, "dart:"):
		return lang.Resolution{Standard: true}
	case isPackage:
		name, file, _ := strings.Cut(rest, "/")
		dirs := r.named(name)
		if len(dirs) == 0 {
			// A package whose name cannot be read may have any.
			dirs = slices.DeleteFunc(slices.Clone(r.named("")), func(dir string) bool { return !r.tree.IsFile(path.Join(dir, "lib", file)) })
		}
		if len(dirs) == 0 {
			// Flutter once generated translations into this package.
			return lang.Resolution{Package: name, Unknown: name == "flutter_gen"}
		} else if slices.Contains(dirs, home) {
			dirs = []string{home}
		}
		for _, dir := range dirs {
			files = append(files, path.Join(dir, "lib", file))
		}
	case lang.Within(from, path.Join(home, "lib")):
		// It is relative to a package: URI, and so cannot leave lib.
		lib := path.Join(home, "lib")
		if !path.IsAbs(uri) {
			uri = path.Join("/", strings.TrimPrefix(path.Dir(from), lib), uri)
		}
		files = []string{path.Join(lib, uri)}
	default:
		files = []string{path.Join(path.Dir(from), uri)}
	}
	for _, file := range files {
		if file = r.tree.Real(file); r.tree.IsFile(file) {
			resolved.Targets = append(resolved.Targets, lang.Target{File: file})
		}
	}
	resolved.Unknown = len(resolved.Targets) == 0
	return resolved
}

// mentioned returns the files of a package whose paths may end with a string.
func (r *resolver) mentioned(home, text string) (targets []lang.Target) {
	pattern, files := "*/"+strings.TrimLeft(text, "./*"), r.tree.Named(path.Base(text))
	if strings.Contains(path.Base(text), "*") && strings.Contains(text, "/") {
		files = slices.Collect(r.tree.Under(home))
	}
	for _, file := range files {
		if lang.Match(pattern, "/"+file) && (lang.Within(file, home) || strings.HasPrefix(text, "../")) {
			targets = append(targets, lang.Target{File: file, Spare: true})
		}
	}
	return targets
}

// named returns the packages that have a name. Any of them may be meant, by a
// path, a workspace or an override that git ignores.
func (r *resolver) named(name string) []string {
	if r.packages == nil {
		r.packages = map[string][]string{}
		for _, file := range r.tree.Named(Manifest) {
			text, _ := r.tree.Read(file)
			r.packages[setting(text, "name")] = append(r.packages[setting(text, "name")], path.Dir(file))
		}
	}
	return r.packages[name]
}

// setting returns the value of a key at the top of a YAML file, if it is on the key's line.
func setting(text, key string) string {
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		if name, value, _ := strings.Cut(line, ":"); strings.Trim(strings.TrimRight(name, " "), `"'`) == key {
			value, _, _ = strings.Cut(value, " #")
			return strings.Trim(strings.TrimSpace(value), `"'`)
		}
	}
	return ""
}

// IsFlutter reports whether a manifest depends on Flutter's SDK.
func IsFlutter(manifest string) bool {
	for line := range strings.Lines(manifest) {
		line, _, _ = strings.Cut(line, "#")
		if _, value, ok := strings.Cut(line, "sdk:"); ok && strings.Trim(value, "\"'} \t\r\n") == "flutter" {
			return true
		}
	}
	return false
}

// suite returns nil unless a runner collects the file.
func (r *resolver) suite(file, dir string, head *lang.Head) *lang.Suite {
	top, _, _ := strings.Cut(strings.TrimPrefix(file, dir+"/"), "/")
	settings, _ := r.tree.Read(path.Join(dir, "dart_test.yaml"))
	pattern, name := setting(settings, "filename"), path.Base(file)
	isNamed := strings.HasSuffix(name, "_test.dart") && pattern == "" || head.Flags&lang.HasTests != 0 && (lang.Match(pattern, name) || strings.ContainsAny(pattern, "{[?"))
	if !isNamed || top != "test" && top != "integration_test" && (head.Flags&lang.HasTests == 0 || !strings.Contains(settings, top)) {
		return nil
	}
	suite := &lang.Suite{Runner: "dart", Dir: dir}
	if manifest, _ := r.tree.Read(path.Join(dir, Manifest)); IsFlutter(manifest) {
		suite.Runner = "flutter"
	}
	_, config, _ := flat.Nearest(r.tree, path.Dir(file), func(name string) bool { return name == "flutter_test_config.dart" })
	for _, first := range []string{config, path.Join(dir, "hook/build.dart")} {
		if first != "" && r.tree.IsFile(first) {
			suite.Loads = append(suite.Loads, lang.Target{File: first})
		}
	}
	return suite
}

var isSettings = lang.Words(`.fvmrc build.yaml dart_test.yaml l10n.yaml pubspec.lock pubspec.yaml pubspec_overrides.yaml`)

func (r *resolver) Role(file string) lang.Role {
	// Other tools have a build.yaml too.
	if isSettings(path.Base(file)) && (path.Base(file) == Manifest || r.tree.IsFile(path.Join(path.Dir(file), Manifest))) {
		return lang.Role{Kind: lang.Settings, Dir: path.Dir(file)}
	}
	return lang.Role{}
}
