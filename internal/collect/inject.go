package collect

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"winnow/internal/runner"
)

// sessionVar names the folder of the hooks. The first runner that sees it takes
// it, and all else that is injected, out of its environment.
const sessionVar = "WINNOW_COLLECT"

const listSeparator = string(os.PathListSeparator)

// An environment is a list of NAME=value in which the last of a name counts.
type environment []string

func (e environment) get(name string) string {
	for _, entry := range slices.Backward(e) {
		if isVar(entry, name) {
			return entry[len(name)+1:]
		}
	}
	return ""
}

// set removes the variable if the value is empty.
func (e *environment) set(name, value string) {
	*e = slices.DeleteFunc(*e, func(entry string) bool { return isVar(entry, name) })
	if value != "" {
		*e = append(*e, name+"="+value)
	}
}

func isVar(entry, name string) bool {
	key, _, _ := strings.Cut(entry, "=")
	return key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name)
}

var loaderFlag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` ?--require "[^"]*winnow-[^"]*loader[^"]*\.cjs"`)
})

// clean takes out what a session has injected.
func (e *environment) clean(dir string) {
	for _, name := range []string{"PATH", "PYTHONPATH"} {
		if value := e.get(name); strings.Contains(value, dir) {
			rest := slices.DeleteFunc(strings.Split(value, listSeparator), func(entry string) bool { return filepath.Dir(entry) == dir })
			e.set(name, strings.Join(rest, listSeparator))
		}
	}
	if value := e.get("NODE_OPTIONS"); value != "" {
		e.set("NODE_OPTIONS", loaderFlag().ReplaceAllString(value, ""))
	}
	e.set(sessionVar, "")
}

// inject makes the runners that a command starts load their hooks. It reports
// whether there is a sign that one may not.
func (h *hooks) inject(cmd *exec.Cmd) (mayMiss bool) {
	env := environment(cmd.Env)
	if outer := env.get(sessionVar); outer != "" {
		env.clean(outer)
	}
	env.set(sessionVar, h.dir)
	scripts, direct := "", true
	if !isShimmed(cmd.Path) {
		alone := runner.IsOnlyRunner(cmd.Dir, cmd.Args)
		scripts = scriptsOf(cmd, alone)
		direct = alone && !slices.ContainsFunc(cmd.Args, func(arg string) bool {
			return slices.Contains([]string{"npm", "pnpm", "yarn"}, filepath.Base(arg))
		})
	}

	switch given := env.get("PYTHONPATH"); {
	case strings.Contains(h.dir, listSeparator):
	case given != "":
		env.set("PYTHONPATH", given+listSeparator+h.path("python"))
	case hasDefault(scripts, "PYTHONPATH"):
	case mentions(scripts, "PYTHONPATH", "$%", "$(%)", "${%}"):
		// In "src:$PYTHONPATH" an unset variable stands for the current folder.
		env.set("PYTHONPATH", h.path("python")+listSeparator)
	default:
		env.set("PYTHONPATH", h.path("python"))
	}

	flag := `--require "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(h.loader) + `"`
	if given := env.get("NODE_OPTIONS"); given != "" || !hasDefault(scripts, "NODE_OPTIONS") {
		env.set("NODE_OPTIONS", strings.TrimPrefix(given+" "+flag, " "))
	}

	pythonCarrier.restoreInArgs(cmd, h.path("python"))
	nodeCarrier.restoreInArgs(cmd, flag)
	if !direct {
		h.writeStandIns(&pythonCarrier, h.path("python"), scripts, cmd.Dir, &env)
		h.writeStandIns(&nodeCarrier, flag, scripts, cmd.Dir, &env)
	}
	if h.writeShims(cmd, env.get("PATH")) {
		env.set("PATH", h.path(shimsDir)+listSeparator+env.get("PATH"))
	}
	cmd.Env = env
	return !direct && mayEscapeStandIns(scripts)
}

// scriptsOf returns the text that most likely decides what a command does. It is
// alone if it runs just a runner.
func scriptsOf(cmd *exec.Cmd, alone bool) string {
	files := []string{"package.json"}
	if !alone {
		files = slices.Concat(files, []string{"GNUmakefile", "Makefile", "makefile", "justfile"}, cmd.Args[:min(len(cmd.Args), 4)])
		if at := slices.Index(cmd.Args, "-C"); at > 0 && at+1 < len(cmd.Args) {
			files = append(files, filepath.Join(cmd.Args[at+1], "Makefile"))
		}
	}
	text := strings.Join(cmd.Args, " ")
	read := func(file string) {
		if !filepath.IsAbs(file) {
			file = filepath.Join(cmd.Dir, file)
		}
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() < 128<<10 {
			data, _ := os.ReadFile(file)
			text += "\n" + string(data)
		}
	}
	for _, file := range files {
		read(file)
	}
	if !alone {
		for _, word := range slices.Compact(slices.Sorted(strings.FieldsSeq(text))) {
			if word = strings.Trim(word, `"',;@`); strings.HasSuffix(word, ".sh") || strings.HasSuffix(word, ".mk") {
				read(word)
			}
		}
	}
	if strings.Contains(text, "dotenv") || strings.Contains(text, "env-file") {
		// Such a file sets only the variables that have no value yet.
		before := len(text)
		read(".env")
		text = text[:before] + strings.ReplaceAll(text[before:], "=", "?=")
	}
	return text
}

// hasDefault reports whether scripts give a variable a value only if it has
// none, which winnow must then not give it.
func hasDefault(scripts, name string) bool {
	return strings.Contains(scripts, name) &&
		mentions(strings.NewReplacer(" ", "", "\t", "").Replace(scripts), name,
			"%?=", "${%:=", "${%=", "${%-", "ifndef%", `-z"$%`, `-z"${%`, `-z"$$%`) ||
		// An empty default only keeps "set -u" quiet.
		strings.Count(scripts, "${"+name+":-") > strings.Count(scripts, "${"+name+":-}")
}

// mentions reports whether text has one of the forms, with name in place of %.
func mentions(text, name string, forms ...string) bool {
	return slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(text, strings.Replace(form, "%", name, 1)) })
}
