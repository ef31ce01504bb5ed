// Package op declares winnow's operations, each once: a name, a typed argument
// struct, a typed result and a function. Adapters derive their commands, tools
// and schemas from the declarations, and hold no logic of their own.
//
// Operations never print or exit. One that has no ordinary result returns a
// *Status as its error.
package op

import (
	"context"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// An Operation is one thing that winnow can do.
type Operation struct {
	// Name has "_" where the command has "-".
	Name    string
	Group   string
	Summary string
	// Args and Result are the types of the argument struct and of the result.
	Args, Result reflect.Type

	run func(context.Context, *Env, any) (any, error)
}

// All returns the operations, in the order in which help lists them.
func All() []*Operation {
	return []*Operation{
		declare("affected", "core", "List the tests that the current change can make fail", affected),
		declare("test", "core", "Run the tests, or with --affected those that the change needs", test),
		declare("run", "core", "Run any command, record its tests and say what their failures mean", runCommand),
		declare("import", "core", "Record test and coverage reports as one run", importReports),
		query("health", "Score the suite, as of the latest run", queryHealth),
		query("flaky", "List the flaky tests, with the evidence", queryFlaky),
		query("failures", "Search past failures", queryFailures),
		query("history", "List a test's past results", queryHistory),
		query("runs", "List the recorded runs", queryRuns),
		query("slowest", "List the slowest tests of the latest run", querySlowest),
		query("clusters", "Group a run's failures by their cause", queryClusters),
		query("coverage", "List each file's coverage, with its trend", queryCoverage),
		query("timings", "Print each test's seconds, for --split with --timings", queryTimings),
		declare("issues", "issues", "List the tests that are failing, each with its suspect", listIssues),
		declare("issue", "issues", "Show one issue: its error, suspects and fix", showIssue),
		declare("trace", "issues", "List the issues in which a file has a part", trace),
		declare("quarantine_add", "analytics", "Let a known flake fail without failing the build, for a time", quarantineAdd),
		declare("quarantine_list", "analytics", "List the quarantined tests", quarantineList),
		declare("quarantine_remove", "analytics", "Take a test out of quarantine", quarantineRemove),
		declare("capture", "issues", "Record a runner's output from standard input", capture),
		declare("record_result", "core", "Record one test's result", recordResult),
		declare("hook_install", "issues", "Print or install the hooks that record Claude Code's test runs", hookInstall),
		declare("doctor", "core", "Check the set-up, and say how to fix it", doctor),
		declare("config_list", "core", "List each setting, and where it comes from", configList),
		declare("analyze", "core", "Build the index", analyze),
		declare("update", "core", "Bring the stored index up to date", update),
		declare("stats", "core", "Count what the index holds", stats),
		declare("diff_impact", "core", "List the tests close to the current change, as Chisel does", diffImpact),
		declare("impact", "core", "List the tests close to files or functions, as Chisel does", impact),
		declare("suggest_tests", "core", "Rank the tests for a file, as Chisel does", suggestTests),
		declare("affected_tests", "core", "List the test files for changed files, as Gaffer does", affectedTests),
	}
}

// Families returns a summary for each word that starts the names of several
// operations, which a command line nests under it.
func Families() map[string]string {
	return map[string]string{
		"query":      "Ask the history about health, flakes, failures, durations and coverage",
		"quarantine": "Keep known flakes from failing the build",
		"config":     "Show the settings",
	}
}

func declare[A, R any](name, group, summary string, run func(context.Context, *Env, A) (R, error)) *Operation {
	return &Operation{
		Name: name, Group: group, Summary: summary, Args: reflect.TypeFor[A](), Result: reflect.TypeFor[R](),
		run: func(ctx context.Context, env *Env, args any) (any, error) { return run(ctx, env, *args.(*A)) },
	}
}

// A Param is a field of an argument struct. Its tags are:
//
//	json     its name
//	help     one line, whose last word in capitals stands for the value
//	default  the value of an int that is not given
//	is       any of "required", "positional", "rest" for what follows "--", and
//	         "usage" if leaving it out is a mistake in usage although it is positional
//	flag     its name on the command line, if that is not its own with "-" for "_"
//	short    its one-letter flag
//	opposite the flag that makes a *bool false
type Param struct {
	Name, Flag, Help                  string
	Short, Opposite                   string
	Required, Positional, Rest, Usage bool
	// Value points at the field: a *string, *bool, **bool, *int or *[]string.
	Value any
}

// NewArgs returns a pointer to the operation's arguments, set to their
// defaults, and the parameters through which they are filled in.
func (o *Operation) NewArgs() (args any, params []Param) {
	value := reflect.New(o.Args)
	params = paramsOf(value)
	for _, field := range reflect.VisibleFields(o.Args) {
		if number, err := strconv.Atoi(field.Tag.Get("default")); err == nil {
			value.Elem().FieldByIndex(field.Index).SetInt(int64(number))
		}
	}
	return value.Interface(), params
}

func paramsOf(args reflect.Value) (params []Param) {
	for _, field := range reflect.VisibleFields(args.Elem().Type()) {
		if field.Anonymous {
			continue
		}
		is := field.Tag.Get("is")
		param := Param{
			Name: field.Tag.Get("json"), Flag: field.Tag.Get("flag"), Help: field.Tag.Get("help"),
			Short: field.Tag.Get("short"), Opposite: field.Tag.Get("opposite"),
			Required: strings.Contains(is, "required"), Positional: strings.Contains(is, "positional"), Rest: strings.Contains(is, "rest"),
			Usage: strings.Contains(is, "usage"),
			Value: args.Elem().FieldByIndex(field.Index).Addr().Interface(),
		}
		if param.Flag == "" {
			param.Flag = strings.ReplaceAll(param.Name, "_", "-")
		}
		params = append(params, param)
	}
	return params
}

// Call runs the operation with arguments from NewArgs. Any error is a *Status.
// The result is valid until env is closed.
func (o *Operation) Call(ctx context.Context, env *Env, args any) (result any, err error) {
	for _, param := range paramsOf(reflect.ValueOf(args)) {
		if value := reflect.ValueOf(param.Value).Elem(); param.Required && (value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0) {
			return nil, missing(param)
		}
	}
	if err := env.checkNamedConfig(o.Name); err != nil {
		return nil, env.statusOf(err)
	}
	if result, err = guarded(func() (any, error) { return o.run(ctx, env, args) }); err != nil {
		return nil, env.statusOf(err)
	}
	return result, nil
}

// guarded turns a fault of winnow's own into an error.
func guarded[R any](run func() (R, error)) (result R, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v; try again after `winnow analyze --force`, and report it if it stays", fault)
		}
	}()
	return run()
}
