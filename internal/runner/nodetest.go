package runner

import (
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

var nodeTest = &jsTool{
	program: "node",
	grammar: grammar{
		valued: "r require import loader experimental-loader C conditions env-file env-file-if-exists tsconfig disable-warning " +
			"test-reporter test-reporter-destination test-name-pattern test-skip-pattern test-concurrency test-timeout " +
			"test-shard test-isolation test-global-setup test-coverage-include test-coverage-exclude test-coverage-lines " +
			"test-coverage-branches test-coverage-functions",
		dropped: "test watch test-shard test-update-snapshots experimental-test-coverage test-coverage-lines " +
			"test-coverage-branches test-coverage-functions",
		titles: "test-name-pattern",
	},
	commands: nodeCommands,
}

// nodeHook is a reporter that lists the tests which the filter lets through. Any
// other has an empty title, which shows that its file did load.
const nodeHook = `module.exports = async function* (events) {
  for await (const { type, data } of events) {
    if (type === "test:pass" || type === "test:fail") {
      yield JSON.stringify([data.file, data.skip === "test name does not match pattern" ? "" : data.name]) + "\n";
    }
  }
};
`

func startsNodeTest(words []string) int {
	at := indexProgram(words, "", "node", "tsx")
	if at < 0 || !slices.Contains(words[at:], "--test") {
		return -1
	}
	return at
}

func nodeCommands(p *jsPlan) []Command {
	// Node takes every word after the first file for another file.
	command := func(paths, extra []string) Command {
		return p.start(p.subcommand("--test"), extra, p.flags, p.Args, paths)
	}
	// From version 21 Node reads paths as globs, and passes over those that match
	// nothing. It also drops the "./" that keeps a path from being an option.
	misread := func(file File) bool {
		arg := p.arg(file.Path)
		return hasGlob(arg) || strings.HasPrefix(arg, "./-")
	}
	files := slices.Clone(p.files)
	discover := p.all && len(p.specs) == 0 && (p.scripted || len(files) == 0)
	if discover || p.custom() != nil && (p.all || slices.ContainsFunc(files, misread)) {
		return []Command{command(nil, nil)}
	}
	if p.all {
		files = withSpecs(p, files)
	}

	// No escape works in all versions, but any test file runs as a script.
	var scripts []Command
	for i, file := range files {
		if misread(file) && p.exists(file.Path) {
			scripts = append(scripts, p.start(p.flags, p.Args, []string{p.arg(file.Path)}))
			files[i].Path = ""
		}
		// The filter is tried on each title alone. A subtest exists only once
		// its parent runs, and a parent that matches runs all its subtests.
		files[i].Tests = nil
		for _, name := range file.Tests {
			outermost, _, _ := strings.Cut(name, titleSeparator)
			files[i].Tests = append(files[i].Tests, outermost)
		}
	}
	files = slices.DeleteFunc(files, func(file File) bool { return file.Path == "" })
	return append(p.selected(files, nodeCensus(p), command), scripts...)
}

// withSpecs returns what the script names, and the files that it leaves out.
func withSpecs(p *jsPlan, files []File) []File {
	var out []File
	named := map[string]bool{}
	for _, spec := range distinct(expand(p.job, p.specs)) {
		out = append(out, File{Path: path.Join(p.dir, spec), Whole: true})
		named[path.Join(p.dir, spec)] = true
	}
	for _, file := range files {
		if !slices.ContainsFunc(slices.Collect(upward(file.Path)), func(above string) bool { return named[above] }) {
			out = append(out, file)
		}
	}
	return out
}

func nodeCensus(p *jsPlan) *census {
	// Reporters and destinations pair up in order, and a lone reporter needs none.
	shown := []string{"--test-reporter=spec", "--test-reporter-destination=stdout"}
	switch {
	case strings.Contains(p.getenv("NODE_OPTIONS")+p.env["NODE_OPTIONS"], "--test-"):
		return nil
	case p.given("test-reporter-destination"):
		shown = nil
	case p.given("test-reporter"):
		shown = []string{"--test-reporter-destination=stdout"}
	}
	return &census{
		filter: "--test-name-pattern",
		hook:   nodeHook,
		flags: func(report, hookFile string) []string {
			hook := url.URL{Scheme: "file", Path: path.Join("/", filepath.ToSlash(hookFile))}
			return slices.Concat([]string{"--test-reporter=" + hook.String(), "--test-reporter-destination=" + report}, shown)
		},
	}
}
