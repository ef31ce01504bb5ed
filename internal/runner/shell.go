package runner

import (
	"maps"
	"path"
	"slices"
	"strings"

	"winnow/internal/shell"
)

// Shell returns one POSIX shell line, to be run from the root. It runs all the
// commands, and exits as the first that fails.
func Shell(commands []Command) string {
	switch len(commands) {
	case 0:
		return ""
	case 1:
		return shellCommand(commands[0])
	}
	line := "(failed="
	for _, c := range commands {
		line += "; " + shellCommand(c) + " || failed=${failed:-$?}"
	}
	return line + "; exit ${failed:-0})"
}

func shellCommand(c Command) string {
	var words []string
	needsEnv := false
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		if name == "PATH" && len(c.Path) > 0 {
			continue
		}
		if _, _, ok := shell.Assignment(name + "="); ok {
			words = append(words, name+"="+shell.Quote(c.Env[name]))
		} else {
			words, needsEnv = append(words, shell.Quote(name+"="+c.Env[name])), true
		}
	}
	if len(c.Path) > 0 {
		words = append(words, "PATH="+shellPath(c))
	}
	if needsEnv {
		words = slices.Insert(words, 0, "env", "--")
	}
	for i, arg := range c.Argv {
		word := shell.Quote(arg)
		if _, _, assignment := shell.Assignment(word); assignment && i == 0 {
			word = "'" + word + "'"
		}
		words = append(words, word)
	}
	line := strings.Join(words, " ")
	for _, argv := range slices.Backward(c.Before) {
		line = shellCommand(Command{Argv: argv, Env: c.Env, Path: c.Path}) + " && " + line
	}
	if dir := path.Clean(c.Dir); dir != "." {
		if !path.IsAbs(dir) {
			// Neither an option, nor a name to look up in CDPATH.
			dir = "./" + dir
		}
		return "(cd " + shell.Quote(dir) + " && " + line + ")"
	}
	return line
}

func shellPath(c Command) string {
	value := ""
	for _, dir := range c.Path {
		if !path.IsAbs(dir) {
			value += `"$PWD"/`
		}
		value += shell.Quote(dir) + ":"
	}
	if rest, ok := c.Env["PATH"]; ok {
		return value + shell.Quote(rest)
	}
	return value + `"$PATH"`
}
