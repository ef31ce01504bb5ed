package console

import (
	"slices"
	"strings"

	"winnow/internal/shell"
	"winnow/internal/text/ascii"
)

// programName drops a program's folder, extension and version.
func programName(word string) string {
	name := word[strings.LastIndexAny(word, `/\`)+1:]
	name, _, _ = strings.Cut(name, "@")
	for _, extension := range [...]string{".exe", ".cmd", ".js", ".mjs"} {
		name = strings.TrimSuffix(name, extension)
	}
	if base := strings.TrimRight(name, "0123456789.-"); isIn(base, "python pypy pytest") {
		return base
	}
	return name
}

// runnerOf returns the runner that a program is, if any, and its arguments.
func runnerOf(name string, args []string) (string, []string) {
	switch name {
	case "pytest", "py.test":
		return "pytest", args
	case "unittest", "jest", "mocha":
		return name, args
	case "vitest":
		if isIn(first(args), "list init bench") {
			return "", nil
		}
		return name, args
	case "gotestsum", "tox", "nox":
		return otherScript, args
	case "go":
		if rest := skipFlags(args, "-C"); first(rest) == "test" {
			return name, rest[1:]
		}
	case "swift":
		if first(args) == "test" && first(args[1:]) != "list" {
			return name, args[1:]
		}
	case "cargo":
		switch rest := skipFlags(args, "--color --config -Z"); {
		case isIn(first(rest), "test t"):
			return name, rest[1:]
		case first(rest) == "nextest" && isIn(first(rest[1:]), "run r"):
			return "nextest", rest[2:]
		}
	case "ruby":
		if slices.ContainsFunc(args, func(arg string) bool { return ascii.ContainsAny(arg, "_test.rb", "_spec.rb", "*_test,") }) {
			return "minitest", args
		}
	case "rails", "rake":
		if isTestTarget(first(args)) {
			return "minitest", args[1:]
		}
	case "node", "tsx":
		if slices.Contains(args, "--test") {
			return "node", args
		}
	case "npm", "pnpm", "yarn", "bun":
		rest := skipFlags(args, packageOptions)
		if first(rest) == "workspace" && len(rest) > 2 {
			rest = rest[2:]
		}
		if isIn(first(rest), "run run-script") {
			rest = skipFlags(rest[1:], packageOptions)
		}
		if isTestTarget(first(rest)) || first(rest) == "t" {
			return scriptOf(args), args
		}
	case "make", "gmake", "just", "task":
		for rest := args; len(rest) > 0; rest = rest[1:] {
			if rest = skipFlags(rest, "-C -f --directory --file"); len(rest) == 0 {
				break
			} else if isTestTarget(rest[0]) || rest[0] == "check" {
				return scriptOf(args), args
			}
		}
	}
	return "", nil
}

const packageOptions = "-w --workspace --prefix --filter -F -C --dir --cwd"

// isTestTarget reports whether a script's name is like test, test:unit or unit-tests.
func isTestTarget(name string) bool {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == ':' || r == '-' || r == '_' })
	return len(words) > 0 && !isIn(words[0], "build lint clean install format") &&
		(isIn(words[0], "test tests") || isIn(words[len(words)-1], "test tests"))
}

func scriptOf(args []string) string {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if arg == "workspace" || strings.HasPrefix(arg, "-") {
			return otherScript
		}
	}
	return plainScript
}

// runsNothing reports whether a flag makes a runner list, build or explain, and
// not run.
func runsNothing(runner, arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return isIn(name, "--help -h --version --collect-only --co --fixtures --markers --listTests --showConfig --no-run --list") ||
		runner == "go" && isIn(name, "-c -list")
}

// launched returns the command that a launcher starts, if the program is one,
// and whether it may run in another folder.
func launched(name string, args []string) (argv []string, isElsewhere bool) {
	const moves = packageOptions + " --directory --chdir --project --package -r --recursive"
	switch name {
	case "env", "cross-env", "time", "nice", "nohup", "sudo", "exec", "stdbuf", "xvfb-run", "npx", "pnpx", "bunx", "uvx", "c8", "nyc":
		argv = skipFlags(args, "-u -n -C -p --package --with --from --python")
	case "bundle":
		if first(args) == "exec" {
			argv = args[1:]
		}
	case "command":
		argv = args // With a flag it only looks the program up.
	case "timeout":
		if argv = skipFlags(args, "-s -k"); len(argv) > 0 {
			argv = argv[1:]
		}
	case "python", "pypy", "py", "node":
		argv = skipFlags(args, "-W -X -r --require --import")
		if slices.Contains(args[:len(args)-len(argv)], "-c") {
			return nil, false
		}
		return argv, false
	case "uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pixi", "conda", "micromamba", "coverage":
		const options = "--with --extra --group --python -p --package --project --directory -C --env-file -n -e --source --rcfile"
		if rest := skipFlags(args, options); first(rest) == "run" {
			argv = skipFlags(rest[1:], options)
		}
	case "npm", "pnpm", "yarn", "bun":
		argv = skipFlags(args, packageOptions)
		if isIn(first(argv), "exec dlx x run") {
			argv = skipFlags(argv[1:], packageOptions)
		}
	case "docker", "docker-compose", "podman":
		if i := slices.IndexFunc(args, func(arg string) bool { return isIn(arg, "run exec") }); i >= 0 {
			if rest := skipFlags(args[i+1:], "-e --env -v --volume -w --workdir -u --user -p --name --network"); len(rest) > 0 {
				return rest[1:], true
			}
		}
	}
	return argv, slices.ContainsFunc(args[:len(args)-len(argv)], func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return isIn(flag, moves)
	})
}

// skipFlags drops leading flags, assignments and toolchains. Options lists the
// flags that a value follows.
func skipFlags(args []string, options string) []string {
	for len(args) > 0 {
		if _, _, isAssignment := shell.Assignment(args[0]); !isAssignment && !ascii.HasAnyPrefix(args[0], "-", "+") {
			break
		}
		if isIn(args[0], options) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}
