package op

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"winnow/internal/lang"
)

// This file holds what all of wikifier's operations have in common, under every profile.

// The values of error_type.
const (
	ErrorArguments    = "InvalidArguments"
	ErrorProjectRoot  = "ProjectRootError"
	ErrorFileNotFound = "FileNotFound"
	ErrorScope        = "ScopeError"
	ErrorDisabled     = "ToolDisabled"
	ErrorLockTimeout  = "LockTimeoutError"
	ErrorDeadline     = "DeadlineExceeded"
	// ErrorOther is for a failure that wikifier has no name for.
	ErrorOther = "Error"
)

// WikiArgs is the arguments that each of wikifier's tools takes. One that honours
// directory declares its own, which hides this one.
type WikiArgs struct {
	ProjectRoot string `json:"project_root" is:"common" cli:"the same as --target DIR"`
	Format      string `json:"format" is:"common served" enum:"json text"`
	TimeoutS    int    `json:"timeout_s" is:"common" range:"0.." cli:"stop after this many SECONDS"`
	Directory   string `json:"directory" is:"common ignored" cli:"has no effect: the answer is not narrowed to this DIR"`
}

func (a WikiArgs) common() WikiArgs { return a }

// An Outcome starts each of wikifier's results. A result that is a failure, and
// has more to say than a Status can, sets it with fail.
type Outcome struct {
	Success   bool   `json:"success"`
	Error     string `json:"error,omitempty"`
	ErrorType string `json:"error_type,omitempty"`
}

// Failed reports whether the call counts as failed.
func (o *Outcome) Failed() bool { return o.ErrorType != "" }

func (o *Outcome) settle() { o.Success = !o.Failed() }

func (o *Outcome) fail(errorType, format string, args ...any) {
	o.ErrorType, o.Error = errorType, fmt.Sprintf(format, args...)
}

// failure returns a status with one of wikifier's types of error.
func failure(errorType, format string, args ...any) *Status {
	status := invalid(format, args...)
	status.ErrorType = errorType
	return status
}

// wikiTool declares one of wikifier's tools. Group is the one that it has under
// winnow's own name, or "" if only wikifier's server lists it.
func wikiTool[A interface{ common() WikiArgs }, R interface{ settle() }](
	name, group string, effect Effect, summary string, run func(context.Context, *project, A) (R, error),
) *Operation {
	o := tool(name, group, effect, summary, func(ctx context.Context, env *Env, args A) (R, error) {
		return within(ctx, env.deadline(args.common().TimeoutS), func(ctx context.Context) (result R, err error) {
			p, err := env.rootedAt(ctx, args.common().ProjectRoot)
			if err != nil {
				return result, err
			}
			if result, err = run(ctx, p, args); err == nil {
				result.settle()
			}
			return result, err
		})
	})
	o.Wikifier, o.Tool, o.Function = true, group != "", o.Function && group != ""
	return o
}

// inProject is inTree for wikifier's tools, whose paths may have "\" and must lie in the project.
func (p *project) inProject(given string) (string, error) {
	if !exists(filepath.Join(p.dir, given)) {
		given = strings.ReplaceAll(given, `\`, "/")
	}
	path, err := p.inTree(given)
	if status, ok := errors.AsType[*Status](err); ok && given == "" {
		return "", failure(ErrorArguments, "%s", status.Message)
	} else if err != nil || !lang.Within(path, p.scope) || !p.holds(filepath.Join(p.root, path)) {
		return "", failure(ErrorScope, "%s is outside the project %s; give a path inside it", given, p.dir)
	}
	return path, nil
}
