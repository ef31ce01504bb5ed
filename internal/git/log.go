package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Person is an author as a commit has it. The text need not be UTF-8.
type Person struct{ Name, Email string }

// A Commit is one entry of the log.
type Commit struct {
	ID      string
	Parents []string
	Author  Person
	// Time is the author's, in the author's zone.
	Time    time.Time
	Subject string
	// Diffs has the difference from each parent. For a root it has all files, without
	// patches, which in a shallow clone would be most of the work.
	Diffs [][]FileDiff
}

// A FileDiff leads to New from Old, whose path differs if the file was renamed.
type FileDiff struct {
	Old, New Entry
	// Similarity is that of a renamed file, in percent.
	Similarity int
	// Patch is nil if the content is the same, or if git shows none, as for a binary file.
	Patch *Patch
}

// RenameLimit is the most pairs of a removed and an added file among which the
// log looks for renames with changes.
const RenameLimit = 1000 * 1000

// LogArgs returns the arguments of the command that Log runs. It takes its commits on standard input.
func LogArgs(patches bool) []string {
	args := []string{
		"-c", "log.showSignature=false", "-c", "log.showRoot=false", "log", "--reverse", "--topo-order", "--pretty=raw", "--parents",
		"--diff-merges=separate", "--raw", "--no-abbrev", "--no-abbrev-commit", "--no-decorate", "--no-notes", "--no-mailmap", "--encoding=UTF-8",
		"--no-color", "--no-relative", "--ignore-submodules=all", "--ignore-missing", "--stdin",
	}
	if !patches {
		return append(args, "--find-renames=100%")
	}
	return slices.Concat(args, patchFlags, []string{"--indent-heuristic", "--find-renames", "-l1000"})
}

// Log calls each for every commit that head reaches and none of known does, parents
// first. Without patches it reads no file's content. It never fetches an object.
func (r *Repo) Log(ctx context.Context, head string, known []string, patches bool, each func(*Commit) error) error {
	cmd := r.command(ctx, LogArgs(patches)...)
	cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL=none")
	cmd.Stdin = strings.NewReader(strings.Join(append([]string{head}, known...), "\n^") + "\n")
	// A commit is whole once the next starts, or git has ended well.
	var last *Commit
	err := r.stream(ctx, "log", cmd, func(in *lines) error {
		for !in.ended {
			commit, parent, err := in.readHeader()
			if err != nil {
				return err
			}
			// A merge comes once for each parent from which it differs.
			if last == nil || last.ID != commit.ID {
				if last != nil {
					if err := each(last); err != nil {
						return err
					}
				}
				last = commit
			}
			if last.Diffs[parent], err = in.readDiff(); err == nil && len(last.Parents) == 0 {
				last.Diffs[0], err = r.allAdded(ctx, last.ID)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || last == nil {
		return err
	}
	return each(last)
}

func (r *Repo) allAdded(ctx context.Context, commit string) ([]FileDiff, error) {
	entries, err := r.Files(ctx, commit)
	files := make([]FileDiff, 0, len(entries))
	for _, entry := range entries {
		if entry.Mode != ModeSubmodule {
			files = append(files, FileDiff{Old: Entry{Path: entry.Path}, New: entry})
		}
	}
	return files, err
}

// readHeader also returns which parent the diff that follows is from.
func (in *lines) readHeader() (c *Commit, parent int, err error) {
	if !in.has("commit ") {
		return nil, 0, malformed("log", string(in.line))
	}
	// "commit id parent... (from parent)"
	family, from, _ := strings.Cut(strings.TrimSuffix(in.after("commit "), ")"), " (from ")
	ids := strings.Split(family, " ")
	c = &Commit{ID: ids[0], Parents: ids[1:], Diffs: make([][]FileDiff, max(1, len(ids)-1)), Time: time.Unix(0, 0).UTC()}
	for in.next(); len(in.line) > 1; in.next() {
		if in.has("author ") && c.Author == (Person{}) {
			var stamp string
			c.Author, stamp = readPerson(in.after("author "))
			c.Time = readTime(stamp)
		}
	}
	var subject []string
	for in.next(); in.has("    ") && len(in.line) > len("    \n"); in.next() {
		subject = append(subject, strings.TrimSpace(string(in.line)))
	}
	c.Subject = strings.Join(subject, " ")
	return c, max(0, slices.Index(c.Parents, from)), nil
}

// readPerson reads "name <email> rest".
func readPerson(text string) (person Person, rest string) {
	name, after, _ := strings.Cut(text, "<")
	email, _, _ := strings.Cut(after, ">")
	return Person{strings.TrimRight(name, " \t"), email}, text[strings.LastIndexByte(text, '>')+1:]
}

// readTime reads "seconds +hhmm". What it cannot read counts as 0.
func readTime(stamp string) time.Time {
	first, second, _ := strings.Cut(strings.TrimSpace(stamp), " ")
	seconds, _ := strconv.ParseInt(first, 10, 38)
	zone, _ := strconv.Atoi(second)
	if zone <= -2400 || zone >= 2400 {
		zone = 0
	}
	return time.Unix(seconds, 0).In(time.FixedZone("", (zone/100*60+zone%100)*60))
}

// readDiff reads up to the next commit. Patches are matched with files by their
// ids, since the paths in their headers depend on settings, and can be ambiguous.
func (in *lines) readDiff() (files []FileDiff, err error) {
	patches := map[string]*Patch{}
	var ids string
	var patch *Patch
	for err == nil && !in.ended && !in.has("commit ") {
		switch {
		case in.has("@@ -") && patch != nil:
			err = in.readHunk(patch)
			continue
		case in.has(":"):
			var file FileDiff
			file, err = readRaw(in.after(":"))
			files = append(files, file)
		case in.has("index "):
			ids, _, _ = strings.Cut(in.after("index "), " ")
			patch = new(Patch)
			patches[ids] = patch
		case in.has("Binary files "):
			delete(patches, ids)
		}
		in.next()
	}
	for i := range files {
		file := &files[i]
		none := strings.Repeat("0", max(len(file.Old.ID), len(file.New.ID)))
		file.Patch = patches[cmp.Or(file.Old.ID, none)+".."+cmp.Or(file.New.ID, none)]
	}
	return files, err
}

// readRaw reads "oldmode newmode oldid newid status", and one or two paths after tabs.
func readRaw(line string) (file FileDiff, err error) {
	parts := strings.Split(line, "\t")
	meta := strings.Split(parts[0], " ")
	if len(parts) < 2 || len(meta) != 5 || meta[4] == "" {
		return file, malformed("log", line)
	}
	file.Similarity, _ = strconv.Atoi(meta[4][1:])
	file.Old, file.New = newEntry(unquote(parts[1]), meta[0], meta[2]), newEntry(unquote(parts[len(parts)-1]), meta[1], meta[3])
	return file, nil
}

// unquote undoes git's quoting of a path, in which bytes outside ASCII may stand as they are.
func unquote(path string) string {
	if !strings.HasPrefix(path, `"`) {
		return path
	}
	var ascii []byte
	for _, b := range []byte(path) {
		if b < 0x80 {
			ascii = append(ascii, b)
		} else {
			ascii = fmt.Appendf(ascii, `\%o`, b)
		}
	}
	plain, _ := strconv.Unquote(string(ascii))
	return cmp.Or(plain, path)
}

// Beyond returns the commits that head reaches and none of bases does.
func (r *Repo) Beyond(ctx context.Context, head string, bases []string) ([]string, error) {
	out, err := r.run(ctx, slices.Concat([]string{"rev-list", head, "--not"}, bases, []string{"--"})...)
	return strings.Fields(out), err
}
