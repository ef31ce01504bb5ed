// Package golearn records what each top-level Go test runs, reads and starts.
//
// go test calls this program in place of the compiler, where it adds a flag to
// each function of the project and a few hooks to the standard library, and in
// place of each test binary, where it runs every test in a process of its own.
// So whatever a test needs from init, TestMain, a cache or a goroutine is done in
// its own process, and is credited to it.
//
// A package gives the result that it would have given anyway: when its tests do
// not all pass alone, it is run in the usual way, and that run counts.
package golearn

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Flag is the first argument of this program when go starts it.
const Flag = "__learn"

// maxRuns is how many times over a package may need its -timeout: for its tests
// alone, for some together, and for the usual run.
const maxRuns = 3

// Options holds what the user gave to go test.
type Options struct {
	// Root is the work tree, and Dir an empty folder for the logs.
	Root, Dir string
	// ModCache is GOMODCACHE.
	ModCache string
	Exec     string
	// Timeout is 0 if there is none.
	Timeout  time.Duration
	Trimpath bool
}

// Flags returns the values of -toolexec, -exec and -timeout with which go test records.
func Flags(opts Options) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// With -trimpath, go would take a package that was compiled in another checkout,
	// and which holds the paths of that.
	salt := "-"
	if opts.Trimpath {
		salt = opts.Root
	}
	tool, toolErr := quote(self, Flag, "tool", salt, opts.ModCache)
	test, testErr := quote(self, Flag, "test", opts.Dir, opts.Timeout.String())
	return []string{"-toolexec=" + tool, "-exec=" + test + " " + opts.Exec, "-timeout=" + (maxRuns * opts.Timeout).String()}, errors.Join(toolErr, testErr)
}

// quote joins words as go splits them, which is with no escapes.
func quote(words ...string) (string, error) {
	words = slices.Clone(words)
	for i, word := range words {
		mark := `"`
		if strings.Contains(word, mark) {
			mark = "'"
		}
		if strings.Contains(word, mark) {
			return "", fmt.Errorf("go cannot take the path %s, which has both kinds of quote", word)
		}
		words[i] = mark + word + mark
	}
	return strings.Join(words, " "), nil
}

// Main does what go asked for. args follows Flag.
func Main(args []string) int {
	if len(args) > 3 && args[0] == "tool" {
		return runTool(args[1], args[2], args[3:])
	}
	if len(args) > 3 && args[0] == "test" {
		timeout, _ := time.ParseDuration(args[2])
		return runBinary(args[1], timeout, args[3:])
	}
	fmt.Fprintf(os.Stderr, "winnow: %s is only for go to use; run `winnow learn`\n", Flag)
	return 2
}

// become replaces this process with a program, and returns only if that cannot start.
func become(argv, env []string) int {
	program, err := exec.LookPath(argv[0])
	if err == nil {
		err = syscall.Exec(program, argv, env)
	}
	fmt.Fprintf(os.Stderr, "winnow: cannot run %s: %v; check that it is installed\n", argv[0], err)
	return 127
}

func isWithin(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
