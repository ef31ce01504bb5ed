package runner

import (
	"regexp"
	"strings"

	"winnow/internal/lang/swift"
)

func startsSwift(words []string) int { return indexProgram(words, "test", "swift") }

func planSwift(j *job) []Command {
	program := j.custom()
	switch {
	case program == nil && !j.exists(j.dir, swift.ManifestName):
		c := j.command([]string{"xcodebuild", "test"}, j.Args)
		c.missing = "install Xcode"
		c.notes = []string{"these Swift tests are in no package, so all of a scheme's run; name it with -- -scheme NAME"}
		return []Command{c}
	case program == nil:
		program = []string{"swift", "test"}
	}
	var filter []string
	if pattern := swiftPattern(j.files); pattern != "" && !j.all && startsSwift(program) >= 0 && len(pattern) < roomAfter(program, j.Args) {
		filter = []string{"--filter", pattern}
	}
	c := j.command(program, filter, j.Args)
	if c.missing == "" {
		c.missing = "install Swift"
	}
	return []Command{c}
}

// swiftPattern returns "" if some tests have no name. XCTest calls a test
// "Module.Class/method", and Swift Testing "Module.Outer/Inner/function(label:)".
func swiftPattern(files []File) string {
	return anyOfTitles(files, func(parts []string) string {
		for i, part := range parts {
			parts[i] = regexp.QuoteMeta(part)
		}
		return "[./]`?" + strings.Join(parts, "`?[./]`?") + "(?:[(/`]|$)"
	})
}

func isSwiftRoot(opts Options, dir, name string) bool {
	return name == swift.ManifestName && strings.Contains(opts.read(dir, name), "testTarget") && !opts.isLeftToCommand(dir)
}
