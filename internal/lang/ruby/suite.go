package ruby

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"winnow/internal/lang"
)

// suite returns nil unless a runner collects the file.
func (r *resolver) suite(file string, head *lang.Head) *lang.Suite {
	dir, name := r.homeOf(path.Dir(file)).dir, path.Base(file)
	rel := strings.TrimPrefix(file, dir+"/")
	hasTests, among := head.Flags&(lang.HasTests|lang.Opaque) != 0, lang.InTestFolder(rel)
	isSpec := strings.HasSuffix(name, "_spec.rb")
	isSupport := slices.ContainsFunc(strings.Split(path.Dir(rel), "/"), isSupportFolder)
	switch {
	case path.Ext(name) != ".rb", strings.HasPrefix(rel, "vendor/"), strings.Contains(rel, "/templates/") && !among:
		return nil
	case (isSpec || strings.HasSuffix(name, "_test.rb")) && (among || hasTests) && (hasTests || !lang.InFixtureFolder(rel)):
	case !hasTests || isSupport || !among && !isTestName(name) || strings.Contains(name, "helper") && !isTestName(name):
		return nil
	}
	if !r.isRSpec(file, dir, head) {
		return &lang.Suite{Runner: "minitest", Dir: dir, Loads: r.preloaded(file, dir, "Rakefile")}
	}
	// Other files run only if one of these requires them, or the settings have a pattern.
	options, _ := r.tree.Read(path.Join(dir, ".rspec"))
	if !isSpec && !strings.Contains(options, "--pattern") && !strings.Contains(options, "-P") {
		return nil
	}
	for _, pattern := range Options(options, "--exclude-pattern=", "--exclude-pattern") {
		if doublestar.MatchUnvalidated(path.Clean(pattern), rel) {
			return nil
		}
	}
	return &lang.Suite{Runner: "rspec", Dir: dir, Loads: r.preloaded(file, dir, ".rspec")}
}

var isSupportFolder = lang.Words(`dummy fixtures shared shared_examples support`)

func (r *resolver) isRSpec(file, dir string, head *lang.Head) bool {
	for _, imp := range head.Imports {
		switch {
		case imp.Spec == usesRSpec, imp.Spec == "rspec", imp.Spec == "rails_helper":
			return true
		case strings.HasPrefix(imp.Spec, "minitest"), imp.Spec == "test/unit", path.Base(imp.Spec) == "test_helper":
			return false
		}
	}
	if !strings.HasSuffix(file, "_spec.rb") && !lang.Within(file, path.Join(dir, "spec")) {
		return false
	}
	if r.tree.IsFile(path.Join(dir, ".rspec")) {
		return true
	}
	helper, _ := r.tree.Read(path.Join(dir, "spec/spec_helper.rb"))
	return !strings.Contains(helper, "minitest") && !lang.Within(file, path.Join(dir, "test"))
}

// preloaded returns the files that a runner's settings require before the tests.
func (r *resolver) preloaded(file, dir, settings string) (targets []lang.Target) {
	text, _ := r.tree.Read(path.Join(dir, settings))
	for _, spec := range Options(text, "-r", "--require") {
		targets = append(targets, r.require(file, tidy(strings.TrimPrefix(spec, here))).Targets...)
	}
	return targets
}

// Options returns the values that some text gives to a flag, in its short or its long form.
func Options(text, short, long string) (values []string) {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n=\"'[](),", r) })
	for at, word := range words {
		if (word == short || word == long) && at+1 < len(words) {
			values = append(values, words[at+1])
		} else if value, ok := strings.CutPrefix(word, short); ok && value != "" {
			values = append(values, value)
		}
	}
	return values
}
