package runner

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"winnow/internal/text/ascii"
)

// Exit codes of pytest.
const (
	pytestUsageError = 4 // also: an argument names no test
	pytestNoTests    = 5
)

func startsPytest(words []string) int { return indexProgram(words, "", "pytest", "py.test") }

// A pytestPlan makes and drives the commands of one job.
type pytestPlan struct {
	*job
	python   python
	launcher []string
	flags    []string
	// direct is set once the launcher is known to work, and unittest once that
	// has run the job in its place.
	direct, unittest bool
	// unittestFor holds the targets of the command in whose turn unittest ran.
	unittestFor []string
}

func planPytest(j *job) []Command {
	p := &pytestPlan{job: j, launcher: j.custom(), direct: j.custom() != nil}
	if p.launcher == nil {
		p.python = findPython(j)
		p.launcher = slices.Concat(p.python.argv, []string{"-m", "pytest"})
	}
	if j.config != "" && !hasFlag(p.launcher[startsPytest(p.launcher)+1:], "c", "config-file") {
		p.flags = []string{"-c", j.arg(j.config)}
	}
	if j.all {
		return []Command{p.command(nil)}
	}

	// pytest takes files and names together, so that a single run does.
	room := roomAfter(p.launcher, p.flags, j.Args)
	spare := room
	files := slices.Clone(j.files)
	for i, file := range files {
		target := pytestTarget(file.Path)
		files[i].Path = target
		files[i].Whole = file.Whole || target != file.Path || path.Ext(target) != ".py" || slices.ContainsFunc(file.Tests, notNodeID)
		spare -= size(j.arg(target))
	}
	var targets []string
	for _, file := range widenToFit(files, spare, func(f File) int { return size(p.targets(f)...) - size(j.arg(f.Path)) }) {
		targets = append(targets, p.targets(file)...)
	}
	var commands []Command
	for _, batch := range wordBatches(distinct(targets), room) {
		commands = append(commands, p.command(batch))
	}
	return commands
}

// pytestTarget returns the file, or the nearest folder above it that pytest
// would not mistake for a name with parameters.
func pytestTarget(file string) string {
	for ascii.ContainsAny(file, "[", "::") {
		file = path.Dir(file)
	}
	return file
}

// notNodeID reports whether a name is one of winnow's own, such as <doctest>.
func notNodeID(name string) bool { return strings.HasPrefix(name, "<") }

func (p *pytestPlan) targets(file File) []string {
	arg := p.arg(file.Path)
	if file.Whole {
		return []string{arg}
	}
	named := make(map[string]bool, len(file.Tests))
	for _, test := range file.Tests {
		named[test] = true
	}
	var targets []string
	for _, test := range file.Tests {
		// Given a class and one of its methods, some versions run only the method.
		covered := false
		for i := range len(test) {
			covered = covered || strings.HasPrefix(test[i:], "::") && named[test[:i]]
		}
		if !covered {
			targets = append(targets, arg+"::"+test)
		}
	}
	return targets
}

func (p *pytestPlan) command(targets []string) Command {
	c := p.job.command(p.launcher, p.flags, targets, p.Args)
	c.Path = p.python.bin
	if p.custom() == nil {
		c.missing = "install Python 3, or create the project's virtual environment"
	}
	c.drive = func(s *session, _ Command) (int, error) { return p.run(s, targets) }
	return c
}

func (p *pytestPlan) run(s *session, targets []string) (int, error) {
	if p.unittest && !slices.Equal(targets, p.unittestFor) {
		return 0, nil
	}
	if !p.direct {
		p.unittestFor = targets
		if code, err := p.findPytest(s); !p.direct {
			return code, err
		}
	}
	code, err := s.run(p.command(targets))
	if err != nil || p.all {
		return code, err
	}
	var files []string
	for _, target := range targets {
		file, _, _ := strings.Cut(target, "::")
		files = append(files, file)
	}
	// One unknown name stops pytest before it has run anything.
	if (code == pytestUsageError || code == pytestNoTests) && !slices.Equal(files, targets) && !s.stopped() {
		s.warn("pytest did not run the tests by name; running their files")
		code, err = s.run(p.command(distinct(files)))
	}
	// The project's markers may deselect all that was selected. Nothing has
	// failed then, and nothing is left out that a full run would include.
	if code == pytestNoTests && !hasFlag(p.Args, "k", "m") {
		s.warn("pytest has no tests to run in " + some(distinct(files)))
		return 0, err
	}
	return code, err
}

// findPytest sets direct if there is a pytest to run. Otherwise it runs the job
// with unittest if that will do, and returns the result.
func (p *pytestPlan) findPytest(s *session) (int, error) {
	const absent = 3
	check := p.command(nil)
	check.Argv = slices.Concat(p.python.argv, []string{"-c",
		fmt.Sprintf("import importlib.util as u, sys; sys.exit(0 if u.find_spec('pytest') else %d)", absent)})
	_, code, err := s.capture(check)
	switch {
	case err != nil || s.stopped():
		return code, err
	case code != absent:
		p.direct = true
		return 0, nil
	case len(p.python.argv) == 1 && p.python.bin == nil && p.onPath("pytest"):
		p.direct, p.launcher = true, []string{"pytest"}
		return 0, nil
	}
	if files := unittestFiles(p.job); len(files) > 0 {
		p.unittest = true
		s.warn("pytest is not installed; running the files with unittest")
		return s.runAll(unittestCommands(p.job, p.python, files))
	}
	return 1, fmt.Errorf("pytest is not installed for %s; run `%s` in %s, or set a command in config.toml",
		strings.Join(p.python.argv, " "), p.python.install, folderName(p.dir))
}
