package console

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"winnow/internal/shell"
)

// A role is what a step is to the tests of a command.
type role uint8

const (
	// unknown may be a runner.
	unknown role = iota
	// harmless does not fail of itself.
	harmless
	// chore may fail, and runs no tests.
	chore
	tester
	// manager runs steps of its own, which cannot be seen.
	manager
)

// A step is one program that a command starts.
type step struct {
	name string
	args []string
	role role
	// isGuarded is set if an earlier step's failure keeps it from running.
	isGuarded bool
}

// A stepReader lays out shell lines and package scripts as steps.
type stepReader struct {
	scripts func(dir string) map[string]string
	dir     string
	steps   []step
	// mayExit is set once a failure may end the shell, as after "set -e".
	mayExit bool
}

const maxSteps = 200

func (r *stepReader) read(line string, isGuarded bool, depth int) {
	if len(line) > maxCommand || depth > 2*maxNesting || len(r.steps) > maxSteps {
		r.steps = append(r.steps, step{name: "the script", role: manager})
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return
	}
	var walk func(node syntax.Node, isGuarded bool)
	walk = func(node syntax.Node, isGuarded bool) {
		syntax.Walk(node, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.BinaryCmd:
				walk(node.X, isGuarded)
				walk(node.Y, isGuarded || node.Op == syntax.AndStmt)
			case *syntax.CallExpr:
				if commands, _ := shell.Commands(line[node.Pos().Offset():node.End().Offset()], nil); len(commands) > 0 {
					var argv []string
					for _, word := range commands[0] {
						argv = append(argv, word.Text)
					}
					r.add(skipFlags(argv, ""), isGuarded || r.mayExit, depth)
				}
			case *syntax.DeclClause:
			default:
				return true
			}
			return false
		})
	}
	walk(file, isGuarded)
}

// add looks through shells, package scripts and launchers.
func (r *stepReader) add(argv []string, isGuarded bool, depth int) {
	if len(argv) == 0 {
		return
	}
	s := step{name: programName(argv[0]), args: argv[1:], isGuarded: isGuarded}
	switch {
	case isIn(s.name, "sh bash zsh dash"):
		rest := skipFlags(s.args, "-o -eo -euo")
		flags := s.args[:len(s.args)-len(rest)]
		if len(rest) == 0 || !hasShortFlag(flags, 'c', "") {
			r.add(rest, isGuarded, depth)
			return
		}
		outer := *r
		r.mayExit = hasShortFlag(flags, 'e', "")
		r.read(rest[0], isGuarded, depth+1)
		r.dir, r.mayExit = outer.dir, outer.mayExit
		return
	case isIn(s.name, "npm pnpm yarn bun") && r.addScript(s, depth):
		return
	case s.name == "php" && len(s.args) > 0:
		r.add(skipFlags(s.args, "-d"), isGuarded, depth)
		return
	case s.name == "cd" && path.IsAbs(first(s.args)):
		r.dir = first(s.args)
	case s.name == "cd":
		r.dir = path.Join(r.dir, first(s.args))
	case s.name == "exit", s.name == "set" && hasShortFlag(s.args, 'e', ""):
		r.mayExit = true
	}
	if s.role = roleOf(s.name, s.args); s.role == unknown {
		if inner, _ := launched(s.name, s.args); len(inner) > 0 {
			r.add(inner, isGuarded, depth)
			return
		}
	}
	r.steps = append(r.steps, s)
}

// addScript reports whether a package manager's step is one that it has laid out.
func (r *stepReader) addScript(s step, depth int) bool {
	own, passed := s.args, []string(nil)
	if at := slices.Index(s.args, "--"); at >= 0 {
		own, passed = s.args[:at], s.args[at+1:]
	}
	if slices.ContainsFunc(own, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return isIn(flag, packageOptions+" -r --recursive -ws --workspaces workspace workspaces")
	}) {
		s.role = manager
		r.steps = append(r.steps, s)
		return true
	}
	rest := skipFlags(own, "")
	if isIn(first(rest), "run run-script") {
		rest = skipFlags(rest[1:], "")
	}
	name, scripts := first(rest), r.scripts(r.dir)
	if name == "t" {
		name = "test"
	}
	if scripts[name] == "" {
		return false
	}
	line := scripts[name]
	for _, arg := range slices.Concat(rest[1:], passed) {
		line += " " + shell.Quote(arg)
	}
	// What comes before the script has passed, or there would be no results.
	dir := r.dir
	r.read(line, s.isGuarded, depth+1)
	r.dir = dir
	r.read(scripts["post"+name], true, depth+1)
	return true
}

func roleOf(name string, args []string) role {
	runner, _ := runnerOf(name, args)
	switch {
	case isIn(name, "make gmake just task rake mage ninja tox nox invoke turbo nx lerna npm-run-all run-s run-p concurrently"):
		return manager
	case runner != "", isIn(name, "ctest phpunit pest rspec playwright"),
		isIn(name, "mvn mvnw gradle gradlew dotnet mix bazel swift sbt") && slices.Contains(args, "test"):
		return tester
	case isIn(name, "echo printf true : exit set sleep tee cat trap umask ulimit pwd date ls"):
		return harmless
	case isIn(name, "cd pushd popd . source unset test [ mkdir rm cp mv ln touch chmod rimraf git pip pip3 cmake cc c++ gcc g++ clang javac "+
		"tsc eslint prettier biome ruff mypy flake8 golangci-lint"),
		isIn(name, "go cargo dotnet npm pnpm yarn bun uv poetry composer bundle") && isIn(first(args), "build vet clippy fmt generate restore ci install sync"):
		return chore
	}
	return unknown
}

// hasShortFlag reports whether a letter is among the flags, alone or as in -qx.
// What follows one of the options in a word is its value.
func hasShortFlag(args []string, letter byte, options string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		at := strings.IndexByte(arg, letter)
		return at > 0 && arg[0] == '-' && !strings.ContainsAny(arg[1:at], "-="+options)
	})
}
