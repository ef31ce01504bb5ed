package runner

import (
	"slices"
	"strings"
)

// plainFlags pick tests, or say how to run and show them. They do not change what a test does.
const plainFlags = `bail cov count color colors deselect dist durations exclude exitfirst failed-first failfast ff fullpath i ignore json junit-xml k l
	last-failed lf m maxfail maxWorkers n no-header numprocesses outputFile p parallel q quiet r ra rA reporter reporters run runInBand s showlocals
	shuffle silent skip t tb testNamePattern timeout v verbose vet vv x`

// Steering returns those of a runner's flags that may change what its tests do, each with
// its value, sorted.
func Steering(args []string) (flags []string) {
	for i, word := range args {
		if flagName(word) == "" || among(word, plainFlags) || strings.HasPrefix(word, "--cov") {
			continue
		}
		// A word with a dot or a slash is a path or a package, and no value.
		if next := i + 1; next < len(args) && !strings.Contains(word, "=") && flagName(args[next]) == "" && !strings.ContainsAny(args[next], "./") {
			word += "=" + args[next]
		}
		flags = append(flags, word)
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}

// Shortens reports whether a flag that Steering returned makes tests leave parts of themselves out.
func Shortens(flag string) bool {
	return isFlag(flag, "short") && !strings.HasSuffix(flag, "=false") || flag == "-test.short"
}
