package acceptance

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	stored "winnow/internal/history"

	"github.com/tidwall/gjson"
)

func TestEachFramingIsAnsweredInKind(t *testing.T) {
	t.Parallel()
	c := newRepo(t, calc).startServer("winnow", "mcp")
	ping := request("é", "ping", "{}")
	for text, want := range map[string]bool{
		ping + "\n":                  false,
		"\ufeff\r\n" + ping + "\r\n": false,
		fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(ping), ping):                              true,
		fmt.Sprintf("Content-Type: application/json\ncontent-length:%d\n\n%s\n", len(ping), ping): true,
	} {
		c.send(text)
		reply, counted := c.receive()
		if expect(t, reply, "id", `"é"`, "result", "{}"); counted != want {
			t.Errorf("%q: counted is %v", text, counted)
		}
	}
}

func TestABadMessageGetsAnErrorAndTheServerLivesOn(t *testing.T) {
	t.Parallel()
	c := newRepo(t, calc).startServer("winnow", "serve-mcp")
	c.initialize()
	huge := request(1, "ping", `{"pad":"`+strings.Repeat("x", 8<<20)+`"}`)
	for _, bad := range []struct{ text, id, code string }{
		{"nonsense\n", "null", "-32700"},
		{`{"jsonrpc":"2.0","id":1,` + "\n", "null", "-32700"},
		{"\xff\xfe\x00\n", "null", "-32700"},
		{strings.Repeat("[", 1<<20) + "\n", "null", "-32700"},
		{huge + "\n", "null", "-32700"},
		{fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(huge), huge), "null", "-32700"},
		{"Content-Length: many\r\n\r\n", "null", "-32700"},
		{"Content-Length: 2\r\n\r\n{]", "null", "-32700"},
		{"7\n", "null", "-32600"},
		{"[]\n", "null", "-32600"},
		{`{"id":5,"method":"ping"}` + "\n", "5", "-32600"},
		{`{"jsonrpc":"2.0","id":6}` + "\n", "6", "-32600"},
		{`{"jsonrpc":"2.0","id":{},"method":"ping"}` + "\n", "null", "-32600"},
		{request(1<<53+1, "nothing/such", "{}") + "\n", "9007199254740993", "-32601"},
		{request(7, "nothing/such", "{}") + "\n", "7", "-32601"},
		{request(8, "tools/call", `{"name":3}`) + "\n", "8", "-32602"},
	} {
		c.send(bad.text)
		reply, _ := c.receive()
		expect(t, reply, "id", bad.id, "error.code", bad.code)
		c.ask("ping", "{}")
	}
	c.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":7}` + "\n" + `{"jsonrpc":"2.0","id":9,"result":{}}` + "\n")
	c.send("[" + request(1, "ping", "{}") + `,{"jsonrpc":"2.0","method":"notifications/initialized"},4]` + "\n")
	batch, _ := c.receive()
	expect(t, batch, "#", "2", "#(id==1).result", "{}", "#.error.code", "[-32600]")
}

func TestBadArguments(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	c := r.startServer("winnow", "mcp")
	c.call("analyze", "null")
	c.refuse("afected", "{}", `"afected"`, "affected, ", "execute_code")
	c.refuse("impact", "{}", "files is required")
	c.refuse("impact", `{"files":[]}`, "files is required")
	c.refuse("issue", `{"id":null}`, "id is required")
	c.refuse("impact", `{"files":"calc.py"}`, "files must be a list")
	c.refuse("impact", `{"files":["calc.py"],"depth":1.5}`, "depth must be a whole number")
	c.refuse("record_result", `{"test_id":"a.py::t","passed":"no"}`, "passed must be true or false")
	c.refuse("affected", `{"limit":0}`, "limit must be at least 1")
	c.refuse("affected", `{"file":"calc.py"}`, `no argument "file"`, "ref, files")
	c.refuse("stats", `[1]`, "must be a JSON object")
	c.refuse("start_job", `{"kind":"test"}`, "one of analyze, update")
	expect(t, c.call("impact", `{"files":["calc.py"],"depth":2.0,"functions":null}`), "result.#", "2")
}

func TestNoArgumentLeavesTheProjectOrStartsAProgram(t *testing.T) {
	t.Parallel()
	r := newRepo(t, tree{"app/a.py": "A = 1\n", "other/b.py": "B = 1\n"})
	outside := filepath.Dir(r.dir)
	check(t, os.Symlink(outside, r.path("app/link")))
	c := r.startServer("winnow", "mcp", "--project-dir", "app")
	c.call("analyze", "{}")
	for _, path := range []string{"../other", "../other/b.py", "../../x.py", outside, "link", "link/new/x.py"} {
		for tool, args := range map[string]string{
			"affected": `{"files":[%q]}`, "impact": `{"files":[%q]}`, "suggest_tests": `{"directory":%q}`, "analyze": `{"directory":%q}`,
			"risk_map": `{"directory":%q}`, "triage": `{"directory":%q}`, "test_gaps": `{"file_path":%q}`, "churn": `{"file_path":%q}`,
			"ownership": `{"file_path":%q}`, "who_reviews": `{"file_path":%q}`, "history": `{"file_path":%q}`, "coupling": `{"file_path":%q}`,
			"trace": `{"file_path":%q}`, "start_job": `{"kind":"analyze","directory":%q}`, "acquire_file_lock": `{"file_path":%q,"agent_id":"a"}`,
		} {
			c.refuse(tool, fmt.Sprintf(args, path), "outside the project")
		}
	}
	c.refuse("record_result", `{"test_id":"../other/b.py::test_b","passed":true}`, "outside the project")
	c.refuse("affected", `{"ref":"--output=written"}`, "not a ref")
	c.refuse("affected", `{"split":"1/2","timings":"../t.json"}`, "no argument")
	c.refuse("execute_code", code(`await codemode.query_timings({output: "written"})`), "no argument")
	for _, name := range []string{"test", "run", "import", "init", "watch", "hook_install", "doctor", "migrate"} {
		c.refuse(name, "{}", "There is no tool")
		c.refuse("execute_code", code("await codemode."+name+"()"), "there is no function")
	}
	expect(t, c.call("affected", fmt.Sprintf(`{"files":[%q]}`, r.path("app/a.py"))), "result.changed.0.file", `"a.py"`)
}

func TestCallsThatArePendingAtTheEndOfInputAreAnsweredInTurn(t *testing.T) {
	t.Parallel()
	c := newRepo(t, calc).startServer("chisel-mcp")
	c.send(strings.Join([]string{
		toolCall(0, "stats", "{}"), toolCall(1, "analyze", "{}"), toolCall(2, "stats", "{}"),
		toolCall(3, "record_result", `{"test_id":"tests/test_calc.py::test_add","passed":false}`), toolCall(4, "issues", "{}"),
	}, "\n"))
	check(t, c.in.Close())
	all, err := io.ReadAll(c.out)
	check(t, err)
	expect(t, gjson.Get(string(all), "..#.result.structuredContent"),
		"#", "5", "0.result.status", `"no_data"`, "0.next_steps.0.tool", `"analyze"`, "1.next_steps.0.tool", `"diff_impact"`,
		"2.result.test_units", "2", "2.result.failed", "0", "4.result.open", "1")
	check(t, c.process.Wait())
}

func TestProgressAndCancellation(t *testing.T) {
	t.Parallel()
	c := newRepo(t, calc).startServer("winnow", "mcp")
	c.initialize()
	c.ask("tools/call", `{"name":"analyze","_meta":{"progressToken":"p"}}`)
	if len(c.notices) == 0 {
		t.Fatal("no progress")
	}
	expect(t, c.notices[len(c.notices)-1], "method", `"notifications/progress"`, "params.progressToken", `"p"`, "params.progress", "2", "params.total", "2")

	c.send(toolCall("spin", "execute_code", code("for (;;);")) + "\n")
	c.call("update", "{}")
	c.send(toolCall("spin", "stats", "{}") + "\n")
	twin, _ := c.receive()
	expect(t, twin, "error.code", "-32600")
	c.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"spin"}}` + "\n")
	check(t, c.in.Close())
	if rest, _ := io.ReadAll(c.out); len(rest) > 0 {
		t.Errorf("a cancelled call was answered: %s", rest)
	}
	check(t, c.process.Wait())
}

func TestALongSelectionIsCutAndItsCommandIsNot(t *testing.T) {
	t.Parallel()
	files := tree{"go.mod": "module m\n\ngo 1.21\n", "m.go": "package m\n\nfunc One() int { return 1 }\n"}
	for i := range 25 {
		text := fmt.Sprintf("package m\n\nimport \"testing\"\n\nfunc TestOther%d(t *testing.T) {}\n", i)
		for j := range 22 {
			text += fmt.Sprintf("func TestOne_%d_%d(t *testing.T) { _ = One() }\n", i, j)
		}
		files[fmt.Sprintf("m%d_test.go", i)] = text
	}
	r := newRepo(t, files)
	r.write(tree{"m.go": "package m\n\nfunc One() int { return 2 }\n"})
	c := r.startServer("winnow", "mcp")
	expect(t, c.call("affected", `{"why":"TestOther3"}`), "result.why.0.selected", "false", "result.affected.#.tests.#", "[1]", "result.truncated", "true")
	expect(t, c.call("execute_code", code("return (await codemode.affected()).affected.flatMap((row) => row.tests).length")), "result.result", "550")
	expect(t, c.call("diff_impact", `{"ref":"main"}`), "next_steps.0.tool", `"affected"`, "next_steps.0.args", `{"ref":"main"}`)
	expect(t, c.call("impact", `{"files":["m.go"]}`), "next_steps.0.args", `{"files":["m.go"]}`)
	expect(t, c.call("suggest_tests", `{"file_path":"./m.go"}`), "next_steps.0.args", `{"files":["m.go"]}`)
	result := c.call("affected", `{"ref":"main"}`).Get("result")
	expect(t, result, "truncated", "true", "selected", "550", "affected.#", "20", "affected.0.tests.#", "20", "affected.0.more_tests", "2",
		"run_command", `"winnow test --affected --ref=main"`)
	ran := r.succeed("winnow", slices.Concat(texts(result.Get("commands.0.argv"))[1:], []string{"--json"})...)
	expect(t, gjson.Parse(ran), "summary.passed", "550")
}

func TestNextSteps(t *testing.T) {
	t.Parallel()
	r := newRepo(t, tree{"plain.js": "exports.f = (s) => s\n", "wild.js": "exports.f = (s) => eval(s)\n"})
	c := r.startServer("chisel-mcp")
	c.call("analyze", "{}")
	expect(t, c.call("suggest_tests", `{"file_path":"wild.js"}`), "next_steps.#.action", `["warn_eval_used"]`)
	expect(t, c.call("suggest_tests", `{"file_path":"plain.js"}`), "next_steps", "")
	r.write(tree{"new.js": "exports.g = 1\n"})
	expect(t, c.call("impact", `{"files":["new.js"]}`), "result.status", `"stale_db"`, "next_steps.0.tool", `"update"`)
	expect(t, c.call("impact", `{"files":["typo.js"]}`), "result.status", `"stale_db"`, "next_steps", "")
	reply := c.call("start_job", `{"kind":"update"}`)
	for reply.Get("next_steps").Exists() {
		reply = c.call(reply.Get("next_steps.0.tool").Str, reply.Get("next_steps.0.args").Raw)
	}
	expect(t, reply, "result.status", `"completed"`, "result.result.files_updated", "1")

	const failure = `{"test_id":"a.test.js::a","passed":false}`
	expect(t, c.call("record_result", failure), "next_steps.0.tool", `"issues"`)
	r.write(tree{"AGENTS.md": block("chisel", "disable issues")})
	expect(t, c.call("record_result", failure), "next_steps", "")
}

func TestRunningEverythingNeverReadsAsSafeToSkip(t *testing.T) {
	t.Parallel()
	r := newRepo(t, tree{"Cargo.toml": "[package]\n", "src/lib.rs": "\n"})
	r.write(tree{"Cargo.toml": "[package]\nname = 'a'\n"})
	expect(t, r.startServer("winnow", "mcp").call("affected", "{}"), "result.run_all", "true", "result.affected", "[]", "result.signals.unavailable", `["tests"]`)
}

// The write would wait half a minute for the database, and then fail.
func TestACancelledWriteStopsWaitingAndManyCallsDoNotHoldItUp(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	r.succeed("winnow", "acquire-lock", "calc.py", "a")
	store, err := stored.Open(t.Context(), r.path(".winnow"), stored.Options{Wait: patience})
	check(t, err)
	defer store.Close()
	c := r.startServer("winnow", "mcp")
	const readers = 300
	check(t, store.Write(t.Context(), func(*stored.Tx) error {
		c.send(toolCall("write", "record_result", `{"test_id":"tests/test_calc.py::test_add","passed":false}`) + "\n")
		for i := range readers {
			c.send(toolCall(fmt.Sprint(i), "search_tools", `{"query":"zebra"}`) + "\n")
		}
		c.ask("ping", "{}")
		c.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"write"}}` + "\n")
		for range readers {
			reply, _ := c.receive()
			expect(t, reply, "result.structuredContent.result.functions", "[]")
		}
		return nil
	}))
	expect(t, c.call("issues", "{}"), "result.open", "0")
}

func TestAnIssueSaysThatItIsFlaky(t *testing.T) {
	t.Parallel()
	c := newRepo(t, calc).startServer("winnow", "mcp")
	for _, passed := range []bool{false, true, false} {
		c.call("record_result", fmt.Sprintf(`{"test_id":"tests/test_calc.py::test_add","passed":%v}`, passed))
	}
	expect(t, c.call("issues", "{}"), "result.items.#.classification", `["flaky"]`, "next_steps", "")
	expect(t, c.call("issue", `{"id":"I1"}`), "result.classification", `"flaky"`, "next_steps.#.action", `["report"]`)
}

func TestProfilesShareOneHistoryBehindTheirOwnFaces(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	away := newRepo(t, nil)
	away.env = append(away.env, "CHISEL_PROJECT_DIR="+r.dir, "WINNOW_DISABLE=issues")
	chisel := away.startServer("chisel", "mcp")
	expect(t, chisel.initialize(), "serverInfo.name", `"chisel"`, "protocolVersion", `"2024-11-05"`)
	chisel.refuse("affected", "{}", "There is no tool")
	chisel.call("record_result", `{"test_id":"tests/test_calc.py::test_add","passed":false}`)
	expect(t, chisel.call("issues", "{}"), "result.open", "1")

	gaffer := r.startServer("gaffer", "mcp")
	if got := gaffer.tools(); !slices.Equal(got, []string{"execute_code", "search_tools", "list_projects"}) {
		t.Errorf("gaffer has %v", got)
	}
	expect(t, gaffer.call("execute_code", code("return (await codemode.search_failures({})).total")), "result", "1")
	expect(t, gaffer.call("list_projects", "{}"), "total", "1", "projects.0.name", `"project"`)
	holds(t, r.succeed("chisel", "issues", "--help"), "chisel issues")
}
