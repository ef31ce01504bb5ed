//go:build unix

package collect

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"winnow/internal/report"
	"winnow/internal/runner"
	"winnow/internal/testtools"
)

func TestMain(m *testing.M) {
	if code, ok := Shim(os.Args); ok {
		os.Exit(code)
	}
	if len(os.Args) > 1 && os.Args[1] == "wrap" {
		os.Exit(wrap(os.Args[2:]))
	}
	os.Exit(m.Run())
}

// A project is a temporary folder. Its tests add their names to ran.log, which
// shows what really ran, and a flaky one fails unless it finds its name there.
type project struct {
	*testing.T
	Options
	env      map[string]string
	path     []string
	output   bytes.Buffer
	warnings []string
	// logged is how many names of the log have been checked.
	logged int
}

func newProject(t *testing.T, files map[string]string) *project {
	t.Helper()
	testtools.TakeTurns(t, 2)
	t.Parallel()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(top, "my prójèct")
	p := &project{T: t, env: map[string]string{"NO_COLOR": "1", "GOFLAGS": "", "GOTOOLCHAIN": "local", "npm_config_update_notifier": "false"}}
	p.Options = Options{Project: root, RunOptions: runner.RunOptions{
		Root: root, Stdout: &p.output, Stderr: &p.output,
		Warn: func(message string) { p.warnings = append(p.warnings, message) },
	}}
	p.write("ran.log", "")
	for name, content := range files {
		p.write(name, content)
	}
	return p
}

func (p *project) withPython() *project {
	p.path = append(p.path, filepath.Dir(testtools.Python(p)))
	return p
}

func (p *project) withNode() *project {
	testtools.LinkNodeModules(p, p.Root)
	p.path = append(p.path, "node_modules/.bin")
	return p
}

// write puts the log's path, as a string literal, in place of LOG.
func (p *project) write(name, content string) {
	p.Helper()
	file := filepath.Join(p.Root, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		p.Fatal(err)
	}
	content = strings.ReplaceAll(content, "LOG", `"`+filepath.Join(p.Root, "ran.log")+`"`)
	if err := os.WriteFile(file, []byte(content), 0o666); err != nil {
		p.Fatal(err)
	}
}

func (p *project) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(p.Root, name))
	return string(data)
}

func (p *project) command(argv ...string) runner.Command {
	return runner.Command{Dir: ".", Argv: argv, Env: p.env, Path: p.path}
}

// A result is a session and its latest outcome.
type result struct {
	*project
	*Outcome
	session *Session
}

func (p *project) run(argv ...string) result { return p.runAll(p.command(argv...)) }

func (p *project) runAll(commands ...runner.Command) result {
	p.output.Reset()
	p.warnings = nil
	s := New(commands, p.Options)
	p.Cleanup(s.Close)
	return result{p, s.Run(p.Context()), s}
}

func (r result) retry() result {
	r.Outcome = r.session.Retry(r.Context())
	return r
}

func (r result) failf(format string, args ...any) {
	r.Helper()
	r.Fatalf("%s\nproblems: %+.600v\nwarnings: %q\n%.6000s", fmt.Sprintf(format, args...), r.Report.Problems, r.warnings, &r.output)
}

// want checks the exit code and all cases. Each is a name after its status, which
// is +, - or ~ for skipped, and before a * for each retry.
func (r result) want(code int, cases ...string) result {
	r.Helper()
	var got []string
	for _, c := range r.Report.Cases {
		got = append(got, string("+-~"[c.Status])+c.Name+strings.Repeat("*", c.Retries))
	}
	slices.Sort(got)
	slices.Sort(cases)
	if r.ExitCode != code || !slices.Equal(got, cases) {
		r.failf("exit %d, cases %q; want exit %d, cases %q", r.ExitCode, got, code, cases)
	}
	return r
}

// wantProblems checks that there is one problem for each part of a text.
func (r result) wantProblems(parts ...string) result {
	r.Helper()
	ok := len(parts) == len(r.Report.Problems)
	for _, part := range parts {
		ok = ok && strings.Contains(fmt.Sprint(r.Report.Problems), part)
	}
	if !ok {
		r.failf("want the problems %q", parts)
	}
	return r
}

// wantRan checks which tests have run since the last check.
func (r result) wantRan(names ...string) result {
	r.Helper()
	got := r.skipLog()
	slices.Sort(got)
	slices.Sort(names)
	if !slices.Equal(got, names) {
		r.failf("ran %q; want %q", got, names)
	}
	return r
}

func (p *project) skipLog() []string {
	names := strings.Fields(p.read("ran.log"))[p.logged:]
	p.logged += len(names)
	return names
}

// wantExcused checks PassesWithoutFailures, and the tests that it runs.
func (r result) wantExcused(want bool, ran ...string) result {
	r.Helper()
	r.skipLog()
	if got := r.session.PassesWithoutFailures(r.Context()); got != want {
		r.failf("PassesWithoutFailures is %v", got)
	}
	return r.wantRan(ran...)
}

func (r result) wantWarning(part string) result {
	r.Helper()
	if got := strings.Join(r.warnings, "\n"); !strings.Contains(got, part) || part == "" && got != "" {
		r.failf("want the warning %q", part)
	}
	return r
}

// wantFailure checks a case's file and message, and that its detail has a part.
func (r result) wantFailure(name, file, message, detail string) result {
	r.Helper()
	c := r.named(name)
	if file != "" {
		file = filepath.Join(r.Root, file)
	}
	if c.File != file || !strings.HasPrefix(c.Message, message) || !strings.Contains(c.Detail, detail) {
		r.failf("case is %+v; want %s, %q and %q", c, file, message, detail)
	}
	return r
}

func (r result) named(name string) report.Case {
	r.Helper()
	at := slices.IndexFunc(r.Report.Cases, func(c report.Case) bool { return c.Name == name })
	if at < 0 {
		r.failf("no case is named %s", name)
	}
	return r.Report.Cases[at]
}

func (r result) wantWhole(filtered bool, whole ...string) result {
	r.Helper()
	var got []string
	for _, name := range r.Report.Whole {
		got = append(got, strings.TrimPrefix(name, r.Root+"/"))
	}
	if slices.Sort(got); r.Filtered != filtered || !slices.Equal(got, whole) {
		r.failf("filtered %v, whole %q; want %v, %q", r.Filtered, got, filtered, whole)
	}
	return r
}
