package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// The modes of an Entry.
const (
	ModeFile       = 0o100644
	ModeExecutable = 0o100755
	ModeLink       = 0o120000
	ModeSubmodule  = 0o160000
)

// An Entry is what a commit holds at a path.
type Entry struct {
	Path string
	// ID is the object's id in hex. It is empty, and Mode is 0, if the commit
	// has nothing at Path.
	ID   string
	Mode uint32
}

// A Delta is a path at which two commits differ.
type Delta struct {
	Path     string
	Old, New Entry
}

func newEntry(path, mode, id string) Entry {
	bits, err := strconv.ParseUint(mode, 8, 32)
	if err != nil || bits == 0 {
		return Entry{Path: path}
	}
	return Entry{Path: path, ID: id, Mode: uint32(bits)}
}

func byPath(a, b Entry) int { return strings.Compare(a.Path, b.Path) }

// Files returns every file, link and submodule of a commit, sorted by path.
// Given paths, it returns only those at or below them.
func (r *Repo) Files(ctx context.Context, commit string, paths ...string) ([]Entry, error) {
	if err := checkRefs(commit); err != nil {
		return nil, err
	}
	out, err := r.run(ctx, append([]string{"--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", commit, "--"}, paths...)...)
	if err != nil {
		return nil, err
	}
	lines := records(out)
	entries := make([]Entry, len(lines))
	for i, line := range lines {
		// "mode type id\tpath"
		meta, path, ok := strings.Cut(line, "\t")
		if !ok {
			return nil, malformed("ls-tree", line)
		}
		mode, _, _ := strings.Cut(meta, " ")
		entries[i] = newEntry(path, mode, meta[strings.LastIndexByte(meta, ' ')+1:])
	}
	slices.SortFunc(entries, byPath)
	return entries, nil
}

// Diff returns the paths at which two commits differ, sorted. A rename is a
// deletion and an addition.
func (r *Repo) Diff(ctx context.Context, from, to string) ([]Delta, error) {
	if err := checkRefs(from, to); err != nil {
		return nil, err
	}
	return r.rawDiff(ctx, "diff-tree", from, to)
}

func (r *Repo) rawDiff(ctx context.Context, verb string, sides ...string) ([]Delta, error) {
	out, err := r.run(ctx, slices.Concat([]string{verb, "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none"}, sides, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	var deltas []Delta
	for pair := range slices.Chunk(records(out), 2) {
		// ":oldmode newmode oldid newid status", then the path
		meta := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		if len(pair) != 2 || len(meta) != 5 {
			return nil, malformed(verb, pair[0])
		}
		path := pair[1]
		deltas = append(deltas, Delta{Path: path, Old: newEntry(path, meta[0], meta[2]), New: newEntry(path, meta[1], meta[3])})
	}
	slices.SortFunc(deltas, func(a, b Delta) int { return strings.Compare(a.Path, b.Path) })
	return deltas, nil
}
