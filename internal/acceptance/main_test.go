package acceptance

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"winnow/internal/cli"
	"winnow/internal/profile"
)

// TestMain puts this binary on PATH under each of winnow's names, so that the test cache knows
// which code the tests ran.
func TestMain(m *testing.M) {
	programs := map[string]func(){"shoptests": func() { os.Exit(shopTests(os.Args[1:])) }}
	for _, name := range append(profile.Links(), "winnow") {
		programs[name] = func() { os.Exit(cli.Main(os.Args[1:])) }
	}
	testscript.Main(m, programs)
}

// environment returns the variables of every process that a test starts. It
// leaves out the user's git settings, and a CI service's idea of the base.
var environment = sync.OnceValue(func() []string {
	env := []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.invalid",
		"GOPROXY=off", "GOTOOLCHAIN=local", "GOENV=off",
		"NO_COLOR=1", "LANG=C.UTF-8",
		// An edit within the second of the last run would not outdate Python's cache.
		"PYTHONDONTWRITEBYTECODE=1",
		// Else the race detector holds each process for a second at its exit, and a server outlives its race unseen.
		"GORACE=atexit_sleep_ms=0 halt_on_error=1",
	}
	for _, name := range []string{"PATH", "GOCOVERDIR", "SYSTEMROOT"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	// An empty build cache would compile the standard library for each test.
	if cache, err := exec.Command("go", "env", "GOCACHE").Output(); err == nil {
		env = append(env, "GOCACHE="+strings.TrimSpace(string(cache)))
	}
	return slices.Clip(env)
})
