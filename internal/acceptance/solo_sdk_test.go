package acceptance

import (
	"os"
	"path"
	"strings"
	"testing"

	"winnow/internal/testtools"
)

// This file is for .NET and Swift, whose SDKs are too large for every run of the tests.

func init() {
	soloRunners["dotnet"] = runOneOfDotnet
	soloRunners["swift"] = runOneOfSwift
}

func useDotnet(r *repo) {
	testtools.System(r.t, "dotnet")
	for _, setting := range os.Environ() {
		if strings.HasPrefix(setting, "DOTNET_") || strings.HasPrefix(setting, "NuGet") || strings.HasPrefix(setting, "Restore") {
			r.env = append(r.env, setting)
		}
	}
	r.env = append(r.env, "DOTNET_CLI_TELEMETRY_OPTOUT=1", "MSBUILDDISABLENODEREUSE=1", "UseSharedCompilation=false")
	r.write(tree{".gitignore": "bin\nobj\nTestResults\n"})
}

func runOneOfDotnet(r *repo, file, name string) output {
	useDotnet(r)
	out := r.run(path.Dir(file), "dotnet", "test", "--filter", "FullyQualifiedName~"+strings.ReplaceAll(name, "::", "."))
	if out.exit == 0 && !strings.Contains(out.stdout, "Passed!") {
		r.t.Errorf("%s has no test %s\n%s", file, name, out)
	}
	return out
}

func useSwift(r *repo) {
	testtools.System(r.t, "swift")
	r.write(tree{".gitignore": ".build\n"})
}

func runOneOfSwift(r *repo, file, name string) output {
	useSwift(r)
	out := r.run(".", "swift", "test", "--filter", strings.ReplaceAll(name, "::", "/"))
	if strings.Contains(out.stderr, "No matching test cases") {
		r.t.Errorf("%s has no test %s", file, name)
	}
	return out
}

func TestSDKsRunTheSelection(t *testing.T) {
	if !*verifyTraps {
		t.Skip("needs .NET and Swift; ask for it with -verify-traps")
	}
	for name, prepare := range map[string]func(*repo){
		"cs-project-references": useDotnet, "cs-extension-and-operator": useDotnet, "swift-targets": useSwift, "swift-testing-suites": useSwift,
	} {
		t.Run(name, func(t *testing.T) { checkSelectionRuns(t, name, prepare) })
	}
}
