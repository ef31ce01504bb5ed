package collect

import (
	"bytes"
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
	// A name to skip would hold for every target, also those that have not run.
	// So all run again, and the plan only says whose failure is excused.
	args, keepsGoing := s.args, has("--no-fail-fast")
	if s.plan != nil && !keepsGoing && !nextest {
		args, keepsGoing = slices.Insert(slices.Clone(args), at+1, "--no-fail-fast"), true
	}
	s.write(record{Kind: "start", Runner: "cargo", Unfilterable: true})
	cmd := s.command(args)
	finish := teeOutput(cmd, true)
	code := s.wait(cmd)
	output := finish()

	r := console.Read(bytes.NewReader(output), "cargo "+strings.Join(args, " "))
	if r == nil {
		r = &report.Report{}
	}
	s.writeReport(r)
	if code == cargoFailed && keepsGoing && s.plan.excuses(r) {
		code = 0
	}
	s.write(record{
		Kind: "end", Code: code, Stopped: code != 0 && !keepsGoing, Unnamed: r.Unnamed,
		Filtered: bytes.Count(output, []byte(" filtered out")) > bytes.Count(output, []byte(" 0 filtered out")),
	})
	return code
}

// excuses reports whether tests failed, and only those that the plan excuses.
func (p *plan) excuses(r *report.Report) bool {
	if p == nil || len(r.Problems) > 0 || r.Unnamed.Failed > 0 || r.IsGreen() {
		return false
	}
	return !slices.ContainsFunc(r.Cases, func(c report.Case) bool {
		return c.Status == report.Failed && !slices.Contains(p.Excused[testOf(&c).group], c.Name)
	})
}
