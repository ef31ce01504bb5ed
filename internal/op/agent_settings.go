package op

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"winnow/internal/jsontree"
	"winnow/internal/profile"
	"winnow/internal/shell"
)

// agentSettings is a settings file whose hooks have the right shape.
type agentSettings struct{ *jsontree.File }

// readObject takes an absent or blank file as empty.
func readObject(file string, comments bool) (*jsontree.File, error) {
	raw, err := readEditable(file)
	if err != nil {
		return nil, err
	}
	f, err := jsontree.Parse(file, raw, comments)
	if err == nil && !f.Root.IsObject() {
		return nil, f.Wrong(f.Root, "the settings must be a JSON object")
	}
	return f, err
}

// readAgentSettings checks only the parts that winnow edits.
func readAgentSettings(file string) (*agentSettings, error) {
	f, err := readObject(file, false)
	if err != nil {
		return nil, err
	}
	isObjects := func(list *jsontree.Node) bool {
		return list == nil || list.IsList() && !slices.ContainsFunc(list.Items(), func(item *jsontree.Node) bool { return !item.IsObject() })
	}
	hooks := f.Root.Get("hooks")
	if hooks != nil && !hooks.IsObject() {
		return nil, f.Wrong(hooks, `"hooks" must be an object`)
	}
	for _, hook := range agentHooks {
		groups := hooks.Get(hook.event)
		if !isObjects(groups) {
			return nil, f.Wrong(groups, "hooks.%s must be a list of objects", hook.event)
		}
		for i, group := range groups.Items() {
			if !isObjects(group.Get("hooks")) {
				return nil, f.Wrong(group.Get("hooks"), "hooks.%s[%d].hooks must be a list of objects", hook.event, i)
			}
		}
	}
	return &agentSettings{f}, nil
}

// A hookEntry is a command of winnow's in the settings.
type hookEntry struct {
	command *jsontree.Node
	// program is "" if only a shell could say what it is.
	program string
}

// entries returns the commands that already do a hook's work.
func (s *agentSettings) entries(hook agentHook) (found []hookEntry) {
	for _, group := range s.Root.Get("hooks").Get(hook.event).Items() {
		if matcher := group.Get("matcher").Text(); hook.tool != "" && matcher != "*" {
			if matches, _ := regexp.MatchString(matcher, hook.tool); !matches {
				continue
			}
		}
		for _, item := range group.Get("hooks").Items() {
			commands, _ := shell.Commands(item.Get("command").Text(), nil)
			for _, words := range commands {
				at := slices.IndexFunc(words, func(word shell.Word) bool {
					_, _, assigns := shell.Assignment(word.Text)
					return !assigns && (isWinnow(word.Text) || standsInFor(word.Text))
				})
				if at < 0 || !slices.Contains(words[at:], shell.Word{Text: hook.verb}) || !slices.Contains(words[at:], shell.Word{Text: hook.flag}) {
					continue
				}
				entry := hookEntry{command: item.Get("command")}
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

// isWinnow judges a program's path by its name alone, since it may be gone, or be another machine's.
func isWinnow(program string) bool {
	self, _ := os.Executable()
	name := path.Base(strings.ReplaceAll(program, `\`, "/"))
	return strings.HasPrefix(name, "winnow") || self != "" && name == filepath.Base(self)
}

// standsInFor reports whether a program is a Chisel that winnow has replaced: a link
// to winnow, or any at all if the user has called winnow by that name.
func standsInFor(program string) bool {
	name := profile.Of(program).Hooks
	if name == "" || name == profile.Of(os.Args[0]).Hooks {
		return name != ""
	}
	found, _ := exec.LookPath(program)
	return isSelf(found)
}

func isSelf(file string) bool {
	self, _ := os.Executable()
	return isSameFile(file, self)
}

func isArgument(word shell.Word) bool {
	_, _, assigns := shell.Assignment(word.Text)
	return !assigns
}

// install adds those of the hooks that are missing, and points the others at program. It
// returns the events that it changed.
func (s *agentSettings) install(hooks []agentHook, program string, flags []string) (added, updated []string) {
	added, updated = []string{}, []string{}
	for _, hook := range hooks {
		words := slices.Concat([]string{program, hook.verb, hook.flag}, flags)
		for i := range words {
			words[i] = shell.Quote(words[i])
		}
		command, entries, changed := strings.Join(words, " "), s.entries(hook), false
		for _, entry := range entries {
			old := entry.command.Text()
			now := entry.pointedAt(program)
			// A plain command takes this call's flags. One with a pipe or the like is the user's.
			if argv, _ := shell.Split(now); len(flags) > 0 && len(argv) > 0 && argv[0] == program && !strings.Contains(now, strings.Join(words[3:], " ")) {
				now = command
			}
			if now != old {
				entry.command.SetText(now)
				changed = true
			}
		}
		if changed {
			updated = append(updated, hook.event)
		}
		if len(entries) > 0 {
			continue
		}
		group, item := jsontree.Object(), jsontree.Object()
		if hook.tool != "" {
			group.Ensure("matcher", jsontree.String(hook.tool))
		}
		item.Ensure("type", jsontree.String("command"))
		item.Ensure("command", jsontree.String(command))
		group.Ensure("hooks", jsontree.List(item))
		groups := s.Root.Ensure("hooks", jsontree.Object()).Ensure(hook.event, jsontree.List())
		groups.Append(group)
		added = append(added, hook.event)
	}
	return added, updated
}

// pointedAt returns the command with another program, and all else as the user wrote it.
func (e hookEntry) pointedAt(program string) string {
	command := e.command.Text()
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
