package acceptance

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"winnow/internal/testtools"
)

func init() {
	soloRunners["maven"], soloRunners["gradle"] = runOneOfMaven, runOneOfGradle
}

// useMaven also keeps each start short. Java finds the user's repository whatever HOME says.
func useMaven(r *repo) {
	testtools.System(r.t, "mvn")
	r.env = append(r.env, "MAVEN_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
	r.write(tree{".gitignore": "target\n", ".mvn/maven.config": "-B\n-DargLine=-XX:TieredStopAtLevel=1\n"})
}

// classAndMethod divides a title, in which only a class starts with a capital.
func classAndMethod(file, name string) (class, method string) {
	parts := strings.Split(name, "::")
	if last := parts[len(parts)-1]; last[0] >= 'a' {
		parts, method = parts[:len(parts)-1], last
	}
	pkg := path.Dir(file[strings.Index(file, "/shop/")+1:])
	return strings.ReplaceAll(pkg, "/", ".") + "." + strings.Join(parts, "$"), method
}

func runOneOfMaven(r *repo, file, name string) output {
	useMaven(r)
	module, _, _ := strings.Cut("./"+file, "/src/")
	filter, method := classAndMethod(file, name)
	if method != "" {
		filter += "#" + method + "+" + method + "[*]"
	}
	out := r.run(".", "mvn", "test", "-pl", path.Clean(module), "-am", "-Dtest="+filter, "-Dsurefire.failIfNoSpecifiedTests=false")
	if out.exit == 0 && !strings.Contains(strings.ReplaceAll(out.stdout, "Tests run: 0", ""), "Tests run:") {
		r.t.Errorf("%s has no test %s", file, name)
	}
	return out
}

func useGradle(r *repo) {
	testtools.System(r.t, "gradle")
	home, _ := os.UserHomeDir()
	r.env = append(r.env, "GRADLE_USER_HOME="+cmp.Or(os.Getenv("GRADLE_USER_HOME"), filepath.Join(home, ".gradle")), "GRADLE_OPTS=-Dorg.gradle.daemon=false")
	r.write(tree{".gitignore": "build\n.gradle\n"})
}

// runOneOfGradle leaves it to Gradle to fail for a filter that matches nothing.
func runOneOfGradle(r *repo, file, name string) output {
	useGradle(r)
	module, _, _ := strings.Cut("./"+file, "/src/")
	class, method := classAndMethod(file, name)
	return r.run(".", "gradle", "-p", module, "test", "--tests", strings.TrimSuffix(class+"."+method, "."))
}

func TestMavenRunsTheSelection(t *testing.T) {
	t.Parallel()
	checkSelectionRuns(t, "java-same-package", useMaven)
}

func TestJVMBuildsRunTheSelection(t *testing.T) {
	if !*verifyTraps {
		t.Skip("starts Maven or Gradle twice for each trap; ask for it with -verify-traps")
	}
	for _, name := range []string{"java-maven-modules", "java-junit4", "java-failsafe", "kt-extension-alias"} {
		t.Run(name, func(t *testing.T) { checkSelectionRuns(t, name, useMaven) })
	}
	t.Run("java-gradle-projects", func(t *testing.T) { checkSelectionRuns(t, "java-gradle-projects", useGradle) })
}
