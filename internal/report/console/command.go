package console

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"winnow/internal/shell"
	"winnow/internal/text/ascii"
)

// IsTestCommand reports whether a shell command line runs tests.
func IsTestCommand(line string) bool {
	cmd := parse(line)
	return len(cmd.calls) > 0 || cmd.isWrapped
}

// IsWrapped reports whether a line runs its tests through a wrapper that records
// them itself.
func IsWrapped(line string) bool { return parse(line).isWrapped }

// Dir returns the folder that a leading "cd X &&" moves to, as it is written. It
// is empty if there is none, or if only a shell could say which.
func Dir(line string) string { return parse(line).dir }

// A command is what a line does about tests.
type command struct {
	calls []call
	dir   string
	// isPiped is set if the output went through a program that may drop lines.
	isPiped, isWrapped bool
	// isMurky is set if the runners' arguments do not tell what ran: the folder
	// changes on the way, or the environment holds options.
	isMurky bool
}

// A call is one start of a runner, or of a script that runs tests.
type call struct {
	runner string
	args   []string
	// isKnown is set if args are all that the runner was told.
	isKnown bool
}

// The runners of calls that do not name one. A plain script runs in this folder,
// so a command that it echoes can stand for it.
const (
	plainScript = "script"
	otherScript = "other"
)

const (
	maxCommand = 64 << 10
	maxNesting = 4
)

func parse(line string) *command {
	cmd := &command{}
	cmd.add(line, 0)
	return cmd
}

func (cmd *command) add(line string, depth int) {
	// The shell parser recurses, so its input is bounded.
	if len(line) > maxCommand || depth > maxNesting {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return
	}
	cmd.isPiped = cmd.isPiped || dropsLines(file)
	commands, err := shell.Commands(withoutAsides(line, file, depth), nil)
	if err != nil {
		return
	}
	for _, words := range commands {
		var argv []string
		isStatic := true
		for _, word := range words {
			name, _, isAssignment := shell.Assignment(word.Text)
			cmd.isMurky = cmd.isMurky || isAssignment && isIn(name, "PYTEST_ADDOPTS GOFLAGS MOCHA_OPTIONS")
			if len(argv) > 0 || !isAssignment {
				argv, isStatic = append(argv, word.Text), isStatic && !word.Dynamic
			}
		}
		switch {
		case len(argv) == 0:
		case !isIn(argv[0], "cd pushd popd"):
			cmd.addCall(argv, isStatic, depth)
		case len(argv) != 2 || !isStatic || ascii.HasAnyPrefix(argv[1], "-", "~") || len(cmd.calls) > 0 || cmd.isWrapped:
			cmd.isMurky = true
		case path.IsAbs(argv[1]):
			cmd.dir = path.Clean(argv[1])
		default:
			cmd.dir = path.Join(cmd.dir, argv[1])
		}
	}
}

// withoutAsides empties the subshells that run no tests, since a cd in one does
// not outlast it.
func withoutAsides(line string, file *syntax.File, depth int) string {
	out := []byte(line)
	syntax.Walk(file, func(node syntax.Node) bool {
		sub, ok := node.(*syntax.Subshell)
		if !ok {
			return true
		}
		if start, end := int(sub.Lparen.Offset())+1, int(sub.Rparen.Offset()); start < end && end <= len(line) {
			var inner command
			if inner.add(line[start:end], depth+1); len(inner.calls) == 0 && !inner.isWrapped {
				copy(out[start:end], ":"+strings.Repeat(" ", end-start))
			}
		}
		return false
	})
	return string(out)
}

// dropsLines reports whether a line has a pipe into anything but tee or cat, or
// may show a saved output in part.
func dropsLines(file *syntax.File) (drops bool) {
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
				drops = drops || !isIn(programOf(node.Y.Cmd), "tee cat")
			}
		case *syntax.CallExpr:
			drops = drops || isIn(programOf(node), "head tail grep egrep rg sed awk")
		}
		return !drops
	})
	return drops
}

func programOf(cmd syntax.Command) string {
	if call, ok := cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		return call.Args[0].Lit()
	}
	return ""
}

// addCall looks through launchers for the runner that a simple command starts.
func (cmd *command) addCall(argv []string, isKnown bool, depth int) {
	for len(argv) > 0 {
		name, args := programName(argv[0]), argv[1:]
		if runner, rest := runnerOf(name, args); runner != "" {
			if !slices.ContainsFunc(rest, func(arg string) bool { return runsNothing(runner, arg) }) {
				if runner == plainScript && !isKnown {
					runner = otherScript
				}
				cmd.calls = append(cmd.calls, call{runner, rest, isKnown})
			}
			return
		}
		if isIn(name, "winnow chisel gaffer") {
			rest := skipFlags(args, "--project-dir --storage-dir --format")
			isTest := first(rest) == "run" && name != "gaffer" || first(rest) == "test" && name != "chisel"
			cmd.isWrapped = cmd.isWrapped || isTest
			return
		}
		if isIn(name, "sh bash zsh dash") && len(args) > 1 && ascii.HasAnyPrefix(args[0], "-") && strings.HasSuffix(args[0], "c") {
			cmd.isMurky = cmd.isMurky || !isKnown
			cmd.add(args[1], depth+1)
			return
		}
		var isElsewhere bool
		argv, isElsewhere = launched(name, args)
		isKnown = isKnown && !isElsewhere
	}
}

// expand puts the commands that a script echoed in the script's place.
func (cmd *command) expand(lines []string) {
	if len(cmd.calls) != 1 || cmd.calls[0].runner != plainScript || cmd.isPiped {
		return
	}
	const maxEchoes = 200
	var calls []call
	tries := 0
	for _, line := range lines {
		if strings.Contains(line, "Entering directory") {
			return
		}
		line = strings.TrimPrefix(strings.TrimPrefix(line, "> "), "$ ")
		if len(line) > 500 || indentOf(line) > 0 || tries > maxEchoes || !mentionsRunner.matches(line) {
			continue
		}
		tries++
		echo := parse(line)
		for _, c := range echo.calls {
			if c.runner == otherScript || echo.dir != "" || echo.isMurky || echo.isPiped {
				return
			}
			if c.runner != plainScript {
				calls = append(calls, c)
			}
		}
	}
	// The script may also have run what it did not echo.
	cmd.calls = append(cmd.calls, calls...)
}

var mentionsRunner = lazy(`(?:^|[ /])(?:pytest|unittest|jest|vitest|mocha|nextest|--test|(?:go|cargo|npm|pnpm|yarn|make) .*test\S*)(?: |$)`)

// mayRun reports whether the command may have started a runner.
func (cmd *command) mayRun(runner string) bool {
	return len(cmd.calls) == 0 || cmd.isWrapped || slices.ContainsFunc(cmd.calls, func(c call) bool {
		return c.runner == runner || c.runner == plainScript || c.runner == otherScript
	})
}

// callOf returns the call that a runner's output came from. It is not known if
// there are several, since one may not have run.
func (cmd *command) callOf(runner string) call {
	var found []call
	for _, c := range cmd.calls {
		if c.runner == runner {
			found = append(found, c)
		}
	}
	if len(found) != 1 || cmd.isMurky || cmd.isWrapped {
		return call{}
	}
	return found[0]
}

// operands returns the arguments that are not flags. It reports false unless the
// call is known and each flag is among those that leave no test out: switches,
// and options with a value.
func (c call) operands(switches, options string) (operands []string, ok bool) {
	for i := 0; i < len(c.args); i++ {
		arg := c.args[i]
		name, _, hasValue := strings.Cut(arg, "=")
		switch {
		case arg == "--", isIn(name, switches):
		case !strings.HasPrefix(arg, "-"):
			operands = append(operands, arg)
		case isIn(name, options):
			if !hasValue {
				i++
			}
		case !isBundle(arg, switches, options):
			return nil, false
		}
	}
	return operands, c.isKnown
}

// isBundle reports whether arg is short flags in one word, as in -qq or -vn4.
func isBundle(arg, switches, options string) bool {
	for i := 1; i < len(arg); i++ {
		if flag := "-" + arg[i:i+1]; isIn(flag, options) {
			return i+1 < len(arg)
		} else if !isIn(flag, switches) {
			return false
		}
	}
	return len(arg) > 1
}

// wholePaths returns the operands that pass, or "." if there are no operands.
func wholePaths(operands []string, passes func(string) bool) []string {
	if len(operands) == 0 {
		return []string{"."}
	}
	var paths []string
	for _, operand := range operands {
		if !strings.ContainsAny(operand, "*?[{:@") && passes(operand) {
			paths = append(paths, path.Clean(operand))
		}
	}
	return paths
}

func first(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}
