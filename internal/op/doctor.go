package op

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/mattn/go-sqlite3"

	"winnow/internal/config"
	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/index/store"
	"winnow/internal/quarantine"
	"winnow/internal/runner"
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
	if add("storage", p.checkStorage()); usable {
		add("gitignore", p.checkIgnored(ctx))
	}
	add("index", p.checkIndex())
	add("history", p.checkHistory(ctx))
	for _, check := range p.checkRunners(ctx, settings) {
		add("runner", check)
	}
	add("hook", p.checkHook())
	return d, nil
}

func checkGit(ctx context.Context) Check {
	out, err := exec.CommandContext(ctx, "git", "--version").Output()
	if err != nil {
		return Check{Status: CheckFail, Message: "cannot run git: " + err.Error(), Hint: "Install git, or add it to PATH."}
	}
	return fine("%s", strings.TrimSpace(string(out)))
}

func (p *project) askGit(ctx context.Context, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-C", p.root}, args...)...).Output()
	return strings.TrimSpace(string(out)), err
}

func (p *project) checkRepository(ctx context.Context) Check {
	if p.repo == nil {
		// Runs are recorded anywhere, and only a selection needs git.
		return troubled(CheckWarn, p.noRepo, "Run `git status` to see what is wrong.")
	}
	status, err := p.repo.Status(ctx)
	if err != nil {
		return troubled(CheckFail, err, "Repair the repository until `git status` works.")
	}
	return fine("%s, on %s", p.root, cmp.Or(status.Branch, "a detached HEAD"))
}

func (p *project) checkClone(ctx context.Context) Check {
	if shallow, _ := p.askGit(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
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

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func (p *project) checkStorage() Check {
	nearest := p.storage
	for !exists(nearest) && nearest != filepath.Dir(nearest) {
		nearest = filepath.Dir(nearest)
	}
	if info, err := os.Stat(nearest); err != nil || !info.IsDir() {
		return Check{Status: CheckFail, Message: nearest + " is not a folder", Hint: "Move it away, or name another folder with --storage-dir."}
	}
	if err := checkWritable(nearest); err != nil {
		return Check{Status: CheckFail, Message: fmt.Sprintf("cannot write in %s: %v", nearest, err), Hint: "Make it writable, or name another folder with --storage-dir."}
	}
	if nearest != p.storage {
		return fine("%s will be made on first use", p.storage)
	}
	return fine("%s is writable", p.storage)
}

func (p *project) checkIgnored(ctx context.Context) Check {
	rules := filepath.Join(p.storage, ".gitignore")
	for _, file := range []string{index.Path(p.storage), history.Path(p.storage)} {
		name, err := p.inTree(file)
		if err != nil {
			return fine("the storage is outside the repository")
		}
		if tracked, _ := p.askGit(ctx, "--literal-pathspecs", "ls-files", "--", name); tracked != "" {
			return Check{Status: CheckWarn, Message: "git tracks " + name, Hint: fmt.Sprintf("Run `git rm --cached %s`, and commit that.", shell.Quote(file))}
		}
		// The rules are written with the first file.
		if !exists(file) && !exists(rules) {
			continue
		}
		if p.gitSees(ctx, name) {
			return Check{Status: CheckWarn, Message: "git does not ignore " + name, Hint: fmt.Sprintf("Add the line /%s* to %s.", filepath.Base(file), rules)}
		}
	}
	return fine("the index and the history stay out of git")
}

// gitSees reports whether git is known not to ignore a path of the work tree.
func (p *project) gitSees(ctx context.Context, name string) bool {
	_, err := p.askGit(ctx, "check-ignore", "--quiet", "--no-index", "--", "./"+name)
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

func (p *project) checkIndex() Check {
	file := index.Path(p.storage)
	snapshot, err := store.Open(file)
	switch {
	case isAbsent(err):
		return fine("none yet; the first command that needs one builds it")
	case errors.Is(err, store.ErrVersion):
		return fine("from another version of winnow; the next command rebuilds it")
	case errors.Is(err, store.ErrDamaged):
		return troubled(CheckWarn, err, "Run `winnow analyze` to rebuild it.")
	case err != nil:
		return Check{Status: CheckWarn, Message: fmt.Sprintf("cannot read %s: %v", file, err), Hint: "Remove it, and run `winnow analyze`."}
	}
	defer func() { _ = snapshot.Close() }()
	return fine("%s, %s", Plural(len(snapshot.Tests), "test"), sizeOf(file))
}

// sizeOf writes the size of those of the files that exist.
func sizeOf(files ...string) string {
	var size int64
	for _, file := range files {
		if info, err := os.Stat(file); err == nil {
			size += info.Size()
		}
	}
	if size < 1e6 {
		return fmt.Sprintf("%d kB", (size+999)/1000)
	}
	return fmt.Sprintf("%.1f MB", float64(size)/1e6)
}

func isSQLite(err error, code sqlite3.ErrNo) bool {
	failure, ok := errors.AsType[sqlite3.Error](err)
	return ok && failure.Code == code
}

// needsMigration reports whether opening a history would write to it. It tries
// that on a connection that cannot.
func needsMigration(ctx context.Context, file string) bool {
	db, err := sql.Open("sqlite3", "file:"+(&url.URL{Path: filepath.ToSlash(file)}).EscapedPath()+"?mode=rw&_query_only=true&_busy_timeout=0")
	if err != nil {
		return false
	}
	defer func() { _ = db.Close() }()
	if _, err := db.ExecContext(ctx, "SELECT COUNT(*) FROM sqlite_master"); err != nil {
		return false
	}
	_, err = history.New(ctx, db, history.SQLite, 0)
	return isSQLite(err, sqlite3.ErrReadonly)
}

// lockWait lets an ordinary write end, so that only a stuck one is reported.
const lockWait = 500 * time.Millisecond

func (p *project) checkHistory(ctx context.Context) Check {
	file := history.Path(p.storage)
	size := sizeOf(file, file+"-wal")
	if needsMigration(ctx, file) {
		return fine("empty or of an older format; the next command that uses it brings it up to date")
	}
	var version int
	var totals history.Totals
	db, err := history.Open(ctx, p.storage, history.Options{Wait: lockWait})
	if err == nil {
		defer func() { _ = db.Close() }()
		err = db.Check(ctx)
	}
	if err == nil {
		version, err = db.Version(ctx)
	}
	if err == nil {
		totals, err = db.Totals(ctx)
	}
	if err == nil {
		// An empty transaction takes the writers' lock, and writes nothing.
		err = db.Write(ctx, func(*history.Tx) error { return nil })
	}
	switch {
	case errors.Is(err, history.ErrNone):
		return fine("none yet; `winnow test` records the first run")
	case isSQLite(err, sqlite3.ErrBusy):
		return Check{Status: CheckWarn, Message: file + " is locked by a process that is writing to it", Hint: "Wait for that process, or end it. Runs are not recorded until then."}
	case err != nil:
		return troubled(CheckFail, err, "Restore it from a backup, or move it away to start afresh.")
	}
	return fine("%s, %s, format %d", Plural(totals.Runs, "run"), size, version)
}

func (p *project) checkRunners(ctx context.Context, settings *config.Config) (checks []Check) {
	opts := p.runnerOptions(settings, nil)
	for _, command := range runner.Plan(p.detect(opts), opts) {
		if check := p.checkRunner(ctx, command); !slices.Contains(checks, check) {
			checks = append(checks, check)
		}
	}
	if len(checks) == 0 {
		return []Check{{
			Status: CheckWarn, Message: "no manifest declares a test runner",
			Hint: "If `winnow test` finds no tests, run `winnow test -- COMMAND`, or add a [[project]] to .winnow/config.toml.",
		}}
	}
	return checks
}

// findPytest exits with 1 if pytest is absent. It imports none of the project's code.
const findPytest = "import sys; sys.path.pop(0); import importlib.util; sys.exit(not importlib.util.find_spec('pytest'))"

func (p *project) checkRunner(ctx context.Context, c runner.Command) Check {
	dir, shown := filepath.Join(p.root, c.Dir), p.relative([]string{c.Dir})[0]
	name := cmp.Or(c.Runner, "the test command")
	if shown != "." {
		name += " in " + shown
	}
	if !exists(dir) {
		return Check{Status: CheckFail, Message: name + ": there is no such folder", Hint: "Correct dir in " + p.configFile() + "."}
	}
	folders := slices.Concat(c.Path, filepath.SplitList(cmp.Or(c.Env["PATH"], p.Getenv("PATH"))))
	// A plan goes through the package manager for a runner that is not installed.
	for launcher, manager := range map[string]string{"npx --no-install": "npm", "pnpm exec": "pnpm", "yarn run": "yarn", "bun x --no-install": "bun"} {
		rest, ok := strings.CutPrefix(strings.Join(c.Argv, " "), launcher+" ")
		if tool, _, _ := strings.Cut(rest, " "); ok && c.Runner != "" && !strings.HasPrefix(tool, "-") && tool != "test" && findProgram(tool, dir, folders) == "" {
			return Check{Status: CheckFail, Message: fmt.Sprintf("%s: %s is not installed", name, tool), Hint: fmt.Sprintf("Run `%s install` in %s.", manager, dir)}
		}
	}
	program := findProgram(c.Argv[0], dir, folders)
	if program == "" {
		return Check{
			Status: CheckFail, Message: fmt.Sprintf("%s: %s is not found", name, c.Argv[0]),
			Hint: fmt.Sprintf("Install %s or the project's dependencies, or set command in a [[project]] of .winnow/config.toml.", filepath.Base(c.Argv[0])),
		}
	}
	if len(c.Argv) > 2 && c.Argv[1] == "-m" && c.Argv[2] == "pytest" && findProgram("pytest", dir, folders) == "" {
		probe := exec.CommandContext(ctx, program, "-B", "-c", findPytest)
		probe.Dir, probe.Env = dir, os.Environ()
		for name, value := range c.Env {
			probe.Env = append(probe.Env, name+"="+value)
		}
		if probe.Run() != nil {
			return Check{
				Status: CheckWarn, Message: fmt.Sprintf("%s: %s has no pytest", name, program),
				Hint: fmt.Sprintf("Activate the project's environment, or run `%s -m pip install pytest`.", shell.Quote(program)),
			}
		}
	}
	return fine("%s: %s", name, program)
}

// findProgram returns the file that a command started in dir would run, or "".
func findProgram(name, dir string, folders []string) string {
	if filepath.Base(name) != name {
		folders = []string{""}
	}
	for _, folder := range folders {
		file := filepath.Join(folder, name)
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		if found, err := exec.LookPath(file); err == nil {
			return found
		}
	}
	return ""
}

func (p *project) checkHook() Check {
	const install = "Run `winnow hook-install --write`."
	files := []string{filepath.Join(p.dir, localSettings), filepath.Join(p.dir, ".claude", "settings.json")}
	if home, err := os.UserHomeDir(); err == nil {
		files = append(files, filepath.Join(cmp.Or(p.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude")), "settings.json"))
	}
	missing, holder := slices.Clone(agentHooks), ""
	for _, file := range files {
		settings, err := readAgentSettings(file)
		if err != nil {
			return Check{Status: CheckWarn, Message: err.Error(), Hint: "Correct the file, or its hooks will not run."}
		}
		for _, hook := range agentHooks {
			for _, entry := range settings.entries(hook) {
				if entry.program != "" && findProgram(entry.program, p.dir, filepath.SplitList(p.Getenv("PATH"))) == "" {
					hint := install
					if file != files[0] {
						hint = "Correct its path in that file."
					}
					return Check{Status: CheckWarn, Message: fmt.Sprintf("%s runs %s, which is not found", file, entry.program), Hint: hint}
				}
				missing, holder = slices.DeleteFunc(missing, func(other agentHook) bool { return other == hook }), cmp.Or(holder, file)
			}
		}
	}
	switch {
	case holder == "":
		return fine("not installed; `winnow hook-install --write` records the tests that Claude Code runs")
	case len(missing) > 0:
		return Check{Status: CheckWarn, Message: fmt.Sprintf("%s has no hook for %s", holder, missing[0].event), Hint: install}
	case !p.isInUse():
		return Check{Status: CheckWarn, Message: "installed, but idle until the project has an index or a history", Hint: "Run `winnow analyze`."}
	}
	return fine("installed in %s", holder)
}
