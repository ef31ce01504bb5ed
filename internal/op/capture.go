package op

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"winnow/internal/history"
	"winnow/internal/report"
	"winnow/internal/report/console"
	"winnow/internal/runfiles"
	"winnow/internal/text"
)

// This file records results that winnow did not see being made.

// CaptureArgs is the arguments of capture.
type CaptureArgs struct {
	Hook    bool   `json:"hook" help:"read a Claude Code hook's JSON, and not plain output"`
	Command string `json:"command" help:"the command line CMD that printed the output"`
}

// Capture is what capture recorded.
type Capture struct {
	Recorded bool `json:"recorded"`
	// Message is empty unless an issue changed, or the run could not be stored.
	Message string `json:"message,omitempty"`
	*Findings
	// Event is the hook's, if one was read.
	Event string `json:"-"`
}

// A hookCall is what Claude Code gives a hook. A command that fails arrives as
// another event, with Error in place of Response.
type hookCall struct {
	Event string `json:"hook_event_name"`
	Tool  string `json:"tool_name"`
	Cwd   string `json:"cwd"`
	Input struct {
		Command string `json:"command"`
	} `json:"tool_input"`
	Response    json.RawMessage `json:"tool_response"`
	Error       string          `json:"error"`
	IsInterrupt bool            `json:"is_interrupt"`
}

// output returns what the command printed, if it ran to its end.
func (h *hookCall) output() string {
	var response struct {
		Stdout, Stderr, Output string
		Interrupted            bool
	}
	if json.Unmarshal(h.Response, &response) != nil {
		_ = json.Unmarshal(h.Response, &response.Output)
	}
	if h.IsInterrupt || response.Interrupted {
		return ""
	}
	return cmp.Or(strings.Trim(response.Stdout+"\n"+response.Stderr, "\n"), response.Output, h.Error)
}

// maxHookInput bounds the JSON that a hook is given.
const maxHookInput = 64 << 20

// capture never fails, since that would get in the way of an agent's work.
func capture(ctx context.Context, env *Env, args CaptureArgs) (*Capture, error) {
	result := &Capture{}
	if _, err := guarded(func() (any, error) { return nil, result.read(ctx, env, args) }); err != nil {
		result.Message = "winnow could not record this test run: " + err.Error()
	}
	return result, nil
}

func (c *Capture) read(ctx context.Context, env *Env, args CaptureArgs) error {
	output, line := env.Stdin, args.Command
	if args.Hook {
		var call hookCall
		data, _ := io.ReadAll(io.LimitReader(env.Stdin, maxHookInput))
		// A run through winnow has recorded itself, and has said what it found.
		if json.Unmarshal(text.Decode(data), &call) != nil || call.Tool != "Bash" || !console.IsTestCommand(call.Input.Command) || console.IsWrapped(call.Input.Command) {
			return nil
		}
		output, line, env.Cwd = strings.NewReader(call.output()), call.Input.Command, call.Cwd
		if c.Event = cmp.Or(call.Event, "PostToolUse"); call.Event == "" && call.Error != "" {
			c.Event = "PostToolUseFailure"
		}
	}
	files := new(runfiles.Bundle)
	rep := console.Read(files.Tee(output), line)
	if rep == nil {
		if !args.Hook {
			env.Warn("found no test results in the input; pipe a runner's output into `winnow capture`")
		}
		return nil
	}
	p, err := env.locate(ctx)
	// A hook may be set for all of a user's projects, and must not start to write in each.
	if args.Hook && (err != nil || !p.isInUse()) {
		return nil
	} else if err != nil {
		return err
	}
	r := p.newRecording(ctx, rep, history.Run{Source: history.Captured, Partial: !slices.Contains(rep.Whole, ".")})
	r.files = files
	if dir := console.Dir(line); dir != "" {
		if !path.IsAbs(dir) {
			dir = path.Join(p.root, r.workspace.Dir, dir)
		}
		if r.workspace.Dir, err = p.inTree(dir); err != nil {
			return nil // The tests are another project's.
		}
	}
	if movesFiles(line) {
		r.workspace.State, r.workspace.OnDisk, r.dirty = nil, false, true
	}
	result, err := r.record(ctx)
	if err != nil {
		return err
	}
	c.Recorded, c.Findings, c.Message = true, result.findings(nil), result.news()
	return nil
}

func (p *project) newRecording(ctx context.Context, rep *report.Report, run history.Run) *recording {
	run.Started = time.Now()
	seen := p.lookAround(ctx, nil, nil)()
	seen.leaveOut(nil, nil)
	return &recording{project: p, sighting: seen, config: p.settingsOrNone(), report: rep, run: run, wait: briefWait}
}

// movesFiles reports whether a command line may have tested other files than are
// there now, as "git stash; pytest; git stash pop" does.
func movesFiles(line string) bool {
	for _, verb := range []string{"stash", "checkout", "switch", "restore", "bisect", "worktree"} {
		if strings.Contains(line, "git "+verb) {
			return true
		}
	}
	return false
}

// news says in one line how a run changed the issues.
func (r *recorded) news() string {
	var parts []string
	for _, group := range []struct {
		verb   string
		issues []*history.Issue
	}{{"opened", r.Opened}, {"reopened", r.Reopened}, {"closed", r.Closed}} {
		if len(group.issues) == 0 {
			continue
		}
		part, lead := group.verb+" "+SomeIDs(issueIDs(group.issues)), group.issues[0]
		if lead.Open {
			part += fmt.Sprintf(" (%s: %s", testOf(lead), Shorten(lead.Error, 120))
			if len(lead.Suspects) > 0 {
				part += "; suspect " + chiselID(lead.Suspects[0].File, lead.Suspects[0].Unit)
			}
			part += ")"
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 {
		return ""
	}
	return "winnow: " + strings.Join(parts, "; ") + ". `winnow issue ID` has details."
}
