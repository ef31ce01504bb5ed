package runner

import (
	"fmt"
	"go/build"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/text/ascii"
)

func startsGo(words []string) int {
	return max(indexProgram(words, "test", "go", "richgo"), indexProgram(words, "", "gotestsum"))
}

// A goPackage is what is selected in one folder.
type goPackage struct {
	dir   string
	tests []string
	whole bool
	// built is set if the package has a file that every build includes.
	built bool
}

// planGo gives one -run filter to many packages, so that go test can build and
// run them in parallel. A test that shares its name with a selected one in
// another package then runs too.
func planGo(j *job) []Command {
	launcher := j.custom()
	if launcher == nil {
		launcher = []string{"go", "test"}
	}
	var commands []Command
	add := func(selection []string) {
		c := j.command(launcher, selection, j.Args)
		if j.custom() == nil {
			c.missing = "install Go, or put it on PATH"
		}
		commands = append(commands, c)
	}
	if j.all {
		add([]string{"./..."})
		return commands
	}

	room := roomAfter(launcher, j.Args, []string{"unsafe", "-run", "^()$"})
	cost := func(p *goPackage) int {
		if p.whole {
			return size(p.pattern(j))
		}
		return size(p.pattern(j), strings.Join(p.tests, "|"))
	}
	// A second -run would replace the first.
	filtered := hasFlag(slices.Concat(launcher, j.Args), "run", "test.run")
	var named, whole []*goPackage
	for _, p := range goPackages(j) {
		if p.whole = p.whole || filtered || cost(p) > room; p.whole {
			whole = append(whole, p)
		} else {
			named = append(named, p)
		}
	}
	for _, batch := range batches(named, room, cost) {
		add(append(goPatterns(j, batch), "-run", goFilter(batch)))
	}
	for _, batch := range batches(whole, room, cost) {
		add(goPatterns(j, batch))
	}
	if len(commands) > 0 && j.custom() == nil {
		commands[0].lateNotes = func() []string { return excludedNote(j) }
	}
	return commands
}

func goPackages(j *job) []*goPackage {
	var packages []*goPackage
	byDir := map[string]*goPackage{}
	at := func(dir string) *goPackage {
		if byDir[dir] == nil {
			byDir[dir] = &goPackage{dir: dir}
			packages = append(packages, byDir[dir])
		}
		return byDir[dir]
	}
	for _, file := range j.files {
		p := at(path.Dir(file.Path))
		p.built = p.built || len(file.Tags) == 0 && builtEverywhere(path.Base(file.Path))
		p.whole = p.whole || slices.Contains(file.Tests, "")
		for _, test := range file.Tests {
			top, _, _ := strings.Cut(test, "/")
			p.tests = append(p.tests, regexp.QuoteMeta(top))
		}
	}
	for _, dir := range j.wholeDirs {
		at(dir).whole = true
	}
	return slices.DeleteFunc(packages, func(p *goPackage) bool {
		plain, known := j.plainDirs[p.dir]
		p.built = p.built || plain || !known && hasUnconstrainedFile(j.Options, p.dir)
		return !p.built && !j.exists(p.dir)
	})
}

// pattern names the package. Naming one whose files are all excluded is an
// error, while a wildcard passes over it. That leaves the decision to go, which
// alone knows the platform and tags in force.
func (p *goPackage) pattern(j *job) string {
	pattern := relative(j.dir, p.dir)
	if pattern != "." && !lang.Within(pattern, "..") {
		pattern = "./" + pattern
	}
	if !p.built {
		pattern += "/..."
	}
	return pattern
}

func goPatterns(j *job, packages []*goPackage) []string {
	var patterns []string
	built := false
	for _, p := range packages {
		patterns = append(patterns, p.pattern(j))
		built = built || p.built
	}
	if !built {
		// go test fails if it is left with no package. This one has no tests.
		patterns = append(patterns, "unsafe")
	}
	return patterns
}

func goFilter(packages []*goPackage) string {
	var tests []string
	for _, p := range packages {
		tests = append(tests, p.tests...)
	}
	if len(tests) == 0 {
		return "^$"
	}
	return "^(" + strings.Join(distinct(tests), "|") + ")$"
}

func hasUnconstrainedFile(o Options, dir string) bool {
	entries, _ := os.ReadDir(under(o.Root, dir))
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		name := entry.Name()
		return path.Ext(name) == ".go" && builtEverywhere(name) && !ascii.ContainsAny(o.read(dir, name), "go:build", "+build", `"C"`)
	})
}

// builtEverywhere reports whether a file's name ties it to no platform.
func builtEverywhere(name string) bool {
	// Only a word after an underscore can name one.
	if stem := strings.TrimSuffix(name, "_test.go"); !strings.Contains(stem, "_") && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "_") {
		return true
	}
	return matchGoFile(build.Context{GOOS: "none", GOARCH: "none"}, name, nil)
}

func matchGoFile(ctx build.Context, name string, tags []string) bool {
	header := "package p\n"
	if len(tags) > 0 {
		header = "//go:build (" + strings.Join(tags, ") && (") + ")\n\n" + header
	}
	ctx.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(header)), nil }
	ok, _ := ctx.MatchFile(".", name)
	return ok
}

// excludedNote tells of selected tests that a build with no tags leaves out.
func excludedNote(j *job) []string {
	if hasFlag(slices.Concat(j.Args, strings.Fields(j.getenv("GOFLAGS"))), "tags") {
		return nil
	}
	var excluded []string
	for _, file := range j.files {
		if len(file.Tests) > 0 && len(file.Tags) > 0 && !matchGoFile(build.Default, path.Base(file.Path), file.Tags) {
			excluded = append(excluded, file.Path)
		}
	}
	if len(excluded) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("build constraints leave out %s; to set a tag, add -- -tags=NAME", some(excluded))}
}
