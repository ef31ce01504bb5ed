package op

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/jsontree"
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

	// madeRules is the .gitignore that was written to hide the file, or "".
	madeRules   string
	madeHistory bool
}

func hookInstall(ctx context.Context, env *Env, args HookInstallArgs) (*HookInstall, error) {
	if !args.Write {
		settings := &agentSettings{&jsontree.File{Root: jsontree.Object()}}
		settings.install(agentHooks, cmp.Or(env.profile().Hooks, "winnow"), nil)
		return &HookInstall{Hooks: settings.Root.Get("hooks").JSON()}, nil
	}
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	done, err := p.installHooks(ctx, hookOptions{})
	return &HookInstall{HooksWritten: done}, err
}

type hookOptions struct {
	// onlyAdd leaves out each hook that the agent has already, from whichever file.
	onlyAdd bool
	dryRun  bool
}

func (p *project) installHooks(ctx context.Context, opts hookOptions) (*HooksWritten, error) {
	program, err := p.hookProgram()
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
	done, hooks := &HooksWritten{Status: StatusOK, File: file, madeHistory: !p.isInUse()}, agentHooks
	if done.madeHistory && !opts.dryRun {
		store, err := history.Open(ctx, p.storage, history.Options{Create: true, Wait: patientWait})
		if err != nil {
			return nil, fmt.Errorf("the hooks are not installed, since they could record nothing: %w", err)
		}
		p.stores = append(p.stores, store)
	}
	if opts.onlyAdd {
		hooks = p.missingHooks()
	}
	if done.Added, done.Updated = settings.install(hooks, filepath.ToSlash(program), p.hookFlags()); len(done.Added)+len(done.Updated) == 0 {
		return done, nil
	}
	if !opts.dryRun {
		if err := saveFile(file, settings.Format()); err != nil {
			return nil, fmt.Errorf("write %s: %w; %s", file, err, storage.Remedy(err, "make it and its folder writable"))
		}
	}
	done.madeRules = p.hideLocalSettings(ctx, opts.dryRun)
	return done, nil
}

// hookProgram returns this program's path. Under another tool's name it is that of
// the link, so that the hooks read the same variables as this call.
func (e *Env) hookProgram() (string, error) {
	if link, err := exec.LookPath(os.Args[0]); err == nil && filepath.Base(link) == e.profile().Hooks && isSelf(link) {
		return filepath.Abs(link)
	}
	return os.Executable()
}

// agentSettingsFiles returns those whose hooks all run, the local one first.
func (p *project) agentSettingsFiles() []string {
	files := []string{filepath.Join(p.dir, localSettings), filepath.Join(p.dir, ".claude", "settings.json")}
	if home, err := os.UserHomeDir(); err == nil {
		files = append(files, filepath.Join(cmp.Or(p.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "settings.json"))
	}
	return files
}

// missingHooks returns those that no file has. A second would record each run twice.
func (p *project) missingHooks() []agentHook {
	missing := slices.Clone(agentHooks)
	for _, file := range p.agentSettingsFiles() {
		if settings, err := readAgentSettings(file); err == nil {
			missing = slices.DeleteFunc(missing, func(hook agentHook) bool { return len(settings.entries(hook)) > 0 })
		}
	}
	return missing
}

// hideLocalSettings keeps the file out of git. It holds one machine's paths, and
// as a changed file it could widen every selection. It returns the file that it wrote, or "".
func (p *project) hideLocalSettings(ctx context.Context, dryRun bool) string {
	if p.repo == nil || !p.repo.Sees(ctx, path.Join(p.scope, localSettings)) {
		return ""
	}
	rules := filepath.Join(p.dir, path.Dir(localSettings), ".gitignore")
	if exists(rules) || !dryRun && storage.WriteFile(rules, []byte("/.gitignore\n/"+path.Base(localSettings)+"\n")) != nil {
		p.Warn("git does not ignore " + localSettings + ", which holds this machine's paths; add it to .gitignore")
		return ""
	}
	return rules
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
