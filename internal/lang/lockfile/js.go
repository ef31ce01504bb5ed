package lockfile

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"winnow/internal/lang"
	"winnow/internal/text/ascii"
)

var dependencyFields = []string{"dependencies", "devDependencies", "optionalDependencies", "peerDependencies"}

var (
	// These act on tests even when something else installs them.
	isJSRunner = lang.Words("vitest jest mocha playwright playwright-core @playwright/test jsdom happy-dom")
	// Compilers, loaders, and the runtimes that compilers add imports of.
	isJSTool = lang.Words(`typescript tsx ts-node jiti esm esbuild vite vite-node vite-plus rollup rolldown webpack sucrase tsup tsdown
		unbuild parcel c8 nyc cross-env dotenv dotenv-cli tsconfig-paths source-map-support reflect-metadata postcss sass
		less stylus tailwindcss autoprefixer browserslist caniuse-lite tslib core-js regenerator-runtime react preact
		solid-js vue svelte next nuxt expo react-native react-scripts zone.js node bun ava tap karma cypress identity-obj-proxy
		patch-package prisma`)
	jsToolWords    = []string{"jest", "vitest", "mocha", "babel", "playwright", "vite-plugin", "unplugin", "rollup-plugin", "tsconfig"}
	jsToolPrefixes = []string{"@swc/", "@swc-node/", "@vitejs/", "@sveltejs/", "@rollup/", "@vue/compiler", "@angular/compiler", "@esbuild", "esbuild-", "postcss-", "vite-"}

	isJSInert = lang.Words(`@biomejs/biome dprint oxlint oxfmt xo standard tslint jshint husky lint-staged lefthook simple-git-hooks
		knip depcheck madge sherif syncpack publint cspell jsdoc vitepress automd changelogen bumpp release-it np
		semantic-release standard-version size-limit npm-check-updates commitizen pkg-pr-new`)
	jsInertWords    = []string{"eslint", "prettier", "stylelint", "commitlint", "markdownlint", "typedoc"}
	jsInertPrefixes = []string{"@changesets/", "@semantic-release/", "@size-limit/", "@docusaurus/", "@arethetypeswrong/", "@biomejs/", "@oxlint/", "oxlint-"}

	isTypeChecker = lang.Words("ts-jest ts-node jest-preset-angular")
)

// A jsProject is what the files beside a lock file say about its packages.
type jsProject struct {
	declared map[string]bool
	// configured is the names that appear in runners' settings.
	configured map[string]bool
	// checksTypes is set if a type error may fail a test.
	checksTypes bool
}

func surveyJS(dir string, trees ...lang.Tree) *jsProject {
	p := &jsProject{declared: map[string]bool{}, configured: map[string]bool{}}
	for _, tree := range trees {
		for file := range tree.Under(dir) {
			p.read(tree, file)
		}
		// A package may be tested with settings from further up.
		for above := range lang.Upward(dir) {
			if names, _ := tree.List(above); above != dir {
				for _, name := range names {
					p.read(tree, path.Join(above, name))
				}
			}
		}
	}
	return p
}

func (p *jsProject) read(tree lang.Tree, file string) {
	switch name := path.Base(file); {
	case strings.Contains(file, "node_modules/"):
	case strings.Contains(name, ".test-d."), strings.Contains(name, ".spec-d."):
		p.checksTypes = true
	case name == "package.json":
		text, _ := tree.Read(file)
		fields := gjson.Parse(text).Map()
		for _, field := range dependencyFields {
			for key := range fields[field].ForEach {
				p.declared[key.Str] = true
				p.checksTypes = p.checksTypes || isTypeChecker(key.Str)
			}
		}
		p.configure(fields["jest"].Raw + fields["mocha"].Raw)
		for _, script := range fields["scripts"].ForEach {
			// Modules that Node loads first: --require x, --import=y.
			words := strings.FieldsFunc(script.Str, isNameBoundary)
			for i := 1; i < len(words); i++ {
				if slices.Contains([]string{"-r", "--require", "--import", "--loader"}, words[i-1]) {
					p.configure(words[i])
				}
			}
		}
	case strings.HasPrefix(name, ".mocharc"), name == "mocha.opts",
		ascii.HasAnyPrefix(name, "jest", "vite", "playwright") && (strings.Contains(name, ".config.") || strings.Contains(name, "preset")):
		text, _ := tree.Read(file)
		p.configure(text)
	}
}

func (p *jsProject) configure(text string) {
	for word := range strings.FieldsFuncSeq(text, isNameBoundary) {
		if _, installed, found := strings.Cut(word, "node_modules/"); found {
			word = installed
		}
		name, rest, _ := strings.Cut(word, "/")
		if strings.HasPrefix(name, "@") {
			second, _, _ := strings.Cut(rest, "/")
			name += "/" + second
		}
		p.configured[name] = true
	}
}

func isNameBoundary(c rune) bool { return c <= ' ' || strings.ContainsRune("\"'`=,:;()[]{}^$", c) }

// unusedTypes reports whether a package holds only types that no test checks.
func (p *jsProject) unusedTypes(name string) bool {
	return !p.checksTypes && (strings.HasPrefix(name, "@types/") || name == "undici-types")
}

func (p *jsProject) classify(pkg *Package) {
	name := pkg.Name
	pkg.Imports = []string{name}
	switch {
	case p.unusedTypes(name):
		pkg.Inert = true
	case strings.HasPrefix(name, "@types/"):
		pkg.Tool = true // the compiler reads it without being asked
	case pkg.Direct && p.configured[name]:
		pkg.Tool = true
	case isJSInert(name), ascii.ContainsAny(name, jsInertWords...), ascii.HasAnyPrefix(name, jsInertPrefixes...):
		pkg.Inert = true
	default:
		// A tool that is not declared serves whatever needs it, which is listed too.
		pkg.Tool = isJSRunner(name) || strings.HasPrefix(name, "jest-environment-") ||
			pkg.Direct && (isJSTool(name) || ascii.ContainsAny(name, jsToolWords...) || ascii.HasAnyPrefix(name, jsToolPrefixes...))
	}
}

func compareJS(read func(text string, p *jsProject) (*graph, error)) func(edit) ([]Package, error) {
	return func(e edit) ([]Package, error) {
		p := surveyJS(e.dir, e.old.tree, e.new.tree)
		before, after, err := parseBoth(e, func(v snapshot) (*graph, error) { return read(v.text, p) })
		if err != nil {
			return nil, err
		}
		packages, err := compareGraphs(before, after, p.unusedTypes)
		for i := range packages {
			p.classify(&packages[i])
		}
		return packages, err
	}
}
