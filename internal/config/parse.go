package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"winnow/internal/shell"
	"winnow/internal/text/tomltext"
)

func topLevel(file string, data []byte) (table, error) {
	var values map[string]any
	if err := tomltext.Unmarshal(data, &values); err != nil {
		mistake := &Error{File: file, Message: strings.TrimPrefix(err.Error(), "toml: ") + "; fix the TOML syntax"}
		if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
			mistake.Line, _ = decode.Position()
			if lines := bytes.Split(data, []byte("\n")); 0 < mistake.Line && mistake.Line <= len(lines) && bytes.ContainsAny(lines[mistake.Line-1], "\u00a0“”‘’") {
				mistake.Message = "the line has a no-break space or a curly quote, as pasted text does; type plain ones"
			}
		}
		return table{}, mistake
	}
	return table{doc: &document{file: file, data: data}, values: values}, nil
}

func parse(file string, data []byte) (*Config, error) {
	top, err := topLevel(file, data)
	if err != nil {
		return nil, err
	}
	top.allow("project", "rule", "test", "history", "hub")
	config := &Config{Hub: top.hub()}
	for _, t := range top.tables("project") {
		project := t.project()
		if slices.ContainsFunc(config.Projects, func(p Project) bool { return p.Dir == project.Dir && p.Runner == project.Runner }) {
			t.fail("dir", "an earlier [[project]] has the same dir and runner; merge the two")
		}
		config.Projects = append(config.Projects, project)
	}
	for _, t := range top.tables("rule") {
		config.Rules = append(config.Rules, t.rule())
	}
	test, history := top.section("test"), top.section("history")
	test.allow("report_patterns", "variables")
	config.Variables = test.list("variables")
	history.allow("keep_runs", "keep_days")
	config.ReportPatterns, config.KeepRuns, config.KeepDays = test.globs("report_patterns"), history.count("keep_runs"), history.count("keep_days")
	if top.doc.err != nil {
		return nil, top.doc.err
	}
	return config, nil
}

// hub also takes Gaffer's [project] table, and removes it.
func (t table) hub() Hub {
	ours := t.section("hub")
	ours.allow("url", "project")
	hub := Hub{URL: ours.text("url"), Project: ours.text("project")}
	if values, ok := t.values["project"].(map[string]any); ok && (len(values) == 0 || values["token"] != nil || values["api_url"] != nil) {
		gaffers := t.section("project")
		gaffers.allow("token", "api_url")
		hub.URL, hub.Token = cmp.Or(hub.URL, gaffers.text("api_url")), gaffers.text("token")
		delete(t.values, "project")
	}
	return hub
}

func (t table) project() Project {
	t.allow("dir", "runner", "command", "env")
	p := Project{Dir: t.inside("dir", strings.ReplaceAll(t.text("dir"), `\`, "/")), Runner: t.text("runner"), Env: t.env()}
	if p.Runner != "" && !slices.Contains(Runners(), p.Runner) {
		t.fail("runner", "unknown runner %q; use one of %s", p.Runner, strings.Join(Runners(), ", "))
	}
	line, ok := t.values["command"].(string)
	if !ok {
		if p.Command = t.list("command"); len(p.Command) > 0 && p.Command[0] == "" {
			t.fail("command", "command names no program; add one, or remove the key")
		}
		return p
	}
	var err error
	if p.Command, err = shell.Split(line); err != nil {
		t.fail("command", "cannot split command (%v); write it as an array, or put it in a script", err)
	}
	for len(p.Command) > 0 {
		name, value, ok := shell.Assignment(p.Command[0])
		if !ok {
			return p
		}
		if p.Env == nil {
			p.Env = map[string]string{}
		}
		p.Env[name], p.Command = value, p.Command[1:]
	}
	t.fail("command", "command names no program; add one, or remove the key")
	return p
}

func (t table) env() map[string]string {
	if !t.has("env") {
		return nil
	}
	values, ok := t.values["env"].(map[string]any)
	if !ok {
		t.fail("env", `env must be a table; write env = { NAME = "value" }`)
	}
	env := make(map[string]string, len(values))
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			t.fail("env", "%q cannot name an environment variable; rename it", name)
		}
		switch value := values[name].(type) {
		case string, int64, bool:
			env[name] = fmt.Sprint(value)
		default:
			t.fail("env", "env.%s must be a string; put its value in quotes", name)
		}
	}
	return env
}

func (t table) rule() Rule {
	t.allow("always", "ignore", "when", "run", "only")
	r := Rule{Always: t.tests("always"), Ignore: t.globs("ignore"), When: t.globs("when"), Run: t.tests("run")}
	var ok bool
	if r.Only, ok = t.values["only"].(bool); !ok && t.has("only") {
		t.fail("only", "only must be true or false, without quotes")
	}
	kinds := slices.DeleteFunc([]string{"always", "ignore", "when"}, func(key string) bool { return !t.has(key) })
	switch {
	case len(kinds) > 1:
		t.fail(kinds[1], "a rule cannot have both %s and %s; give each its own [[rule]]", kinds[0], kinds[1])
	case t.has("when") && !t.has("run"):
		t.fail("when", "when needs run; add run = [tests]")
	case t.has("run") && !t.has("when"):
		t.fail("run", "run needs when; add when = [paths], or use always")
	case t.has("only") && !t.has("when"):
		t.fail("only", "only goes with when and run; remove it")
	case len(kinds) == 0:
		t.fail("", "empty rule; add always, ignore, or when with run")
	}
	return r
}

func (t table) globs(key string) []string {
	globs := t.list(key)
	for i, glob := range globs {
		globs[i] = t.glob(key, glob)
	}
	return globs
}

func (t table) tests(key string) []string {
	patterns := t.list(key)
	for i, pattern := range patterns {
		glob, name, _ := strings.Cut(pattern, "::")
		if patterns[i] = t.glob(key, glob); name != "" {
			patterns[i] += "::" + name
		}
	}
	return patterns
}

func (t table) glob(key, glob string) string {
	switch {
	case glob == "":
		t.fail(key, `%s has an empty path; write "**" for every file`, key)
	case glob[0] == '!':
		t.fail(key, "%s: %q: globs cannot be negated; list the paths that should match", key, glob)
	case !doublestar.ValidatePattern(glob):
		t.fail(key, `%s: bad glob %q; close each [ and {, or put \ before it`, key, glob)
	}
	return t.inside(key, glob)
}

// inside cleans a path that must stay in the project.
func (t table) inside(key, p string) string {
	if leavesProject(p) {
		t.fail(key, "%s: %q leaves the project; write a path relative to the project's root", key, p)
	}
	return path.Clean(p)
}

func leavesProject(p string) bool {
	clean := path.Clean(p)
	return path.IsAbs(clean) || strings.HasPrefix(clean+"/", "../") || len(p) > 2 && p[1] == ':' && (p[2] == '/' || p[2] == '\\')
}

// IsPattern reports whether a rule could have a glob, or a GLOB::NAME.
func IsPattern(pattern string) bool {
	glob, _, _ := strings.Cut(pattern, "::")
	return glob != "" && glob[0] != '!' && doublestar.ValidatePattern(glob) && !leavesProject(glob)
}
