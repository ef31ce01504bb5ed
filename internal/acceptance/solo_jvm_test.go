package acceptance

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"winnow/internal/lang"
	reader "winnow/internal/report"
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

func useGradle(r *repo) {
	testtools.System(r.t, "gradle")
	home, _ := os.UserHomeDir()
	r.env = append(r.env, "GRADLE_USER_HOME="+cmp.Or(os.Getenv("GRADLE_USER_HOME"), filepath.Join(home, ".gradle")), "GRADLE_OPTS=-Dorg.gradle.daemon=false")
	r.write(tree{".gitignore": "build\n.gradle\n"})
}

func runOneOfMaven(r *repo, file, name string) output {
	useMaven(r)
	goal := "test"
	if strings.Contains(r.read("pom.xml"), "failsafe") {
		goal = "verify"
	}
	return resultInBuild(r, file, name, "target/*-reports", "mvn", goal, "--fail-at-end", "-Dmaven.test.failure.ignore")
}

func runOneOfGradle(r *repo, file, name string) output {
	useGradle(r)
	return resultInBuild(r, file, name, "build/test-results/test", "gradle", "test", "--continue")
}

// builds holds the output of a whole build for each state of a repository, since a start of Java for each test is slow.
var builds sync.Map

// resultInBuild finds a test in the reports of a whole build. An inherited nested class has its base's name there.
func resultInBuild(r *repo, file, name, reports string, argv ...string) output {
	state := r.dir + r.succeed("git", "status", "--porcelain")
	if _, ok := builds.Load(state); !ok {
		r.git("clean", "-qfdX")
		builds.Store(state, r.run(".", argv...))
	}
	stored, _ := builds.Load(state)
	out, _ := stored.(output)
	module, _, _ := strings.Cut("./"+file, "/src/")
	parts := strings.Split(name, "::")
	pkg := strings.ReplaceAll(path.Dir(file[strings.Index(file, "/shop/")+1:]), "/", ".")
	files, _ := filepath.Glob(r.path(path.Join(module, reports, "TEST-*.xml")))
	var exits []int
	for _, found := range files {
		results, err := reader.ReadFile(found)
		check(r.t, err)
		for _, c := range results.Cases {
			class, method := pkg+"."+parts[0], lang.TestFunction(file, c.Name)
			base, _, isNested := strings.Cut(strings.TrimPrefix(c.Class, pkg+"."), "$")
			isHeirs := isNested && strings.Contains(r.read(file), "extends "+base)
			if !strings.HasPrefix(c.Class, class) && !isHeirs || len(parts) > 1 && method != parts[len(parts)-1] {
				continue
			}
			if exits = append(exits, 0); c.Status == reader.Failed {
				exits = append(exits, 1)
			}
		}
	}
	if len(exits) > 0 {
		out.exit = slices.Max(exits)
	} else if out.exit == 0 {
		r.t.Errorf("%s has no test %s", file, name)
	}
	return out
}

func TestMavenRunsTheSelection(t *testing.T) {
	t.Parallel()
	checkSelectionRuns(t, "java-same-package", useMaven)
}
