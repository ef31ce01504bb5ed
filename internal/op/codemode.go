package op

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"winnow/internal/sandbox"
	"winnow/internal/text"
)

// ExecuteCodeArgs is the arguments of execute_code.
type ExecuteCodeArgs struct {
	Code    string `json:"code" is:"required positional" help:"the body of an async function, as CODE"`
	Timeout int    `json:"timeout_s" flag:"timeout" default:"30" range:"1..30" help:"stop it after N seconds"`
}

// An Execution is what a script returned and logged.
type Execution struct {
	Result     json.RawMessage `json:"result,omitempty"`
	Logs       []string        `json:"logs,omitempty"`
	DurationMS int64           `json:"durationMs"`
}

func executeCode(ctx context.Context, env *Env, args ExecuteCodeArgs) (*Execution, error) {
	if args.Code == "-" && !env.Served {
		data, err := text.ReadAll(env.Stdin)
		if err != nil {
			return nil, fmt.Errorf("read the script from standard input: %w; give it as the argument", err)
		}
		args.Code = string(text.Decode(data))
	}
	start := time.Now()
	script := sandbox.Script{Code: args.Code, Call: env.callFunction, Limits: sandbox.Limits{Time: time.Duration(args.Timeout) * time.Second}}
	script.Functions = namesOf(env.functions())
	outcome, err := sandbox.Run(ctx, script)
	if err != nil {
		status := invalid("%v", err)
		status.Logs = outcome.Logs
		return nil, status
	}
	return &Execution{outcome.Result, outcome.Logs, time.Since(start).Milliseconds()}, nil
}

// functions returns the operations that scripts may call here.
func (e *Env) functions() []*Operation {
	return slices.DeleteFunc(All(), func(o *Operation) bool {
		return !o.Function || e.Tools.Hidden(o.Name) != "" || e.Host != nil && !o.isForTenants()
	})
}

// isForTenants reports whether a hub's scripts have a function. A query cannot say which project it is about.
func (o *Operation) isForTenants() bool { return o.Hosted && !strings.HasPrefix(o.Name, "query_") }

func namesOf(operations []*Operation) []string {
	names := make([]string, len(operations))
	for i, o := range operations {
		names[i] = o.Name
	}
	return names
}

// callFunction answers one call of a script. A status that is an answer, such as
// no_changes, is its result, and only a failure is an error.
func (e *Env) callFunction(ctx context.Context, name string, data json.RawMessage) (json.RawMessage, error) {
	functions := e.functions()
	at := slices.Index(namesOf(functions), name)
	switch hidden := e.Tools.Hidden(name); {
	case hidden != "":
		return nil, errors.New(hidden)
	case at < 0:
		return nil, fmt.Errorf("there is no function %.100q; use one of %s", name, strings.Join(namesOf(functions), ", "))
	}
	env := e.Fork()
	defer env.Close()
	// Each of the script's calls would start the count of progress again.
	env.scripted, env.Progress = true, nil
	result, status := functions[at].CallJSON(ctx, env, data)
	switch {
	case status == nil:
		return Marshal(result)
	case status.Failed():
		return nil, errors.New(strings.TrimSpace(name + ": " + status.Message + " " + status.Hint))
	}
	return Marshal(status)
}
