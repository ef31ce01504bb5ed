package git

import (
	"context"
	"path"
	"slices"
	"strings"
)

// withoutEnvironments drops Python's virtual environments from sorted entries. From 3.13 each has
// git ignore it, and an older one would be thousands of changes. One may also be made in a folder
// of code, or be a test's data, so it must have a name such as .venv, and no file that git knows.
func (r *Repo) withoutEnvironments(ctx context.Context, entries []Entry) []Entry {
	isNew := func(file string) bool {
		at, found := slices.BinarySearchFunc(entries, Entry{Path: file}, byPath)
		return found && entries[at].ID == ""
	}
	var folders []string
	for _, entry := range entries {
		dir, isMark := strings.CutSuffix(entry.Path, "/pyvenv.cfg")
		if !isMark || entry.ID != "" || !isNew(dir+"/bin/activate") && !isNew(dir+"/Scripts/activate") {
			continue
		}
		if name := strings.Trim(path.Base(dir), "._-0123456789"); !slices.Contains([]string{"env", "venv", "virtualenv"}, name) {
			continue
		}
		if tracked, err := r.run(ctx, "--literal-pathspecs", "ls-files", "--", dir); err == nil && len(tracked) == 0 {
			folders = append(folders, dir+"/")
		}
	}
	return slices.DeleteFunc(entries, func(entry Entry) bool {
		return entry.ID == "" && slices.ContainsFunc(folders, func(dir string) bool { return strings.HasPrefix(entry.Path, dir) })
	})
}
