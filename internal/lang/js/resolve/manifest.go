package resolve

import (
	"iter"
	"path"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"

	"winnow/internal/lang"
	"winnow/internal/text"
)

const manifestName = "package.json"

// A manifest is a package.json. A malformed one gives what can be read of it.
type manifest struct {
	dir    string
	fields map[string]gjson.Result
	// ranges maps each dependency, of any kind, to the versions asked for.
	ranges map[string]string
}

// manifest returns the manifest in dir, or nil.
func (r *resolver) manifest(dir string) *manifest {
	return remember(r.manifests, dir, func() *manifest {
		text, ok := r.tree.Read(path.Join(dir, manifestName))
		if !ok {
			return nil
		}
		m := &manifest{dir: dir, fields: gjson.Parse(withoutComments(text)).Map(), ranges: map[string]string{}}
		for _, kind := range []string{"peerDependencies", "optionalDependencies", "devDependencies", "dependencies"} {
			for name, versions := range m.fields[kind].ForEach {
				m.ranges[name.Str] = versions.Str
			}
		}
		return m
	})
}

// withoutComments returns a manifest as plain JSON. Bun allows comments there,
// and a package that went unread would look like outside code.
func withoutComments(src string) string {
	if !text.IsTooDeep(src) && gjson.Valid(src) {
		return src
	}
	src = string(jsonc.ToJSON([]byte(src)))
	return src[max(0, strings.IndexByte(src, '{')):]
}

// manifestsAbove yields the manifests in and above dir, nearest first.
func (r *resolver) manifestsAbove(dir string) iter.Seq[*manifest] {
	return func(yield func(*manifest) bool) {
		for at := range lang.Upward(dir) {
			if m := r.manifest(at); m != nil && !yield(m) {
				return
			}
		}
	}
}

// project returns the folder of the nearest manifest, or ".".
func (r *resolver) project(dir string) string {
	for m := range r.manifestsAbove(dir) {
		return m.dir
	}
	return "."
}

// owner returns the nearest manifest that has a name, or else the farthest.
// One without a name often does no more than set "type" for a folder.
func (r *resolver) owner(dir string) *manifest {
	var found *manifest
	for found = range r.manifestsAbove(dir) {
		if found.name() != "" {
			break
		}
	}
	return found
}

func (m *manifest) name() string { return m.fields["name"].Str }

func (m *manifest) declares(name string) bool {
	_, ok := m.ranges[name]
	return ok
}

// declared reports whether a manifest in or above dir depends on a package.
func (r *resolver) declared(dir, name string) bool {
	for m := range r.manifestsAbove(dir) {
		if m.declares(name) {
			return true
		}
	}
	return false
}

// installed reports whether an outside package can be imported from dir: it is
// declared, or comes with something that is.
func (r *resolver) installed(dir, name string) bool {
	types := "@types/" + strings.Replace(strings.TrimPrefix(name, "@"), "/", "__", 1)
	if isProvided(name) || r.declared(dir, name) || r.declared(dir, types) {
		return true
	}
	for m := range r.manifestsAbove(dir) {
		for _, lock := range []string{"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"} {
			if text, ok := r.tree.Read(path.Join(m.dir, lock)); ok && locks(text, name) {
				return true
			}
		}
	}
	return false
}

// locks reports whether a lock file of any format has an entry for a package.
func locks(text, name string) bool {
	for at := 0; ; at++ {
		next := strings.Index(text[at:], name)
		if next < 0 {
			return false
		}
		at += next
		before, after := text[:at], text[at+len(name):]
		switch {
		case strings.HasPrefix(after, `"`) && strings.HasSuffix(before, "node_modules/"),
			strings.HasPrefix(after, "@") && (at == 0 || strings.IndexByte("\n '\"", text[at-1]) >= 0),
			strings.HasSuffix(before, " /") && strings.IndexAny(after, "@/") == 0:
			return true
		}
	}
}
