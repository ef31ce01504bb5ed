package resolve

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
)

// meant returns those files of a finished search that the import's author
// meant: what the first rule that applies finds, if need be by guessing. A rule may
// find several, such as a file and its declarations, or one for each platform.
func (s *search) meant(spec string) []string {
	if len(distinct(s.files)) < 2 && !s.undeclared {
		return s.files
	}
	strict := *s.resolver
	strict.strict, strict.probed = true, s.probedStrictly
	t := search{resolver: &strict, dir: s.dir, scope: s.scope, find: strict.probe, filesOnly: true}
	if plain := withoutQuery(spec); lang.IsRelative(plain) {
		t.relative(join(t.dir, plain))
	} else {
		t.applyCompilerPaths(plain)
	}
	if len(t.files) == 0 {
		t.applyAliases(spec)
	}
	if len(t.files) == 0 {
		t.run(spec)
	}
	if len(t.files) == 0 && !t.undeclared {
		return s.files // a guess is all there is
	}
	// Tools that try such an extension at all try it after those of code.
	isOptional := func(file string) bool { return isOptionalExtension(path.Ext(file)) && path.Ext(file) != path.Ext(spec) }
	if sure := slices.DeleteFunc(slices.Clone(t.files), isOptional); slices.ContainsFunc(sure, isRunnable) {
		return sure
	}
	return t.files
}

// isUnlinked reports whether a package of the workspace is out of the importer's
// reach. pnpm links only what is declared, unless it is told to hoist.
func (s *search) isUnlinked(name string) bool {
	// Settings that cannot be read may hold an alias for it.
	if s.declared(s.dir, name) || slices.ContainsFunc(s.scope.runs, func(run *run) bool { return run.partial }) {
		return false
	}
	for dir := range lang.Upward(s.dir) {
		if workspace, ok := s.tree.Read(path.Join(dir, "pnpm-workspace.yaml")); ok {
			npmrc, _ := s.tree.Read(path.Join(dir, ".npmrc"))
			return !strings.Contains(strings.ToLower(workspace+npmrc), "hoist")
		}
	}
	return false
}
