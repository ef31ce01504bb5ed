// Command bench measures winnow against baselines taken in the same run.
//
//	bench [-runs N] [-edits N] [-copies N] [-shapes] [-peers] [-chisel PROGRAM] [REPOSITORY...]
//	bench [-runs N] -commits REPOSITORY...
//	bench [-runs N] -history wrapper,import,query
//	bench [-runs N] [-every N] -faults FILE CHECKOUT COMMAND...
//
// Each repository is cloned, so it is left as it is. The one called go, which is
// the default, is Go's own source tree. A checkout for -faults is edited in place, and
// COMMAND runs all its tests. Run bench from the root of this module.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

type bench struct {
	winnow      string
	runs, edits int
	verbose     bool
	// copies is how many of all repositories make the large tree.
	copies int
	shapes bool
	// peers is set to time other tools too, and chisel is that one's program.
	peers  bool
	chisel string
	// speeds holds winnow's figures, and others theirs.
	speeds, others table
	// ofCommits is set to measure what needs git's history, in place of those.
	ofCommits bool
	// history names the measurements of recording to take, in place of the others.
	history string
	// faults is a file of seeded faults, of which one in every so many is timed.
	faults string
	every  int
}

// costCommand makes bench run a command, and print its cost.
const costCommand = "--cost-of"

func main() {
	if len(os.Args) > 2 && os.Args[1] == costCommand {
		if printCost(os.Args[2:]) != nil {
			os.Exit(1)
		}
		return
	}
	var b bench
	flag.IntVar(&b.runs, "runs", 5, "times that each measurement is repeated")
	flag.IntVar(&b.edits, "edits", 40, "functions that are edited, one at a time")
	flag.IntVar(&b.copies, "copies", 0, "also measure a tree of so many copies of all the repositories")
	flag.BoolVar(&b.shapes, "shapes", false, "also measure generated projects that could cost more than their size")
	flag.BoolVar(&b.peers, "peers", false, "also time go list, Vitest and Jest; they need make tools")
	flag.StringVar(&b.chisel, "chisel", "", "with -peers, also time Chisel, whose `program` this is")
	flag.BoolVar(&b.ofCommits, "commits", false, "measure reading git's history, and risk-map, instead")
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
	if b.ofCommits {
		return b.measureCommits(temp, sources)
	}
	return b.measureTable(temp, sources)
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
