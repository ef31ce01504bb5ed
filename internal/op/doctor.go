package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"winnow/internal/config"
	"winnow/internal/git"
	"winnow/internal/quarantine"
	"winnow/internal/shell"
)

// This file checks the set-up, and changes nothing. A check fails if commands
// will, and warns if they will only do less than they could.

// The statuses of a Check, beside StatusOK.
const (
	CheckWarn = "warn"
	CheckFail = "fail"
)

// A Check is one finding about the set-up.
type Check struct {
	Name    string `json:"name"`
	Status  string `json:"status"`
	Message string `json:"message"`
	// Hint is the next step. Every warning and failure has one.
	Hint string `json:"hint,omitempty"`
}

// A Diagnosis is what doctor found.
type Diagnosis struct {
	// OK is false if a check failed.
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

func fine(format string, args ...any) Check {
	return Check{Status: StatusOK, Message: fmt.Sprintf(format, args...)}
}

// troubled makes a check of an error. Those of winnow's own end in "; " and the
// next step, and hint is for the others.
func troubled(status string, err error, hint string) Check {
	message := err.Error()
	if failure, ok := errors.AsType[*git.Error](err); ok {
		return Check{Status: status, Message: message, Hint: cmp.Or(failure.Hint, hint)}
	}
	if at := strings.LastIndex(message, "; "); at >= 0 && at+2 < len(message) {
		message, hint = message[:at], strings.ToUpper(message[at+2:at+3])+message[at+3:]+"."
	}
	return Check{Status: status, Message: message, Hint: hint}
}

func doctor(ctx context.Context, env *Env, _ struct{}) (*Diagnosis, error) {
	d := &Diagnosis{OK: true}
	add := func(name string, c Check) Check {
		c.Name = name
		d.Checks, d.OK = append(d.Checks, c), d.OK && c.Status != CheckFail
		return c
	}
	hasGit := add("git", checkGit(ctx)).Status == StatusOK
	p, err := env.locate(ctx)
	if err != nil {
		add("project", troubled(CheckFail, err, "Check --project-dir and --storage-dir."))
		return d, nil
	}
	usable := hasGit && add("repository", p.checkRepository(ctx)).Status == StatusOK
	if usable {
		add("clone", p.checkClone(ctx))
		add("base", p.checkBase(ctx))
	}
	settings, check := p.checkConfig()
	add("config", check)
	add("quarantine", p.checkQuarantine())
	if check, applies := p.checkShards(); applies {
		add("shards", check)
	}
	if check, applies := p.checkExtractors(); applies {
		add("extractors", check)
	}
	if add("storage", p.checkStorage()); usable {
		add("gitignore", p.checkIgnored(ctx))
	}
	add("index", p.checkIndex())
	add("history", p.checkHistory(ctx))
	for _, check := range p.checkRunners(ctx, settings) {
		add("runner", check)
	}
	if check, applies := p.checkHub(ctx); applies {
		add("hub", check)
	}
	add("hook", p.checkHook())
	add("mcp", p.checkServer())
	return d, nil
}

func checkGit(ctx context.Context) Check {
	version, err := git.Version(ctx)
	if err != nil {
		return Check{Status: CheckFail, Message: "cannot run git: " + err.Error(), Hint: "Install git, or add it to PATH."}
	}
	return fine("%s", version)
}

func (p *project) checkRepository(ctx context.Context) Check {
	if p.repo == nil {
		// Runs are recorded anywhere, and only a selection needs git.
		return troubled(CheckWarn, p.noRepo, "Run `git status` to see what is wrong.")
	}
	status, err := p.repo.Status(ctx, nil)
	if err != nil {
		return troubled(CheckFail, err, "Repair the repository until `git status` works.")
	}
	return fine("%s, on %s", p.root, cmp.Or(status.Branch, "a detached HEAD"))
}

func (p *project) checkClone(ctx context.Context) Check {
	if p.repo.IsShallow(ctx) {
		return Check{
			Status: CheckWarn, Message: "the clone is shallow, so it may lack the base of a change",
			Hint: "Run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`.",
		}
	}
	return fine("not shallow")
}

func (p *project) checkBase(ctx context.Context) Check {
	base, err := p.repo.Base(ctx, "", p.Getenv)
	switch {
	case err != nil:
		return troubled(CheckFail, err, "Run `git fsck`, or name a base with --ref.")
	case base.Commit == "":
		return Check{Status: CheckWarn, Message: "there is no base to compare with, so every test is selected", Hint: base.Hint}
	}
	return fine("%.7s (%s)", base.Commit, base.Label)
}

// checkConfig returns empty settings in place of broken ones.
func (p *project) checkConfig() (*config.Config, Check) {
	settings, err := p.settings()
	switch {
	case err != nil:
		return &config.Config{}, troubled(CheckFail, err, "Correct the file, or remove it.")
	case !exists(p.configFile()):
		return settings, fine("no settings file, so the defaults apply")
	}
	return settings, fine("%s has %s and %s", p.configFile(), Plural(len(settings.Projects), "project"), Plural(len(settings.Rules), "rule"))
}

func (p *project) checkQuarantine() Check {
	list, err := quarantine.Load(p.committedDir(quarantine.FileName))
	if err != nil {
		return troubled(CheckFail, err, "Correct the file, or remove it.")
	}
	var expired []string
	for _, entry := range list.Entries {
		if entry.IsExpired(time.Now()) {
			expired = append(expired, entry.Name)
		}
	}
	if len(expired) > 0 {
		return Check{
			Status: CheckWarn, Message: "the quarantine has expired for " + SomeIDs(expired),
			Hint: fmt.Sprintf("Run `winnow quarantine remove %s`, or renew it with `winnow quarantine add`.", shell.Quote(expired[0])),
		}
	}
	return fine("%s in quarantine", Plural(len(list.Entries), "test"))
}

// Failed reports whether a check failed.
func (d *Diagnosis) Failed() bool { return !d.OK }
