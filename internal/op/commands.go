package op

import (
	"path"
	"slices"

	"winnow/internal/config"
	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	goresolve "winnow/internal/lang/golang/resolve"
	"winnow/internal/lang/languages"
	"winnow/internal/runner"
	"winnow/internal/selection"
)

// This file turns a selection into the commands that run it. They are planned
// from the root of the work tree.

type groupKey struct{ runner, dir, config string }

func (p *project) runnerOptions(settings *config.Config, args []string) runner.Options {
	projects := slices.Clone(settings.Projects)
	for i := range projects {
		projects[i].Dir = path.Join(p.scope, projects[i].Dir)
	}
	return runner.Options{Root: p.root, Projects: projects, Args: args, Getenv: p.Getenv}
}

// detect returns the runners that the project's manifests declare.
func (p *project) detect(opts runner.Options) []runner.Group {
	return slices.DeleteFunc(runner.Detect(opts), func(group runner.Group) bool { return !lang.Within(group.Dir, p.scope) })
}

func (c *choice) plan(rows []selection.Row, args []string) []runner.Command {
	opts := c.runnerOptions(c.config, args)
	groups := c.groups(rows)
	if c.RunAll {
		// A runner may have tests that the index does not know.
		for _, found := range c.detect(opts) {
			if !slices.ContainsFunc(groups, func(group runner.Group) bool {
				return lang.Within(group.Dir, found.Dir) && (group.Runner == found.Runner || group.Runner == "" || found.Runner == "")
			}) {
				groups = append(groups, found)
			}
		}
	}
	return runner.Plan(groups, opts)
}

func (c *choice) record(file string) store.File {
	id, _ := c.ix.FindFile(file)
	return c.ix.File(id)
}

func (c *choice) groups(rows []selection.Row) (groups []runner.Group) {
	// partial holds the groups and the folders that have a test left out.
	partialGroups, partialDirs := map[groupKey]bool{}, map[string]bool{}
	last := ""
	for i := range c.Tests {
		if test := &c.Tests[i]; !test.IsWhole() && test.File != last {
			record := c.ix.File(c.ix.Owner(test.ID))
			last, partialDirs[path.Dir(test.File)], partialGroups[groupKey{record.Runner, record.Dir, record.Config}] = test.File, true, true
		}
	}
	at := map[groupKey]int{}
	for _, row := range rows {
		record := c.ix.File(c.ix.Owner(row.Best.ID))
		key := groupKey{record.Runner, record.Dir, record.Config}
		if _, ok := at[key]; !ok {
			at[key] = len(groups)
			groups = append(groups, runner.Group{
				Runner: key.runner, Dir: key.dir, Config: key.config, WholeDirs: map[string]bool{}, PlainDirs: map[string]bool{},
				All: !partialGroups[key] && lang.Within(key.dir, c.scope) && (c.RunAll || c.isWidenedToProject()),
			})
		}
		group := &groups[at[key]]
		file := runner.File{Path: row.File, Tests: row.Names, Whole: row.Whole}
		if language, _ := languages.For(row.File); row.Unnamed && language != nil && language.Flat {
			file.Tests = nil
		}
		if record.Runner == "ctest" {
			file.Included = c.isIncluded(row.File)
		}
		if record.Runner == "go" {
			if record.Constraint != "" {
				file.Tags = []string{record.Constraint}
			}
			if dir := path.Dir(row.File); !partialDirs[dir] || record.Flags&store.Broken != 0 {
				group.WholeDirs[dir] = true
			}
			if _, known := group.PlainDirs[path.Dir(row.File)]; !known && record.Flags&store.Constrained != 0 {
				group.PlainDirs[path.Dir(row.File)] = c.hasPlainFile(path.Dir(row.File))
			}
		}
		group.Files = append(group.Files, file)
	}
	for i := range groups {
		if group := &groups[i]; group.Runner == "ctest" {
			group.Left = c.leftOut(group)
		}
	}
	return groups
}

func (c *choice) isIncluded(file string) bool {
	load, ok := c.ix.Find(link.LoadKey(file))
	return !ok || slices.ContainsFunc(c.ix.In(load), func(user index.ID) bool { return c.ix.Owner(user) != c.ix.Owner(load) })
}

// leftOut returns the tests of a group's runner and folder that are not selected.
func (c *choice) leftOut(group *runner.Group) (files []runner.File) {
	for i := range c.Tests {
		test := &c.Tests[i]
		if record := c.record(test.File); test.Selected || record.Runner != group.Runner || record.Dir != group.Dir {
			continue
		}
		if len(files) == 0 || files[len(files)-1].Path != test.File {
			files = append(files, runner.File{Path: test.File})
		}
		files[len(files)-1].Tests = append(files[len(files)-1].Tests, test.Name)
	}
	return files
}

// hasPlainFile reports whether every build includes some Go file of a folder.
func (c *choice) hasPlainFile(dir string) bool {
	names, _ := c.ix.Tree().List(dir)
	return slices.ContainsFunc(names, func(name string) bool {
		record := c.record(path.Join(dir, name))
		return goresolve.FolderOf(record.Unit) == dir && record.Flags&(store.Constrained|store.Cgo) == 0
	})
}

func (c *choice) isWidenedToProject() bool {
	return slices.ContainsFunc(c.Widened, func(w selection.Widening) bool { return w.Scope == selection.ScopeProject })
}

// fromProject returns commands as they are run from the project's folder.
func (p *project) fromProject(commands []runner.Command) []runner.Command {
	shown := append([]runner.Command{}, commands...)
	for i := range shown {
		shown[i].Dir = p.shown(shown[i].Dir)
	}
	return shown
}
