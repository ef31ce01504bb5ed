package collect

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"winnow/internal/report"
	"winnow/internal/report/console"
)

// cargoFailed is the exit code of cargo test when a test fails.
const cargoFailed = 101

// cargoTest reads what cargo test prints, since stable Rust has no other report.
func (s *shim) cargoTest() int {
	at := slices.IndexFunc(s.args, func(arg string) bool { return !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+") })
	if at < 0 || !slices.Contains([]string{"test", "t", "nextest"}, s.args[at]) {
		return s.passOn()
	}
	s.env.clean(s.dir)
	has := func(flags ...string) bool {
		return slices.ContainsFunc(s.args, func(arg string) bool { return slices.Contains(flags, arg) })
	}
	nextest := s.args[at] == "nextest"
	if has("--no-run", "--list", "-h", "--help") || nextest && !has("run", "r") || !s.claim("cargo") {
		return s.passOn()
	}
	if s.plan != nil && s.plan.Nothing {
		return 0
	}
	args, keepsGoing := s.args, has("--no-fail-fast")
	if s.plan != nil && !keepsGoing && !nextest {
		args, keepsGoing = slices.Insert(slices.Clone(args), at+1, "--no-fail-fast"), true
	}
	s.write(record{Kind: "start", Runner: "cargo", Unfilterable: nextest})
	var skips []string
	if s.plan != nil && !nextest {
		skips = s.cargoSkips()
	}
	cmd := s.command(withTestArgs(args, skips...))
	finish := teeOutput(cmd, true)
	code := s.wait(cmd)
	output := finish()

	r := console.Read(bytes.NewReader(output), "cargo "+strings.Join(args, " "))
	if r == nil {
		r = &report.Report{}
	}
	if len(skips) > 0 {
		r.Whole = nil
	}
	s.writeReport(r)
	if code == cargoFailed && keepsGoing && s.plan.excuses(r) {
		code = 0
	}
	s.write(record{
		Kind: "end", Code: code, Stopped: code != 0 && !keepsGoing, Unnamed: r.Unnamed,
		Filtered: len(skips) == 0 && bytes.Count(output, []byte(" filtered out")) > bytes.Count(output, []byte(" 0 filtered out")),
	})
	return code
}

// withTestArgs adds arguments for the test programs to those of cargo test.
func withTestArgs(args []string, more ...string) []string {
	if len(more) > 0 && !slices.Contains(args, "--") {
		return slices.Concat(args, []string{"--"}, more)
	}
	return slices.Concat(args, more)
}

// cargoSkips returns flags that leave out the tests which the plan does. A flag
// skips every name that holds its text, in every target, so cargo is first asked
// for all names. A test that cannot be skipped alone runs again.
func (s *shim) cargoSkips() (flags []string) {
	list := s.command(withTestArgs(s.args, "--list"))
	list.Stdin, list.Stdout, list.Stderr = nil, nil, nil
	out, err := list.Output()
	if err != nil {
		return nil
	}
	left := map[string]int{}
	for line := range strings.Lines(string(out)) {
		if name, ok := strings.CutSuffix(strings.TrimSpace(line), ": test"); ok {
			left[name]++
		}
	}
	for _, names := range s.plan.Leave {
		for _, name := range names {
			left[name]--
		}
	}
	var wanted strings.Builder
	for name, count := range left {
		if count != 0 {
			wanted.WriteString(name + "\n")
		}
	}
	size := 0
	for _, name := range slices.Sorted(maps.Keys(left)) {
		// rustdoc splits its arguments at spaces, which a doc test's name has.
		if size += len(name); size < maxSkip && !strings.Contains(wanted.String(), name) && !strings.Contains(name, " ") {
			flags = append(flags, "--skip", name)
		}
	}
	return flags
}

// excuses reports whether tests failed, and only those that the plan excuses.
func (p *plan) excuses(r *report.Report) bool {
	if p == nil || len(r.Problems) > 0 || r.Unnamed.Failed > 0 || r.IsGreen() {
		return false
	}
	return !slices.ContainsFunc(r.Cases, func(c report.Case) bool {
		return c.Status == report.Failed && !slices.Contains(p.Excused[testOf(&c).group], console.CargoName(&c))
	})
}
