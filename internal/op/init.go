package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"winnow/internal/config"
	"winnow/internal/history"
	"winnow/internal/runner"
	"winnow/internal/shell"
	"winnow/internal/storage"
	"winnow/internal/text"
)

// This file sets a project up. Each step only adds what is missing, and one that
// fails leaves its file alone and stops no other.

// InitArgs is the arguments of init.
type InitArgs struct {
	DryRun bool `json:"dry_run" help:"say what would be written, and write nothing"`
	// As a list it tells an empty value, as from an unset variable, from none.
	Links  []string `json:"links" help:"only make the links chisel, chisel-mcp, gaffer and wikifier in DIR"`
	Global bool     `json:"global" help:"with a hub, sign in for all projects"`
}

// The actions on a SetupFile.
const (
	Created   = "created"
	Updated   = "updated"
	Unchanged = "unchanged"
	Skipped   = "skipped"
)

// A Setup is what init did or, in a dry run, would do.
type Setup struct {
	// Status is StatusError if a file failed.
	Status string `json:"status"`
	DryRun bool   `json:"dry_run"`
	// Dir is the project's folder, or that of the links.
	Dir   string      `json:"dir"`
	Files []SetupFile `json:"files"`
	// OnPath says whether PATH has winnow or, for links, their folder.
	OnPath bool `json:"on_path"`
	// Runners and Next, the command to try, are absent for links.
	Runners []SetupRunner `json:"runners,omitzero"`
	Next    string        `json:"next,omitempty"`
}

// A SetupFile is what became of one file.
type SetupFile struct {
	// File is relative to Dir, if it lies there.
	File   string `json:"file"`
	Action string `json:"action"`
	Added  string `json:"added,omitempty"`
	// A skipped file has a Reason and a Hint. Failed is set unless it was by the user's choice.
	Reason string `json:"reason,omitempty"`
	Hint   string `json:"hint,omitempty"`
	Failed bool   `json:"failed,omitempty"`
}

// A SetupRunner is a runner that winnow would start.
type SetupRunner struct {
	Runner string `json:"runner"`
	Dir    string `json:"dir"`
}

// Failed reports whether a file could not be set up.
func (s *Setup) Failed() bool { return s.Status == StatusError }

func initialize(ctx context.Context, env *Env, args InitArgs) (*Setup, error) {
	s := &Setup{Status: StatusOK, DryRun: args.DryRun}
	if len(args.Links) > 0 {
		if len(args.Links) > 1 || args.Links[0] == "" {
			return nil, Misuse("--links takes one folder, such as ~/.local/bin")
		}
		return s, s.link(env, args.Links[0])
	}
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	s.Dir = p.dir
	settings := s.addConfig(p)
	s.addServers(p)
	s.addHooks(ctx, p)
	s.addAgentTools(p)
	s.addLogin(ctx, p, args.Global)
	s.Runners = p.setupRunners(settings)
	s.Next = s.next(p)
	if s.OnPath = runner.Locate("winnow", p.dir, filepath.SplitList(p.Getenv("PATH"))) != ""; !s.OnPath {
		p.Warn("winnow is not on PATH, so an agent cannot start its MCP server; add its folder to PATH")
	}
	return s, nil
}

func (s *Setup) shown(file string) string {
	if rel, inside := under(s.Dir, file); inside {
		file = rel
	}
	return filepath.ToSlash(file)
}

func (s *Setup) note(file, action, added string) {
	if file = s.shown(file); !slices.ContainsFunc(s.Files, func(other SetupFile) bool { return other.File == file }) {
		s.Files = append(s.Files, SetupFile{File: file, Action: action, Added: added})
	}
}

func (s *Setup) fail(file string, err error, hint string) {
	check := troubled(CheckFail, err, hint)
	s.Status, s.Files = StatusError, append(s.Files, SetupFile{File: s.shown(file), Action: Skipped, Reason: check.Message, Hint: check.Hint, Failed: true})
}

const (
	correctIt = "Correct the file, and run `winnow init` again."
	allowIt   = "Make the file and its folder writable, and run `winnow init` again."
)

// write gives a file its new content.
func (s *Setup) write(file string, data []byte, added string) {
	action := actionOn(file)
	if !s.DryRun {
		if err := saveFile(file, data); err != nil {
			s.fail(file, err, allowIt)
			return
		}
	}
	s.note(file, action, added)
}

func actionOn(file string) string {
	if exists(file) {
		return Updated
	}
	return Created
}

func saveFile(file string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	return storage.WriteFile(file, data)
}

// readEditable returns nil for an absent file. It refuses what a write would replace
// and not edit.
func readEditable(file string) ([]byte, error) {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist) && exists(file):
		return nil, fmt.Errorf("%s is a link to a file that does not exist", file)
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", file)
	}
	return text.ReadFile(file)
}

const starterConfig = `# winnow's settings. It needs none: each example works once its "#" marks are gone.
# "winnow config list" shows what is in effect.

## Start a runner in your own way.
# [[project]]
# dir = "."
# command = "uv run pytest"

## Run some tests whenever certain files change.
# [[rule]]
# when = ["migrations"]
# run = ["tests/db"]

## Select no tests for changes to these files.
# [[rule]]
# ignore = ["scripts", "**/*.svg"]
`

// addConfig returns the settings in effect, or empty ones in place of broken ones.
func (s *Setup) addConfig(p *project) *config.Config {
	file, settings := p.configFile(), &config.Config{}
	if exists(file) {
		if loaded, err := p.settings(); err != nil {
			s.fail(file, err, correctIt)
		} else {
			s.note(file, Unchanged, "")
			settings = loaded
		}
		return settings
	}
	rules := filepath.Join(filepath.Dir(file), ".gitignore")
	hadRules := exists(rules)
	if !s.DryRun {
		if err := storage.Prepare(filepath.Dir(file)); err != nil {
			s.fail(file, err, allowIt)
			return settings
		}
	}
	if s.write(file, []byte(starterConfig), "examples, as comments"); !hadRules {
		s.note(rules, Created, hidesStorage)
	}
	return settings
}

const hidesStorage = "rules that keep the index and the history out of git"

func (s *Setup) addHooks(ctx context.Context, p *project) {
	file, rules := filepath.Join(p.dir, localSettings), filepath.Join(p.storage, ".gitignore")
	action, hadRules := actionOn(file), exists(rules)
	done, err := p.installHooks(ctx, hookOptions{onlyAdd: true, dryRun: s.DryRun})
	if err != nil {
		s.fail(file, err, correctIt)
		return
	}
	if len(done.Added) == 0 {
		s.note(file, Unchanged, "")
	} else {
		s.note(file, action, "Claude Code hooks for "+SomeIDs(done.Added))
	}
	if done.madeRules != "" {
		s.note(done.madeRules, Created, "a rule that keeps those hooks out of git")
	}
	if done.madeHistory {
		if s.note(history.Path(p.storage), Created, "an empty history, for the hooks to record in"); !hadRules {
			s.note(rules, Created, hidesStorage)
		}
	}
}

func (p *project) setupRunners(settings *config.Config) []SetupRunner {
	found, opts := []SetupRunner{}, p.runnerOptions(settings, nil)
	for _, command := range runner.Plan(p.detect(opts), opts) {
		if next := (SetupRunner{cmp.Or(command.Runner, command.Argv[0]), p.shown(command.Dir)}); !slices.Contains(found, next) {
			found = append(found, next)
		}
	}
	return found
}

func (s *Setup) next(p *project) string {
	verb, rest := "test --affected", ""
	switch {
	case s.DryRun || s.Failed():
		verb = "init"
	case len(s.Runners) == 0:
		verb, rest = "test", " -- YOUR TEST COMMAND"
	case p.repo == nil:
		verb = "test"
	}
	for _, flag := range [][2]string{{"--project-dir", p.ProjectDir}, {"--storage-dir", p.StorageDir}, {"--config", p.ConfigFile}} {
		if flag[1] != "" {
			verb += " " + flag[0] + " " + shell.Quote(flag[1])
		}
	}
	return "winnow " + verb + rest
}
