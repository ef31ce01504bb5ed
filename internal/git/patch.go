package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A Hunk replaces OldLen lines at Old by NewLen lines at New. Lines count from 0.
type Hunk struct{ Old, OldLen, New, NewLen int }

// A Patch leads from one text to another.
type Patch struct {
	Hunks []Hunk
	// Added holds the new lines of all hunks, as they are in the file.
	Added []byte
}

// IsBinary reports whether git shows no patch of a file, by its content alone.
func IsBinary(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0
}

// patchFlags ask for the hunks that blame works with, whatever the user's settings.
var patchFlags = []string{
	"--patch", "--unified=0", "--inter-hunk-context=0", "--diff-algorithm=myers", "--full-index",
	"--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "-O" + os.DevNull,
}

// stream runs a command, and hands its output to read.
func (r *Repo) stream(ctx context.Context, verb string, cmd *exec.Cmd, read func(*lines) error) error {
	var stderr bytes.Buffer
	// GIT_DIFF_OPTS would beat --unified, and a flush costs a system call for each commit.
	cmd.Env, cmd.Stderr = append(cmd.Env, "GIT_DIFF_OPTS=", "GIT_FLUSH=0"), &stderr
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return r.failure(ctx, verb, err, "")
	}
	in := &lines{from: bufio.NewReaderSize(out, 256<<10)}
	in.next()
	refused := read(in)
	if refused != nil && !in.ended {
		_, _ = cmd.Process.Kill(), cmd.Wait()
		return refused
	}
	if err := cmd.Wait(); err != nil {
		return r.failure(ctx, verb, err, stderr.String())
	}
	return refused
}

// lines reads a stream line by line.
type lines struct {
	from *bufio.Reader
	// line has its line end, and is valid until next.
	line  []byte
	ended bool
}

func (in *lines) next() {
	line, err := in.from.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		line = slices.Clone(line)
		rest, _ := in.from.ReadBytes('\n')
		line = append(line, rest...)
	}
	in.line, in.ended = line, len(line) == 0
}

func (in *lines) has(prefix string) bool {
	return len(in.line) >= len(prefix) && string(in.line[:len(prefix)]) == prefix
}

// after returns the line without a prefix that it has, and without its end.
func (in *lines) after(prefix string) string {
	return strings.TrimSuffix(string(in.line[len(prefix):]), "\n")
}

// readHunk adds the hunk whose header is the current line, and moves past it.
func (in *lines) readHunk(patch *Patch) error {
	// "@@ -start,length +start,length @@ function"
	var h Hunk
	rest, ok := readRange(in.line[len("@@ -"):], &h.Old, &h.OldLen)
	if _, both := readRange(bytes.TrimPrefix(rest, []byte("+")), &h.New, &h.NewLen); !ok || !both {
		return malformed("diff", string(in.line))
	}
	patch.Hunks = append(patch.Hunks, h)
	in.next()
	for i := range h.OldLen + h.NewLen {
		added := i >= h.OldLen
		if in.ended {
			return io.ErrUnexpectedEOF
		} else if added {
			patch.Added = append(patch.Added, in.line[1:]...)
		}
		// "\ No newline at end of file"
		if in.next(); in.has(`\`) {
			if added {
				patch.Added = bytes.TrimSuffix(patch.Added, []byte("\n"))
			}
			in.next()
		}
	}
	return nil
}

func readRange(text []byte, start, length *int) (rest []byte, ok bool) {
	word, rest, _ := bytes.Cut(text, []byte(" "))
	first, count, counted := bytes.Cut(word, []byte(","))
	var err, countErr error
	if *length = 1; counted {
		*length, countErr = strconv.Atoi(string(count))
	}
	// Git counts from 1, and names the line before an empty range.
	if *start, err = strconv.Atoi(string(first)); *length > 0 {
		*start--
	}
	return rest, err == nil && countErr == nil && min(*start, *length) >= 0 && max(*start, *length) <= math.MaxInt32
}

// RangeHunks returns, for each pair of an old and a new text, the hunks by which
// git log -L follows lines. Where a hunk could stand in several places, that takes
// the last, while diff and blame go by the indentation.
func RangeHunks(ctx context.Context, pairs [][2][]byte) ([][]Hunk, error) {
	dir, err := os.MkdirTemp("", "winnow-diff")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	for side, name := range []string{"old", "new"} {
		err = errors.Join(err, os.Mkdir(filepath.Join(dir, name), 0o700))
		for i := 0; i < len(pairs) && err == nil; i++ {
			err = os.WriteFile(filepath.Join(dir, name, strconv.Itoa(i)), pairs[i][side], 0o600)
		}
	}
	if err != nil {
		return nil, err
	}
	// Outside any repository, and without attributes, no filter touches the texts.
	outside := &Repo{Root: dir, env: []string{"GIT_DIR=" + filepath.Join(dir, "none"), "GIT_ATTR_NOSYSTEM=1"}}
	cmd := outside.command(ctx, slices.Concat([]string{"-c", "core.autocrlf=false", "-c", "core.attributesFile=" + os.DevNull, "diff", "--no-index"},
		patchFlags, []string{"--no-indent-heuristic", "--text", "--no-renames", "--no-prefix", "old", "new"})...)
	hunks, found := make([][]Hunk, len(pairs)), 0
	err = outside.stream(ctx, "diff", cmd, func(in *lines) error {
		for !in.ended {
			if !in.has("+++ new/") {
				in.next()
				continue
			}
			i, err := strconv.Atoi(in.after("+++ new/"))
			var patch Patch
			for in.next(); err == nil && in.has("@@ -"); {
				err = in.readHunk(&patch)
			}
			if err != nil || i >= len(pairs) {
				return malformed("diff", string(in.line))
			}
			hunks[i] = patch.Hunks
			found++
		}
		return nil
	})
	// The status 1 stands for differences as well as for failures.
	if failed, ok := errors.AsType[*Error](err); ok && failed.exit == 1 && found == len(pairs) {
		err = nil
	}
	return hunks, err
}
