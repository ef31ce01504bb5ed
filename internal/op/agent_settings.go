package op

import (
	"bytes"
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

	"winnow/internal/shell"
	"winnow/internal/storage"
	"winnow/internal/text"
)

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
