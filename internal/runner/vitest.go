package runner

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/text/ascii"
)

var vitest = &jsTool{
	program: "vitest", module: "vitest", script: "vitest/vitest.mjs",
	subcommands: []string{"run", "watch", "dev"},
	grammar: grammar{
		switches: "run w watch u update ui open coverage isolate globals dom fileParallelism passWithNoTests logHeapUsage " +
			"allowOnly hideSkippedTests dangerouslyIgnoreUnhandledErrors expandSnapshotDiff disableConsoleIntercept typecheck " +
			"cache printConsoleTrace includeTaskLocation clearScreen silent threads browser",
		dropped: "run w watch u update ui open coverage changed shard",
		scopes:  "project",
		titles:  "t testNamePattern",
		config:  "c config",
	},
	allowNone: "--passWithNoTests",
	commands:  vitestCommands,
}

func startsVitest(words []string) int {
	at := indexProgram(words, "", "vitest")
	if at >= 0 && at+1 < len(words) && slices.Contains([]string{"bench", "list", "related", "typecheck", "init"}, words[at+1]) {
		return -1
	}
	return at
}

// vitestCommands passes paths as they are: Vitest looks for them as text.
func vitestCommands(p *jsPlan) []Command {
	run := p.subcommand("run")
	if custom := p.custom(); startsVitest(custom) >= 0 && !slices.Contains(custom[startsVitest(custom):], "run") && !p.given("run") {
		// Without this, Vitest would stay to watch the files.
		run = []string{"--run"}
	}
	command := func(paths, extra []string) Command { return p.command(run, paths, extra) }
	if p.all {
		return []Command{command(p.everything(), nil)}
	}
	return p.selected(p.files, vitestCensus(p), command)
}

// vitestCensus adds a reporter. One on the command line replaces those of the
// settings file, so a project that sets its own gets no census.
func vitestCensus(p *jsPlan) *census {
	var reporters []string
	switch {
	case p.given("outputFile") || ascii.ContainsAny(strings.Join(slices.Concat(p.flags, p.Args), " "), "reporter=json", "reporter json"):
		return nil
	case ascii.ContainsAny(vitestSettings(p), "reporters", "outputFile"):
		return nil
	case p.given("reporter"):
	case p.getenv("GITHUB_ACTIONS") == "true":
		reporters = []string{"--reporter=default", "--reporter=github-actions"}
	default:
		reporters = []string{"--reporter=default"}
	}
	return &census{
		filter: "--testNamePattern",
		flags: func(report, _ string) []string {
			return slices.Concat(reporters, []string{"--reporter=json", "--outputFile.json=" + report})
		},
		read: readJestReport,
	}
}

func vitestSettings(p *jsPlan) string {
	if file := p.settings; file != "" {
		return p.read(file)
	}
	for dir := range upward(p.dir) {
		for _, stem := range []string{"vitest.config", "vite.config"} {
			for _, ext := range []string{".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"} {
				if settings := p.read(path.Join(dir, stem+ext)); settings != "" {
					return settings
				}
			}
		}
	}
	return ""
}
