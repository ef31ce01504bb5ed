package git

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Walk returns the sorted files and links of a folder that is not a
// repository. Links are not followed. With no ignore rules to go by, it leaves
// out what they nearly always name: tools' state, installed packages, caches.
func Walk(root string) ([]string, error) {
	files, err := walk(root, ".", nil)
	if err != nil {
		return nil, fmt.Errorf("list the files of %s: %w", root, err)
	}
	slices.Sort(files)
	return files, nil
}

func walk(root, dir string, files []string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(root, dir))
	if dir != "." && (os.IsPermission(err) || os.IsNotExist(err) || slices.ContainsFunc(entries, marksGenerated)) {
		return files, nil
	}
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		switch p := path.Join(dir, entry.Name()); {
		case leftOut(entry.Name()):
		case entry.IsDir():
			if files, err = walk(root, p, files); err != nil {
				return nil, err
			}
		case entry.Type().IsRegular(), entry.Type()&os.ModeSymlink != 0:
			files = append(files, p)
		}
	}
	return files, nil
}

// WalkSkips reports whether Walk leaves out a folder, given its absolute path.
func WalkSkips(dir string) bool {
	if leftOut(filepath.Base(dir)) {
		return true
	}
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, marksGenerated)
}

func leftOut(name string) bool {
	switch name {
	case ".git", ".hg", ".svn", ".winnow", "node_modules", ".venv", ".tox", ".nox", ".eggs", "__pycache__",
		".cache", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".turbo", ".next", ".gradle":
		return true
	}
	return false
}

// generatedMarks names the entries that show their folder to be a virtual
// environment or a cache, whatever the folder is called.
var generatedMarks = []string{"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}

func marksGenerated(entry os.DirEntry) bool { return slices.Contains(generatedMarks, entry.Name()) }
