package runner

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"winnow/internal/config"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
)

// Plan returns the commands that run the groups. It starts no process, and
// reads only a few files for each group.
func Plan(groups []Group, opts Options) []Command {
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	p := planner{opts: opts, byKey: map[jobKey]*job{}, guesses: map[string]*runner{}}
	for _, group := range groups {
		p.add(group)
	}
	var commands []Command
	for _, j := range p.jobs {
		if j.runner == nil {
			commands = append(commands, planUnknown(j))
		} else {
			commands = append(commands, j.runner.plan(j)...)
		}
	}
	return commands
}

// A jobKey says how tests are run. Tests with equal keys share commands.
type jobKey struct {
	// runner is nil if it is not known, and project if none applies.
	runner      *runner
	project     *config.Project
	dir, config string
}

// A job is a selection, once the [[project]] tables have had their say.
type job struct {
	jobKey
	Options
	all bool
	// guessed is set if some file is not known to be one of the runner's.
	guessed   bool
	files     []File
	left      []File
	wholeDirs []string
	plainDirs map[string]bool
}

type planner struct {
	opts  Options
	jobs  []*job
	byKey map[jobKey]*job
	// guesses holds the JavaScript runner of each folder that was looked at.
	guesses map[string]*runner
}

func (p *planner) add(g Group) {
	g.Dir = path.Clean(g.Dir)
	dirs := slices.DeleteFunc(slices.Sorted(maps.Keys(g.WholeDirs)), func(dir string) bool { return !g.WholeDirs[dir] })
	if len(g.Files)+len(dirs) == 0 {
		if g.All {
			p.jobFor(g, g.Dir).all = true
		}
		return
	}
	used := map[*job]bool{}
	for _, file := range g.Files {
		j := p.jobFor(g, file.Path)
		used[j] = true
		file.Whole = file.Whole || g.All || len(file.Tests) == 0 || slices.Contains(file.Tests, "")
		j.files = append(j.files, file)
		if g.All {
			j.wholeDirs = append(j.wholeDirs, path.Dir(file.Path))
		}
	}
	for _, dir := range dirs {
		j := p.jobFor(g, dir)
		used[j] = true
		j.wholeDirs = append(j.wholeDirs, dir)
	}
	// Where a project takes over part of the group, running everything from
	// above would run that part a second time, and in the wrong way.
	for j := range used {
		j.all = j.all || g.All && len(used) == 1
		j.left = append(j.left, g.Left...)
		maps.Copy(j.plainDirs, g.PlainDirs)
	}
}

// jobFor returns the job that runs one file or folder of a group.
func (p *planner) jobFor(g Group, target string) *job {
	key := jobKey{runner: runnerNamed(g.Runner), dir: g.Dir, config: g.Config}
	if key.runner == nil {
		key.runner = p.guess(g.Dir, target)
	}
	if key.project = projectFor(p.opts.Projects, g, key.runner, target); key.project != nil {
		if len(key.project.Command) > 0 || lang.Within(key.project.Dir, g.Dir) {
			key.dir = key.project.Dir
		}
		if r := projectRunner(key.project); r != nil && r != key.runner {
			key.runner, key.config = r, ""
		}
	}
	j := p.byKey[key]
	if j == nil {
		j = &job{jobKey: key, Options: p.opts, plainDirs: map[string]bool{}}
		p.byKey[key] = j
		p.jobs = append(p.jobs, j)
	}
	j.guessed = j.guessed || g.Runner == "" && j.project == nil
	return j
}

func (p *planner) guess(dir, target string) *runner {
	switch languageOf(target) {
	case "go":
		return runnerNamed("go")
	case "python":
		return runnerNamed("pytest")
	}
	r, ok := p.guesses[dir]
	if !ok {
		r = guessJS(readManifest(p.opts, dir), p.opts.Getenv)
		p.guesses[dir] = r
	}
	return r
}

// guessJS returns a package's runner, or nil if only its test script can tell.
func guessJS(m *manifest, getenv func(string) string) *runner {
	found, unknown := scriptRunners(m, getenv)
	if !m.hasTestScript() {
		found = append(dependencyRunners(m), runnerNamed("node"))
	} else if unknown {
		return nil
	}
	// Playwright's files import it, so their runner is never in doubt.
	for _, r := range found {
		if r.name != "playwright" {
			return r
		}
	}
	return nil
}

func languageOf(file string) string {
	if language, claim := languages.For(file); claim == lang.Source {
		return language.Name
	}
	return ""
}

// projectFor returns the deepest project that applies to target. At one depth,
// the project that names the detected runner wins.
func projectFor(projects []config.Project, g Group, detected *runner, target string) *config.Project {
	var best *config.Project
	bestRank := 0
	for i := range projects {
		project := &projects[i]
		if !lang.Within(target, project.Dir) {
			continue
		}
		rank := 4 * (1 + len(path.Join("/", project.Dir)))
		switch r := projectRunner(project); {
		case r == nil:
		case r == detected:
			rank += 2
		case overrides(r, project, g, detected, target):
			rank++
		default:
			continue
		}
		if rank > bestRank {
			best, bestRank = project, rank
		}
	}
	return best
}

// overrides reports whether a project's runner replaces the detected one. It
// leaves alone other languages, browser tests, and packages nested in it.
func overrides(r *runner, project *config.Project, g Group, detected *runner, target string) bool {
	if g.Runner == "" || detected == nil {
		return languageOf(target) == "" || languageOf(target) == r.language
	}
	return r.language == detected.language && detected.name != "playwright" && lang.Within(project.Dir, g.Dir)
}

func projectRunner(project *config.Project) *runner {
	if project.Runner != "" {
		return runnerNamed(project.Runner)
	}
	return runnerIn(project.Command)
}

// planUnknown runs all of a project's tests, as nothing is known of how its
// runner would take a selection.
func planUnknown(j *job) Command {
	if custom := j.custom(); custom != nil {
		return j.command(custom, j.Args)
	}
	manager := j.packageManager()
	argv := []string{manager, "run", "test"}
	if manager == "npm" && len(j.Args) > 0 {
		argv = append(argv, "--")
	}
	c := j.command(argv, j.Args)
	if !j.all {
		c.notes = []string{"winnow cannot pass a selection to the test script in " + folderName(j.dir) + ", so all of it runs"}
	}
	return c
}

// custom returns the command that config.toml sets, or nil.
func (j *job) custom() []string {
	if j.project == nil || len(j.project.Command) == 0 {
		return nil
	}
	return j.project.Command
}

func (j *job) command(parts ...[]string) Command {
	c := Command{Dir: j.dir, Argv: slices.Concat(parts...)}
	if j.runner != nil {
		c.Runner = j.runner.name
	}
	if j.project != nil && len(j.project.Env) > 0 {
		c.Env = maps.Clone(j.project.Env)
	}
	if j.custom() != nil {
		c.missing = "install it, or correct the command in " + config.FileName
	}
	return c
}

// getenv reads a variable as the runner will see it.
func (j *job) getenv(name string) string {
	if j.project != nil {
		if value, ok := j.project.Env[name]; ok {
			return value
		}
	}
	return j.Getenv(name)
}

// arg returns a path as an argument that cannot be taken for an option.
func (j *job) arg(target string) string {
	rel := relative(j.dir, target)
	if strings.IndexByte("-@+", rel[0]) >= 0 {
		return "./" + rel
	}
	return rel
}
