package op

import (
	"context"
	"path"
	"strings"

	"winnow/internal/index"
	"winnow/internal/index/link"
	"winnow/internal/index/store"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
)

// StaleTestsArgs is the arguments of stale_tests.
type StaleTestsArgs struct {
	WorkingTree bool `json:"working_tree" help:"also list what files have lost since the last update"`
	Limit       int  `json:"limit" default:"100" range:"1.." help:"list at most N rows"`
}

// A StaleTest is a test, or a helper of tests, that uses code which is gone.
type StaleTest struct {
	TestID        string `json:"test_id"`
	TestName      string `json:"test_name"`
	MissingCodeID string `json:"missing_code_id"`
	EdgeType      string `json:"edge_type"`
}

func staleTests(ctx context.Context, env *Env, args StaleTestsArgs) (list List[StaleTest], err error) {
	p, err := env.locate(ctx)
	if err != nil {
		return list, err
	}
	c, err := p.newChoice()
	if err != nil {
		return list, err
	}
	if c.ix, err = c.open(ctx, index.Existing, false); err != nil {
		return list, err
	}
	rows := c.staleTests(c.countsDisk(FreshnessArgs{WorkingTree: args.WorkingTree}))
	if len(rows) == 0 && c.ix.Count(c.scope).TestEdges == 0 {
		return list, &Status{Status: StatusNoEdges, StaleTests: []struct{}{}, Message: "No test uses any code, so there is nothing to check.", Hint: "`winnow stats` counts the tests that were found."}
	}
	return firstRows(rows, args.Limit), nil
}

// testFiles returns the files of tests, and the helpers in folders of tests that those import.
func (c *choice) testFiles() (files []*link.File) {
	seen := map[string]bool{}
	add := func(file string) {
		if !seen[file] && lang.Within(file, c.scope) && !lang.InFixtureFolder(strings.TrimPrefix(file, c.scope+"/")) {
			seen[file], files = true, append(files, c.ix.Facts(file))
		}
	}
	for file := range c.ix.Tree().Under(c.scope) {
		if c.record(file).Flags&store.Suite != 0 || path.Base(file) == "conftest.py" {
			add(file)
		}
	}
	for at := 0; at < len(files); at++ {
		for _, imported := range files[at].Place.Imports {
			for _, target := range imported.Targets {
				if target.Under == "" && !seen[target.File] && c.inTestFolder(target.File) && languages.IsSource(target.File) {
					add(target.File)
				}
			}
		}
	}
	return files
}

// staleTests leaves out, as Chisel does, what the edits since the last update caused, unless the disk counts.
func (c *choice) staleTests(onDisk bool) (rows []StaleTest) {
	left := 0
	for _, v := range c.ix.Vanished(c.testFiles()) {
		if v.Recent && !onDisk {
			left++
			continue
		}
		name := strings.TrimPrefix(strings.TrimPrefix(v.User, lang.LoadName), lang.TitlePrefix)
		row := StaleTest{chiselID(c.options.Relative(v.TestFile), name), name, c.options.Relative(v.File) + ":" + v.Name + ":" + unitType(v.Kind), "call"}
		if v.Imported {
			row.EdgeType = "import"
		}
		rows = append(rows, row)
	}
	if left > 0 {
		c.Warn("edits since the last update leave " + Plural(left, "use") + " of code that is gone; add --working-tree to list them")
	}
	return rows
}
