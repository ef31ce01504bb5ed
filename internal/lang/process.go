package lang

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// Programs that run no code of the project, whatever their arguments.
var isPlainProgram = Words(`awk basename cat chmod chown cmp cp cut date df diff dirname du echo false find git
	grep gzip head hostname id kill less ln ls mkdir mktemp more mv open printf ps pwd readlink rm sed seq shellcheck
	sleep sort stat stty tail tar tee test touch tr true uname uniq unzip wc whereis which whoami xdg-open yes zip`)

// Programs that run whatever code of the project they are pointed at.
var isInterpreter = Words(`bun coverage deno go jest mocha node npm npx pnpm poetry py pypy pypy3 pytest python
	python2 python3 ts-node tsx uv vitest yarn`)

// Programs that start others, which their arguments do not show.
var isLauncher = Words(`bash cmd dash docker docker-compose env just make nox powershell pwsh sh sudo task timeout xargs zsh`)

// Interpreter stands in AddCommand for the running program's own interpreter.
const Interpreter = "python"

// AddCommand records that a symbol starts a process. Words is its command
// line, with "*" for each computed part.
func (b *Builder) AddCommand(symbol int32, words []string) {
	if len(words) == 1 {
		if strings.ContainsAny(words[0], "|&;`$") {
			b.Add(symbol, Ref{Kind: Anything, Name: ReachProcess})
		}
		words = strings.Fields(words[0])
	}
	if len(words) == 0 {
		words = []string{"*"}
	}
	program := strings.TrimSuffix(path.Base(words[0]), ".exe")
	switch {
	case isPlainProgram(program):
	case isInterpreter(strings.TrimRight(program, ".0123456789")):
		b.addInterpreted(symbol, words[1:])
	case strings.Contains(program, "*"), isLauncher(program):
		b.Add(symbol, Ref{Kind: Anything, Name: ReachProcess})
	default:
		b.AddModule(symbol, Import{Kind: Program, Spec: words[0]})
	}
}

// A Launch is what a child process that was seen to start may run of the project.
type Launch struct {
	// Script is the path of the code that it runs, or Module its dotted name.
	Script, Module string
	// Plain is set if it runs none, and Anything if it may run any. With neither,
	// and no code named, it is some other program.
	Plain, Anything bool
}

// LaunchOf reads the arguments of a process.
func LaunchOf(words []string) Launch {
	if len(words) == 0 {
		return Launch{}
	}
	program, args := strings.TrimSuffix(path.Base(strings.ReplaceAll(words[0], `\`, "/")), ".exe"), words[1:]
	switch {
	case isPlainProgram(program):
		return Launch{Plain: true}
	case isLauncher(program) && len(args) == 2 && args[0] == "-c" && !strings.ContainsAny(args[1], "|&;`$'\"=\n"):
		return LaunchOf(strings.Fields(args[1]))
	case isLauncher(program):
		return Launch{Anything: true}
	case !isInterpreter(strings.TrimRight(program, ".0123456789")):
		return Launch{}
	case len(args) > 1 && args[0] == "-m":
		return Launch{Module: args[1]}
	case len(args) > 0 && IsScript(args[0]):
		return Launch{Script: args[0]}
	case len(args) > 1 && (slices.Contains(args, "-c") && strings.HasPrefix(program, "py") || args[0] == "-e"):
		// The code that passes a snippet answers for it.
		return Launch{}
	}
	return Launch{Plain: asksAboutItself(args), Anything: !asksAboutItself(args)}
}

func asksAboutItself(args []string) bool {
	return len(args) == 1 && (args[0] == "version" || args[0] == "--version") || len(args) > 0 && args[0] == "env"
}

// addInterpreted follows "python -m app" and "node cli.js" to what they name.
func (b *Builder) addInterpreted(symbol int32, args []string) {
	switch {
	case len(args) > 1 && args[0] == "-m" && !strings.Contains(args[1], "*"):
		b.AddModule(symbol, Import{Kind: Program, Spec: args[1], Name: "-m"})
	case len(args) > 0 && IsScript(args[0]) && !strings.Contains(args[0], "*"):
		b.AddModule(symbol, Import{Kind: Program, Spec: args[0]})
	case len(args) > 1 && args[0] == "run" && strings.HasPrefix(args[1], "./") && !strings.Contains(args[1], "..."):
		b.AddModule(symbol, Import{Kind: Program, Spec: args[1]})
	case asksAboutItself(args):
	default:
		b.Add(symbol, Ref{Kind: Anything, Name: ReachProject})
	}
}

// AddComputedMember records the use of a member whose name is a pattern, with
// "*" for each computed part.
func (b *Builder) AddComputedMember(symbol int32, pattern string) {
	first, last := strings.IndexByte(pattern, '*'), strings.LastIndexByte(pattern, '*')
	switch {
	case first < 0:
	case first > 0 && first >= len(pattern)-last-1:
		pattern = pattern[:first+1]
	default:
		pattern = pattern[last:]
	}
	b.Add(symbol, Ref{Kind: Member, Name: pattern})
}

// IsIdentifier reports whether s could be a name in source code.
func IsIdentifier(s string) bool {
	for i, r := range s {
		if r != '_' && r != '$' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return s != "" && len(s) <= 100
}

// AddTemplateMembers records the members that a template or format string
// reads, as in "{{.Total}}" or "{cart.total}".
func (b *Builder) AddTemplateMembers(symbol int32, s string) {
	for {
		_, inside, found := strings.Cut(s, "{")
		if !found {
			return
		}
		inside, s, _ = strings.Cut(inside, "}")
		for _, part := range strings.Split(inside, ".")[1:] {
			if end := strings.IndexFunc(part, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }); end >= 0 {
				part = part[:end]
			}
			if IsIdentifier(part) {
				b.Add(symbol, Ref{Kind: Member, Name: part})
			}
		}
	}
}
