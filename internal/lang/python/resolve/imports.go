package resolve

import (
	"slices"
	"strings"

	"winnow/internal/lang"
)

// addImport resolves "import spec" or, given a name, "from spec import name".
func (r *resolver) addImport(out *result, from *scope, spec, name string) {
	matches := r.searchFor(from, spec, name)
	var reached []match
	for _, m := range complete(matches) {
		out.spare = m.unlikely
		reached = append(reached, r.addMatch(out, from, m, spec, name))
	}
	out.spare = false
	relative := strings.HasPrefix(spec, ".")
	top, _, _ := strings.Cut(spec, ".")
	switch {
	case relative:
	case isStandard(top):
		out.Standard = true
		if hasBackport(top) {
			out.Package = top
		}
		return
	case !slices.ContainsFunc(reached, match.isOwn):
		out.Package = top
	}
	if !slices.ContainsFunc(reached, func(m match) bool { return len(m.rest) == 0 && (name == "" || !m.isNamespace()) }) {
		r.addMissing(out, from, reached, spec, name)
	}
}

// complete drops the matches that a sure one shows to be wrong: those that end
// early, and a project's folder that has the name of the package in it.
func complete(matches []match) []match {
	at := slices.IndexFunc(matches, func(m match) bool { return m.isFinal() && !m.guessed })
	if at < 0 {
		return matches
	}
	sure := matches[at].files[0]
	return slices.DeleteFunc(matches, func(m match) bool {
		return len(m.rest) > 0 || !m.isReal() && lang.Within(sure, m.dir)
	})
}

// addMatch adds one match of an import, and returns how far the import got.
func (r *resolver) addMatch(out *result, from *scope, m match, spec, name string) match {
	out.load(m.parents...)
	switch {
	case len(m.rest) > 0 && m.dir == "":
		// Only sys.modules can give a plain module submodules, as six.moves.
		r.addModule(out, m.module, "")
		m.rest = nil
		return m
	case len(m.rest) > 0:
		out.load(m.files...)
		return m
	}
	var sub *module
	if name != "" && m.dir != "" {
		sub = r.find(m.dir, name)
	}
	if sub != nil {
		r.addModule(out, sub, "")
	}
	// A package can bind a submodule's name to something else, but seldom does.
	out.spare = m.unlikely || sub != nil && !sub.isNamespace()
	r.addModule(out, m.module, name)
	out.spare = m.unlikely
	switch {
	case sub != nil && !sub.isNamespace():
		m.module = sub
	case sub == nil && name != "" && m.dir != "" && !m.isNamespace():
		for _, other := range r.portions(from, m, spec, name) {
			out.load(other.parents...)
			r.addModule(out, other.module, "")
		}
		// The name is most likely an attribute, so only strong signs count.
		r.addGenerated(out, name)
		owner := r.project(r.projectOf(m.dir))
		out.Unknown = out.Unknown || owner.builds(name) || isPrivate(name) && r.isNativeProject(owner)
	}
	return m
}

func isPrivate(name string) bool {
	return strings.HasPrefix(name, "_") && !strings.HasPrefix(name, "__") && !isVersionFile(name)
}

// A generated version file holds constants and depends on no code. Nearly all of
// a package loads it, so calling it Unknown would select every test.
var isVersionFile = lang.Words(`version _version __version__ _scm_version __about__`)

// addMissing judges an import that leads to no file. It is either a mistake,
// which nothing else can break further, or the output of a build.
func (r *resolver) addMissing(out *result, from *scope, reached []match, spec, name string) {
	parts := strings.Split(lang.Join(strings.TrimLeft(spec, "."), name), ".")
	inProject := strings.HasPrefix(spec, ".") || slices.ContainsFunc(reached, match.isOwn)
	for _, part := range parts {
		// Installed packages have generated modules too.
		if inProject || len(r.protoOf(part)) > 0 {
			r.addGenerated(out, part)
		}
	}
	for _, m := range reached {
		missing := name
		if len(m.rest) > 0 {
			missing = m.rest[0]
		}
		if inProject && !isVersionFile(missing) && (isGeneratedFolder(missing) || r.isNativeProject(r.project(r.projectOf(m.dir)))) {
			out.Unknown = true
		}
	}
	if len(reached) == 0 && !strings.HasPrefix(spec, ".") {
		builds := func(p *project) bool { return p.builds(parts[0]) }
		out.Unknown = out.Unknown || builds(from.project) || slices.ContainsFunc(r.projectsDeclaring(extensionMarks...), builds)
	}
}

var isGeneratedFolder = lang.Words(`gen _gen generated _generated proto protos pb`)

// addGenerated handles a module that protoc writes.
func (r *resolver) addGenerated(out *result, name string) {
	if strings.Contains(name, "_pb2") {
		out.Unknown = true
		for _, file := range r.protoOf(name) {
			out.target(lang.Target{File: file})
		}
	}
}

func (r *resolver) protoOf(name string) []string {
	if stem, _, ok := strings.Cut(name, "_pb2"); ok {
		return r.tree.Named(stem + ".proto")
	}
	return nil
}
