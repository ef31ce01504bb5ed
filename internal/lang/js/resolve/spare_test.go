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
		"dark":             "(packages/dark/start.ts)",
		"half":             "(packages/half/inner.js) packages/half/main.js",
		"../packages/half": "(packages/half/inner.js) packages/half/main.js",
		"left-pad":         "(__mocks__/left-pad.js)",
		"./both":           "src/both.d.ts src/both.js",
		"./data":           "(src/data.json) src/data.ts",
		"./look.css":       "src/look.css (stub.js)",
	} {
		found := r.Resolve("src/main.ts", &lang.Head{Imports: []lang.Import{{Spec: spec}}}).Imports[0].Targets
		names := fileNames(found)
		for i, target := range found {
			if target.Spare {
				names[i] = "(" + names[i] + ")"
			}
		}
		testtools.Equal(t, spec, strings.Join(names, " "), want)
	}
}
