package git

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Blame counts each author's lines in a file, as of a commit or, if that is "",
// as it is on disk. The mailmap applies, and so do the revisions that the user
// ignores, unless all is set. A file that git does not track has no lines.
func (r *Repo) Blame(ctx context.Context, commit, path string, all bool) (map[Person]int, error) {
	args := []string{"-c", "diff.algorithm=myers", "-c", "diff.indentHeuristic=true", "blame", "--incremental", "--no-textconv", "--encoding=UTF-8"}
	if all {
		args = append(args, "--no-ignore-revs-file")
	}
	if commit != "" {
		args = append(args, commit)
	}
	counts, authors := map[Person]int{}, map[string]Person{}
	err := r.stream(ctx, "blame", r.command(ctx, append(args, "--", path)...), func(in *lines) error {
		for ; !in.ended; in.next() {
			// "id line line count", details if the commit is new, and "filename"
			head := strings.Split(in.after(""), " ")
			count, err := strconv.Atoi(head[len(head)-1])
			if err != nil {
				return malformed("blame", string(in.line))
			}
			author := authors[head[0]]
			for in.next(); !in.ended && !in.has("filename "); in.next() {
				if in.has("author ") {
					author.Name = in.after("author ")
				} else if in.has("author-mail <") {
					author.Email = strings.TrimSuffix(in.after("author-mail <"), ">")
				}
			}
			authors[head[0]] = author
			counts[author] += count
		}
		return nil
	})
	if err != nil && strings.HasPrefix(err.Error(), "git blame: no such path") {
		return nil, nil
	}
	return counts, err
}

// A Touch is a commit that changed some lines, with how many it added and removed.
type Touch struct {
	Commit         string
	Added, Removed int
}

// LogLines runs git log -L for a file's lines in a commit, which count from 1.
func (r *Repo) LogLines(ctx context.Context, commit, path string, first, last int) (touches []Touch, err error) {
	cmd := r.command(ctx, "-c", "log.showSignature=false", "-c", "log.follow=false", "log", "--format=commit %H", "--encoding=UTF-8", "--no-color", "--no-notes",
		"--no-ext-diff", "--no-textconv", "--no-relative", "--find-renames", "-l1000", "-O"+os.DevNull, fmt.Sprintf("-L%d,%d:%s", first, last, path), commit)
	// Git reads the path as a pattern too, in which a leading colon is magic.
	cmd.Env = append(cmd.Env, "GIT_LITERAL_PATHSPECS=1", "GIT_GLOB_PATHSPECS=0", "GIT_ICASE_PATHSPECS=0")
	err = r.stream(ctx, "log", cmd, func(in *lines) error {
		for inHunk := false; !in.ended; in.next() {
			switch {
			case in.has("commit ") && isID(in.after("commit ")):
				touches, inHunk = append(touches, Touch{Commit: in.after("commit ")}), false
			case in.has("diff "), in.has("@@ "):
				inHunk = in.has("@@ ") && len(touches) > 0
			case inHunk && in.has("+"):
				touches[len(touches)-1].Added++
			case inHunk && in.has("-"):
				touches[len(touches)-1].Removed++
			}
		}
		return nil
	})
	return touches, err
}
