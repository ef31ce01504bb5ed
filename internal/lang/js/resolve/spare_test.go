package resolve

import (
	"strings"
	"testing"

	"winnow/internal/lang"
	"winnow/internal/testtools"
)

func TestSpareTargets(t *testing.T) {
	r := New(treeOf(`
		package.json {"devDependencies": {"jest": "30", "left-pad": "1"}, "jest": {"moduleNameMapper": {"css$": "<rootDir>/stub.js"}}}
		tsconfig.json {"compilerOptions": {"paths": {"@x/*": ["./packages/*/src", "./other/*"], "@x/util": ["./util"]}}}
		__mocks__/left-pad.js
		stub.js
		util.ts
		other/core.ts
		other/util.ts
		packages/core/package.json {"name": "@x/core", "main": "dist/bundle.js"}
		packages/core/src/index.ts
		packages/core/src/inner.ts
		packages/dark/package.json {"name": "dark", "main": "dist/bundle.js"}
		packages/dark/inner.ts
		packages/dark/start.ts
		packages/half/package.json {"name": "half", "main": "main.js", "browser": "dist/bundle.js"}
		packages/half/inner.js
		packages/half/main.js
		src/both.d.ts
		src/both.js
		src/data.json
		src/data.ts
		src/look.css
	`))
	for spec, want := range map[string]string{
		"@x/core":          "(other/core.ts) packages/core/src/index.ts (packages/core/src/inner.ts)",
		"@x/util":          "(other/util.ts) util.ts",
		"dark":             "packages/dark/inner.ts packages/dark/start.ts",
		"half":             "(packages/half/inner.js) packages/half/main.js",
		"../packages/half": "(packages/half/inner.js) packages/half/main.js",
		"left-pad":         "(__mocks__/left-pad.js)",
		"./both":           "src/both.d.ts src/both.js",
		"./data":           "(src/data.json) src/data.ts",
		"./look.css":       "src/look.css (stub.js)",
	} {
		testtools.Equal(t, spec, withSpares(r, "src/main.ts", spec), want)
	}
}

func TestAnUndeclaredPackageIsSpareUnderPnpm(t *testing.T) {
	const packages = `
		a/package.json {"name": "a"}
		a/index.js
		b/package.json {"dependencies": {"a": "workspace:*"}}
		c/package.json {}
	`
	for _, tt := range []struct{ more, from, want string }{
		{"", "c/x.js", "a/index.js"},
		{"pnpm-workspace.yaml", "b/x.js", "a/index.js"},
		{"pnpm-workspace.yaml", "c/x.js", "(a/index.js)"},
		{"pnpm-workspace.yaml\n.npmrc shamefully-hoist=true", "c/x.js", "a/index.js"},
		{"pnpm-workspace.yaml\nc/vitest.config.js export default {resolve: {alias: scan()}}", "c/x.js", "a/index.js"},
	} {
		testtools.Equal(t, tt.from+" with "+tt.more, withSpares(New(treeOf(packages+tt.more)), tt.from, "a"), tt.want)
	}
}

// withSpares lists an import's targets, the spare ones in brackets.
func withSpares(r lang.Resolver, from, spec string) string {
	found := r.Resolve(from, &lang.Head{Imports: []lang.Import{{Spec: spec}}}).Imports[0].Targets
	names := fileNames(found)
	for i, target := range found {
		if target.Spare {
			names[i] = "(" + names[i] + ")"
		}
	}
	return strings.Join(names, " ")
}
