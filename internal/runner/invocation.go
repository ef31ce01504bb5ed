package runner

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"winnow/internal/text/ascii"

	"github.com/bmatcuk/doublestar/v4"
)

// An invocation is one way in which a package's scripts start its runner.
type invocation struct {
	env      map[string]string
	launcher []string
	flags    []string
	// specs holds the file arguments: paths, globs or filters.
	specs []string
	// settings is the settings file that the script names, relative to the root.
	settings string
	// scripted is set if the invocation was read from a script.
	scripted bool
	notes    []string
}

// invocations returns how the job's package starts the runner with the job's
// settings file: the usual ways, of which there is at least one, and those of
// scripts such as "test:integration" that name files of their own.
func (t *jsTool) invocations(j *job, m *manifest) (usual, special []invocation) {
	fits := func(inv invocation) bool {
		return inv.settings == j.config || j.config == "" && t.isDefaultSettings(j.dir, inv.settings)
	}
	tested := t.inScript(j, m, "test")
	usual = slices.DeleteFunc(slices.Clone(tested), func(inv invocation) bool { return !fits(inv) })
	var plainest []invocation
	for _, name := range slices.Sorted(maps.Keys(m.Scripts)) {
		if name == "test" || !ascii.ContainsAny(name, "test", "e2e", "spec", "unit") || ascii.ContainsAny(name, "watch", "debug", ":ui", "update", "headed", "bench") {
			continue
		}
		for _, inv := range t.inScript(j, m, name) {
			switch {
			case !fits(inv), slices.ContainsFunc(inv.flags, t.leavesTestsOut):
			case len(inv.specs) > 0:
				special = append(special, inv)
			case plainest == nil || len(inv.flags) < len(plainest[0].flags):
				plainest = []invocation{inv}
			}
		}
	}
	switch {
	case len(usual) > 0:
		return usual, special
	case len(tested) > 0 && j.config == "" && !t.hasDefaultSettings(j):
		return tested, special
	case plainest != nil:
		return plainest, special
	}
	plain := invocation{launcher: []string{t.program}, settings: j.config}
	if len(tested) > 0 {
		plain.launcher, plain.env = tested[0].launcher, tested[0].env
	}
	return []invocation{plain}, special
}

// leavesTestsOut reports whether a flag marks a script such as "test:smoke",
// which is no guide to running any test.
func (t *jsTool) leavesTestsOut(flag string) bool {
	return among(flag, t.grammar.titles+" G grep-invert test-skip-pattern test-only typecheck.only")
}

// isDefaultSettings reports whether the runner finds file from dir by itself.
func (t *jsTool) isDefaultSettings(dir, file string) bool {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return path.Dir(file) == dir && (stem == t.program+".config" || stem == "."+t.program+"rc")
}

func (t *jsTool) hasDefaultSettings(j *job) bool {
	entries, _ := os.ReadDir(under(j.Root, j.dir))
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return t.isDefaultSettings(j.dir, path.Join(j.dir, entry.Name())) })
}

func (t *jsTool) inScript(j *job, m *manifest, script string) []invocation {
	var found []invocation
	var notes []string
	for _, s := range m.steps(script, j.getenv) {
		launcher, args, ok := s.start(j.runner)
		if !ok {
			if s.builds() && notes == nil {
				notes = []string{fmt.Sprintf("the %s script in %s first runs `%s`, and winnow does not; run it yourself if the tests need its output",
					script, folderName(j.dir), strings.Join(texts(s.words), " "))}
			}
			continue
		}
		flags, specs := t.grammar.split(args)
		if len(specs) > 0 && slices.Contains(t.subcommands, specs[0]) {
			specs = specs[1:]
		}
		inv := invocation{env: s.env, launcher: launcher, specs: specs, scripted: true, notes: notes}
		for _, flag := range flags {
			switch {
			case among(flag[0], t.grammar.config):
				inv.settings = path.Join(j.dir, flagValue(flag))
			case among(flag[0], t.grammar.dropped), among(flag[0], t.grammar.scopes) && len(j.files) > 0:
			default:
				inv.flags = append(inv.flags, flag...)
			}
		}
		if i := slices.IndexFunc(found, inv.sameButSpecs); i < 0 {
			found = append(found, inv)
		} else if len(found[i].specs) > 0 && len(specs) > 0 {
			found[i].specs = slices.Concat(found[i].specs, specs)
		} else {
			found[i].specs = nil
		}
	}
	return found
}

func (inv invocation) sameButSpecs(other invocation) bool {
	return inv.settings == other.settings && maps.Equal(inv.env, other.env) &&
		slices.Equal(inv.launcher, other.launcher) && slices.Equal(inv.flags, other.flags)
}

// covers reports whether the script would run a file, given relative to it.
func (inv invocation) covers(file string) bool {
	return len(inv.specs) == 0 || slices.ContainsFunc(inv.specs, func(spec string) bool {
		spec = path.Clean(spec)
		return spec == "." || strings.Contains(file, spec) || doublestar.MatchUnvalidated(spec, file)
	})
}

// share gives each file to every usual invocation that covers it, else to the
// first special one that does, else to the first of all. The result has an
// entry for each invocation, the usual ones first.
func share(j *job, usual, special []invocation) [][]File {
	all := slices.Concat(usual, special)
	shares := make([][]File, len(all))
	for _, file := range j.files {
		rel, taken := relative(j.dir, file.Path), false
		for i, inv := range all {
			if (i < len(usual) || !taken) && inv.covers(rel) {
				shares[i], taken = append(shares[i], file), true
			}
		}
		if !taken {
			shares[0] = append(shares[0], file)
		}
	}
	return shares
}

// expand does for a script's globs what its shell would have done. One that
// matches nothing is left for the runner.
func expand(j *job, specs []string) []string {
	var out []string
	for _, spec := range specs {
		var matches []string
		if hasGlob(spec) {
			matches, _ = doublestar.Glob(os.DirFS(under(j.Root, j.dir)), path.Clean(spec), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
			matches = slices.DeleteFunc(matches, func(match string) bool { return strings.Contains(match, "node_modules/") })
		}
		if len(matches) == 0 {
			matches = []string{spec}
		}
		out = append(out, matches...)
	}
	return out
}

func hasGlob(s string) bool { return strings.ContainsAny(s, "*?[{(") }
