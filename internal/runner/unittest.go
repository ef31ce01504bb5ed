package runner

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"winnow/internal/text/ascii"
)

// pytestOnly matches what unittest would pass over without a word.
var pytestOnly = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)pytest|^(async\s+)?def\s+test|^class\s+Test\w*\s*(\(\s*(object)?\s*\))?\s*:`)
})

// unittestFiles returns the job's files if unittest can run all their tests.
func unittestFiles(j *job) []string {
	for dir := range upward(j.dir) {
		if usesPytest(j.Options, dir) {
			return nil
		}
	}
	var files []string
	for _, file := range j.files {
		files = append(files, file.Path)
	}
	if len(files) == 0 {
		files = slices.Collect(pythonTests(j.Options, j.dir))
	}
	for _, file := range files {
		src := j.read(file)
		if path.Ext(file) != ".py" || !ascii.ContainsAny(src, "unittest", "TestCase") || pytestOnly().MatchString(src) || j.exists(path.Dir(file), "conftest.py") {
			return nil
		}
	}
	return files
}

func usesPytest(o Options, dir string) bool {
	return slices.ContainsFunc([]string{"pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py"}, func(name string) bool { return o.exists(dir, name) }) ||
		slices.ContainsFunc([]string{"pyproject.toml", "setup.cfg", "tox.ini"}, func(name string) bool { return strings.Contains(o.read(dir, name), "pytest") })
}

func unittestCommands(j *job, p python, files []string) []Command {
	launcher := slices.Concat(p.argv, []string{"-m", "unittest"})
	var args []string
	for _, file := range files {
		args = append(args, j.arg(file))
	}
	var commands []Command
	for _, batch := range wordBatches(args, roomAfter(launcher, j.Args)) {
		c := j.command(launcher, batch, j.Args)
		c.Path = p.bin
		commands = append(commands, c)
	}
	return commands
}
