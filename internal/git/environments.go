package git

import (
	"path"
	"slices"
	"strings"
)

// withoutEnvironments drops the untracked files of Python's virtual environments from sorted
// entries. From 3.13 each has git ignore it, and an older one would be thousands of changes.
// One may also be made in a folder of code, so only a name such as .venv or env counts.
func withoutEnvironments(entries []Entry) []Entry {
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
		if name := strings.Trim(path.Base(dir), "._-0123456789"); name == "env" || strings.Contains(name, "venv") {
			folders = append(folders, dir+"/")
		}
	}
	return slices.DeleteFunc(entries, func(entry Entry) bool {
		return entry.ID == "" && slices.ContainsFunc(folders, func(dir string) bool { return strings.HasPrefix(entry.Path, dir) })
	})
}
