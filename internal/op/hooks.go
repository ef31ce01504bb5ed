package op

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/shell"
	"winnow/internal/storage"
	"winnow/internal/text"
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

// agentSettings is a settings file whose hooks have the right shape.
type agentSettings struct {
	root *node
	// indent and crlf are the file's layout.
	indent string
	crlf   bool
}

// readAgentSettings takes an absent or blank file as empty.
func readAgentSettings(file string) (*agentSettings, error) {
	raw, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	data := text.Decode(raw)
	s := &agentSettings{root: &node{kind: '{'}, indent: "  ", crlf: bytes.Contains(raw, []byte("\r\n")) || bytes.Contains(raw, []byte("\r\x00\n"))}
	if len(bytes.TrimSpace(data)) == 0 {
		return s, nil
	}
	if err := new(jsontext.Value(data).Clone()).Format(); err != nil {
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			line := 1 + bytes.Count(data[:min(len(data), int(syntax.ByteOffset))], []byte("\n"))
			return nil, fmt.Errorf("%s:%d: not valid JSON: %w", file, line, syntax.Err)
		}
		return nil, fmt.Errorf("%s: not valid JSON: %w", file, err)
	}
	s.root = readNode(jsontext.NewDecoder(bytes.NewReader(data)))
	if problem := s.wrongShape(); problem != "" {
		return nil, fmt.Errorf("%s: %s", file, problem)
	}
	_, second, _ := bytes.Cut(bytes.TrimSpace(data), []byte("\n"))
	if width := len(second) - len(bytes.TrimLeft(second, " \t")); width > 0 {
		s.indent = string(second[:width])
	}
	return s, nil
}

// wrongShape looks only at the parts that winnow edits.
func (s *agentSettings) wrongShape() string {
	isObjects := func(list *node) bool {
		return list == nil || list.kind == '[' && !slices.ContainsFunc(list.items, func(item *node) bool { return item.kind != '{' })
	}
	hooks := s.root.get("hooks")
	switch {
	case s.root.kind != '{':
		return "the settings must be a JSON object"
	case hooks != nil && hooks.kind != '{':
		return `"hooks" must be an object`
	}
	for _, hook := range agentHooks {
		groups := hooks.get(hook.event)
		if !isObjects(groups) {
			return fmt.Sprintf("hooks.%s must be a list of objects", hook.event)
		}
		for i, group := range groups.list() {
			if !isObjects(group.get("hooks")) {
				return fmt.Sprintf("hooks.%s[%d].hooks must be a list of objects", hook.event, i)
			}
		}
	}
	return ""
}

// A hookEntry is a command of winnow's in the settings.
type hookEntry struct {
	command *node
	// program is "" if only a shell could say what it is.
	program string
}

// entries returns the commands that already do a hook's work.
func (s *agentSettings) entries(hook agentHook) (found []hookEntry) {
	self, _ := os.Executable()
	for _, group := range s.root.get("hooks").get(hook.event).list() {
		if matcher := group.get("matcher").text(); hook.tool != "" && matcher != "*" {
			if matches, _ := regexp.MatchString(matcher, hook.tool); !matches {
				continue
			}
		}
		for _, item := range group.get("hooks").list() {
			commands, _ := shell.Commands(item.get("command").text(), nil)
			for _, words := range commands {
				at := slices.IndexFunc(words, func(word shell.Word) bool {
					_, _, assigns := shell.Assignment(word.Text)
					name := path.Base(strings.ReplaceAll(word.Text, `\`, "/"))
					return !assigns && (strings.HasPrefix(name, "winnow") || name == filepath.Base(self))
				})
				if at < 0 || !slices.Contains(words[at:], shell.Word{Text: hook.verb}) || !slices.Contains(words[at:], shell.Word{Text: hook.flag}) {
					continue
				}
				entry := hookEntry{command: item.get("command")}
				// After a launcher, as in "go run ./cmd/winnow", the word may be no program.
				if !words[at].Dynamic && !strings.HasPrefix(words[at].Text, "~") && !slices.ContainsFunc(words[:at], isArgument) {
					entry.program = words[at].Text
				}
				found = append(found, entry)
			}
		}
	}
	return found
}

func isArgument(word shell.Word) bool {
	_, _, assigns := shell.Assignment(word.Text)
	return !assigns
}

// install adds the hooks that are missing and points the others at program. It
// returns the events that it changed.
func (s *agentSettings) install(program string, flags []string) (added, updated []string) {
	added, updated = []string{}, []string{}
	for _, hook := range agentHooks {
		words := slices.Concat([]string{program, hook.verb, hook.flag}, flags)
		for i := range words {
			words[i] = shell.Quote(words[i])
		}
		command, entries, changed := strings.Join(words, " "), s.entries(hook), false
		for _, entry := range entries {
			old := entry.command.text()
			now := entry.pointedAt(program)
			// A plain command takes this call's flags. One with a pipe or the like is the user's.
			if argv, _ := shell.Split(now); len(flags) > 0 && len(argv) > 0 && argv[0] == program && !strings.Contains(now, strings.Join(words[3:], " ")) {
				now = command
			}
			if now != old {
				entry.command.raw, changed = stringNode(now).raw, true
			}
		}
		if changed {
			updated = append(updated, hook.event)
		}
		if len(entries) > 0 {
			continue
		}
		group, item := &node{kind: '{'}, &node{kind: '{'}
		if hook.tool != "" {
			group.ensure("matcher", stringNode(hook.tool))
		}
		item.ensure("type", stringNode("command"))
		item.ensure("command", stringNode(command))
		group.ensure("hooks", &node{kind: '[', items: []*node{item}})
		groups := s.root.ensure("hooks", &node{kind: '{'}).ensure(hook.event, &node{kind: '['})
		groups.items, added = append(groups.items, group), append(added, hook.event)
	}
	return added, updated
}

// pointedAt returns the command with another program, and all else as the user wrote it.
func (e hookEntry) pointedAt(program string) string {
	command := e.command.text()
	if e.program == "" || e.program == program {
		return command
	}
	for _, spelling := range []string{shell.Quote(e.program), `'` + e.program + `'`, `"` + e.program + `"`, strings.ReplaceAll(e.program, " ", `\ `)} {
		if at := strings.Index(" "+command, " "+spelling+" "); at >= 0 {
			return command[:at] + shell.Quote(program) + command[at+len(spelling):]
		}
	}
	return command
}

// save writes UTF-8 without a mark, as JSON requires.
func (s *agentSettings) save(file string) error {
	data := jsontext.Value(s.root.appendTo(nil))
	if err := errors.Join(data.Indent(jsontext.WithIndent(s.indent)), os.MkdirAll(filepath.Dir(file), 0o777)); err != nil {
		return err
	}
	if data = append(data, '\n'); s.crlf {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	return storage.WriteFile(file, data)
}

// A node is a JSON value that keeps the order of its members, and the spelling of
// its numbers and strings. A nil node is an absent one.
type node struct {
	kind jsontext.Kind
	// raw is a scalar's text. An object has a name for each of its items.
	raw          []byte
	names, items []*node
}

// readNode takes the input to be valid.
func readNode(decoder *jsontext.Decoder) *node {
	n := &node{kind: decoder.PeekKind()}
	if n.kind != '{' && n.kind != '[' {
		raw, _ := decoder.ReadValue()
		n.raw = raw.Clone()
		return n
	}
	_, _ = decoder.ReadToken()
	for !slices.Contains([]jsontext.Kind{'}', ']', 0}, decoder.PeekKind()) {
		if n.kind == '{' {
			n.names = append(n.names, readNode(decoder))
		}
		n.items = append(n.items, readNode(decoder))
	}
	_, _ = decoder.ReadToken()
	return n
}

func stringNode(s string) *node {
	raw, _ := jsontext.AppendQuote(nil, s)
	return &node{kind: '"', raw: raw}
}

func (n *node) text() string {
	if n == nil || n.kind != '"' {
		return ""
	}
	s, _ := jsontext.AppendUnquote(nil, n.raw)
	return string(s)
}

func (n *node) list() []*node {
	if n == nil {
		return nil
	}
	return n.items
}

func (n *node) get(name string) *node {
	for i, item := range n.list() {
		if n.kind == '{' && n.names[i].text() == name {
			return item
		}
	}
	return nil
}

// ensure returns a member, which it adds with the given value if it is absent.
func (n *node) ensure(name string, value *node) *node {
	if n.get(name) == nil {
		n.names, n.items = append(n.names, stringNode(name)), append(n.items, value)
	}
	return n.get(name)
}

func (n *node) appendTo(out []byte) []byte {
	if n.raw != nil {
		return append(out, n.raw...)
	}
	out = append(out, byte(n.kind))
	for i, item := range n.items {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == '{' {
			out = append(n.names[i].appendTo(out), ':')
		}
		out = item.appendTo(out)
	}
	if n.kind == '{' {
		return append(out, '}')
	}
	return append(out, ']')
}
