// Package git asks the git program about a repository, in as few calls as
// possible. It never writes to the repository or takes its locks, and its
// answers do not depend on the user's display settings. The one thing that it
// does itself is to compare the work tree with git's index: see Scanner.
//
// Paths are relative to the root of the work tree, with "/".
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// The codes of an Error.
const (
	NotARepo      = "not_a_git_repo"
	CommandFailed = "git_command_failed"
)

// An Error is a failure that the user can act on.
type Error struct {
	// Code is NotARepo or CommandFailed.
	Code    string
	Message string
	// Hint is the next step, if one is known.
	Hint string

	// exit is git's exit status, or 0 if it did not run.
	exit int
}

func (e *Error) Error() string { return e.Message }

// ErrBadRef is wrapped by the error for a ref that is not passed to git,
// because git could take it for an option or for no argument.
var ErrBadRef = errors.New(`a ref must not be empty or start with "-"`)

func checkRefs(refs ...string) error {
	for _, ref := range refs {
		if ref == "" || ref[0] == '-' {
			return fmt.Errorf("bad ref %q: %w", ref, ErrBadRef)
		}
	}
	return nil
}

// A Watcher is another process that follows the repository, and so has answers at hand.
// Each is as new as the question. If it has none, git is asked as usual.
type Watcher interface {
	// IsThere reports whether it is worth asking.
	IsThere() bool
	Scan(ctx context.Context) (*Scan, bool)
	// Output is that of a git command for which IsAboutCommits holds.
	Output(ctx context.Context, args []string) (string, bool)
	// Object returns an object that exists, and its id.
	Object(ctx context.Context, name string) (id string, data []byte, ok bool)
}

// IsAboutCommits reports whether a command writes nothing, and reads only objects, refs and settings.
func IsAboutCommits(args []string) bool {
	switch {
	case len(args) < 3:
		return false
	case args[0] == "merge-base":
		// A name such as main@{yesterday} or FETCH_HEAD stands for more than a ref, and
		// another work tree keeps its own elsewhere.
		return len(args) == 3 && !strings.ContainsAny(args[2], "@_:") && !strings.HasPrefix(args[2], "worktrees/")
	}
	return args[0] == "for-each-ref" || args[0] == "diff-tree" && isID(args[len(args)-2]) && isID(args[len(args)-3])
}

// watcher returns nil if there is none that sees the same repository.
func (r *Repo) watcher() Watcher {
	if r.Watcher == nil || !r.canScan() || !r.Watcher.IsThere() {
		return nil
	}
	return r.Watcher
}

// A Repo is one work tree. It is safe for concurrent use.
type Repo struct {
	// Root is the absolute path of the work tree, with links followed.
	Root string
	// Unignore, if set, picks the ignored files that Status lists as untracked.
	Unignore func(path string) bool

	// Watcher, if set, is asked before git is.
	Watcher Watcher

	// gitDir holds HEAD and the index. It is "" if the environment redirects git.
	gitDir string
	// env is added to the environment of each command.
	env []string
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Dir = r.Root
	// Messages are matched in English, and a partial clone that fetches an
	// object must not wait for a password.
	cmd.Env = append(append(os.Environ(), "LC_ALL=C", "GIT_TERMINAL_PROMPT=0"), r.env...)
	return cmd
}

// Output returns that of a command for which IsAboutCommits holds.
func (r *Repo) Output(ctx context.Context, args []string) (string, error) {
	if !IsAboutCommits(args) {
		return "", fmt.Errorf("git %q is not a question about commits", args)
	}
	return r.run(ctx, args...)
}

// run returns the output of a git command. Its error is an *Error, or the
// context's.
func (r *Repo) run(ctx context.Context, args ...string) (string, error) {
	if IsAboutCommits(args) && r.watcher() != nil {
		if out, ok := r.Watcher.Output(ctx, args); ok {
			return out, nil
		}
	}
	var stdout, stderr bytes.Buffer
	cmd := r.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", r.failure(ctx, args[max(0, slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") }))], err, stderr.String())
	}
	return stdout.String(), nil
}

// ask returns the one-line answer of a command, or "" if it fails.
func (r *Repo) ask(ctx context.Context, args ...string) string {
	out, _ := r.run(ctx, args...)
	return strings.TrimSpace(out)
}

func (r *Repo) failure(ctx context.Context, verb string, err error, stderr string) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return &Error{Code: CommandFailed, Message: "the git program was not found", Hint: "Install git, or add it to PATH."}
	case strings.Contains(stderr, "not a git repository"):
		return notARepo(r.Root)
	}
	detail := strings.TrimPrefix(strings.TrimSpace(stderr), "fatal: ")
	if detail == "" {
		detail = err.Error()
	}
	failed := &Error{Code: CommandFailed, Message: fmt.Sprintf("git %s: %s", verb, detail)}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		failed.exit = exit.ExitCode()
	}
	return failed
}

func notARepo(dir string) *Error {
	return &Error{
		Code:    NotARepo,
		Message: dir + " is not in a git work tree",
		Hint:    "Run winnow inside a git repository, name one with --project-dir, or run `git init`.",
	}
}

func malformed(verb, record string) *Error {
	return &Error{Code: CommandFailed, Message: fmt.Sprintf("git %s: unexpected output %q", verb, record)}
}

// records splits NUL-terminated output.
func records(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}
