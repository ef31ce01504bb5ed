// Package sandbox runs a caller's JavaScript in a child process, which is this
// same program. A script can reach the functions that it is given, and no file,
// network or environment. Whatever it does, it ends within its limits and leaves
// the calling process as it was.
//
// The first wall is the engine, which has no way out of its own. On Linux, the
// kernel is a second. The parent keeps the limits on time, calls and output; only
// the child can tell how much of its memory is in use.
package sandbox

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// Limits bounds one script. A zero field takes the value in Defaults.
type Limits struct {
	// Time includes that of the calls.
	Time time.Duration
	// Memory is in bytes.
	Memory int64
	Calls  int
	// Output is the most bytes of the result as JSON, and also of all logs together.
	Output int
}

// Defaults holds the ordinary limits.
var Defaults = Limits{Time: 30 * time.Second, Memory: 256 << 20, Calls: 20, Output: 64 << 10}

// A Script is the body of an async function, which has codemode.NAME(args) and console.
type Script struct {
	// Code may also be one whole function, and may lie in a Markdown fence.
	Code string
	// Functions lists the keys of codemode. A call by any other name reaches Call too.
	Functions []string
	// Call answers codemode.NAME(args). Args is empty if none were given. An error
	// rejects the promise, with its text. Calls do not overlap, and Run waits for
	// each, so one must end when its context does.
	Call   func(ctx context.Context, name string, args json.RawMessage) (json.RawMessage, error)
	Limits Limits
}

// An Outcome is what a script gave.
type Outcome struct {
	// Result is empty if the script returned undefined, or failed.
	Result json.RawMessage
	Logs   []string
}

// Run runs a script. With an error, which says what happened and what to do, the
// outcome still has the logs until then.
func Run(ctx context.Context, script Script) (Outcome, error) {
	given := script.Limits
	limits := Limits{
		Time: cmp.Or(given.Time, Defaults.Time), Memory: cmp.Or(given.Memory, Defaults.Memory),
		Calls: cmp.Or(given.Calls, Defaults.Calls), Output: cmp.Or(given.Output, Defaults.Output),
	}
	script.Limits = limits
	timed, kill := context.WithTimeout(ctx, limits.Time)
	defer kill()

	s := &session{Script: script, logs: logBook{limit: limits.Output}}
	result, err := s.run(timed, kill)
	if errors.Is(err, errGone) {
		switch {
		case ctx.Err() != nil:
			err = fmt.Errorf("the script was stopped: %w", context.Cause(ctx))
		case s.late:
			err = limits.timeError()
		default:
			err = limits.crashError(string(s.lastWords), s.state)
		}
	}
	return Outcome{Result: result, Logs: s.logs.lines}, err
}

// errGone says that the child gave no answer. The reason is known once it has ended.
var errGone = errors.New("the script's process ended")

// A session is the parent's side of one run.
type session struct {
	Script
	logs logBook
	// These are set when the child has ended.
	lastWords head
	state     *os.ProcessState
	late      bool
}

func (s *session) run(ctx context.Context, kill func()) (json.RawMessage, error) {
	self, err := os.Executable()
	cmd := exec.CommandContext(ctx, self, childFlag)
	cmd.Dir, cmd.Stderr = filepath.VolumeName(self)+string(filepath.Separator), &s.lastWords
	// One core runs the script, and one watches its memory. The C library would
	// otherwise reserve address space for each thread.
	// A collection that ran beside the script would keep all that it allocated meanwhile,
	// and on a busy machine that garbage would count against its limit.
	cmd.Env = []string{"GOMAXPROCS=2", "GOTRACEBACK=none", "MALLOC_ARENA_MAX=1", "GODEBUG=gcstoptheworld=2"}
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err = errors.Join(err, inErr, outErr); err == nil {
		err = cmd.Start()
	}
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("start the script's process: %w; if winnow was moved or removed, start it again", err)
	}
	defer func() {
		s.late = ctx.Err() != nil
		kill()
		_ = cmd.Wait()
		s.state = cmd.ProcessState
	}()
	if err != nil {
		return nil, errGone
	}
	return s.converse(ctx, in, out)
}

// converse trusts nothing that the child says.
func (s *session) converse(ctx context.Context, in io.Writer, out io.Reader) (json.RawMessage, error) {
	// If a write fails the child is gone, and what it wrote before is still to be read.
	_ = send(in, task{Code: s.Code, Functions: s.Functions, Limits: s.Limits})
	lines := bufio.NewScanner(out)
	lines.Buffer(nil, s.Limits.longestMessage())
	for calls := 0; lines.Scan(); {
		var m message
		if json.Unmarshal(lines.Bytes(), &m) != nil {
			break
		}
		switch m.Kind {
		case logged:
			s.logs.add(m.Text)
		case called:
			if calls++; calls > s.Limits.Calls {
				return nil, s.Limits.callsError()
			}
			if ctx.Err() == nil {
				_ = send(in, s.answer(ctx, m))
			}
			// The script must not catch the error of a call that was cut short.
			if ctx.Err() != nil {
				return nil, errGone
			}
		case returned:
			if len(m.Value) > s.Limits.Output {
				return nil, s.Limits.outputError(len(m.Value))
			}
			return m.Value, nil
		case failed:
			return nil, errors.New(cut(m.Text, s.Limits.Output))
		}
	}
	return nil, errGone
}

func (s *session) answer(ctx context.Context, call message) message {
	if s.Call == nil {
		return message{Kind: failed, Text: "codemode has no functions here"}
	}
	value, err := s.Call(ctx, call.Text, call.Value)
	switch {
	case err != nil:
		return message{Kind: failed, Text: err.Error()}
	case len(value) > 0 && !json.Valid(value):
		return message{Kind: failed, Text: "internal error: the answer of " + call.Text + " is not JSON"}
	}
	return message{Kind: returned, Value: value}
}

// A head keeps the start of what is written to it.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	*h = append(*h, data[:min(len(data), 4096-len(*h))]...)
	return len(data), nil
}
