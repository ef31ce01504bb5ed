// Package op declares winnow's operations, each once: a name, a typed argument
// struct, a typed result and a function. Adapters derive their commands, tools
// and schemas from the declarations, and hold no logic of their own.
//
// Operations never print or exit. One that has no ordinary result returns a
// *Status as its error.
package op

import (
	"context"
	"reflect"
	"slices"
	"strings"
)

// An Operation is one thing that winnow can do.
type Operation struct {
	Name    string
	Summary string
	// Command is its name on the command line, or "" if only scripts call it.
	Command string
	// Topic is where the help and the reference list it.
	Topic Topic
	// Tool is set if the servers offer it, and Function if scripts may call it.
	// A tool has a Group, by which users hide it.
	Tool, Function bool
	Group          string
	Effect         Effect
	// Wikifier is set for one of wikifier's, whose failures have its fields too.
	Wikifier bool
	// Hosted is set if it needs only a history, so that a hub can answer it.
	Hosted bool
	// Category and Keywords help a search among the functions.
	Category string
	Keywords []string
	// Args and Result are the types of the argument struct and of the result.
	Args, Result reflect.Type

	run func(context.Context, *Env, any) (any, error)
}

// An Effect is what a call does to the things that winnow stores. Renewing the
// index on the way to an answer does not count, since no answer depends on it.
type Effect uint8

// The effects.
const (
	Reads Effect = iota
	// Settles writes, but a second call with the same arguments adds nothing.
	Settles
	Adds
	// Scripted depends on the caller's script, which may take long.
	Scripted
)

// All returns the operations, in the order in which help and tool lists give them.
func All() []*Operation {
	return slices.Concat(about(TopicSelecting,
		tool("affected", "core", Reads, "List the tests that the current change can make fail", affected),
		command("test", "Run the tests, or with --affected those that the change needs", test),
		command("run", "Run any command, record its tests and say what their failures mean", runCommand),
		command("learn", "Run the tests and record what each really runs, so that fewer are selected", learnTests),
		command("audit", "Show what selection would have missed and saved in the runs of all tests", audit),
	), about(TopicFailures,
		command("import", "Record test and coverage reports as one run", importReports),
		command("migrate", "Copy the history out of Chisel, Gaffer or wikifier", migrate),
		query("health", "Score the suite, as of the latest run", queryHealth),
		query("flaky", "List the flaky tests, with the evidence", queryFlaky),
		query("failures", "Search past failures", queryFailures),
		query("history", "List a test's past results", queryHistory),
		query("runs", "List the recorded runs", queryRuns),
		query("slowest", "List the slowest tests of the latest run", querySlowest),
		query("clusters", "Group a run's failures by their cause", queryClusters),
		query("coverage", "List each file's coverage, with its trend", queryCoverage),
		command("query_timings", "Print each test's seconds, for --split with --timings", printTimings).scripted("analytics").hosted(),
		tool("issues", "issues", Reads, "List the tests that are failing, each with its suspect", listIssues),
		tool("issue", "issues", Reads, "Show one issue: its error, suspects and fix", showIssue),
		tool("trace", "issues", Reads, "List the issues in which a file has a part", trace),
		command("quarantine_add", "Let a known flake fail without failing the build, for a time", quarantineAdd),
		command("quarantine_list", "List the quarantined tests", quarantineList).scripted("analytics"),
		command("quarantine_remove", "Take a test out of quarantine", quarantineRemove),
		command("capture", "Record a runner's output from standard input", capture),
		tool("record_result", "core", Adds, "Record one test's result", recordResult),
	), about(TopicHub,
		command("login", "Sign in to a team's hub", login),
		command("logout", "Revoke the key of a sign-in, and forget it", logout),
		command("upload", "Send reports to the hub as one run, with the files beside them", uploadFiles),
		command("sync", "Send the runs that wait for the hub", syncRuns),
	), about(TopicSetup,
		command("init", "Set the project up: settings, MCP entry, hooks and AGENTS.md", initialize),
		command("hook_install", "Print or install the hooks that record Claude Code's test runs", hookInstall),
		command("doctor", "Check the set-up, and say how to fix it", doctor),
		command("config_list", "List each setting, and where it comes from", configList),
	), about(TopicIndex,
		tool("analyze", "core", Settles, "Build the index", analyze),
		tool("update", "core", Settles, "Bring the stored index up to date", update),
		tool("stats", "core", Reads, "Count what the index holds", stats),
	), about(TopicViews,
		tool("diff_impact", "core", Reads, "Rank the tests closest to the current change", diffImpact),
		tool("impact", "core", Reads, "Rank the tests closest to files or functions", impact),
		tool("suggest_tests", "core", Reads, "Rank the tests for a file", suggestTests),
		command("affected_tests", "List the test files for changed files, as Gaffer does", affectedTests),
	), riskTools(), gitTools(), briefingTools(), mapTools(), notesTools(), about(TopicAgents,
		tool("execute_code", "analytics", Scripted, "Run JavaScript that joins test history with the graph", executeCode),
		tool("search_tools", "analytics", Reads, "Find the functions that execute_code has, with their types", searchTools),
		tool("list_projects", "analytics", Reads, "List the projects; locally there is one", listProjects).hosted(),
	), about(TopicIndex,
		tool("start_job", "maintenance", Adds, "Run analyze or update in the background", startJob),
		tool("job_status", "maintenance", Reads, "Show a job's progress or outcome", jobStatus),
		tool("cancel_job", "maintenance", Settles, "Ask a job to stop", cancelJob),
		tool("optimize_storage", "maintenance", Settles, "Remove what has expired, and compact the history", optimizeStorage),
		command("watch", "Keep the stored index up to date as files change", watchTree),
	), about(TopicLocks,
		tool("acquire_file_lock", "locks", Settles, "Claim a file for an agent; advisory only", acquireLock).as("acquire-lock"),
		tool("release_file_lock", "locks", Settles, "Give up a claim on a file", releaseLock).as("release-lock"),
		tool("refresh_file_lock", "locks", Settles, "Extend a claim on a file", refreshLock).as("refresh-lock"),
		tool("check_file_lock", "locks", Reads, "Say who has claimed a file", checkLock).as("check-lock"),
		tool("check_locks", "locks", Reads, "Say which of some files are claimed", checkLocks),
		tool("list_file_locks", "locks", Reads, "List the claims on files", listLocks).as("list-locks"),
	), gafferFunctions())
}

// Named returns the operation of a name, or nil.
func Named(operations []*Operation, name string) *Operation {
	if at := slices.IndexFunc(operations, func(o *Operation) bool { return o.Name == name }); at >= 0 {
		return operations[at]
	}
	return nil
}

// Family returns the word under which a command line nests the operation, and that word's
// summary. For one that stands alone, the word is its command and the summary is empty.
func (o *Operation) Family() (word, summary string) {
	switch word, _, _ = strings.Cut(o.Command, "-"); word {
	case "query":
		return word, "Ask the history about health, flakes, failures, durations and coverage"
	case "quarantine":
		return word, "Keep known flakes from failing the build"
	case "config":
		return word, "Show the settings"
	}
	return o.Command, ""
}

// command declares an operation that only the command line has. All that start
// a program, or take a path outside the project, must be of this kind.
func command[A, R any](name, summary string, run func(context.Context, *Env, A) (R, error)) *Operation {
	return &Operation{
		Name: name, Command: strings.ReplaceAll(name, "_", "-"), Summary: summary, Args: reflect.TypeFor[A](), Result: reflect.TypeFor[R](),
		run: func(ctx context.Context, env *Env, args any) (any, error) { return run(ctx, env, *args.(*A)) },
	}
}

// tool declares a command that the servers offer too. If it only reads, scripts may call it.
func tool[A, R any](name, group string, effect Effect, summary string, run func(context.Context, *Env, A) (R, error)) *Operation {
	o := command(name, summary, run)
	o.Tool, o.Function, o.Group, o.Category, o.Effect = true, effect == Reads, group, group, effect
	return o
}

// function declares an operation that only scripts call. Keywords are split at spaces.
func function[A, R any](name, category, keywords string, effect Effect, summary string, run func(context.Context, *Env, A) (R, error)) *Operation {
	o := command(name, summary, run).scripted(category)
	o.Command, o.Keywords, o.Effect = "", strings.Fields(keywords), effect
	return o
}

// scripted lets scripts call a command that only reads.
func (o *Operation) scripted(category string) *Operation {
	o.Function, o.Category = true, category
	return o
}

func (o *Operation) hosted() *Operation {
	o.Hosted = true
	return o
}

// as gives an operation a command that is not named after it.
func (o *Operation) as(command string) *Operation {
	o.Command = command
	return o
}

// Call runs the operation with arguments from NewArgs. Any error is a *Status.
// The result is valid until env is closed.
func (o *Operation) Call(ctx context.Context, env *Env, args any) (result any, err error) {
	for _, param := range paramsOf(reflect.ValueOf(args)) {
		if status := param.check(); status != nil {
			return nil, o.dressed(status)
		}
	}
	if err := env.checkNamedConfig(o.Name); err != nil {
		return nil, o.dressed(env.statusOf(err))
	}
	if result, err = guarded(func() (any, error) { return o.run(ctx, env, args) }); err != nil {
		return nil, o.dressed(env.statusOf(err))
	}
	return result, nil
}

// CallJSON is Call for a server's client or a script, whose arguments are a JSON object.
func (o *Operation) CallJSON(ctx context.Context, env *Env, data []byte) (any, *Status) {
	args, status := o.readArgs(data)
	if status != nil {
		return nil, o.dressed(status)
	}
	env.Served = true
	result, err := o.Call(ctx, env, args)
	if err != nil {
		return nil, env.statusOf(err)
	}
	return result, nil
}

// dressed gives the failure of one of wikifier's operations its fields.
func (o *Operation) dressed(status *Status) *Status {
	if o.Wikifier {
		status.AsWikifier()
	}
	return status
}

// guarded turns a fault of winnow's own into an error.
func guarded[R any](run func() (R, error)) (result R, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			status := invalid("internal error: %v; try again after `winnow analyze --force`, and report it if it stays", fault)
			status.Internal, err = true, status
		}
	}()
	return run()
}
