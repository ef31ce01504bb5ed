// Command bench measures winnow against baselines taken in the same run.
//
//	bench [-runs N] [-edits N] [REPOSITORY...]
//	bench [-runs N] -history wrapper,import,query
//	bench [-runs N] [-every N] -faults FILE CHECKOUT COMMAND...
//
// Each repository is cloned, so it is left as it is. With none given, bench
// makes one of Go's own source tree. A checkout for -faults is edited in place, and
// COMMAND runs all its tests. Run bench from the root of this module.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

type bench struct {
	winnow      string
	runs, edits int
	verbose     bool
	// history names the measurements of recording to take, in place of the others.
	history string
	// faults is a file of seeded faults, of which one in every so many is timed.
	faults string
	every  int
}

// peakCommand makes bench run a command and print its peak memory in megabytes.
const peakCommand = "--peak-of"

func main() {
	if len(os.Args) > 2 && os.Args[1] == peakCommand {
		cmd := command(".", os.Args[2:]...)
		if cmd.Run() != nil {
			os.Exit(1)
		}
		fmt.Print(peakMemory(cmd.ProcessState) >> 20)
		return
	}
	var b bench
	flag.IntVar(&b.runs, "runs", 5, "times that each measurement is repeated")
	flag.IntVar(&b.edits, "edits", 40, "functions that are edited, one at a time")
	flag.BoolVar(&b.verbose, "v", false, "print every edit")
	flag.StringVar(&b.history, "history", "", "measure these instead, on generated projects: wrapper,import,query")
	flag.StringVar(&b.faults, "faults", "", "measure selection on the seeded faults in this file instead")
	flag.IntVar(&b.every, "every", 1, "run the tests for one fault in so many, or with 0 for none")
	flag.Parse()
	if err := b.run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(sources []string) error {
	if b.runs < 1 || b.edits < 1 {
		return fmt.Errorf("-runs and -edits must be at least 1")
	}
	temp, err := os.MkdirTemp("", "winnow-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	b.winnow = filepath.Join(temp, "winnow")
	if _, err := output(".", "go", "build", "-o", b.winnow, "./cmd/winnow"); err != nil {
		return err
	}
	fmt.Printf("%d cores, %s/%s, %s\n", runtime.GOMAXPROCS(0), runtime.GOOS, runtime.GOARCH, runtime.Version())
	if b.history != "" {
		return b.measureHistory(temp)
	}
	if b.faults != "" {
		return b.measureAccuracy(temp, sources)
	}
	if len(sources) == 0 {
		sources = []string{"go"}
	}
	for i, source := range sources {
		dir := filepath.Join(temp, fmt.Sprint(i))
		if err := checkOut(source, dir); err != nil {
			return err
		}
		if err := b.measure(filepath.Base(source), dir); err != nil {
			return fmt.Errorf("measure %s: %w", source, err)
		}
	}
	return nil
}

// checkOut makes a repository at dir. The source "go" is Go's own.
func checkOut(source, dir string) error {
	if source == "go" {
		root, err := output(".", "go", "env", "GOROOT")
		if err != nil {
			return err
		}
		if err := os.CopyFS(dir, os.DirFS(filepath.Join(strings.TrimSpace(root), "src"))); err != nil {
			return err
		}
		return commitAll(dir)
	}
	_, err := output(".", "git", "clone", "--quiet", "--", source, dir)
	return err
}

// commitAll commits the files in dir, which it makes a repository if it is none.
func commitAll(dir string) error {
	for _, step := range [][]string{
		{"git", "init", "--quiet"},
		{"git", "add", "--all"},
		{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0", "commit", "--quiet", "--message=source"},
	} {
		if _, err := output(dir, slices.Insert(step, 1, "-c", "init.defaultBranch=main")...); err != nil {
			return err
		}
	}
	return nil
}

func command(dir string, argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	// In CI, winnow would look for the base of a pull request.
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "CI") && !strings.HasPrefix(variable, "GITHUB_") && !strings.HasPrefix(variable, "WINNOW_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	return cmd
}

func output(dir string, argv ...string) (string, error) {
	out, err := command(dir, argv...).Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(argv, " "), err)
	}
	return string(out), nil
}
