package collect

import (
	"cmp"
	"errors"
	"fmt"
	"go/version"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"winnow/internal/collect/golearn"
	"winnow/internal/footprint"
	"winnow/internal/toolchain"
)

// oldestGo is the first release whose standard library the probes fit.
const oldestGo = "go1.21"

// A goRecording is one go test command that is being recorded.
type goRecording struct {
	golearn.Options
	interpreter string
}

// recordGo returns the arguments with which go test runs, and a function that
// writes the traces once it has. They are the usual ones if none are wanted.
func (s *shim) recordGo(call *goCall) (args []string, finish func()) {
	args = call.args(call.packages, nil)
	root, err := os.ReadFile(s.path(learnFile))
	if err != nil {
		return args, func() {}
	}
	r := &goRecording{Options: golearn.Options{Root: string(root)}}
	recorded, err := s.prepareGo(r)
	if err != nil {
		s.writeTrace(r, &footprint.Trace{Warnings: []string{"the Go tests are not recorded: " + err.Error()}})
		return args, func() {}
	}
	return recorded, func() {
		for _, trace := range golearn.Traces(r.Options) {
			s.writeTrace(r, trace)
		}
	}
}

func (s *shim) prepareGo(r *goRecording) ([]string, error) {
	// What follows -args is the tests' own, whatever its name.
	end := slices.IndexFunc(s.args, func(arg string) bool { return arg == "-args" || arg == "--args" })
	if end < 0 {
		end = len(s.args)
	}
	env, err := s.goEnv(parseGoCall(s.args[:end], ""))
	if err != nil {
		return nil, fmt.Errorf("go env failed: %w; check that it works here", err)
	}
	call := parseGoCall(s.args[:end], env.GOFLAGS)
	r.interpreter, r.ModCache, r.Exec, r.Trimpath = toolchain.GoVersion(env.GOVERSION), env.GOMODCACHE, call.flags["exec"], call.isOn("trimpath")
	r.Timeout, err = time.ParseDuration(cmp.Or(call.flags["timeout"], "10m"))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w; correct -timeout", err)
	case version.Compare(strings.Replace(r.interpreter, " ", "", 1), oldestGo) < 0 || strings.Contains(env.GOVERSION, "devel") || call.flags["compiler"] == "gccgo":
		return nil, fmt.Errorf("the compiler is not supported; use a release of Go from %s on", oldestGo[2:])
	case env.GOOS != env.GOHOSTOS || env.GOARCH != env.GOHOSTARCH:
		return nil, errors.New("they are built for another machine; unset GOOS and GOARCH")
	case call.has("toolexec") || slices.ContainsFunc(s.args, func(arg string) bool { return strings.Contains(arg, "-test.testlogfile") }):
		return nil, errors.New("the recorder needs -toolexec and -test.testlogfile for itself; leave them out")
	}
	if r.Dir, err = os.MkdirTemp(s.dir, "go"); err != nil {
		return nil, fmt.Errorf("%w; check that TMPDIR has room", err)
	}
	flags, err := golearn.Flags(r.Options)
	if err != nil {
		return nil, fmt.Errorf("%w; rename it", err)
	}
	return append(call.args(call.packages, flags, "exec", "timeout"), s.args[end:]...), nil
}

type goEnv struct{ GOVERSION, GOFLAGS, GOMODCACHE, GOOS, GOARCH, GOHOSTOS, GOHOSTARCH string }

// goEnv asks go, since `go env -w` and a module's choice of toolchain have their say.
func (s *shim) goEnv(call *goCall) (env goEnv, err error) {
	cmd := s.command(strings.Fields("env -json GOVERSION GOFLAGS GOMODCACHE GOOS GOARCH GOHOSTOS GOHOSTARCH"))
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = call.flags["C"], nil, nil, nil
	out, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(out, &env)
	}
	return env, err
}

func (s *shim) writeTrace(r *goRecording, trace *footprint.Trace) {
	trace.Runner, trace.Interpreter = "go", r.interpreter
	file, err := os.CreateTemp(s.path(tracesDir), "go-*")
	if err != nil {
		return
	}
	if errors.Join(json.MarshalWrite(file, trace, jsontext.AllowInvalidUTF8(true)), file.Close()) == nil {
		_ = os.Rename(file.Name(), file.Name()+".json")
	}
}
