package runner

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang/csharp"
	"winnow/internal/text/ascii"
)

func startsDotnet(words []string) int { return indexProgram(words, "test", "dotnet") }

func planDotnet(j *job) []Command {
	program, isNew := j.custom(), j.usesTestingPlatform()
	if program == nil {
		program = []string{"dotnet", "test"}
		switch {
		case j.config == "":
		case !isNew:
			program = append(program, j.arg(j.config))
		case csharp.IsSolution(j.config):
			program = append(program, "--solution", j.arg(j.config))
		default:
			program = append(program, "--project", j.arg(j.config))
		}
	}
	// What follows "--" is for the test adapter.
	program, settings := splitAtDashes(program)
	args, moreSettings := splitAtDashes(j.Args)
	program = slices.Concat(program, args)
	if settings = slices.Concat(settings, moreSettings); len(settings) > 0 {
		settings = append([]string{"--"}, settings...)
	}
	var own []string
	if !isNew && !slices.ContainsFunc(program, func(word string) bool { return strings.Contains(word, "trx") }) {
		own = []string{"--logger", "trx"}
	}
	filter := dotnetFilter(j.files)
	hasFilter := slices.ContainsFunc(program, func(word string) bool { return strings.HasPrefix(word, "--filter") })
	// dotnet hands the filter on twice, so it gets half the room.
	if filter != "" && !j.all && !isNew && !hasFilter && 2*len(filter) < roomAfter(program, settings) {
		own = append(own, "--filter", filter)
	}
	c := j.command(program, own, settings)
	if c.missing == "" {
		c.missing = "install the .NET SDK"
	}
	return []Command{c}
}

// dotnetFilter returns "" if some tests have no name. It matches a title part by part,
// since NUnit puts a fixture's arguments between its class and its method.
func dotnetFilter(files []File) string {
	return anyOfTitles(files, func(parts []string) string {
		return "(FullyQualifiedName~" + strings.Join(parts, "&FullyQualifiedName~") + ")"
	})
}

// usesTestingPlatform reports whether dotnet test runs in the mode in which each framework has filters of its own.
func (j *job) usesTestingPlatform() bool {
	for dir := range upward(j.dir) {
		if strings.Contains(j.read(dir, "global.json")+j.read(dir, "dotnet.config"), "Microsoft.Testing.Platform") {
			return true
		}
	}
	return false
}

// isDotnetRoot reports whether a file is the project file of some tests.
func isDotnetRoot(opts Options, dir, name string) bool {
	if !csharp.IsProject(name) || opts.isLeftToCommand(dir) {
		return false
	}
	for file := range sourceFiles(opts, dir) {
		if path.Ext(file) == ".cs" && ascii.ContainsAny(opts.read(file), "Fact]", "Theory]", "[Fact", "[Test", "[Binding]") {
			return ascii.ContainsAny(strings.ToLower(name+opts.read(dir, name)), "test", "unit", "spec")
		}
	}
	return false
}
