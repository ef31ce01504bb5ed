package runner

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/jvm"
	"winnow/internal/lang/jvm/build"
)

func startsMaven(words []string) int { return indexJVMProgram(words, "mvn", "mvnw", "mvnd") }

// A mavenRun is what is selected in one build.
type mavenRun struct {
	modules           []string
	unit, integration []jvmTest
	// verifies is set if Failsafe has tests to run, and isUnfiltered if all the modules' tests must.
	verifies, isUnfiltered bool
}

func planMaven(j *job) []Command {
	run, program := j.mavenRun(), j.custom()
	if program == nil {
		program = []string{j.jvmProgram("mvn", "mvnw", ".cmd"), "test", "--fail-at-end"}
		if run.verifies {
			program[1] = "verify"
		}
	} else if startsMaven(program) < 0 && j.project.Runner == "" {
		return []Command{j.command(program, j.Args)}
	}
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(slices.Concat(program, j.Args), func(word string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
		})
	}
	var own []string
	if len(run.modules) > 0 && !slices.Contains(run.modules, ".") && !j.all && !has("-pl", "--projects", "-f=", "--file") && !slices.Contains(program, "-f") {
		own = []string{"-pl", strings.Join(distinct(run.modules), ","), "-am"}
	}
	for _, byMethod := range []bool{true, false} {
		filters := []string{"-Dtest=" + surefireFilter(run.unit, byMethod), "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"}
		if run.verifies || has("verify", "install", "integration-test") {
			filters = append(filters, "-Dit.test="+surefireFilter(run.integration, byMethod), "-Dit.failIfNoSpecifiedTests=false", "-Dfailsafe.failIfNoSpecifiedTests=false")
		}
		if !run.isUnfiltered && !has("-Dtest=", "-Dit.test=") && size(filters...) < roomAfter(program, own, j.Args) {
			own = append(own, filters...)
			break
		}
	}
	c := j.command(program, own, j.Args)
	if c.missing == "" {
		c.missing = "install Maven"
	}
	return []Command{c}
}

func (j *job) mavenRun() *mavenRun {
	run, read := &mavenRun{isUnfiltered: j.all || len(j.files) == 0}, j.builds()
	if len(j.files) == 0 {
		for file := range sourceFiles(j.Options, j.dir) {
			run.verifies = run.verifies || languageOf(file) == "jvm" && strings.Contains(file, "IT") && isFailsafes(j.poms(read.ModuleOf(path.Dir(file)).Dir), file)
		}
	}
	modules, poms := map[string]string{}, map[string]string{}
	for _, file := range j.files {
		dir := path.Dir(file.Path)
		if modules[dir] == "" {
			modules[dir] = read.ModuleOf(dir).Dir
			poms[dir] = j.poms(modules[dir])
		}
		tests, ok := j.jvmTests(file)
		// A filter takes the place of TestNG's suite file, with its parameters and listeners.
		run.isUnfiltered = run.isUnfiltered || !ok || strings.Contains(poms[dir], "<suiteXmlFile")
		if run.modules = append(run.modules, relative(j.dir, modules[dir])); isFailsafes(poms[dir], file.Path) {
			run.integration, run.verifies = append(run.integration, tests...), true
		} else {
			run.unit = append(run.unit, tests...)
		}
	}
	return run
}

// poms returns the text of a module's build file and of those above it.
func (j *job) poms(module string) (text string) {
	for dir := range upward(module) {
		text += j.builds().Pom(dir)
	}
	return text
}

// isFailsafes reports whether Failsafe runs a file's tests in every build.
func isFailsafes(poms, file string) bool {
	isOn, includes := false, []string{}
	for _, plugin := range build.Elements(build.Without(poms, "profiles"), "plugin") {
		if strings.Contains(plugin, "maven-failsafe-plugin") {
			includes = append(includes, build.Elements(plugin, "include")...)
			isOn = isOn || strings.Contains(build.Without(poms, "profiles", "pluginManagement"), "maven-failsafe-plugin")
		}
	}
	stem := func(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }
	if len(includes) == 0 {
		return isOn && jvm.IsIntegrationName(stem(path.Base(file)))
	}
	return isOn && slices.ContainsFunc(includes, func(pattern string) bool {
		return lang.Match("*/"+stem(strings.ReplaceAll(pattern, "**/", "*")), stem(file))
	})
}

// surefireFilter names no methods if a class has tests from elsewhere: once a filter has
// any, Surefire drops each test whose own class is not named, as in a suite or an inherited nested class.
func surefireFilter(tests []jvmTest, byMethod bool) string {
	byMethod = byMethod && !slices.ContainsFunc(tests, func(test jvmTest) bool { return test.isOpen })
	var classes []string
	methods, isWhole := map[string][]string{}, map[string]bool{}
	for _, test := range tests {
		if classes = append(classes, test.class); test.isOpen {
			classes = append(classes, test.class+"$*")
		}
		if isWhole[test.class] = isWhole[test.class] || test.method == "" || !byMethod; test.isLoose {
			test.method += "*"
		}
		methods[test.class] = append(methods[test.class], test.method)
	}
	classes = distinct(classes)
	for at, class := range classes {
		if !isWhole[class] && methods[class] != nil {
			classes[at] += "#" + strings.Join(methods[class], "+")
		}
	}
	if len(classes) == 0 {
		return "!*"
	}
	return strings.Join(classes, ",")
}
