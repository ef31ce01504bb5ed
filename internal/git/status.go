package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A Status is the state of the work tree.
type Status struct {
	// Head is the current commit, or "" if there is none yet.
	Head string
	// Branch is the current branch, or "" if HEAD is detached.
	Branch string
	// Dirty has every path at which the work tree may differ from HEAD,
	// sorted, with what HEAD holds there. It may list a file that is the same,
	// such as one marked assume-unchanged. A submodule or nested repository is
	// one path, and an untracked virtual environment is none.
	Dirty []Entry
}

// Status compares the work tree with HEAD. Objects may be nil; a caller that has
// one saves a process.
func (r *Repo) Status(ctx context.Context, objects *Objects) (*Status, error) {
	if objects == nil {
		objects = r.Objects(ctx)
		defer objects.Close()
	}
	var group errgroup.Group
	var unignored []string
	if r.Unignore != nil {
		group.Go(func() (err error) {
			unignored, err = r.listIgnored(ctx)
			return err
		})
	}
	status, err := r.scannedStatus(ctx, objects)
	if err != nil {
		status, err = r.listedStatus(ctx)
	}
	if err := cmp.Or(err, group.Wait()); err != nil {
		return nil, err
	}
	status.sort()
	status.Dirty = r.withoutEnvironments(ctx, status.Dirty)
	for _, p := range unignored {
		status.Dirty = append(status.Dirty, Entry{Path: p})
	}
	if len(unignored) > 0 {
		status.sort()
	}
	return status, nil
}

// sort leaves one entry for each path. After git rm --cached a path is both deleted
// and untracked. The entry that knows HEAD's object comes first, and is the one kept.
func (s *Status) sort() {
	slices.SortStableFunc(s.Dirty, byPath)
	s.Dirty = slices.CompactFunc(s.Dirty, func(a, b Entry) bool { return a.Path == b.Path })
}

// listedStatus leaves all the work to git.
func (r *Repo) listedStatus(ctx context.Context) (*Status, error) {
	// One git status scans tracked files and then untracked ones. The scans
	// take about as long as each other, so two processes finish sooner.
	var group errgroup.Group
	var untracked, hidden []string
	group.Go(func() (err error) {
		untracked, hidden, err = r.listUnwatched(ctx)
		return err
	})
	status, unsure, err := r.listTracked(ctx)
	if err := cmp.Or(err, group.Wait()); err != nil {
		return nil, err
	}
	inHead, err := r.LookUp(ctx, status.Head, append(unsure, hidden...))
	status.Dirty = append(status.Dirty, inHead...)
	for _, p := range untracked {
		status.Dirty = append(status.Dirty, Entry{Path: p})
	}
	return status, err
}

// listTracked finds the changes to some tracked files, or to all. Those for which git status
// does not tell what HEAD holds are returned as unsure.
func (r *Repo) listTracked(ctx context.Context, paths ...string) (status *Status, unsure []string, err error) {
	out, err := r.run(ctx, append([]string{
		"--literal-pathspecs", "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--untracked-files=no", "--no-renames", "--ignore-submodules=none", "--",
	}, paths...)...)
	if err != nil {
		return nil, nil, err
	}
	status = &Status{}
	for _, line := range records(out) {
		switch f := strings.SplitN(line, " ", 9); {
		case f[0] == "#":
			status.readHeader(line)
		case f[0] == "1" && len(f) == 9:
			// "1 XY sub modeHEAD modeIndex modeTree idHEAD idIndex path"
			if intentToAdd := strings.HasSuffix(f[1], "A"); intentToAdd {
				unsure = append(unsure, f[8])
			} else {
				status.Dirty = append(status.Dirty, newEntry(f[8], f[3], f[6]))
			}
		case f[0] == "u" && strings.Count(line, " ") >= 10:
			// Stage 2 is not HEAD's version when a side renamed the file.
			unsure = append(unsure, strings.SplitN(line, " ", 11)[10])
		default:
			return nil, nil, malformed("status", line)
		}
	}
	return status, unsure, nil
}

func (s *Status) readHeader(line string) {
	if id, ok := strings.CutPrefix(line, "# branch.oid "); ok && id != "(initial)" {
		s.Head = id
	}
	if name, ok := strings.CutPrefix(line, "# branch.head "); ok && name != "(detached)" {
		s.Branch = name
	}
}

// listUnwatched finds the files whose edits listTracked cannot see: untracked
// ones, and those hidden by assume-unchanged or skip-worktree.
func (r *Repo) listUnwatched(ctx context.Context) (untracked, hidden []string, err error) {
	out, err := r.run(ctx, "ls-files", "-z", "-v", "--cached", "--others", "--exclude-standard")
	if err != nil {
		return nil, nil, err
	}
	absentDir := ""
	for line := range strings.SplitSeq(out, "\x00") {
		switch tag, p, _ := strings.Cut(line, " "); tag {
		case "?":
			untracked = append(untracked, strings.TrimSuffix(p, "/"))
		case "h":
			hidden = append(hidden, p)
		case "S", "s":
			// A file that a sparse checkout leaves out has not changed.
			switch dir := path.Dir(p); {
			case dir == absentDir:
			case r.exists(p):
				hidden = append(hidden, p)
			case !r.exists(dir):
				absentDir = dir
			}
		}
	}
	return untracked, hidden, nil
}

// listIgnored finds the ignored files that Unignore picks. Like Walk, it leaves
// out installed packages and caches.
func (r *Repo) listIgnored(ctx context.Context) (files []string, err error) {
	ignored, err := r.Ignored(ctx)
	if err != nil {
		return nil, err
	}
	for p := range ignored {
		info, err := os.Lstat(filepath.Join(r.Root, p))
		switch {
		case err != nil, r.inGenerated(p):
		case info.IsDir():
			if files, err = walk(r.Root, p, files); err != nil {
				return nil, fmt.Errorf("list the ignored files of %s: %w", p, err)
			}
		default:
			files = append(files, p)
		}
	}
	return slices.DeleteFunc(files, func(p string) bool { return !r.Unignore(p) }), nil
}

// inGenerated reports whether Walk would not come to a path. A virtual environment
// may ignore itself from within, and git then lists its entries one by one.
func (r *Repo) inGenerated(p string) bool {
	for ; p != "."; p = path.Dir(p) {
		if leftOut(path.Base(p)) || slices.ContainsFunc(generatedMarks, func(mark string) bool { return r.exists(path.Join(p, mark)) }) {
			return true
		}
	}
	return false
}

func (r *Repo) exists(p string) bool {
	_, err := os.Lstat(filepath.Join(r.Root, p))
	return err == nil
}

// maxNamedPaths keeps a command line short.
const maxNamedPaths = 32

// LookUp returns what a commit, which may be "", holds at each path.
func (r *Repo) LookUp(ctx context.Context, commit string, paths []string) (entries []Entry, err error) {
	var files []Entry
	if commit != "" && len(paths) > 0 {
		named := paths
		if len(paths) > maxNamedPaths {
			named = nil
		}
		if files, err = r.Files(ctx, commit, named...); err != nil {
			return nil, err
		}
	}
	for _, p := range paths {
		entry := Entry{Path: p}
		if i, found := slices.BinarySearchFunc(files, entry, byPath); found {
			entry = files[i]
		}
		entries = append(entries, entry)
	}
	return entries, nil
}
