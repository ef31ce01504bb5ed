package collect

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"winnow/internal/report"
)

// maxSkip keeps a -skip flag within the system's limit on one argument.
const maxSkip = 100_000

// goTest runs go test with -json, and prints what go would have printed.
func (s *shim) goTest() int {
	call := parseGoCall(s.args, s.env.get("GOFLAGS"))
	if call == nil {
		return s.passOn()
	}
	s.env.clean(s.dir)
	if call.has("bench", "fuzz", "list", "h", "help", "c", "n") || call.has("json") && !call.isOn("json") || !s.claim("go") {
		return s.passOn()
	}
	if s.plan != nil && s.plan.Nothing {
		return 0
	}
	s.write(record{Kind: "start", Runner: "go"})
	end := &record{Kind: "end", Filtered: call.has("run", "skip")}
	if s.plan == nil {
		args, finish := s.recordGo(call)
		s.runGo(call, args, end)
		finish()
		end.Wrote = call.profile()
	} else {
		for _, args := range s.remaining(call) {
			if !s.signalled {
				s.runGo(call, args, end)
			}
		}
	}
	s.write(*end)
	return end.Code
}

// profile returns the path of the coverage profile, if there is one.
func (c *goCall) profile() []string {
	if !c.has("coverprofile") {
		return nil
	}
	file := c.flags["coverprofile"]
	for _, dir := range []string{c.flags["outputdir"], c.flags["C"]} {
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
	}
	file, _ = filepath.Abs(file)
	return []string{file}
}

// runGo runs one command, writes its results, and adds what it learns to end.
func (s *shim) runGo(call *goCall, args []string, end *record) {
	printer := newGoPrinter(call, os.Stdout, os.Stderr)
	reader, writer := io.Pipe()
	read := make(chan *report.Report)
	go func() {
		r, err := report.Read("go test", reader)
		_, _ = io.Copy(io.Discard, reader)
		if err != nil {
			// There are no events after a mistake in the flags, or with no package.
			if r = (&report.Report{}); !errors.Is(err, report.ErrUnknown) && len(printer.packages) > 0 {
				r.Problems = []report.Problem{{Message: err.Error()}}
			}
		}
		read <- r
	}()
	cmd := s.command(args)
	cmd.Stdout, cmd.WaitDelay = io.MultiWriter(printer, writer), 2*time.Second
	code := s.wait(cmd)
	printer.finish(code)
	_ = writer.Close()
	r := <-read

	// A test that panics takes the others with it, and those have not failed.
	r.Cases = slices.DeleteFunc(r.Cases, func(c report.Case) bool {
		p := printer.packages[c.Class]
		return p != nil && p.unended[c.Name] != 0 && (p.panicked || p.unended[c.Name] == paused)
	})
	r.Problems = slices.DeleteFunc(r.Problems, func(problem report.Problem) bool {
		p := printer.packages[problem.Scope]
		return p != nil && p.panicked
	})
	s.writeReport(r)
	end.Code = cmp.Or(end.Code, code)
	for _, p := range printer.order {
		if p.ended && (!p.failed || p.finished && !call.isOn("failfast")) {
			end.Done = append(end.Done, p.path)
		} else {
			end.Stopped = true
		}
	}
}

// remaining returns a command for each package in which the plan leaves tests,
// since a -skip flag holds for all the packages of its command.
func (s *shim) remaining(call *goCall) (commands [][]string) {
	paths := slices.AppendSeq(slices.Clone(s.plan.Again), maps.Keys(s.plan.Leave))
	if call.isOn("failfast") && len(call.packages) > 0 {
		// Packages after the first failure did not even start.
		list := slices.Concat(call.lead[:len(call.lead)-1], []string{"list", "-e", "-tags=" + call.flags["tags"]}, call.packages)
		cmd := s.command(list)
		cmd.Stdout = nil
		out, err := cmd.Output()
		if err != nil {
			return [][]string{call.args(call.packages, nil)}
		}
		paths = append(paths, strings.Fields(string(out))...)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if slices.Contains(s.plan.Done, path) {
			continue
		}
		packages := []string{path}
		if len(call.packages) == 0 || path == "command-line-arguments" {
			packages = call.packages
		}
		// The profile of part of the tests would replace the whole.
		commands = append(commands, call.args(packages, []string{"-skip=" + s.plan.skipPattern(path, call.flags["skip"])}, "skip", "coverprofile"))
	}
	return commands
}

// skipPattern matches the user's own pattern, the package's top-level tests that
// passed, and the innermost of those whose failure is excused.
func (p *plan) skipPattern(path, given string) string {
	var patterns []string
	if given != "" {
		patterns = append(patterns, given)
	}
	excused := p.Excused[path]
	for _, name := range excused {
		if !slices.ContainsFunc(excused, func(other string) bool { return strings.HasPrefix(other, name+"/") }) {
			patterns = append(patterns, "^"+strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^")+"$")
		}
	}
	var passed []string
	size := 0
	for _, name := range p.Leave[path] {
		if size < maxSkip && !strings.Contains(name, "/") && !slices.Contains(excused, name) {
			passed, size = append(passed, name), size+len(name)+1
		}
	}
	return strings.Join(append(patterns, "^("+strings.Join(passed, "|")+")$"), "|")
}
