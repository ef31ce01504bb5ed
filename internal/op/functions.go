package op

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"winnow/internal/sandbox"
	"winnow/internal/typescript"
)

// This file tells the writer of a script what it can call.

// SearchToolsArgs is the arguments of search_tools.
type SearchToolsArgs struct {
	Query string `json:"query" is:"positional words" help:"each WORD to look for; with none, all are listed"`
	Limit int    `json:"limit" help:"list at most N functions (default 8 for a query)"`
}

// searchLimit is the most matches that are listed unless more are asked for.
const searchLimit = 8

// Functions lists what scripts can call, best match first.
type Functions struct {
	Functions []Function `json:"functions"`
	Truncated bool       `json:"truncated,omitempty"`
	Total     int        `json:"total,omitempty"`
}

// A Function is a member of codemode.
type Function struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Category    string `json:"category"`
	// Declaration is TypeScript.
	Declaration string `json:"declaration"`
}

func searchTools(_ context.Context, env *Env, args SearchToolsArgs) (*Functions, error) {
	found, limit := env.functions(), args.Limit
	if words := strings.Fields(strings.ToLower(strings.ReplaceAll(args.Query, ",", " "))); len(words) > 0 {
		scores := map[*Operation]int{}
		for _, o := range found {
			scores[o] = o.score(words)
		}
		found, limit = slices.DeleteFunc(found, func(o *Operation) bool { return scores[o] == 0 }), cmp.Or(limit, searchLimit)
		slices.SortStableFunc(found, func(a, b *Operation) int { return scores[b] - scores[a] })
	}
	result := &Functions{Functions: []Function{}}
	for _, o := range first(found, limit) {
		declaration := fmt.Sprintf("%s: Promise<%s>", o.signature(true), typescript.NonNull(o.Result))
		result.Functions = append(result.Functions, Function{o.Name, o.Summary, o.Category, declaration})
	}
	if len(result.Functions) < len(found) {
		result.Truncated, result.Total = true, len(found)
	}
	return result, nil
}

// score is Gaffer's measure of a match.
func (o *Operation) score(words []string) (score int) {
	fields := []struct {
		text   string
		weight int
	}{{o.Name, 10}, {o.Category, 5}, {strings.Join(o.Keywords, " "), 3}, {strings.ToLower(o.Summary), 1}}
	for _, word := range words {
		for _, field := range fields {
			if strings.Contains(field.text, word) {
				score += field.weight
			}
		}
	}
	return score
}

// signature returns a function's name and parameter. A full one types and explains
// each argument, and the other only names it.
func (o *Operation) signature(full bool) string {
	var members []typescript.Member
	name := "args?"
	_, params := o.NewServedArgs()
	for _, param := range params {
		if param.Common {
			continue
		}
		member := typescript.Member{Name: param.Name, Optional: !param.Required}
		if param.Required {
			name = "args"
		}
		if value := reflect.ValueOf(param.Value).Elem(); full {
			if member.Type = typescript.NonNull(value.Type()); len(param.Enum) > 0 {
				member.Type = typescript.OneOf(param.Enum)
			}
			if member.Comment = param.Help; !value.IsZero() {
				member.Comment += fmt.Sprintf(" (default %v)", value)
			}
		}
		members = append(members, member)
	}
	if len(members) == 0 {
		return o.Name + "()"
	}
	return fmt.Sprintf("%s(%s: %s)", o.Name, name, typescript.Object(members))
}

// Description returns what a tool list says of the operation, on a hub or elsewhere.
func (o *Operation) Description(onHub bool) string {
	if onHub && o.Name == "list_projects" {
		return "List the projects that this key reaches"
	}
	if o.Effect != Scripted {
		return o.Summary
	}
	var signatures []string
	for _, other := range All() {
		if other.Function && !other.Tool && (!onHub || other.isForTenants()) {
			signatures = append(signatures, other.signature(false))
		}
	}
	limits, summary := sandbox.Defaults, o.Summary
	if onHub {
		summary = "Run JavaScript over the team's test history"
	}
	return fmt.Sprintf("%s. Await codemode.NAME(args), and return only what you need; console.log works. Limits: %d calls, %.0f s, %d KB of result. "+
		"search_tools gives the types. Each visible read-only tool is a function too.\ndeclare const codemode: {%s}",
		summary, limits.Calls, limits.Time.Seconds(), limits.Output>>10, strings.Join(signatures, "; "))
}
