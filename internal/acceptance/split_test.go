package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// Each part runs on a machine of its own, where other tests have failed and been slow.
func TestEachTestIsInOnePartWhateverTheHistories(t *testing.T) {
	t.Parallel()
	const parts, tests = 3, 24
	files, cases := tree{"app.py": "def one():\n    return 1\n"}, []junitCase{}
	var names []string
	for i := range tests {
		file, name := fmt.Sprint("test_", i%4), fmt.Sprint("test_n", i)
		if files[file+".py"] == "" {
			files[file+".py"] = "from app import one\n"
		}
		files[file+".py"] += fmt.Sprintf("\n\ndef %s():\n    assert %s\n", name, []string{"one()", "one()", "True"}[i%3])
		// The change will need two tests in three, and the last few have never run.
		if i%3 < 2 {
			names = append(names, file+".py::"+name)
		}
		if i < tests-4 {
			cases = append(cases, junitCase{Class: file, Name: name})
		}
	}
	r := newRepo(t, files)
	for machine := range parts {
		cases := slices.Clone(cases)
		for i := range cases {
			if cases[i].Seconds = float64(1 + i*(machine+1)%7); i%5 == machine {
				cases[i].Failure = &junitMessage{"wrong"}
			}
		}
		r.write(tree{"../report.xml": string(junitReport(cases))})
		r.ask(0, "--storage-dir", fmt.Sprint("../machine", machine), "import", "../report.xml")
	}
	r.ask(0, "--storage-dir", "../machine0", "query", "timings", "-o", "../timings.json")
	r.write(tree{"app.py": "def one():\n    return 2\n"})

	for _, flags := range []string{"", "--timings ../timings.json"} {
		counts := map[string]int{}
		for machine := range parts {
			a := r.affected(append(strings.Fields(flags), "--storage-dir", fmt.Sprint("../machine", machine), "--split", fmt.Sprint(machine+1, "/", parts))...)
			for _, name := range names {
				if a.selects(name) {
					counts[name]++
				}
			}
		}
		for _, name := range names {
			if counts[name] != 1 {
				t.Errorf("with %q, %s is in %d parts", flags, name, counts[name])
			}
		}
	}
}
