package toolbox

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"winnow/internal/op"
)

// A Reply answers one call.
type Reply struct {
	// Body is a JSON object.
	Body []byte
	// Status is set if it holds no ordinary result.
	Status *op.Status
	// Refused is set if the tool is unknown or hidden.
	Refused bool
	// Failed is set if something went wrong.
	Failed bool
	// Text is the result in words, if the call asked for that.
	Text string
}

// An envelope is Chisel's, and winnow's own.
type envelope struct {
	Result    any       `json:"result"`
	NextSteps []op.Step `json:"next_steps,omitempty"`
	Warnings  []string  `json:"warnings,omitempty"`
}

// maxWarnings is the most that one reply carries. The server's log has them all.
const maxWarnings = 10

// Call runs a tool. Progress may be nil.
func (v *View) Call(ctx context.Context, name string, args []byte, progress func(done, total int)) Reply {
	tool := v.Find(name)
	if tool == nil {
		status := &op.Status{Status: op.StatusError, Message: v.refusal(name)}
		if v.choice.Hidden(name) != "" && v.env.Profile.Outcomes {
			status.ErrorType = op.ErrorDisabled
		}
		if v.env.Profile.Outcomes {
			status.AsWikifier()
		}
		return Reply{Body: v.encode(envelope{Result: status}), Status: status, Refused: true, Failed: true}
	}
	env := v.env.Fork()
	defer env.Close()
	var answer envelope
	var warning sync.Mutex
	env.Tools, env.Progress, env.Warn = v.choice, progress, func(message string) {
		v.env.Warn(message)
		warning.Lock()
		defer warning.Unlock()
		if len(answer.Warnings) < maxWarnings && !slices.Contains(answer.Warnings, message) {
			answer.Warnings = append(answer.Warnings, message)
		}
	}
	result, status := tool.CallJSON(ctx, env, args)
	if status != nil {
		result = status
	}
	warning.Lock()
	defer warning.Unlock()
	answer.Result, answer.NextSteps = result, op.NextSteps(result, func(name string) bool { return v.Find(name) != nil })
	reply := Reply{Body: v.encode(answer), Status: status, Failed: op.IsFailure(result)}
	if status == nil && tool.AsksForText(args) {
		reply.Text = v.render(result)
		for _, warning := range answer.Warnings {
			reply.Text += "Warning: " + warning + "\n"
		}
	}
	return reply
}

func (v *View) refusal(name string) string {
	if hidden := v.choice.Hidden(name); hidden != "" {
		return hidden
	}
	names := make([]string, len(v.Tools))
	for i, tool := range v.Tools {
		names[i] = tool.Name
	}
	if len(names) == 0 {
		return fmt.Sprintf("There is no tool %.100q, and this server offers none.", name)
	}
	return fmt.Sprintf("There is no tool %.100q. Use one of %s.", name, strings.Join(names, ", "))
}

func (v *View) encode(answer envelope) []byte {
	if v.env.Profile.Bare {
		return Encode(answer.Result)
	}
	return Encode(answer)
}

// Encode writes a value as JSON on one line, or else a status that says why not.
func Encode(value any) []byte {
	data, err := op.Marshal(value)
	if err != nil {
		return Encode(&op.Status{Status: op.StatusError, Message: "internal error: " + err.Error()})
	}
	return bytes.TrimSpace(data)
}
