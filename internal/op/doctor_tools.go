package op

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"winnow/internal/config"
	"winnow/internal/runner"
	"winnow/internal/shell"
)

// This file checks the programs that winnow starts, and those that start it.

func (p *project) checkRunners(ctx context.Context, settings *config.Config) (checks []Check) {
	opts := p.runnerOptions(settings, nil)
	for _, command := range runner.Plan(p.detect(opts), opts) {
		if check := p.checkRunner(ctx, command); !slices.Contains(checks, check) {
			checks = append(checks, check)
		}
	}
	if len(checks) == 0 {
		return []Check{{
			Status: CheckWarn, Message: "no manifest declares a test runner",
			Hint: "If `winnow test` finds no tests, run `winnow test -- COMMAND`, or add a [[project]] to .winnow/config.toml.",
		}}
	}
	return checks
}

// findPytest exits with 1 if pytest is absent. It imports none of the project's code.
const findPytest = "import sys; sys.path.pop(0); import importlib.util; sys.exit(not importlib.util.find_spec('pytest'))"

func (p *project) checkRunner(ctx context.Context, c runner.Command) Check {
	dir, shown := filepath.Join(p.root, c.Dir), p.shown(c.Dir)
	name := cmp.Or(c.Runner, "the test command")
	if shown != "." {
		name += " in " + shown
	}
	if !exists(dir) {
		return Check{Status: CheckFail, Message: name + ": there is no such folder", Hint: "Correct dir in " + p.configFile() + "."}
	}
	folders := slices.Concat(c.Path, filepath.SplitList(cmp.Or(c.Env["PATH"], p.Getenv("PATH"))))
	// A plan goes through the package manager for a runner that is not installed.
	for launcher, manager := range map[string]string{"npx --no-install": "npm", "pnpm exec": "pnpm", "yarn run": "yarn", "bun x --no-install": "bun"} {
		rest, ok := strings.CutPrefix(strings.Join(c.Argv, " "), launcher+" ")
		if tool, _, _ := strings.Cut(rest, " "); ok && c.Runner != "" && !strings.HasPrefix(tool, "-") && tool != "test" && runner.Locate(tool, dir, folders) == "" {
			return Check{Status: CheckFail, Message: fmt.Sprintf("%s: %s is not installed", name, tool), Hint: fmt.Sprintf("Run `%s install` in %s.", manager, dir)}
		}
	}
	program := runner.Locate(c.Argv[0], dir, folders)
	if program == "" {
		return Check{
			Status: CheckFail, Message: fmt.Sprintf("%s: %s is not found", name, c.Argv[0]),
			Hint: fmt.Sprintf("Install %s or the project's dependencies, or set command in a [[project]] of .winnow/config.toml.", filepath.Base(c.Argv[0])),
		}
	}
	if len(c.Argv) > 2 && c.Argv[1] == "-m" && c.Argv[2] == "pytest" && runner.Locate("pytest", dir, folders) == "" {
		probe := exec.CommandContext(ctx, program, "-B", "-c", findPytest)
		probe.Dir, probe.Env = dir, os.Environ()
		for name, value := range c.Env {
			probe.Env = append(probe.Env, name+"="+value)
		}
		if probe.Run() != nil {
			return Check{
				Status: CheckWarn, Message: fmt.Sprintf("%s: %s has no pytest", name, program),
				Hint: fmt.Sprintf("Activate the project's environment, or run `%s -m pip install pytest`.", shell.Quote(program)),
			}
		}
	}
	return fine("%s: %s", name, program)
}

func (p *project) checkHook() Check {
	const install = "Run `winnow hook-install --write`."
	files := p.agentSettingsFiles()
	missing, holder := slices.Clone(agentHooks), ""
	for _, file := range files {
		settings, err := readAgentSettings(file)
		if err != nil {
			return Check{Status: CheckWarn, Message: err.Error(), Hint: "Correct the file, or its hooks will not run."}
		}
		for _, hook := range agentHooks {
			for _, entry := range settings.entries(hook) {
				if entry.program != "" && runner.Locate(entry.program, p.dir, filepath.SplitList(p.Getenv("PATH"))) == "" {
					hint := install
					if file != files[0] {
						hint = "Correct its path in that file."
					}
					return Check{Status: CheckWarn, Message: fmt.Sprintf("%s runs %s, which is not found", file, entry.program), Hint: hint}
				}
				missing, holder = slices.DeleteFunc(missing, func(other agentHook) bool { return other == hook }), cmp.Or(holder, file)
			}
		}
	}
	switch {
	case holder == "":
		return fine("not installed; `winnow hook-install --write` records the tests that Claude Code runs")
	case len(missing) > 0:
		return Check{Status: CheckWarn, Message: fmt.Sprintf("%s has no hook for %s", holder, missing[0].event), Hint: install}
	case !p.isInUse():
		return Check{Status: CheckWarn, Message: "installed, but idle until the project has an index or a history", Hint: "Run `winnow analyze`."}
	}
	return fine("installed in %s", holder)
}

func (p *project) checkServer() Check {
	switches, err := p.Switches()
	if err != nil {
		return troubled(CheckWarn, err, "")
	}
	if warnings := switches.Load(p.dir).Warnings(); len(warnings) > 0 {
		return Check{Status: CheckWarn, Message: strings.Join(warnings, "\n"), Hint: "Correct the agent-tools block."}
	}
	var holders []string
	for _, client := range mcpClients {
		f, err := readObject(filepath.Join(p.dir, client.file), client.comments)
		if err != nil {
			return Check{Status: CheckWarn, Message: err.Error(), Hint: "Correct the file, or its servers will not start."}
		}
		if slices.ContainsFunc(f.Root.Get(client.key).Items(), runsWinnow) {
			holders = append(holders, client.file)
		}
	}
	if len(holders) == 0 {
		return fine("no entry in the project; `winnow init` offers winnow's tools to a coding agent")
	}
	return fine("listed in %s", strings.Join(holders, ", "))
}
