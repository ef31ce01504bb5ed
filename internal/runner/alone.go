package runner

import (
	"slices"
	"strings"

	"winnow/internal/shell"
)

// IsOnlyRunner reports whether a command, started in the absolute folder dir,
// runs one test runner and nothing else that could fail. In doubt it is false.
func IsOnlyRunner(dir string, argv []string) bool { return isOnlyRunner(dir, argv, 0) }

// maxScriptDepth ends the reading of scripts that call each other.
const maxScriptDepth = 5

func isOnlyRunner(dir string, words []string, depth int) bool {
	for len(words) > 0 {
		if _, _, ok := shell.Assignment(words[0]); !ok && words[0] != "env" && words[0] != "cross-env" {
			break
		}
		words = words[1:]
	}
	if len(words) == 0 || depth > maxScriptDepth {
		return false
	}
	program, rest := programName(words[0]), words[1:]
	next := func(names ...string) bool { return len(rest) > 0 && slices.Contains(names, rest[0]) }
	switch {
	case slices.Contains([]string{"pytest", "py.test", "jest", "vitest", "mocha", "_mocha"}, program):
		return true
	case program == "go" || program == "cargo" || program == "playwright":
		return next("test")
	case strings.HasPrefix(program, "python"):
		return next("-m") && len(rest) > 1 && rest[1] == "pytest"
	case program == "node":
		script := slices.IndexFunc(rest, func(word string) bool { return !strings.HasPrefix(word, "-") })
		return slices.Contains(rest, "--test") || script >= 0 && isOnlyRunner(dir, rest[script:], depth+1)
	case program == "npx" || program == "bunx":
		return isOnlyRunner(dir, rest, depth+1)
	case program == "uv" || program == "poetry" || program == "pipenv":
		return next("run") && isOnlyRunner(dir, rest[1:], depth+1)
	case program == "npm" || program == "pnpm" || program == "yarn":
		if next("exec") {
			return isOnlyRunner(dir, rest[1:], depth+1)
		}
		if next("run", "run-script") {
			rest = rest[1:]
		}
		return isOnlyScript(dir, rest, depth)
	}
	return false
}

// isOnlyScript is given a script's name and the words after it.
func isOnlyScript(dir string, words []string, depth int) bool {
	// A flag before "--" is the package manager's, and may name other packages.
	if len(words) == 0 || len(words) > 1 && words[1] != "--" {
		return false
	}
	scripts := readManifest(Options{Root: dir}, ".").Scripts
	script, err := shell.Split(scripts[words[0]])
	return err == nil && scripts["post"+words[0]] == "" && isOnlyRunner(dir, script, depth+1)
}
