package runner

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"winnow/internal/lang/flat"
)

// This file says which of ctest's tests a selection needs. One is left out only if it is
// known to hold nothing but tests that are not selected.

// A ctestTest is one that a build has registered.
type ctestTest struct {
	Name       string
	Command    []string
	Properties []struct {
		Name  string
		Value json.RawMessage
	}
	// sources holds the files of its program and of what that is built with, relative to the
	// root, and own the program's. They are empty if the command may run anything else.
	sources, own []string
}

func (t *ctestTest) property(name string) gjson.Result {
	for _, property := range t.Properties {
		if property.Name == name {
			return gjson.ParseBytes(property.Value)
		}
	}
	return gjson.Result{}
}

// only returns the one test of its program that it runs, as its framework names it, or "".
func (t *ctestTest) only() (name string, isGoogle bool) {
	var names []string
	for _, arg := range t.Command[min(1, len(t.Command)):] {
		switch flag, value, _ := strings.Cut(arg, "="); {
		case flag == "--gtest_filter" && !strings.ContainsAny(value, "*?:-"):
			return value, true
		case flag == "--test-case", flag == "--run_test":
			names = append(names, value)
		case !strings.HasPrefix(arg, "-"):
			names = append(names, arg)
		}
	}
	if len(names) != 1 || strings.Contains(names[0], "*") {
		return "", false
	}
	return strings.NewReplacer(`\\`, `\`, `\`, "").Replace(names[0]), false
}

// googleTitle divides "Prefix/Suite/0.Name/1" into "Suite.Name" and what tells its instances apart.
func googleTitle(name string) (title, instance string) {
	before, after, _ := strings.Cut(name, ".")
	suite, test := strings.Split(before, "/"), strings.Split(after, "/")
	at := min(1, len(suite)-1)
	// A typed test has its type after the suite, and nothing after its name.
	if len(suite) == 2 && len(test) == 1 {
		at = 0
	}
	return suite[at] + "." + test[0], strings.Join(slices.Concat(suite[:at], suite[at+1:], test[1:]), "/")
}

type cmakeTarget struct {
	ID, Type           string
	Artifacts, Sources []struct{ Path string }
	Dependencies       []struct{ ID string }
}

// readTests joins ctest's list to CMake's description of the targets.
func (p *ctestPlan) readTests(listing []byte, build string) []*ctestTest {
	var all struct{ Tests []*ctestTest }
	if json.Unmarshal(listing, &all) != nil {
		return nil
	}
	home, root := realPath(readCache(build)["CMAKE_HOME_DIRECTORY"]), realPath(under(p.Root, "."))
	programs, files, needs := map[string]string{}, map[string][]string{}, map[string][]string{}
	reply := filepath.Join(build, ".cmake", "api", "v1", "reply")
	entries, _ := os.ReadDir(reply)
	for _, entry := range entries {
		var target cmakeTarget
		if data, _ := os.ReadFile(filepath.Join(reply, entry.Name())); !strings.HasPrefix(entry.Name(), "target-") || json.Unmarshal(data, &target) != nil {
			continue
		}
		for _, artifact := range target.Artifacts {
			if target.Type == "EXECUTABLE" {
				programs[realPath(under(build, artifact.Path))] = target.ID
			}
		}
		for _, source := range target.Sources {
			files[target.ID] = append(files[target.ID], relative(root, realPath(under(home, source.Path))))
		}
		for _, dependency := range target.Dependencies {
			needs[target.ID] = append(needs[target.ID], dependency.ID)
		}
	}
	sources := map[string][]string{}
	for _, test := range all.Tests {
		if len(test.Command) == 0 || slices.ContainsFunc(test.Command[1:], func(arg string) bool { return programs[realPath(arg)] != "" }) {
			continue
		}
		id := programs[realPath(test.Command[0])]
		if _, ok := sources[id]; !ok {
			for _, other := range flat.Closure([]string{id}, func(id string) []string { return needs[id] }) {
				sources[id] = append(sources[id], files[other]...)
			}
			slices.Sort(sources[id])
		}
		test.sources, test.own = sources[id], files[id]
	}
	return all.Tests
}

// leftTitles returns the titles that no selected test has, each with its files.
func (p *ctestPlan) leftTitles() map[string][]string {
	titles := map[string][]string{}
	for _, file := range p.left {
		for _, title := range file.Tests {
			titles[title] = append(titles[title], file.Path)
		}
	}
	delete(titles, "")
	for _, file := range p.files {
		for _, title := range file.Tests {
			delete(titles, title)
		}
	}
	return titles
}

func (t *ctestTest) isBuiltFrom(file string) bool {
	_, ok := slices.BinarySearch(t.sources, file)
	return ok
}

func (t *ctestTest) holdsAny(files []File) bool {
	return slices.ContainsFunc(files, func(file File) bool { return t.isBuiltFrom(file.Path) })
}

func (p *ctestPlan) choose(tests []*ctestTest) (kept, dropped []*ctestTest) {
	// A file that is included may be part of programs that do not list it.
	isPlaced := !slices.ContainsFunc(p.files, func(file File) bool { return file.Included })
	left, earlier := p.leftTitles(), map[string][]string{}
	var needed []string
	for _, test := range tests {
		title, isGoogle := test.only()
		if isGoogle {
			title, _ = googleTitle(title)
		}
		isKnown := slices.ContainsFunc(p.left, func(file File) bool { return slices.Contains(test.own, file.Path) })
		if !slices.ContainsFunc(left[title], test.isBuiltFrom) && (!isPlaced || !isKnown || test.holdsAny(p.files)) {
			needed = append(needed, test.Name)
		}
		// ctest itself adds fixtures, but not the tests that one only follows.
		for _, other := range test.property("DEPENDS").Array() {
			earlier[test.Name] = append(earlier[test.Name], other.Str)
		}
	}
	needed = flat.Closure(needed, func(name string) []string { return earlier[name] })
	for _, test := range tests {
		if _, ok := slices.BinarySearch(needed, test.Name); ok {
			kept = append(kept, test)
		} else {
			dropped = append(dropped, test)
		}
	}
	return kept, dropped
}

func ctestPattern(names []string) string {
	if len(names) == 0 {
		return ""
	}
	quoted := make([]string, len(names))
	for at, name := range names {
		quoted[at] = regexp.QuoteMeta(name)
	}
	return "^(" + strings.Join(distinct(quoted), "|") + ")$"
}

// maxCTestPattern is in bytes. CMake compiles none that takes more than 64 KB, with six bytes for each name.
const maxCTestPattern = 16_000

// ctestFilter names the tests to run or, if they are too many, as many of the others as fit.
func ctestFilter(kept, dropped []*ctestTest) []string {
	names := func(tests []*ctestTest) (all []string) {
		for _, test := range tests {
			all = append(all, test.Name)
		}
		return all
	}
	if len(dropped) == 0 {
		return nil
	}
	if pattern := ctestPattern(names(kept)); len(pattern) < maxCTestPattern {
		return []string{"-R", pattern}
	}
	return []string{"-E", ctestPattern(wordBatches(names(dropped), maxCTestPattern)[0])}
}

// googleFilter returns a GTEST_FILTER for the programs that run whole. It names what to leave
// out, so that a test which the index does not know still runs.
func (p *ctestPlan) googleFilter(kept []*ctestTest) string {
	// A test without a known name may have that of one in another program.
	hasUnnamed := slices.ContainsFunc(p.files, func(file File) bool { return len(file.Tests) == 0 && strings.Contains(p.read(file.Path), "TEST") })
	if hasUnnamed || p.getenv("GTEST_FILTER") != "" {
		return ""
	}
	var whole []*ctestTest
	for _, test := range kept {
		if test.property("PASS_REGULAR_EXPRESSION").Exists() || test.property("WILL_FAIL").Exists() {
			return "" // what it expects may come from any of its tests
		}
		if _, isGoogle := test.only(); !isGoogle {
			whole = append(whole, test)
		}
	}
	var plain, instances []string
	for title, files := range p.leftTitles() {
		suite, name, ok := strings.Cut(title, ".")
		if ok && !strings.ContainsAny(title, " *?:-") && slices.ContainsFunc(whole, func(t *ctestTest) bool { return slices.ContainsFunc(files, t.isBuiltFrom) }) {
			plain, instances = append(plain, title), append(instances, title+"/*", "*/"+title+"/*", suite+"/*."+name, "*/"+suite+"/*."+name)
		}
	}
	if len(plain) == 0 {
		return ""
	}
	slices.Sort(plain)
	slices.Sort(instances)
	return "-" + strings.Join(wordBatches(append(plain, instances...), lineLimit)[0], ":")
}
