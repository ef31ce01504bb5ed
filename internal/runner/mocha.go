package runner

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/text/ascii"
)

var mocha = &jsTool{
	program: "mocha", module: "mocha", script: "mocha/bin/mocha.js",
	grammar: grammar{
		switches: "allow-uncaught A async-only b bail check-leaks c color colors C delay diff exit fail-zero forbid-only " +
			"forbid-pending full-trace inline-diffs i invert p parallel posix-exit-codes recursive S sort w watch " +
			"enable-source-maps expose-gc trace-warnings experimental-vm-modules paths type-check",
		dropped: "w watch",
		titles:  "g grep f fgrep i invert fail-zero",
		config:  "config",
	},
	commands: mochaCommands,
}

// mochaHook lists the tests of each process. Mocha runs no root hook if the
// filter matches nothing, and the list is then rightly empty.
const mochaHook = `exports.mochaHooks = {
  beforeAll() {
    let lines = "";
    this.test.parent.eachTest((test) => { lines += JSON.stringify([test.file, test.fullTitle()]) + "\n"; });
    require("fs").appendFileSync(require("path").join(__dirname, "report"), lines);
  },
};
`

func startsMocha(words []string) int { return indexProgram(words, "", "mocha", "_mocha", "ts-mocha") }

// mochaCommands passes paths as they are: Mocha reads one as a glob only if no
// file has that name.
func mochaCommands(p *jsPlan) []Command {
	settings := mochaSettings(p)
	specs := p.specs
	if len(specs) == 0 && !strings.Contains(settings, "spec") && !p.given("spec") {
		specs = []string{"test"}
	}
	// Known files are named beside the specs, which may miss some. Mocha loads
	// each file once.
	if p.all && len(p.files) == 0 {
		return []Command{p.command(p.specs)}
	}
	setup := mochaSetup(p, specs)
	if p.all {
		setup = slices.DeleteFunc(slices.Clone(specs), func(spec string) bool { return !hasGlob(spec) && !p.exists(p.dir, spec) })
	}
	c := &census{
		filter: "--grep",
		hook:   mochaHook,
		flags:  func(_, hookFile string) []string { return []string{"--require", hookFile} },
	}
	if ascii.ContainsAny(settings+p.getenv("MOCHA_OPTIONS"), "grep", "invert", "fail-zero", "failZero") {
		c = nil
	}
	return p.selected(p.files, c, func(paths, extra []string) Command {
		return p.command(distinct(slices.Concat(setup, paths)), extra)
	})
}

func mochaSettings(p *jsPlan) string {
	settings := string(p.manifest.Mocha)
	if file := p.settings; file != "" {
		return settings + p.read(file)
	}
	for dir := range upward(p.dir) {
		for _, ext := range []string{".cjs", ".js", ".mjs", ".yaml", ".yml", ".jsonc", ".json"} {
			if text := p.read(dir, ".mocharc"+ext); text != "" {
				return settings + text
			}
		}
	}
	return settings
}

// mochaSetup returns the files among the specs that seem to set up the others.
// Mocha loads all files into one process, so any of them may define globals and
// root hooks.
func mochaSetup(p *jsPlan, specs []string) []string {
	var patterns []string
	for _, spec := range specs {
		if !hasGlob(spec) && path.Ext(path.Clean(spec)) == "" {
			spec = path.Join(spec, "*.{js,cjs,mjs}")
		}
		patterns = append(patterns, spec)
	}
	return slices.DeleteFunc(expand(p.job, patterns), func(file string) bool {
		name := strings.ToLower(path.Base(file))
		suggestive := name[0] == '_' || ascii.ContainsAny(name, "setup", "helper", "hook", "bootstrap", "common", "support", "global", "init")
		if !suggestive && !slices.Contains(specs, file) {
			return true
		}
		src := p.read(p.dir, file)
		return src == "" || ascii.ContainsAny(src, "describe(", "suite(")
	})
}
