package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Scan is how the work tree differs from git's index. It says nothing of HEAD, so
// it holds until one of those two changes.
type Scan struct {
	// Tree is the tree that the index holds, or "" if that is not known.
	Tree string
	// Changed lists tracked files that may differ, each as the index has it.
	Changed []Entry
	// Rewritten lists those that have the size that git noted, and other bytes than its object.
	Rewritten []SizedEntry
	Untracked []string
	// Unsure lists the tracked paths that git must judge, and Unlisted the folders whose untracked files it must list.
	Unsure, Unlisted []string
}

// A SizedEntry has the size of its file on disk.
type SizedEntry struct {
	Entry
	Size int64
}

func (s *Scan) add(other *Scan) {
	s.Changed, s.Rewritten, s.Untracked = append(s.Changed, other.Changed...), append(s.Rewritten, other.Rewritten...), append(s.Untracked, other.Untracked...)
	s.Unsure, s.Unlisted = append(s.Unsure, other.Unsure...), append(s.Unlisted, other.Unlisted...)
}

// indexVariables make git read another index, or take a path in another way.
var indexVariables = []string{"GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_NOGLOB_PATHSPECS"}

func isAnySet(variables []string) bool {
	return slices.ContainsFunc(variables, func(name string) bool { return os.Getenv(name) != "" })
}

func (r *Repo) canScan() bool { return r.gitDir != "" && !isAnySet(indexVariables) }

// scannedStatus fails, for whatever reason, where git status must be run.
func (r *Repo) scannedStatus(ctx context.Context, objects *Objects) (*Status, error) {
	if !r.canScan() {
		return nil, errUnusual
	}
	var scan *Scan
	var told bool
	if watcher := r.watcher(); watcher != nil {
		scan, told = watcher.Scan(ctx)
	}
	if !told {
		scanner, err := r.NewScanner(nil)
		if err != nil {
			return nil, err
		}
		if scan, err = scanner.Scan(ctx); err != nil {
			return nil, err
		}
	}
	status := &Status{}
	tree, err := r.readHead(objects, status)
	if err != nil {
		return nil, err
	}
	// Of several entries for a path the first is kept, so those that know HEAD's object come first.
	if tree != scan.Tree {
		staged, err := r.rawDiff(ctx, "diff-index", "--cached", status.Head)
		if err != nil {
			return nil, err
		}
		for _, delta := range staged {
			status.Dirty = append(status.Dirty, delta.Old)
		}
	}
	status.Dirty = append(status.Dirty, scan.Changed...)
	for _, file := range scan.Rewritten {
		// An object of the same size is the file as it was. Of any other, git may make the same by its filters.
		if len(scan.Rewritten) <= maxNamedPaths && objects.hasSize(file.ID, file.Size) {
			status.Dirty = append(status.Dirty, file.Entry)
		} else {
			scan.Unsure = append(scan.Unsure, file.Path)
		}
	}
	for _, path := range scan.Untracked {
		status.Dirty = append(status.Dirty, Entry{Path: path})
	}
	return status, r.settle(ctx, scan, status)
}

// readHead fills in the commit and the branch, and returns the commit's tree.
func (r *Repo) readHead(objects *Objects, status *Status) (tree string, err error) {
	pointer, err := os.ReadFile(filepath.Join(r.gitDir, "HEAD"))
	if err != nil {
		return "", err
	}
	target := strings.TrimSpace(string(pointer))
	if status.Head, tree, err = objects.head(); err != nil || target == status.Head {
		return tree, err
	}
	// Where the refs are in a table, the file names a branch that cannot exist.
	branch, ok := strings.CutPrefix(target, "ref: "+localPrefix)
	if status.Branch = branch; !ok || branch == ".invalid" {
		return "", errUnusual
	}
	return tree, nil
}

// settle asks git about what a scan left open.
func (r *Repo) settle(ctx context.Context, scan *Scan, status *Status) error {
	if len(scan.Unsure) > 0 {
		named := scan.Unsure
		if len(named) > maxNamedPaths {
			named = nil
		}
		judged, unsure, err := r.listTracked(ctx, named...)
		if err != nil {
			return err
		}
		inHead, err := r.LookUp(ctx, status.Head, unsure)
		if err != nil {
			return err
		}
		status.Dirty = slices.Concat(inHead, judged.Dirty, status.Dirty)
	}
	if len(scan.Unlisted) == 0 {
		return nil
	}
	// Given paths, git passes over some nested repositories.
	untracked, _, err := r.listUnwatched(ctx)
	for _, path := range untracked {
		status.Dirty = append(status.Dirty, Entry{Path: path})
	}
	return err
}
