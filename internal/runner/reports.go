package runner

import (
	"slices"
	"strings"
)

// ReportArgs returns the arguments that make a command write a report, to stem with an extension,
// if its runner has no hook and can be asked for one. The command starts in the absolute folder dir.
func ReportArgs(dir string, argv []string, stem string) []string {
	words := withoutLauncher(argv)
	if len(words) == 0 || slices.Contains(words, "--") {
		return nil
	}
	if r := runnerIn(words); r != nil && r.report != nil && r.starts(words) == 0 {
		return r.report(Options{Root: dir}, words[1:], stem)
	}
	return nil
}

// OnlyPrints reports whether a command's results can only be had from its output.
func OnlyPrints(argv []string) bool {
	words := withoutLauncher(argv)
	return startsMinitest(words) == 0 || slices.ContainsFunc(words, isTestLoader)
}

// withoutLauncher drops the words before the runner, as in "bundle exec rspec" and "php -d a=b phpunit".
func withoutLauncher(words []string) []string {
	for len(words) > 1 {
		switch program := programName(words[0]); {
		case program == "bundle" && words[1] == "exec", words[0] == "-d":
			words = words[2:]
		case program == "ruby", program == "php", program == "fvm", strings.HasPrefix(words[0], "-d"):
			words = words[1:]
		default:
			return words
		}
	}
	return words
}
