package git

import (
	"bufio"
	"reflect"
	"strings"
	"testing"
)

// readLog reads as Log does, and returns the commits up to the first error.
func readLog(stream string, buffer int) (commits []*Commit, err error) {
	in := &lines{from: bufio.NewReaderSize(strings.NewReader(stream), buffer)}
	for in.next(); !in.ended; {
		commit, parent, err := in.readHeader()
		if err == nil {
			commit.Diffs[parent], err = in.readDiff()
		}
		if err != nil {
			return commits, err
		}
		commits = append(commits, commit)
	}
	return commits, nil
}

func FuzzLog(f *testing.F) {
	dir := f.TempDir()
	sh(f, dir, `git init -qb main; seq 20 >a; save b; git checkout -qb side; git mv a 'é "x'; echo 21 >>'é "x'; printf 'no end' >b; save c
		git checkout -q main; printf '\0' >binary; save d; git merge -q --no-edit side; git rm -q d; git commit -qm 'Two' -m lines`)
	stream := sh(f, dir, "echo HEAD | git "+strings.Join(LogArgs(true), " ")) + "\n"
	if commits, err := readLog(stream, 4096); err != nil || len(commits) != 6 {
		f.Fatalf("git's own log has %d entries: %v", len(commits), err)
	}
	f.Add(stream)
	for _, hunk := range []string{"@@ -1,-5 +1 @@\n+a\n", "@@ -0 +0 @@\n-a\n+b\n", "@@ -1,9223372036854775807 +1,2 @@\n"} {
		f.Add("commit a b\n\n\n:100644 100644 c d M\tf\nindex c..d\n" + hunk)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		commits, err := readLog(stream, 4096)
		if again, failure := readLog(stream, 16); !reflect.DeepEqual(commits, again) || (err == nil) != (failure == nil) {
			t.Fatal("the size of the buffer matters")
		}
		for _, commit := range commits {
			for _, files := range commit.Diffs {
				for _, file := range files {
					if file.Patch == nil {
						continue
					}
					// Blame takes these for positions and sizes.
					for _, h := range file.Patch.Hunks {
						if min(h.Old, h.OldLen, h.New, h.NewLen) < 0 || h.OldLen > len(stream) || h.NewLen > len(stream) {
							t.Fatalf("a hunk is %+v", h)
						}
					}
				}
			}
		}
	})
}
