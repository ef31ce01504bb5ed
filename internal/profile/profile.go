// Package profile says how the program behaves under each of its names. A profile
// is a table, and never a second code path.
package profile

import (
	"cmp"
	"path/filepath"
	"strings"
	"time"

	"winnow/internal/toolgroup"
)

// A Profile is the face of winnow, or of a tool that it replaces.
type Profile struct {
	// Name is its key in the agent-tools block and, in capitals, the prefix of its variables.
	Name    string
	Dialect toolgroup.Dialect
	// Groups names its tools. One that this build has no operation for is not offered.
	Groups []toolgroup.Group
	// Declared adds to each group the tools that are declared with its name.
	Declared bool
	// Instructions tells an agent when to use the tools.
	Instructions string
	// Bare answers a call with the result alone, and not with {result, next_steps}.
	Bare bool
	// Outcomes gives every failure wikifier's fields, and makes commands print JSON unless told otherwise.
	Outcomes bool
	// Roams lets each call of a tool name its project.
	Roams bool
	// Deadline is the time that one of wikifier's tools may take unless the call says otherwise, or 0 for any.
	Deadline  time.Duration
	Resources []Resource
	Commands  []Command
	// Operations has the operation behind each tool whose name means another to winnow.
	Operations map[string]string
	// Command is what runs if no other is named.
	Command string
	// OneFailure gives a mistake on the command line the exit code of any other error.
	OneFailure bool
	// InPlace makes the current folder the project, and not the work tree that holds it.
	InPlace bool
	// Hooks is the program that the agent's hooks name, if that is not winnow.
	Hooks string
	// GafferFiles reads Gaffer's settings too, and makes a sign-in hold for all projects.
	GafferFiles bool
	// variables has its spellings of those of winnow's that differ by more than the prefix, strongest first.
	variables map[string]string
}

// A Resource is the text of an operation's result, which an MCP client can read by its URI.
type Resource struct {
	URI, Description string
	// Args is a JSON object.
	Operation, Args string
}

// A Command is one that winnow lacks, or has for another purpose. It runs an
// Operation, or else fails with Advice.
type Command struct{ Name, Operation, Advice string }

// Links returns the names under which the program stands in for another tool.
func Links() []string { return []string{"chisel", "chisel-mcp", "gaffer", "wikifier"} }

// Of returns the profile of an executable. Any unknown name is winnow's.
func Of(executable string) *Profile {
	switch strings.TrimSuffix(strings.ToLower(filepath.Base(executable)), ".exe") {
	case "chisel":
		return chisel("")
	case "chisel-mcp":
		return chisel("serve-mcp")
	case "gaffer":
		return &Profile{
			Name: "gaffer", Bare: true, Groups: groups("core execute_code search_tools list_projects"),
			variables: map[string]string{"WINNOW_TOKEN": "GAFFER_PROJECT_TOKEN GAFFER_UPLOAD_TOKEN GAFFER_TOKEN GAFFER_API_KEY"}, GafferFiles: true,
			Instructions: "Ask about this project's test history with execute_code. search_tools gives each function's types.",
		}
	case "wikifier":
		return wikifier()
	}
	return &Profile{
		Name: "winnow", Dialect: toolgroup.Chisel, Declared: true,
		Instructions: "After an edit, call affected and run its run_command, or run `winnow test --affected >/dev/null` in a shell, which also says on stderr what the failures mean. " +
			"Skip the tests only if affected and signals.unavailable are both empty. Fix a shared cause once, and leave flaky failures alone. " +
			"If a tool fails, run the project's own test command.",
		Groups: groups("core", "risk", "history", "maintenance", "locks", "issues", "analytics", "map", "notes", "health"),
	}
}

// Hub returns the profile of a hub's MCP server.
func Hub() *Profile {
	return &Profile{
		Name: "winnow", Bare: true,
		Instructions: "Ask about the team's test history with execute_code. search_tools gives each function's types. If list_projects shows several, give each call a projectId.",
	}
}

func chisel(command string) *Profile {
	return &Profile{
		Name: "chisel", Dialect: toolgroup.Chisel, Command: command, OneFailure: true, InPlace: true, Hooks: "chisel",
		Instructions: "Call analyze once. After an edit, diff_impact ranks the tests to run.",
		Groups: groups(
			"core analyze update diff_impact impact suggest_tests record_result stats",
			"risk risk_map test_gaps triage stale_tests",
			"history churn ownership who_reviews history coupling",
			"maintenance start_job job_status cancel_job optimize_storage",
			"locks acquire_file_lock release_file_lock refresh_file_lock check_file_lock check_locks list_file_locks",
			"issues issues issue trace",
		),
	}
}

// groups reads rows of a group's name and then its tools.
func groups(rows ...string) (all []toolgroup.Group) {
	for _, row := range rows {
		words := strings.Fields(row)
		all = append(all, toolgroup.Group{Name: words[0], Tools: words[1:]})
	}
	return all
}

// Variable returns its spelling of one of winnow's variables.
func (p *Profile) Variable(name string) string { return p.spellings(name)[0] }

func (p *Profile) spellings(name string) []string {
	return strings.Fields(cmp.Or(p.variables[name], strings.ToUpper(p.Name)+strings.TrimPrefix(name, "WINNOW")))
}

// Getenv returns a lookup in which the profile's variables stand before winnow's own.
func (p *Profile) Getenv(getenv func(string) string) func(string) string {
	return func(name string) string {
		if strings.HasPrefix(name, "WINNOW_") {
			for _, own := range p.spellings(name) {
				if value := getenv(own); value != "" {
					return value
				}
			}
		}
		return getenv(name)
	}
}
