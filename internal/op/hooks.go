package op

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/go-json-experiment/json/jsontext"

	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/storage"
)

// This file registers winnow in Claude Code's settings.

// An agentHook is a command that the agent runs at an event.
type agentHook struct {
	// tool is empty for an event that is about none.
	event, tool, verb, flag string
}

// A command that fails, as tests do, arrives only as the second event.
var agentHooks = []agentHook{
	{"PostToolUse", "Bash", "capture", "--hook"},
	{"PostToolUseFailure", "Bash", "capture", "--hook"},
	{"SessionStart", "", "issues", "--brief"},
}

// localSettings is the agent's file for one user and one project.
const localSettings = ".claude/settings.local.json"

// HookInstallArgs is the arguments of hook_install.
type HookInstallArgs struct {
	Write bool `json:"write" help:"merge the hooks into .claude/settings.local.json, and do not print them"`
}

// HookInstall is the hooks as the agent's settings hold them or, once they are
// written, what was done.
type HookInstall struct {
	Hooks jsontext.Value `json:"hooks,omitempty"`
	*HooksWritten
}

// HooksWritten is what hook_install did to the agent's settings.
type HooksWritten struct {
	Status string `json:"status"`
	File   string `json:"file"`
	// Added and Updated list events. If both are empty, the file was left alone.
	Added   []string `json:"added"`
	Updated []string `json:"updated"`
}

func hookInstall(ctx context.Context, env *Env, args HookInstallArgs) (*HookInstall, error) {
	if !args.Write {
		settings := &agentSettings{root: &node{kind: '{'}}
		settings.install("winnow", nil)
		return &HookInstall{Hooks: settings.root.get("hooks").appendTo(nil)}, nil
	}
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	program, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find winnow's own path: %w; copy the block that `winnow hook-install` prints by hand", err)
	}
	file := filepath.Join(p.dir, localSettings)
	settings, err := readAgentSettings(file)
	if err != nil {
		status := invalid("%v", err)
		status.Hint, status.FilePath = "The file is left as it is. Correct it, and run `winnow hook-install --write` again.", file
		return nil, status
	}
	if !p.isInUse() {
		store, err := history.Open(ctx, p.storage, history.Options{Create: true, Wait: patientWait})
		if err != nil {
			return nil, fmt.Errorf("the hooks are not installed, since they could record nothing: %w", err)
		}
		p.stores = append(p.stores, store)
	}
	done := &HooksWritten{Status: StatusOK, File: file}
	if done.Added, done.Updated = settings.install(filepath.ToSlash(program), p.hookFlags()); len(done.Added)+len(done.Updated) > 0 {
		if err := settings.save(file); err != nil {
			return nil, fmt.Errorf("write %s: %w; make it and its folder writable", file, err)
		}
		p.hideLocalSettings(ctx)
	}
	return &HookInstall{HooksWritten: done}, nil
}

// hideLocalSettings keeps the file out of git. It holds one machine's paths, and
// as a changed file it could widen every selection.
func (p *project) hideLocalSettings(ctx context.Context) {
	if p.repo == nil || !p.repo.Sees(ctx, path.Join(p.scope, localSettings)) {
		return
	}
	rules := filepath.Join(p.dir, path.Dir(localSettings), ".gitignore")
	if exists(rules) || storage.WriteFile(rules, []byte("/.gitignore\n/"+path.Base(localSettings)+"\n")) != nil {
		p.Warn("git does not ignore " + localSettings + ", which holds this machine's paths; add it to .gitignore")
	}
}

// isInUse reports whether a hook would act in the project.
func (p *project) isInUse() bool {
	return exists(index.Path(p.storage)) || exists(history.Path(p.storage))
}

// hookFlags returns what a hook needs to find the same files as this call.
func (p *project) hookFlags() (flags []string) {
	if p.scope != "." {
		flags = append(flags, "--project-dir", p.dir)
	}
	if p.storage != filepath.Join(p.dir, storage.DefaultName) {
		flags = append(flags, "--storage-dir", p.storage)
	}
	if p.namedConfig() != "" {
		flags = append(flags, "--config", p.configFile())
	}
	return flags
}
