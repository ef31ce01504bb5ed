// Command oracle compares winnow's map of imports with an independent tool's.
//
//	oracle [flags] go CHECKOUT PATTERN...      go list and go/types
//	oracle [flags] python CHECKOUT PACKAGE...  grimp, on the paths of top-level packages
//	oracle [flags] ts CHECKOUT TSCONFIG...     tsc --explainFiles
//
// It prints each disagreement, precision and recall, and fails if either is below
// -min. The checkout is only read: nothing is fetched, built or run, so its
// dependencies must be there. Run oracle from the root of this module, after make tools.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	winnow := flag.String("winnow", "winnow", "the file of the program to measure")
	tools := flag.String("tools", filepath.Join(".cache", "tools"), "the folder that make tools fills")
	least := flag.Float64("min", 0.995, "the least precision and recall that pass")
	verbose := flag.Bool("v", false, "also list the edges that are left out, and those of methods and fields")
	flag.Parse()
	c, err := measure(*winnow, *tools, flag.Args())
	if err == nil {
		c.print(os.Stdout, *verbose)
		if min(c.imports.precision(), c.imports.recall()) < *least {
			err = fmt.Errorf("precision or recall is below %v", *least)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "oracle:", err)
		os.Exit(1)
	}
}

func measure(winnow, tools string, args []string) (*comparison, error) {
	if len(args) < 3 {
		return nil, errors.New("give one of: go CHECKOUT PATTERN..., python CHECKOUT PACKAGE..., ts CHECKOUT TSCONFIG... (see docs/accuracy.md)")
	}
	language, root, parts := args[0], args[1], args[2:]
	for _, path := range []*string{&winnow, &tools, &root} {
		// The oracles print real paths.
		absolute, err := filepath.Abs(*path)
		if err == nil {
			*path, err = filepath.EvalSymlinks(absolute)
		}
		if err != nil {
			return nil, err
		}
	}
	tracked, err := command(root, "git", "ls-files", "-z").Output()
	if err != nil {
		return nil, fmt.Errorf("list the files of %s: %w", root, err)
	}
	g := newGraph(root, strings.Split(string(tracked), "\x00"))
	switch language {
	case "go":
		err = goOracle(g, parts)
	case "python":
		err = pythonOracle(g, tools, parts)
	case "ts":
		err = typescriptOracle(g, tools, parts)
	default:
		err = fmt.Errorf("there is no oracle for %q; use go, python or ts", language)
	}
	if err != nil {
		return nil, err
	}
	if len(g.edges) == 0 {
		return nil, fmt.Errorf("the oracle found no imports between tracked files; check %q", parts)
	}
	edges, err := winnowEdges(winnow, root)
	if err != nil {
		return nil, err
	}
	return compare(g, edges), nil
}

func command(dir string, argv ...string) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	cmd.Env = cmd.Environ()
	return cmd
}
