//go:build unix

package collect

import (
	"strings"
	"testing"

	"winnow/internal/runner"
)

const jsHeader = `
const ran = (name) => {
  const before = fs.readFileSync(LOG, "utf8").split("\n");
  fs.appendFileSync(LOG, name + "\n");
  return before.includes(name);
};
`

const jsFlaky = `
describe("cart", () => {
  it("first", () => { ran("first"); if (/winnow-/.test(JSON.stringify(process.env))) throw new Error("hook"); });
  it("flaky (1)", () => { if (!ran("flaky")) throw new TypeError("not yet"); });
  it.skip("later", () => {});
});
`

// A jsRunner is how to write and start the tests of one runner.
type jsRunner struct {
	name, imports, script, bail string
	// again is what a retry runs.
	again []string
}

var jsRunners = []jsRunner{
	{"jest", `const fs = require("fs");`, "jest -i", "--bail", []string{"flaky"}},
	{"vitest", `import fs from "fs"; import { describe, it } from "vitest";`, "vitest run --no-file-parallelism", "--bail=1", []string{"flaky"}},
	{"mocha", `const fs = require("fs");`, "mocha", "--bail", []string{"flaky"}},
	{"node", `const fs = require("fs"), { describe, it } = require("node:test");`, "node --test", "", []string{"first", "flaky"}},
}

func (j jsRunner) project(t *testing.T) *project {
	return newProject(t, map[string]string{
		"package.json":   `{"scripts": {"test": "` + j.script + `"}}`,
		"test/a.test.js": j.imports + jsHeader + jsFlaky,
		"test/b.test.js": j.imports + jsHeader + `it("other", () => { ran("other"); });`,
	}).withNode()
}

func eachJSRunner(t *testing.T, test func(*testing.T, jsRunner)) {
	t.Parallel()
	for _, j := range jsRunners {
		t.Run(j.name, func(t *testing.T) { test(t, j) })
	}
}

func TestJSResultsAndRetry(t *testing.T) {
	eachJSRunner(t, func(t *testing.T, j jsRunner) {
		j.project(t).run("npm", "test").want(1, "+cart > first", "-cart > flaky (1)", "~cart > later", "+other").
			wantFailure("cart > flaky (1)", "test/a.test.js", "TypeError: not yet", "a.test.js:").
			wantProblems().wantWhole(false, "test/a.test.js", "test/b.test.js").wantExcused(true).wantWarning("").
			retry().want(0, "+cart > first", "+cart > flaky (1)*", "~cart > later", "+other").wantRan(j.again...).wantProblems()
	})
}

func TestJSLoadErrorsAndCrashes(t *testing.T) {
	eachJSRunner(t, func(t *testing.T, j jsRunner) {
		p := j.project(t)
		p.write("test/a.test.js", `throw new RangeError("at load");`)
		if r := p.run("sh", "-c", j.script).wantProblems("at load"); r.ExitCode == 0 {
			r.failf("want a failure")
		}
		p.write("test/a.test.js", j.imports+`it("dies", () => { process.kill(process.pid, "SIGKILL"); });`)
		if r := p.run("sh", "-c", j.script); len(r.Report.Problems) == 0 {
			r.failf("want a problem")
		}
	})
}

func TestJSBail(t *testing.T) {
	eachJSRunner(t, func(t *testing.T, j jsRunner) {
		if j.bail == "" {
			t.Skip("it cannot stop early")
		}
		p := j.project(t)
		// Whichever file runs first, its failure hides the other's.
		p.write("test/b.test.js", j.imports+`it("bad", () => { throw new Error("bad"); });`)
		r := p.run("npm", "test", "--", j.bail).wantProblems()
		if r.Report.Summary().Failed != 1 || r.session.PassesWithoutFailures(t.Context()) || r.Report.Summary().Failed != 2 {
			r.failf("cases are %+v", r.Report.Cases)
		}
		p.write("test/b.test.js", j.imports+`it("good", () => {});`)
		p.write("ran.log", "")
		if r = p.run("npm", "test", "--", j.bail); !r.session.PassesWithoutFailures(t.Context()) {
			r.failf("cases are %+v", r.Report.Cases)
		}
		r.named("good")
	})
}

func TestPlannedJSCommands(t *testing.T) {
	eachJSRunner(t, func(t *testing.T, j jsRunner) {
		p := j.project(t)
		group := runner.Group{Runner: j.name, Dir: ".", Files: []runner.File{
			{Path: "test/a.test.js", Tests: []string{"cart"}},
			{Path: "test/b.test.js", Tests: []string{"absent"}},
		}}
		p.runAll(runner.Plan([]runner.Group{group}, runner.Options{Root: p.Root})...).
			want(1, "+cart > first", "-cart > flaky (1)", "~cart > later", "+other").wantRan("first", "flaky", "other").wantWhole(true, "test/b.test.js").
			retry().want(0, "+cart > first", "+cart > flaky (1)*", "~cart > later", "+other").wantRan(j.again...).wantProblems()
	})
}

func TestOwnReportersStillWork(t *testing.T) {
	commands := map[string]string{
		"jest":   "jest -i --json --outputFile=jest-results.json",
		"vitest": "vitest run --reporter=junit --outputFile=junit.xml",
		"mocha":  "mocha --no-warnings --reporter=xunit --reporter-option output=junit.xml",
		"node":   "node --test --test-reporter=junit --test-reporter-destination=junit.xml",
	}
	eachJSRunner(t, func(t *testing.T, j jsRunner) {
		r := j.project(t).run("sh", "-c", commands[j.name]).want(1, "+cart > first", "-cart > flaky (1)", "~cart > later", "+other")
		if r.wantWhole(false, "test/a.test.js", "test/b.test.js"); len(r.Files) != 1 {
			r.failf("files are %q", r.Files)
		}
	})
}

func TestRetriesOfJSRunners(t *testing.T) {
	commands := map[string]string{"jest": "jest -i", "vitest": "vitest run --retry=2", "mocha": "mocha --retries=2 --parallel --jobs=2"}
	eachJSRunner(t, func(t *testing.T, j jsRunner) {
		if commands[j.name] == "" {
			t.Skip("it has no retries")
		}
		p := j.project(t)
		p.write("test/a.test.js", `if (typeof jest !== "undefined") jest.retryTimes(2, { logErrorsBeforeRetry: true });`+p.read("test/a.test.js"))
		p.run("sh", "-c", commands[j.name]).want(0, "+cart > first", "+cart > flaky (1)*", "~cart > later", "+other").
			wantFailure("cart > flaky (1)", "test/a.test.js", "TypeError: not yet", "")
	})
}

func TestJestThresholdStaysRed(t *testing.T) {
	p := jsRunners[0].project(t)
	p.write("lib.js", "exports.f = () => 1;\n")
	p.write("jest.config.js", `module.exports = { collectCoverageFrom: ["lib.js"], coverageThreshold: { global: { lines: 90 } } };`)
	r := p.run("jest", "-i", "--coverage").retry().want(1, "+cart > first", "+cart > flaky (1)*", "~cart > later", "+other").wantProblems("threshold")
	if r.Report.Coverage == nil {
		r.failf("want coverage")
	}
}

func TestMochaHookHidesTests(t *testing.T) {
	p := jsRunners[2].project(t)
	p.write("test/a.test.js", jsRunners[2].imports+jsHeader+`describe("db", () => {
  beforeEach(() => { if (!ran("hook")) throw new Error("no database"); });
  it("one", () => {});
  it("two", () => {});
});`)
	p.wantSameOutput("mocha")
	p.write("ran.log", "")
	p.run("mocha").want(1, "-db > one", "+other").wantWhole(false).retry().want(0, "+db > one*", "+db > two", "+other")
}

func TestJSSecondError(t *testing.T) {
	eachJSRunner(t, func(t *testing.T, j jsRunner) {
		if j.name == "node" {
			t.Skip("it tells of one error")
		}
		p := j.project(t)
		p.write("test/a.test.js", strings.Replace(j.imports, "describe,", "afterEach,", 1)+`
afterEach(() => { throw new RangeError("left"); });
it("a", () => { throw new TypeError("slow"); });`)
		c := p.run("sh", "-c", j.script+" test/a.test.js").named("a")
		if c.Message != "TypeError: slow; then RangeError: left" || !strings.Contains(c.Detail, "slow") || !strings.Contains(c.Detail, "left") {
			t.Errorf("case is %+v", c)
		}
	})
}

func TestMochaCrashAfterItsResults(t *testing.T) {
	p := jsRunners[2].project(t)
	p.write("test/a.test.js", `it("bad", () => { throw new Error("bad"); });
after(() => { setTimeout(() => { throw new RangeError("late"); }, 100); });`)
	p.run("mocha").want(7, "-bad", "+other").wantProblems("late", "crashed")
}

func TestPlaywright(t *testing.T) {
	newProject(t, map[string]string{"package.json": "{}", "a.spec.js": `const fs = require("fs"), { test } = require("@playwright/test");` + jsHeader + `
test.describe("cart", () => { test("flaky", () => { if (!ran("flaky")) throw new TypeError("not yet"); }); });
test.skip("later", () => {});
`}).withNode().run("playwright", "test", "--reporter=junit").want(1, "-cart > flaky", "~later").
		wantFailure("cart > flaky", "a.spec.js", "TypeError: not yet", "a.spec.js:").wantProblems().wantExcused(true).
		retry().want(0, "+cart > flaky*", "~later").wantWarning("all its tests run again")
}
