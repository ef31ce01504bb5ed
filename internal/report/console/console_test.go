package console

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"winnow/internal/cluster"
	"winnow/internal/report"
	"winnow/internal/text/ascii"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// sample returns a command line and what the real runner printed for it.
func sample(t testing.TB, name string) (line, output string) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	line, output, _ = strings.Cut(string(data), "\n")
	return strings.TrimPrefix(line, "$ "), output
}

func sampleNames(t testing.TB) (names []string) {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no samples: %v", err)
	}
	for _, path := range paths {
		names = append(names, strings.TrimSuffix(filepath.Base(path), ".txt"))
	}
	return names
}

func read(output, line string) *report.Report { return Read(strings.NewReader(output), line) }

// render lists a report's results, with the innermost own frame of each failure.
func render(r *report.Report) string {
	if r == nil {
		return "nothing\n"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s, unnamed %+v\n", r.Framework, r.Unnamed)
	for _, c := range r.Cases {
		fmt.Fprintf(&b, "%s %s | %s | %s\n", c.Status, c.Class, c.File, c.Name)
		if c.Status == report.Failed {
			frames := cluster.Frames(cluster.Failure{Message: c.Message, Detail: c.Detail}, cluster.Options{})
			fmt.Fprintf(&b, "\t%q %v\n", ascii.FirstLine(c.Message), frames[:min(len(frames), 1)])
		}
	}
	for _, p := range r.Problems {
		fmt.Fprintf(&b, "problem %s\n\t%q\n", p.Scope, ascii.FirstLine(p.Message))
	}
	return b.String()
}

func TestGolden(t *testing.T) {
	for _, name := range sampleNames(t) {
		t.Run(name, func(t *testing.T) {
			line, output := sample(t, name)
			r := read(output, line)
			if r == nil {
				t.Fatal("found no results")
			}
			got := fmt.Sprintf("%swhole %q\n", render(r), r.Whole)
			path := filepath.Join("testdata", name+".golden")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, _ := os.ReadFile(path); got != string(want) {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
			if blind := render(read(output, "")); blind != render(r) {
				t.Errorf("without the command line:\n%s", blind)
			}
		})
	}
}
