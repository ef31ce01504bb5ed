package runner

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
	"winnow/internal/lang/jvm/build"
	"winnow/internal/text/ascii"
)

// This file is what Maven and Gradle share.

func (o Options) builds() build.Reader {
	return func(file string) (string, bool) { return o.read(file), o.exists(file) }
}

// indexJVMProgram also finds a wrapper script, which lies in the project.
func indexJVMProgram(words []string, programs ...string) int {
	return slices.IndexFunc(words, func(word string) bool {
		return slices.Contains(programs, strings.TrimSuffix(programName(path.Base(word)), ".bat"))
	})
}

// jvmProgram returns the project's wrapper script, if it has one.
func (j *job) jvmProgram(program, wrapper, windowsSuffix string) string {
	if windows {
		wrapper += windowsSuffix
	}
	for dir := range upward(j.dir) {
		if j.exists(dir, wrapper) {
			return "./" + relative(j.dir, path.Join(dir, wrapper))
		}
	}
	return program
}

// A jvmTest is a class by its binary name, and one of its methods or none.
type jvmTest struct {
	class, method string
	// isLoose is set if the runner may add to the method's name, and isOpen if the class has tests that its file does not show.
	isLoose, isOpen bool
}

var (
	packageClause = flat.Pattern("(?m)^\\s*package\\s+([\\pL\\pN_.`]+)\\s*(?:;|//|$)")
	classClause   = flat.Pattern("\\b(?:class|object)\\s+(`[^`\n]+`|[\\pL\\pN_$]+)")
)

// jvmTests returns what is selected in a file. It reports false if only a run of all the module's tests will do.
func (j *job) jvmTests(file File) (tests []jvmTest, ok bool) {
	src, pkg := j.read(file.Path), ""
	if match := packageClause().FindStringSubmatch(src); match != nil {
		pkg = strings.ReplaceAll(match[1], "`", "")
	}
	var classes []string
	for _, match := range classClause().FindAllStringSubmatch(src, -1) {
		classes = append(classes, strings.Trim(match[1], "`"))
	}
	titles := file.Tests
	if len(titles) == 0 || slices.Contains(titles, "") {
		titles = classes
	}
	// A JUnit 4 runner names the tests as it likes, and Kotlin adds to the name of an internal one.
	hasOwnNames := strings.Contains(src, "@RunWith")
	isLoose := !ascii.ContainsAny(src, "org.junit.jupiter", "org.testng") || strings.Contains(src, "internal fun")
	for _, title := range titles {
		parts := strings.Split(title, "::")
		test := jvmTest{isLoose: isLoose, isOpen: len(parts) == 1 || slices.Contains(classes, parts[len(parts)-1])}
		if !test.isOpen {
			parts, test.method = parts[:len(parts)-1], parts[len(parts)-1]
		}
		if test.class = lang.Join(pkg, strings.Join(parts, "$")); strings.ContainsAny(test.class, filterMarks) {
			return nil, false
		}
		if file.Whole || hasOwnNames || strings.ContainsAny(test.method, filterMarks) {
			test.method = ""
		}
		tests = append(tests, test)
	}
	// TestNG refuses a test whose groups are left out.
	return tests, len(tests) > 0 && !strings.Contains(src, "dependsOnGroups")
}

// filterMarks have a meaning in a filter, or to the scripts that start the tools.
const filterMarks = `!"#%&'()*+,?@^|`

func isMavenRoot(opts Options, dir, name string) bool {
	return name == build.PomName && isJVMRoot(opts, dir, build.Maven)
}

func isGradleRoot(opts Options, dir, name string) bool {
	name = strings.TrimSuffix(name, ".kts")
	return (name == "settings.gradle" || name == "build.gradle") && path.Base(dir) != "buildSrc" && isJVMRoot(opts, dir, build.Gradle)
}

// isJVMRoot reports whether a tool's build starts in a folder, and has tests.
func isJVMRoot(opts Options, dir, tool string) bool {
	if m := opts.builds().ModuleOf(dir); m.Tool != tool || m.Root != dir || opts.isLeftToCommand(dir) || strings.Contains("/"+dir+"/", "/src/") {
		return false
	}
	for file := range sourceFiles(opts, dir) {
		if languageOf(file) == "jvm" && strings.Contains(strings.ToLower(relative(dir, file)), "test") && opts.builds().ModuleOf(path.Dir(file)).Root == dir {
			return true
		}
	}
	return false
}
