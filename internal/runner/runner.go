// Package runner turns a selection of tests into commands, and runs them.
//
// A command may run more than was selected, never less: where a runner's filter
// cannot be trusted with a name, the name's whole file runs. No text from the
// user passes through a shell, and no runner is ever downloaded.
package runner

import (
	"io"
	"os/exec"

	"winnow/internal/config"
)

// A File is a test file and what is selected in it.
type File struct {
	// Path is relative to the root.
	Path string
	// Tests holds literal names: "TestF", "TestClass::test_f", "suite > title".
	// A name stands for everything under it.
	Tests []string
	// Whole selects every test of the file. Go has no filter for files, so there
	// Tests lists them all the same, and is empty if the file need only compile.
	Whole bool
	// Tags holds a Go file's //go:build expression, if it has one.
	Tags []string
	// Included is set for a C or C++ file that others include.
	Included bool
}

// A Group is the selected files that one runner runs from one folder.
type Group struct {
	// Runner is one of config.Runners, or empty if it is not known. Dir is
	// where it starts, and Config its settings file if it would not find that from
	// Dir. Both are relative to the root.
	Runner, Dir, Config string
	// All selects every test that the runner finds from Dir.
	All bool
	// WholeDirs holds the Go package folders, relative to the root, whose every
	// test is selected.
	WholeDirs map[string]bool
	// PlainDirs says of some Go package folders whether they have a file which
	// every build includes. Any other is read to find that out.
	PlainDirs map[string]bool
	Files     []File
	// Left holds the tests that are not selected, for ctest, which runs all that it cannot rule out.
	Left []File
}

// Options is what Plan and Detect need beside the selection.
type Options struct {
	Root     string
	Projects []config.Project
	// Args is passed to every runner.
	Args []string
	// Getenv defaults to os.Getenv.
	Getenv func(string) string
}

// A Command is one process to start. One that Plan made also knows what to do
// if its runner is missing or does not find a test, which JSON does not keep.
type Command struct {
	// Dir is relative to the root.
	Dir  string            `json:"dir"`
	Argv []string          `json:"argv"`
	Env  map[string]string `json:"env,omitempty"`
	// Path lists folders to put first on PATH, absolute or relative to Dir, so
	// that tests find the programs that their project installs.
	Path   []string `json:"path,omitempty"`
	Runner string   `json:"runner"`
	// Before holds the commands that must succeed first, in the same folder: a build.
	Before [][]string `json:"before,omitempty"`

	// notes are shown to the user before the command starts.
	notes []string
	// lateNotes gives those that are too slow to find for a command that is only printed.
	lateNotes func() []string
	// missing says what to do if the program is not found.
	missing string
	// drive, if set, takes the place of simply running the command.
	drive func(*session, Command) (int, error)
}

// RunOptions says where commands run and where their output goes. A stream that
// is an *os.File is handed to the child as it is, so a terminal stays one.
type RunOptions struct {
	Root           string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Announce is told of each command before it starts, and Warn of anything
	// else the user should know. Either may be nil.
	Announce func(Command)
	Warn     func(string)
	// Observer may be nil.
	Observer Observer
}

// An Observer follows the commands of one call of Run.
type Observer interface {
	// Starting may change a process that runs tests, of which a command can have
	// several. The function that it returns is given the exit code.
	Starting(cmd *exec.Cmd) (ended func(code int))
	// Finished is given the result of each command that had its turn, in order.
	Finished(code int, err error)
	// Interrupted is called if a signal or the context stopped the run.
	Interrupted()
}

// A runner is one row of the table.
type runner struct {
	name, language string
	// starts returns the index of the word of a command that starts the runner,
	// or -1.
	starts func(words []string) int
	plan   func(*job) []Command
	// detects, if set, reports whether a file makes its folder one that the runner starts in.
	detects func(opts Options, dir, name string) bool
	// report, if set, returns the arguments to add to others for a report at stem, with an extension.
	report func(opts Options, args []string, stem string) []string
}

// runners is in the order in which a command is tested for them.
var runners = []runner{
	{name: "go", language: "go", starts: startsGo, plan: planGo},
	{name: "pytest", language: "python", starts: startsPytest, plan: planPytest},
	{name: "vitest", language: "js", starts: startsVitest, plan: vitest.plan},
	{name: "jest", language: "js", starts: startsJest, plan: jest.plan},
	{name: "mocha", language: "js", starts: startsMocha, plan: mocha.plan},
	{name: "playwright", language: "js", starts: startsPlaywright, plan: playwright.plan},
	{name: "node", language: "js", starts: startsNodeTest, plan: nodeTest.plan},
	{name: "ctest", language: "cpp", starts: startsCTest, plan: planCTest, detects: isCTestRoot},
	{name: "nextest", language: "rust", starts: startsNextest, plan: planNextest},
	{name: "cargo", language: "rust", starts: startsCargo, plan: planCargo, detects: isCargoRoot},
	{name: "maven", language: "jvm", starts: startsMaven, plan: planMaven, detects: isMavenRoot},
	{name: "gradle", language: "jvm", starts: startsGradle, plan: planGradle, detects: isGradleRoot},
	{name: "dotnet", language: "csharp", starts: startsDotnet, plan: planDotnet, detects: isDotnetRoot},
	{name: "swift", language: "swift", starts: startsSwift, plan: planSwift, detects: isSwiftRoot},
	{name: "rspec", language: "ruby", starts: startsRSpec, plan: planRSpec, detects: isRSpecSuite, report: rspecReport},
	{name: "minitest", language: "ruby", starts: startsMinitest, plan: planMinitest, detects: isMinitestSuite},
	{name: "phpunit", language: "php", starts: startsPHPUnit, plan: planPHPUnit, detects: isPHPUnitSuite, report: phpunitReport},
	{name: "dart", language: "dart", starts: startsDart, plan: planDart, detects: isDartPackage, report: dartReport},
	{name: "flutter", language: "dart", starts: startsFlutter, plan: planFlutter, detects: isFlutterPackage, report: dartReport},
}

func runnerNamed(name string) *runner {
	for i := range runners {
		if runners[i].name == name {
			return &runners[i]
		}
	}
	return nil
}

// runnerIn returns the runner that a command mentions, or nil.
func runnerIn(words []string) *runner {
	for i := range runners {
		if runners[i].starts(words) >= 0 {
			return &runners[i]
		}
	}
	return nil
}

func (c *Command) allNotes() []string {
	if c.lateNotes != nil {
		return c.lateNotes()
	}
	return c.notes
}
