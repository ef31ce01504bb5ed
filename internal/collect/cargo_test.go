//go:build unix

package collect

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"winnow/internal/runner"
	"winnow/internal/testtools"
)

func TestCargo(t *testing.T) {
	testtools.System(t, "cargo")
	p := newProject(t, map[string]string{
		"Cargo.toml": "[package]\nname = \"m\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[lib]\ndoctest = false\n",
		"src/lib.rs": `#[cfg(test)] mod tests {
    #[test] fn adds() { assert!(std::env::var("WINNOW_COLLECT").is_err() && !std::path::Path::new("again").exists()) }
    #[test] fn flak() {}
    #[test] fn flaky() { assert!(std::path::Path::new("fixed").exists(), "not yet") }
}`,
		"tests/later.rs": `#[test] fn later() { assert!(!std::path::Path::new("broken").exists()) }
mod tests { #[test] fn flak() {} }`,
	})
	p.env["CARGO_TARGET_DIR"] = "target"
	start := func() result {
		return p.run("cargo", "test").want(101, "+tests::adds", "+tests::flak", "-tests::flaky").wantProblems()
	}
	start().wantExcused(true).want(101, "+tests::adds", "+tests::flak", "-tests::flaky", "+later", "+tests::flak")
	p.run("cargo", "test", "--no-fail-fast").wantExcused(true).wantWarning("")

	r := start()
	p.write("fixed", "")
	p.write("again", "")
	r.retry().want(0, "+tests::adds", "+tests::flak", "+tests::flaky*", "+later", "+tests::flak").wantWarning("")
	p.run("rm", "again")

	cmd := p.wrapped("env", "TERM=xterm", "NO_COLOR=", "CARGO_TARGET_DIR=target", "cargo", "test")
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal)
	if err := cmd.Wait(); err != nil || !strings.Contains(string(shown), "\x1b[") || !strings.HasPrefix(p.read("wrapped.log"), "5 cases") {
		t.Errorf("on a terminal: %v, %s\n%s", err, p.read("wrapped.log"), shown)
	}

	p.write("broken", "")
	p.run("rm", "fixed")
	start().wantExcused(false).want(101, "+tests::adds", "+tests::flak", "-tests::flaky", "-later", "+tests::flak")
}

func TestCargoNamesLast(t *testing.T) {
	testtools.System(t, "cargo")
	const source = "//! ```\n//! panic!();\n//! ```\n\n/// ```\n/// panic!();\n/// ```\n/// ```\n/// panic!();\n/// ```\npub fn add() {}\n#[test] fn old() { panic!() }\n"
	p := newProject(t, map[string]string{"Cargo.toml": "[package]\nname = \"m\"\nversion = \"0.1.0\"\nedition = \"2021\"\n", "src/lib.rs": source})
	p.env["CARGO_TARGET_DIR"] = "target"
	cases := []string{"-old", "-src/lib.rs", "-src/lib.rs - add", "-src/lib.rs - add #2"}
	opts := runner.Options{Root: p.Root, Args: []string{"--no-fail-fast"}}
	planned := runner.Plan(runner.Detect(opts), opts)
	loud := p.run(planned[0].Argv...).want(101, cases...)

	p.write("src/lib.rs", "// A comment.\n"+source)
	quiet := p.run("cargo", "test", "-q", "--no-fail-fast").want(101, cases...)
	// Doc tests cannot be left out, so the check must know them by cargo's names.
	p.run("cargo", "test", "--doc").want(101, cases[1:]...).wantExcused(true)
	for _, c := range loud.Report.Cases {
		q := quiet.named(c.Name)
		if q.FullName() != c.FullName() || q.File != c.File || c.Name != "old" && (q.Line != c.Line+1 || q.Class != c.Class) {
			t.Errorf("with -q %+v\nwithout %+v", q, c)
		}
	}
}
