package golearn

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"

	"winnow/internal/runner"
)

const (
	// summaryFile holds a summary, once a package's tests have had their turns.
	summaryFile = "summary"
	// maxPattern keeps a -test.run flag within the system's limit on one argument.
	maxPattern = 100_000
	// killDelay is the time that a binary has to report its own timeout.
	killDelay = 5 * time.Second
	// wholeRunFlags ask for something that only one process with all the tests can give.
	wholeRunFlags = " gocoverdir coverprofile cpuprofile memprofile blockprofile mutexprofile trace artifacts shuffle "
)

// A summary is what the logs of a package do not say.
type summary struct {
	Binary string
	// Parts lists the tests of which a filter leaves out subtests.
	Parts []string
	// Turns is how many results each test has.
	Turns int
	// Late is set if the time ran out before all tests had run alone, and Bound if
	// TestMain does not let one run alone.
	Late, Bound bool
}

// A binary is the tests of one package, as go asked to run them.
type binary struct {
	summary
	dir string
	// launcher is the user's -exec, and then the binary.
	launcher, args []string
	timeout        time.Duration

	signals chan os.Signal
	parent  int
	// stopped is the exit code, once a signal has come or go has gone.
	stopped int
	// outputs holds what each test printed alone.
	outputs [][]byte
}

// runBinary stands in for a test binary.
func runBinary(logs string, timeout time.Duration, argv []string) int {
	// go puts this first, and has multiplied the timeout.
	first := slices.Index(argv, "-test.paniconexit0")
	if at := slices.IndexFunc(argv, func(arg string) bool { return strings.HasPrefix(arg, "-test.timeout=") }); at >= 0 {
		argv[at] = "-test.timeout=" + timeout.String()
	}
	dir, err := os.MkdirTemp(logs, "")
	if err != nil || first < 1 {
		return become(argv, os.Environ())
	}
	b := &binary{dir: dir, launcher: argv[:first], args: argv[first:], timeout: timeout, signals: make(chan os.Signal, 8), parent: os.Getppid()}
	b.Binary = argv[first-1]
	for _, sig := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(sig) {
			signal.Notify(b.signals, sig)
		}
	}
	enough := b.runApart()
	if b.isStopped() {
		_, _ = os.Stdout.Write(joinOutputs(b.outputs))
		return b.stopped
	}
	if data, err := json.Marshal(b.summary); err == nil {
		_ = os.WriteFile(filepath.Join(dir, summaryFile), data, 0o600)
	}
	if !enough {
		return become(argv, b.environment(usualMode, usualLog))
	}
	_, _ = os.Stdout.Write(joinOutputs(b.outputs))
	return 0
}

// runApart runs each test alone, and reports whether that can stand for the usual run.
func (b *binary) runApart() (enough bool) {
	flags, _ := splitFlags(b.args, "")
	count, _ := strconv.Atoi(cmp.Or(flags["count"], "1"))
	b.Turns = count * (1 + strings.Count(flags["cpu"], ","))
	run, runErr := parseFilter(flags["run"])
	skip, skipErr := parseFilter(flags["skip"])
	deadline := b.deadline()
	list, _ := b.run(listMode, listLog, deadline, "-test.list=^$")
	// A TestMain may run the tests twice, or not at all.
	if b.Bound = len(distinct(list.tests)) != len(list.tests); b.Bound || runErr != nil || skipErr != nil || !list.passed() || b.Turns == 0 {
		return false
	}
	enough = true
	for name, value := range flags {
		enough = enough && (!strings.Contains(wholeRunFlags, " "+name+" ") || value == "off" || value == "false")
	}
	alone := make([]*log, len(list.tests))
	for at, test := range list.tests {
		all, some := run.matches(test)
		none, fewer := skip.matches(test)
		switch all = all || run == nil; {
		case !all && !some || none && !fewer:
			continue
		case !all || fewer:
			b.Parts, enough = append(b.Parts, test), false
			continue
		}
		if b.isStopped() {
			return false
		}
		l, output := b.run(quietMode, strconv.Itoa(at), deadline, "-test.run=^"+test+"$")
		alone[at], b.outputs = l, append(b.outputs, output)
		b.Late, b.Bound = b.timeout > 0 && time.Now().After(deadline), l.passed() && !l.ranOnly(test, list.tests)
		if b.Late || b.Bound || !l.passed() && flags["failfast"] == "true" {
			return false
		}
		// One that fails may need the others, so it has not failed yet.
		enough = enough && l.passed() && !l.leaked && !bytes.Contains(output, []byte("WARNING: DATA RACE"))
	}
	state := newState(list, alone)
	if state.mayDrift() && !b.isStopped() {
		b.run(quietMode, secondList, deadline, "-test.list=^$")
	}
	return enough && len(b.outputs) > 0 && b.passTogether(state.entangled())
}

// passTogether runs the tests that may meet in a package variable in one process,
// to see what each does after the others, and that they still pass.
func (b *binary) passTogether(tests []string) bool {
	pattern := "^(" + strings.Join(tests, "|") + ")$"
	if len(tests) == 0 {
		return true
	} else if len(tests) == len(b.outputs) || len(pattern) > maxPattern || b.isStopped() {
		return false
	}
	l, _ := b.run(quietMode, togetherLog, b.deadline(), "-test.run="+pattern)
	return l.passed()
}

func (b *binary) deadline() time.Time { return time.Now().Add(b.timeout) }

func (b *binary) isStopped() bool {
	select {
	case sig := <-b.signals:
		b.stopped = 128 + int(sig.(syscall.Signal))
	default:
		if os.Getppid() != b.parent {
			b.stopped = 1
		}
	}
	return b.stopped != 0
}

func (b *binary) environment(mode, name string) []string {
	return append(os.Environ(), probeVar+"="+mode+filepath.Join(b.dir, name))
}

// run returns the log and the output of one process.
func (b *binary) run(mode, name string, deadline time.Time, selection string) (*log, []byte) {
	// A file, unlike a pipe, need not be waited for if a test leaves a child running.
	output, err := os.OpenFile(filepath.Join(b.dir, name+".out"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return &log{}, nil
	}
	defer os.Remove(output.Name())
	defer output.Close()
	given, args := splitFlags(b.args, wholeRunFlags+"run timeout ")
	ctx, own := context.Background(), []string{selection}
	if b.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(killDelay))
		defer cancel()
		own = append(own, "-test.timeout="+max(time.Until(deadline), time.Millisecond).String())
	}
	argv := slices.Concat(b.launcher, own, args)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = b.environment(mode, name), output, output
	if given["gocoverdir"] != "" {
		// A test's children would add to the user's counts.
		cmd.Env = append(cmd.Env, "GOCOVERDIR="+b.dir)
	}
	if cmd.Start() != nil {
		return &log{}, nil
	}
	done := make(chan struct{})
	go func() { _ = cmd.Wait(); close(done) }()
	for signalled := false; ; {
		select {
		case sig := <-b.signals:
			signalled = true
			_ = cmd.Process.Signal(sig)
		case <-done:
			if signalled {
				b.stopped = max(runner.ExitCode(cmd.ProcessState), 1)
			}
			printed, _ := os.ReadFile(output.Name())
			return readLog(filepath.Join(b.dir, name)), printed
		}
	}
}

// splitFlags returns the last value of each flag of the package testing, and the
// arguments without those whose names are in drop.
func splitFlags(args []string, drop string) (flags map[string]string, kept []string) {
	const switches = " v short failfast fullpath benchmem paniconexit0 artifacts "
	flags = map[string]string{}
	for len(args) > 0 && args[0] != "--" {
		flag, ours := strings.CutPrefix(strings.TrimLeft(args[0], "-"), "test.")
		name, value, joined := strings.Cut(flag, "=")
		ours, n := ours && args[0][0] == '-', 1
		switch {
		case !ours || joined:
		case len(args) == 1 || strings.Contains(switches, " "+name+" "):
			value = "true"
		default:
			value, n = args[1], 2
		}
		if ours {
			flags[name] = value
		}
		if !ours || !strings.Contains(drop, " "+name+" ") {
			kept = append(kept, args[:n]...)
		}
		args = args[n:]
	}
	return flags, append(kept, args...)
}

// joinOutputs returns what one process would have printed: the text before the
// first test, and that from "PASS" on, come only once.
func joinOutputs(outputs [][]byte) (joined []byte) {
	// For -json, the package testing starts its own lines with this.
	const marker = "\x16"
	for i, output := range outputs {
		if at := bytes.Index(output, []byte("=== RUN ")); i > 0 && at >= 0 {
			output = output[len(bytes.TrimSuffix(output[:at], []byte(marker))):]
		}
		end := bytes.LastIndex(output, []byte(marker+"PASS\n"))
		if end < 0 {
			end = bytes.LastIndex(output, []byte("\nPASS\n")) + 1
		}
		if i < len(outputs)-1 && end > 0 {
			output = output[:end]
		}
		joined = append(joined, output...)
	}
	return joined
}
