package acceptance

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"

	"winnow/internal/testtools"
)

// TestScripts runs the scenarios. Beside testscript's own commands they have:
//
//	project NAME [DIR]     unpack projects/NAME.txtar into DIR, or here
//	commit [VARIABLE]      commit everything, and keep the commit's id
//	pytest                 make the pinned pytest available
//	exit CODE PROGRAM...   exec, and require that exit code
//	json PATH VALUE        stdout is one JSON value, with VALUE at a gjson PATH
//	keys PATH KEY...       the object there has these keys; with "!", none of them
//	selects FILE::NAME...  the answer on stdout runs these tests; with "!", none of them
//	replace FILE OLD NEW   edit a file; \n in either text is a line end
//	rewrite HOW FILE...    pass files through one of rewrites
//	keep VARIABLE PATH     keep the value at a gjson PATH of stdout
//	ago VARIABLE DURATION  keep the time that long ago, in RFC 3339
//	record ARG...          import a run of the shop's tests, as script_results_test.go describes
//	example PAGE WORDS     run an example of the manual, as examples_test.go describes
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, environment()...)
			env.Values[testKey{}] = env.T()
			// The scratch folder lies in $WORK, which many scripts make their repository.
			home := filepath.Join(env.WorkDir, ".tmp")
			env.Setenv("HOME", home)
			if err := testtools.PrepareHome(home); err != nil {
				return err
			}
			return txtar.Write(&txtar.Archive{Files: []txtar.File{{Name: ".config/git/ignore", Data: []byte("/.tmp/\n")}}}, home)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"project": plain(1, unpack), "commit": plain(0, commit), "pytest": plain(0, usePytest),
			"exit": plain(2, requireExit), "json": plain(2, requireJSON), "keys": requireKeys, "selects": requireSelected,
			"replace": plain(3, replace), "rewrite": plain(2, rewrite),
			"keep": plain(2, keepValue), "ago": plain(2, keepTime), "record": plain(0, recordShop), "example": plain(2, runExample),
		},
	})
}

type testKey struct{}

// plain makes a command that cannot be negated, and needs some arguments.
func plain(least int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < least {
			ts.Fatalf(`the command takes no "!", and at least %d arguments`, least)
		}
		run(ts, args)
	}
}

func unpack(ts *testscript.TestScript, args []string) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "script", "projects", args[0]+".txtar"))
	ts.Check(err)
	ts.Check(txtar.Write(archive, ts.MkAbs(filepath.Join(args[1:]...))))
}

func commit(ts *testscript.TestScript, args []string) {
	if _, err := os.Stat(ts.MkAbs(".git")); err != nil {
		ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	}
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", "Change"))
	for _, variable := range args {
		ts.Check(ts.Exec("git", "rev-parse", "HEAD"))
		ts.Setenv(variable, strings.TrimSpace(ts.ReadFile("stdout")))
	}
}

func usePytest(ts *testscript.TestScript, _ []string) {
	ts.Setenv("VIRTUAL_ENV", testtools.Venv(ts.Value(testKey{}).(testing.TB)))
	// Many systems have no "python" of their own.
	ts.Setenv("PATH", filepath.Dir(testtools.Python(ts.Value(testKey{}).(testing.TB)))+string(filepath.ListSeparator)+ts.Getenv("PATH"))
}

func requireExit(ts *testscript.TestScript, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exited.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func query(ts *testscript.TestScript, path string) gjson.Result {
	out := ts.ReadFile("stdout")
	if !json.Valid([]byte(out)) {
		ts.Fatalf("stdout is not exactly one JSON value")
	}
	return gjson.Get(out, path)
}

func requireJSON(ts *testscript.TestScript, args []string) {
	got := query(ts, args[0])
	text := strings.TrimSpace(got.Raw)
	if got.Type == gjson.String {
		text = got.Str
	}
	if !got.Exists() || text != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], got.Raw, args[1])
	}
}

func keepValue(ts *testscript.TestScript, args []string) {
	value := query(ts, args[1]).String()
	if value == "" {
		ts.Fatalf("%s is absent or empty", args[1])
	}
	ts.Setenv(args[0], value)
}

func keepTime(ts *testscript.TestScript, args []string) {
	age, err := time.ParseDuration(args[1])
	ts.Check(err)
	ts.Setenv(args[0], time.Now().Add(-age).UTC().Format(time.RFC3339))
}

func requireKeys(ts *testscript.TestScript, negated bool, args []string) {
	object := query(ts, args[0])
	if !object.IsObject() {
		ts.Fatalf("%s is not an object", args[0])
	}
	for _, key := range args[1:] {
		if object.Get(key).Exists() == negated {
			ts.Fatalf("%s has the key %s: %t", args[0], key, negated)
		}
	}
}

func requireSelected(ts *testscript.TestScript, negated bool, tests []string) {
	if !query(ts, "affected").IsArray() {
		ts.Fatalf("stdout is no selection")
	}
	var a answer
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &a))
	for _, test := range tests {
		// Even with run_all, the rows must list everything.
		if negated && a.selects(test) || !negated && a.row(test) == nil {
			ts.Fatalf("%s is selected: %t", test, negated)
		}
	}
}
