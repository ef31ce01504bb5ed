package runner

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"winnow/internal/lang/ruby"
	"winnow/internal/text/ascii"
)

func startsRSpec(words []string) int { return indexProgram(words, "", "rspec") }

func startsMinitest(words []string) int {
	return max(indexProgram(words, "test", "rails", "rake"), indexProgram(words, "", "minitest"))
}

// bundled returns a program as the project's bundle starts it.
func (j *job) bundled(program ...string) []string {
	for dir := range upward(j.dir) {
		if (j.exists(dir, "Gemfile") || j.exists(dir, "gems.rb")) && j.onPath("bundle") {
			return append([]string{"bundle", "exec"}, program...)
		}
	}
	return program
}

// eachBatch returns commands for the whole files, or one without any if there are none.
func (j *job) eachBatch(program []string, missing string, argv func(paths []string) []string) (commands []Command) {
	var paths []string
	for _, file := range j.files {
		paths = append(paths, j.arg(file.Path))
	}
	all := wordBatches(distinct(paths), roomAfter(program, j.Args))
	if len(all) == 0 {
		all = [][]string{nil}
	}
	for _, batch := range all {
		c := j.command(argv(batch))
		if c.missing == "" {
			c.missing = missing
		}
		commands = append(commands, c)
	}
	return commands
}

// withFiles is eachBatch for a program that takes files, and without any runs all tests.
func (j *job) withFiles(program []string, missing string) []Command {
	return j.eachBatch(program, missing, func(paths []string) []string { return slices.Concat(program, paths, j.Args) })
}

const installGems = "install Ruby, and run bundle install"

func planRSpec(j *job) []Command {
	program := j.custom()
	if program == nil {
		if program = j.bundled("rspec"); j.exists(j.dir, "bin/rspec") && !windows {
			program = []string{"bin/rspec"}
		}
	}
	return j.withFiles(program, installGems)
}

// rspecReport repeats the formatters of .rspec, since one on the command line replaces them all.
func rspecReport(opts Options, args []string, stem string) (more []string) {
	isFormat := func(word string) bool { return word == "--format" || ascii.HasAnyPrefix(word, "--format=", "-f") }
	if !slices.ContainsFunc(args, isFormat) {
		words := strings.Fields(cmp.Or(opts.read(".rspec-local"), opts.read(".rspec")))
		for at, word := range words {
			if isFormat(word) || ascii.HasAnyPrefix(word, "--out", "-o") || at > 0 && slices.Contains([]string{"--format", "-f", "--out", "-o"}, words[at-1]) {
				more = append(more, strings.Trim(word, `"'`))
			}
		}
		if len(more) == 0 || strings.Contains(strings.Join(more, ""), "<%") {
			more = []string{"--format", "progress"}
		}
	}
	return append(more, "--format", "json", "--out", stem+".json")
}

// Ruby runs only one file that it is given, so these load the others. The rest of ARGV is minitest's.
const (
	loadSome = `ARGV.shift(Integer(ARGV.shift)).each { |file| require File.expand_path(file) }`
	loadAll  = `Dir["{test,spec}/**/{*_test,test_*,*_spec,spec_*}.rb"].sort.grep_v(%r{/(dummy|fixtures)/}).each { |file| require File.expand_path(file) }`
)

func isTestLoader(script string) bool {
	return strings.HasSuffix(script, "{ |file| require File.expand_path(file) }")
}

var (
	defaultTestTask = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)TestTask\.(new|create)[ (]*(:test\b|["']test["']|do\b|\{|$)|^\s*task[ (]+(:test\b|test:)`)
	})
	taskLibs = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.libs\b(.*)`) })
)

// verbose makes minitest name the tests that pass.
const verbose = "--verbose"

func planMinitest(j *job) []Command {
	rakefile := j.read(j.dir, "Rakefile")
	switch custom := j.custom(); {
	case slices.ContainsFunc(custom, func(word string) bool { return programName(word) == "rake" }):
		// Rake takes a file for a task's name.
		return []Command{j.command(custom, j.Args)}
	case custom != nil:
		return j.withFiles(custom, installGems)
	case j.exists(j.dir, "bin/rails") && windows:
		return j.withFiles([]string{"ruby", "bin/rails", "test", verbose}, installGems)
	case j.exists(j.dir, "bin/rails"):
		return j.withFiles([]string{"bin/rails", "test", verbose}, installGems)
	case len(j.files) == 0 && len(j.Args) == 0 && defaultTestTask().MatchString(rakefile):
		return j.withFiles(j.bundled("rake", "test", "TESTOPTS="+strings.TrimSpace(j.getenv("TESTOPTS")+" "+verbose), "A="+verbose), installGems)
	}
	program := j.bundled("ruby")
	libs := []string{"lib", "test", "spec"}
	for _, match := range taskLibs().FindAllStringSubmatch(rakefile, -1) {
		libs = append(libs, strings.FieldsFunc(match[1], func(r rune) bool { return strings.ContainsRune(" \r<=+,'\"[]()", r) })...)
	}
	for _, lib := range distinct(libs) {
		if j.exists(j.dir, lib) {
			program = append(program, "-I"+lib)
		}
	}
	var preload string
	required := ruby.Options(rakefile, "-r", "--require")
	if strings.Contains(rakefile, "Minitest::TestTask") {
		required = append(required, "minitest/autorun")
	}
	for _, name := range distinct(required) {
		if name == "minitest/autorun" || slices.ContainsFunc(append(libs, "."), func(lib string) bool { return j.exists(j.dir, lib, strings.TrimSuffix(name, ".rb")+".rb") }) {
			preload += "require '" + strings.ReplaceAll(name, `\`, "/") + "'; "
		}
	}
	return j.eachBatch(append(program, loadAll, preload), installGems, func(paths []string) []string {
		if len(paths) == 0 {
			return slices.Concat(program, []string{"-e", preload + j.loadAll(), "--", verbose}, j.Args)
		}
		return slices.Concat(program, []string{"-e", preload + loadSome, "--", strconv.Itoa(len(paths))}, paths, []string{verbose}, j.Args)
	})
}

// loadAll leaves out spec/ where that is RSpec's.
func (j *job) loadAll() string {
	if hasRubyTests(j.Options, j.dir, true) {
		return strings.Replace(loadAll, "{test,spec}", "test", 1)
	}
	return loadAll
}

func isRSpecSuite(opts Options, dir, name string) bool {
	return isRubyHome(name) && !opts.isLeftToCommand(dir) && hasRubyTests(opts, dir, true)
}

func isMinitestSuite(opts Options, dir, name string) bool {
	return isRubyHome(name) && !opts.isLeftToCommand(dir) && hasRubyTests(opts, dir, false)
}

func isRubyHome(name string) bool {
	return name == "Gemfile" || name == "gems.rb" || name == "Rakefile" || name == ".rspec" || path.Ext(name) == ".gemspec"
}

// hasRubyTests reports whether a project has tests for RSpec, or else for minitest.
func hasRubyTests(opts Options, dir string, ofRSpec bool) bool {
	specsAreMinitest := !opts.exists(dir, ".rspec") && strings.Contains(opts.read(dir, "spec/spec_helper.rb"), "minitest")
	for _, folder := range []string{"spec", "test"} {
		for file := range sourceFiles(opts, path.Join(dir, folder)) {
			name := path.Base(file)
			if path.Ext(name) != ".rb" || strings.Contains(name, "helper") || !ascii.ContainsAny(name, "_spec.", "_test.", "test_", "spec_") {
				continue
			}
			isRSpec := folder == "spec" && !specsAreMinitest && strings.HasSuffix(name, "_spec.rb") && !strings.Contains(opts.read(file), "minitest/")
			if isRSpec == ofRSpec {
				return true
			}
			break
		}
	}
	return false
}
