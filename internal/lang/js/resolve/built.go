package resolve

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
)

var (
	isOutputFolder = lang.Words("dist build lib out output .output es esm cjs umd distribution compiled")
	// Below an output folder, these name a format rather than a source folder.
	isFormat = lang.Words("es esm cjs mjs umd commonjs module modern legacy types dts lib src min prod dev production development")
)

// builtFrom returns the sources that a path in an output folder is compiled
// from, where the compiler's settings or the same name in src tell.
func (r *resolver) builtFrom(p string, find func(string) []string) []string {
	p = path.Clean(p)
	m := r.owner(path.Dir(p))
	if m == nil {
		return nil
	}
	var files []string
	try := func(root, rest string) {
		if isCode(rest) {
			rest = stem(rest)
		}
		for _, file := range find(path.Join(root, rest)) {
			if isRunnable(file) || isDeclaration(p) {
				files = append(files, file)
			}
		}
	}
	for _, config := range r.compilersAt(m.dir) {
		for _, out := range config.outDirs {
			if out == m.dir || !lang.Within(p, out) {
				continue
			}
			// Without rootDir, output starts at the folder common to all inputs.
			roots := append([]string{path.Join(m.dir, "src"), m.dir}, config.includeDirs...)
			if config.rootDir != "" {
				roots = []string{config.rootDir}
			}
			for _, root := range roots {
				try(root, below(p, out))
			}
		}
	}
	first, rest, _ := strings.Cut(below(p, m.dir), "/")
	for more := isOutputFolder(first); more && len(files) == 0; more = isFormat(first) {
		for _, name := range []string{rest, withoutFormat(rest)} {
			try(path.Join(m.dir, "src"), name)
			try(path.Join(m.dir, "source"), name)
		}
		first, rest, _ = strings.Cut(rest, "/")
	}
	return files
}

// withoutFormat turns "index.esm.js" into "index.js".
func withoutFormat(file string) string {
	if bare := stem(file); isFormat(strings.TrimPrefix(path.Ext(bare), ".")) {
		return stem(bare) + file[len(bare):]
	}
	return file
}

// outputOwner returns the package whose build writes the path p, or nil. Only
// a folder that the tree lacks counts: lib often holds sources.
func (r *resolver) outputOwner(p string) *manifest {
	p = path.Clean(p)
	m := r.owner(path.Dir(p))
	if m == nil {
		return nil
	}
	if first, _, _ := strings.Cut(below(p, m.dir), "/"); isOutputFolder(first) && !r.tree.IsDir(path.Join(m.dir, first)) {
		return m
	}
	for _, config := range r.compilersAt(m.dir) {
		if slices.ContainsFunc(config.outDirs, func(out string) bool { return lang.Within(p, out) && !r.tree.IsDir(out) }) {
			return m
		}
	}
	return nil
}

// packageSources returns the code of the package in dir, without its tests,
// its settings and the packages inside it.
func (r *resolver) packageSources(dir string) []string {
	if r.strict {
		return nil
	}
	return remember(r.sources, dir, func() []string {
		var files []string
		for file := range r.tree.Under(dir) {
			name := below(file, dir)
			if !isCode(name) || hasTestSuffix(name) || isSettingsName(name) || isTestOnly(name) {
				continue
			}
			if m := r.owner(path.Dir(file)); m == nil || lang.Within(dir, m.dir) {
				files = append(files, file)
			}
		}
		return slices.Clip(files)
	})
}

// isTestOnly reports whether a path within a package lies among its tests. A
// folder such as src/test may be something that the package exports.
func isTestOnly(name string) bool {
	first, _, nested := strings.Cut(name, "/")
	return nested && isTestFolder(first) || inFolder(name, func(folder string) bool {
		return folder == "__tests__" || folder == "__mocks__" || folder == "node_modules"
	})
}
