package git

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// A scan that always failed would pass every other test, since git then answers.
func TestOrdinaryRepositoriesAreScanned(t *testing.T) {
	for name, script := range map[string]string{
		"version 2":   "",
		"version 3":   "touch n; git add -N n",
		"version 4":   "git update-index --index-version 4",
		"staged":      "echo 1 >a; git add a",
		"detached":    "git checkout -q --detach",
		"linked":      "git worktree add -q ../w; cd ../w",
		"a conflict":  "git checkout -qb x; echo 1 >a; save z; git checkout -q main; echo 2 >a; save z; ! git merge x",
		"a submodule": "git init -qb main ../s; (cd ../s; save x); git submodule -q add ../s s; save z; echo 1 >s/x",
		"SHA-256":     "git init -qb main --object-format=sha256 ../h; cd ../h; mkdir d; save d/b",
	} {
		t.Run(name, func(t *testing.T) {
			r := repo(t, "mkdir d; save a; save d/b\n"+script+"\necho d/c >d/b; mkdir -p u/v; touch u/v/w")
			objects := r.Objects(t.Context())
			defer objects.Close()
			scanned, err := r.scannedStatus(t.Context(), objects)
			if err != nil {
				t.Fatal(err)
			}
			listed, err := r.listedStatus(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			scanned.sort()
			if listed.sort(); !reflect.DeepEqual(scanned, listed) || len(listed.Dirty) < 2 {
				t.Errorf("the scan found\n%+v, and git\n%+v", scanned, listed)
			}
		})
	}
}

func FuzzIndex(f *testing.F) {
	for _, version := range []string{"2", "4"} {
		dir := f.TempDir()
		sh(f, dir, "git init -q; mkdir d; save d/aa; save d/ab; save e; git update-index --index-version "+version)
		data, err := os.ReadFile(filepath.Join(dir, ".git", "index"))
		if err != nil {
			f.Fatal(err)
		}
		for end := range len(data) + 1 {
			f.Add(string(data[:end]))
		}
	}
	f.Fuzz(func(t *testing.T, data string) {
		index, err := parseIndex(data)
		if err != nil {
			return
		}
		var s Scanner
		s.group(index.entries)
		files := 0
		for _, folder := range s.tracked {
			for _, file := range folder.files {
				if files++; !strings.HasPrefix(file.entry().Path, folder.prefix) || file.flags()&nameBits == 0 {
					t.Errorf("%q is in the folder %q", file.path, folder.prefix)
				}
			}
		}
		if files != len(index.entries) {
			t.Errorf("%d of %d files are in folders", files, len(index.entries))
		}
	})
}
