package op

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"winnow/internal/collect"
	"winnow/internal/config"
	"winnow/internal/hubclient"
	"winnow/internal/toolgroup"
)

// This file finds the settings, and says where each comes from.

// namedConfig returns the settings file that the user named, or "".
func (e *Env) namedConfig() string { return cmp.Or(e.ConfigFile, e.Getenv("WINNOW_CONFIG")) }

// checkNamedConfig refuses a settings file that is named and is not there, even
// to an operation that would not read it. Those that must go on report it themselves.
func (e *Env) checkNamedConfig(operation string) error {
	if e.namedConfig() == "" || slices.Contains([]string{"test", "run", "capture", "doctor"}, operation) {
		return nil
	}
	return config.CheckNamed(e.namedConfig())
}

// configFile returns the absolute path of the settings file, which may be absent.
func (p *project) configFile() string {
	file, _ := filepath.Abs(cmp.Or(p.namedConfig(), filepath.Join(p.committedDir(config.FileName), config.FileName)))
	return file
}

func (p *project) settings() (*config.Config, error) {
	if named := p.namedConfig(); named != "" {
		return config.LoadNamed(named)
	}
	settings, err := config.Load(p.committedDir(config.FileName))
	for _, file := range p.gafferFiles() {
		if err == nil && settings.ReportPatterns == nil {
			var theirs *config.Config
			if theirs, err = config.LoadNamed(file); err == nil {
				settings.ReportPatterns = theirs.ReportPatterns
			}
		}
	}
	return settings, err
}

// gafferFile returns the nearest of Gaffer's settings files from a folder up, if the profile reads them.
func (e *Env) gafferFile(dir string) string {
	for last := ""; e.profile().GafferFiles && dir != last; dir, last = filepath.Dir(dir), dir {
		for _, name := range []string{".gaffer/config.toml", "gaffer.toml"} {
			if file := filepath.Join(dir, name); exists(file) {
				return file
			}
		}
	}
	return ""
}

// gafferRoot returns the project that such a file is of.
func gafferRoot(file string) string {
	return strings.TrimSuffix(filepath.Dir(file), string(filepath.Separator)+".gaffer")
}

// gafferFiles returns those that the profile reads: the project's, and then the user's.
func (p *project) gafferFiles() (files []string) {
	if file := p.gafferFile(p.dir); file != "" {
		files = append(files, file)
	}
	if home := hubclient.ConfigHome(p.Getenv); p.profile().GafferFiles && home != "" && exists(filepath.Join(home, "gaffer", config.FileName)) {
		files = append(files, filepath.Join(home, "gaffer", config.FileName))
	}
	return files
}

// rules returns those of the settings and of AGENTS.md. The lines for winnow and for
// Chisel count under every profile, since all share one history.
func (p *project) rules(settings *config.Config) []config.Rule {
	if p.agentRules == nil {
		rules, err := toolgroup.Rules(p.dir, "winnow", "chisel")
		if p.agentRules = &rules; err != nil {
			p.Warn("every change selects every test: " + err.Error())
		}
	}
	return slices.Concat(settings.Rules, *p.agentRules)
}

// A Setting is a value that is in effect.
type Setting struct {
	Key   string `json:"key"`
	Value any    `json:"value"`
	// Source is "flag", "env", "default" or the path of the settings file.
	Source string `json:"source"`
}

// A ProjectSetting is a [[project]] table.
type ProjectSetting struct {
	Dir     string   `json:"dir"`
	Runner  string   `json:"runner,omitempty"`
	Command []string `json:"command,omitempty"`
	// Env holds only the names, since the values may be secrets.
	Env []string `json:"env,omitempty"`
}

// A RuleSetting is a [[rule]] table.
type RuleSetting struct {
	Always []string `json:"always,omitempty"`
	Ignore []string `json:"ignore,omitempty"`
	When   []string `json:"when,omitempty"`
	Run    []string `json:"run,omitempty"`
	Only   bool     `json:"only,omitempty"`
}

func configList(ctx context.Context, env *Env, _ struct{}) ([]Setting, error) {
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	settings, err := p.settings()
	if err != nil {
		return nil, err
	}
	file := p.configFile()
	fileIf := func(set bool) string {
		if set {
			return file
		}
		return "default"
	}
	runs, days := settings.Retention()
	patterns := settings.ReportPatterns
	if patterns == nil {
		patterns = collect.UsualReports()
	}
	all := []Setting{
		{"project_dir", p.dir, env.sourceOf(env.ProjectDir, "WINNOW_PROJECT_DIR")},
		{"storage_dir", p.storage, env.sourceOf(env.StorageDir, "WINNOW_STORAGE_DIR")},
		{"config", file, env.sourceOf(env.ConfigFile, "WINNOW_CONFIG")},
		{"test.report_patterns", patterns, fileIf(settings.ReportPatterns != nil)},
		{"test.variables", append([]string{}, settings.Variables...), fileIf(settings.Variables != nil)},
		{"history.keep_runs", runs, fileIf(settings.KeepRuns != 0)},
		{"history.keep_days", days, fileIf(settings.KeepDays != 0)},
	}
	all = append(all, p.teamSettings().list()...)
	shards, source, err := p.shardEntries()
	if err != nil {
		return nil, err
	}
	if len(shards) > 0 {
		all = append(all, Setting{"shards", shards, cmp.Or(source, "env")})
	}
	if env.isOn("WINNOW_INCLUDE_IGNORED") {
		all = append(all, Setting{"include_ignored", true, "env"})
	}
	all = append(all, p.chooseExtractors().settings...)
	for i, t := range settings.Projects {
		all = append(all, Setting{fmt.Sprintf("project[%d]", i), ProjectSetting{t.Dir, t.Runner, t.Command, slices.Sorted(maps.Keys(t.Env))}, file})
	}
	for i, rule := range settings.Rules {
		all = append(all, Setting{fmt.Sprintf("rule[%d]", i), RuleSetting{rule.Always, rule.Ignore, rule.When, rule.Run, rule.Only}, file})
	}
	return all, nil
}

func (e *Env) sourceOf(flag, variable string) string {
	switch {
	case flag != "":
		return "flag"
	case e.Getenv(variable) != "":
		return "env"
	}
	return "default"
}

// RepositoryPaths returns a function that gives the path from the repository's
// root to a file that a result names, or "" if that lies outside, and says
// whether the file is there.
func (e *Env) RepositoryPaths(ctx context.Context) func(shown string) (path string, found bool) {
	p, err := e.locate(ctx)
	return func(shown string) (string, bool) {
		if err != nil || shown == "" {
			return "", false
		}
		if !filepath.IsAbs(shown) {
			shown = filepath.Join(p.dir, shown)
		}
		path, err := p.inTree(shown)
		return path, err == nil && exists(shown)
	}
}
