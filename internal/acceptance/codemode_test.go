package acceptance

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"winnow/internal/testtools"
)

func TestRunawayScriptsAreStoppedAndTheNextCallWorks(t *testing.T) {
	t.Parallel()
	c := newRepo(t, calc).startServer("winnow", "mcp")
	for args, word := range map[string]string{
		`{"code":"for (;;);","timeout_s":1}`:                                    "time",
		`{"code":"for (;;) try { await 0 } catch {}","timeout_s":1}`:            "time",
		code("const all = []; for (;;) all.push('x'.repeat(1e6) + all.length)"): "memory",
		code("let s = 'x'; for (;;) s += s"):                                    "memory",
		code("const f = () => 1 + f(); return f()"):                             "recurs",
		code("for (;;) try { await codemode.stats() } catch {}"):                "20 codemode calls",
		code("return 'x'.repeat(1e6)"):                                          "return less",
		code("await new Promise(() => {})"):                                     "never",
	} {
		c.refuse("execute_code", args, word)
		expect(t, c.call("execute_code", code("return 6 * 7")), "result.result", "42")
	}
}

func TestScriptsGetAnswersAndCatchFailures(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	c := r.startServer("winnow", "mcp")
	expect(t, c.call("execute_code", code("return (await codemode.stats()).status")), "result.result", `"no_data"`)
	expect(t, c.call("execute_code", code("try { await codemode.impact({}) } catch (e) { return e.message }")),
		"result.result", `"impact: files is required, and must not be empty"`)
	c.refuse("execute_code", code("await codemode.record_result({test_id: 'a.py::t', passed: true})"), "there is no function", "get_flaky_tests")
	body, failed := c.try("execute_code", code("console.log('so far');\nthrow new Error('no')"))
	if expect(t, body, "result.logs", `["so far"]`); !failed {
		t.Error("a throw is no error")
	}

	r.write(tree{"AGENTS.md": "```agent-tools\nwinnow: disable issues\n```\n"})
	c.refuse("execute_code", code("await codemode.trace({file_path: 'calc.py'})"), "trace", "group issues", "AGENTS.md line 2")
	expect(t, c.call("execute_code", code("return ['trace', 'affected'].map((name) => Object.keys(codemode).includes(name))")), "result.result", "[false,true]")
	expect(t, c.call("search_tools", "{}"), `result.functions.#(name=="trace")`, "", `result.functions.#(name=="affected").category`, `"core"`)
	// The command line knows no groups.
	holds(t, r.succeed("winnow", "execute-code", "return (await codemode.issues()).status"), "no_data")
}

func TestSearchRanksByNameFirst(t *testing.T) {
	t.Parallel()
	c := newRepo(t, calc).startServer("gaffer", "mcp")
	expect(t, c.call("search_tools", `{"query":"Flaky tests"}`), "functions.0.name", `"get_flaky_tests"`, "functions.#", "8", "truncated", "true")
	expect(t, c.call("search_tools", `{"query":"zebra"}`), "functions", "[]")
}

// The compiler checks that the declarations are TypeScript, and that real results fit them.
func TestDeclarationsDescribeTheResults(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	r.write(tree{
		"calc.py":   strings.Replace(calc["calc.py"], "a + b", "a * b", 1),
		"junit.xml": `<testsuite><testcase classname="tests.test_calc" name="test_add" time="1"><failure message="2 != 3"/></testcase><testcase classname="tests.test_calc" name="test_sub"/></testsuite>`,
		"lcov.info": "SF:calc.py\nDA:1,1\nDA:2,0\nend_of_record\n",
	})
	c := r.startServer("winnow", "mcp")
	c.call("analyze", "{}")
	run := regexp.MustCompile(`"run_id":("[^"]+")`).FindStringSubmatch(r.succeed("winnow", "import", "--json", "junit.xml", "lcov.info"))[1]
	c.call("acquire_file_lock", `{"file_path":"calc.py","agent_id":"a"}`)
	ofRun, ofFile, ofSource := "{testRunId: "+run+"}", "{file_path: 'calc.py'}", "{file: 'calc.py'}"
	arguments := map[string]string{
		"impact": "{files: ['calc.py'], limit: 1}", "suggest_tests": ofFile, "trace": ofFile, "check_file_lock": ofFile, "check_locks": "{file_paths: ['calc.py']}",
		"churn": ofFile, "ownership": ofFile, "who_reviews": ofFile, "history": ofFile, "coupling": ofFile,
		"prepare_edit": ofSource, "get_dependencies": ofSource, "get_dependents": ofSource, "get_file_wiki": ofSource, "why_file": ofSource, "search_journal": "{query: 'calc'}",
		"issue": "{id: 'I1'}", "query_history": "{name: 'add'}", "get_test_history": "{testName: 'add'}", "get_coverage_for_file": "{filePath: 'calc'}",
		"job_status":           "{job_id: " + c.call("start_job", `{"kind":"update"}`).Get("result.job_id").Raw + "}",
		"get_test_run_details": ofRun, "get_failure_clusters": ofRun, "get_report": ofRun, "get_test_run_logs": ofRun,
		"get_report_browser_url": "{testRunId: " + run + ", filename: 'junit.xml'}",
		"compare_test_metrics":   "{testName: 'test_add', beforeRunId: " + run + ", afterRunId: " + run + "}",
		"upload_test_results":    "{framework: 'pytest', tests: [{name: 'test_x', status: 'passed'}]}",
	}
	var declarations, uses []string
	for _, function := range c.call("search_tools", "{}").Get("result.functions").Array() {
		name := function.Get("name").Str
		invocation := fmt.Sprintf("codemode.%s(%s)", name, arguments[name])
		result := c.call("execute_code", code("return "+invocation)).Get("result.result")
		declarations = append(declarations, function.Get("declaration").Str)
		uses = append(uses, fmt.Sprintf("%s; const %s: Awaited<ReturnType<typeof codemode.%[2]s>> = %s;", invocation, name, result.Raw))
	}
	_, brief, _ := strings.Cut(c.ask("tools/list", "{}").Get(`tools.#(name=="execute_code").description`).Str, "\n")
	r.write(tree{"full.ts": "export {}; declare const codemode: {\n" + strings.Join(declarations, "\n") + "\n}\n" + strings.Join(uses, "\n"), "brief.ts": brief})
	r.succeed("node", filepath.Join(testtools.NodeModules(t), "typescript", "bin", "tsc"), "--strictNullChecks", "--noEmit", "--lib", "es2020", "full.ts", "brief.ts")
}

func TestAScriptReadsWhatAnotherUploaded(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	c := r.startServer("winnow", "mcp")
	for _, status := range []string{"passed", "failed"} {
		c.call("execute_code", code(`await codemode.upload_test_results({framework: "pytest", tests: [
			{name: "test_add", fullName: "tests.test_calc > test_add", suite: "pytest", filePath: "tests/test_calc.py", status: "passed"},
			{name: "test_sub", filePath: "tests/test_calc.py", status: "`+status+`", error: "timeout"}]})`))
	}
	expect(t, c.call("execute_code", code(`return codemode.get_test_history({filePath: "tests/test_calc.py", limit: 2})`)),
		"result.result.history.#.testId", `["tests/test_calc.py::test_sub","tests/test_calc.py::test_add"]`, "result.result.truncated", "true")
}
