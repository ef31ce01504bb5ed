package acceptance

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"winnow/internal/profile"
)

// block returns a fence with some lines for a program, given with " / " between.
func block(program, lines string) string {
	return "```agent-tools\n" + program + ": " + strings.ReplaceAll(lines, " / ", "\n"+program+": ") + "\n```\n"
}

// The cases of the convention, by their numbers, and then where the two tools differ.
func TestToolGroups(t *testing.T) {
	t.Parallel()
	const c, w = "chisel", "wikifier"
	for name, test := range map[string]struct {
		program, file, variable string
		visible, warnings       int
		// off is the end of the line about groups, which is absent if this is empty.
		off string
	}{
		"1":  {w, "", "", 31, 0, ""},
		"2":  {c, block(c, "disable locks, history"), "", 18, 0, "history, locks"},
		"3":  {c, block(c, "tools risk"), "", 11, 0, "history, maintenance, locks, issues"},
		"4":  {w, block(w, "tools core"), "", 8, 0, "notes, health, map, cycles, status"},
		"5":  {w, block(w, "disable map cycles status"), "", 22, 0, "map, cycles, status"},
		"6":  {c, block(c, "tools Risk,churn # note"), "", 12, 0, "maintenance, locks, issues"},
		"7":  {c, block(c, "tools all / disable who_reviews"), "", 28, 0, "none"},
		"8":  {c, block(c, "disable locks / disable issues"), "", 20, 0, "locks, issues"},
		"9":  {w, block(c, "tools core"), "", 31, 0, "none"},
		"10": {c, block(c, "disable locks, nope"), "", 29, 1, "none"},
		"11": {w, block(w, "disable core"), "", 31, 1, "none"},
		"12": {c, block(c, "hide locks"), "", 29, 1, "none"},
		"13": {w, "````md\n" + block(w, "tools core") + "````\n", "", 31, 0, ""},
		"14": {w, block(w, "disable map") + block(w, "tools core"), "", 28, 0, "map"},
		"15": {c, block(c, "disable locks"), "CHISEL_DISABLE=history", 24, 0, "history"},
		"16": {c, block(c, "disable triage"), "CHISEL_TOOLS=risk", 10, 0, "history, maintenance, locks, issues"},
		"17": {w, block(w, "disable notes"), "WIKIFIER_DISABLE= ", 25, 0, "notes"},
		"20": {c, "", "CHISEL_DISABLE=locks", 23, 0, "locks"},

		"chisel takes spaces":         {c, "", "CHISEL_DISABLE=Locks issues", 20, 0, "locks, issues"},
		"chisel takes any indent":     {c, "    " + block(c, "disable locks"), "", 23, 0, "locks"},
		"wikifier takes a short one":  {w, "    " + block(w, "disable map"), "", 31, 0, ""},
		"chisel takes no more words":  {c, "```agent-tools x\nchisel: disable locks\n```", "", 29, 0, ""},
		"wikifier takes more words":   {w, "```agent-tools x\nwikifier: disable map\n```", "", 28, 0, "map"},
		"chisel skips an empty list":  {c, block(c, "tools"), "", 29, 0, "none"},
		"wikifier takes it for core":  {w, block(w, "tools"), "", 8, 0, "notes, health, map, cycles, status"},
		"chisel drops a bad line":     {c, block(c, "disable locks / disable nope"), "", 23, 1, "locks"},
		"wikifier drops its key":      {w, block(w, "disable map / disable nope"), "", 31, 1, "none"},
		"chisel warns if replaced":    {c, block(c, "disable nope"), "CHISEL_DISABLE=locks", 23, 1, "locks"},
		"wikifier does not":           {w, block(w, "disable nope"), "WIKIFIER_DISABLE=map", 28, 0, "map"},
		"old line ends, odd spaces":   {c, "```agent-tools\rchisel: disable\u00a0locks\r```\r", "", 23, 0, "locks"},
		"chisel has rules":            {c, block(c, "always-run a -> b"), "", 29, 0, "none"},
		"wikifier has none":           {w, block(w, "always-run a -> b"), "", 31, 1, "none"},
		"tildes, unclosed, and marks": {c, "\ufeff~~~~ Agent-Tools\r\n~~~\r\n````\r\n# chisel: tools core\r\nCHISEL:DISABLE\tlocks", "", 23, 0, "locks"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t, nil)
			if test.variable != "" {
				r.env = append(r.env, test.variable)
			}
			if test.file != "" {
				r.write(tree{"AGENTS.md": test.file})
			}
			server := r.startServer(test.program, "mcp")
			instructions, visible := server.initialize().Get("instructions").Str, server.tools()
			if len(visible) != test.visible {
				t.Errorf("%d tools are visible, want %d: %v", len(visible), test.visible, visible)
			}
			for _, group := range profile.Of(test.program).Groups {
				isShown := slices.ContainsFunc(group.Tools, func(tool string) bool { return slices.Contains(visible, tool) })
				if isShown == slices.Contains(strings.Split(test.off, ", "), group.Name) {
					t.Errorf("%s must be %s, in %v", group.Name, map[bool]string{true: "off", false: "on"}[isShown], visible)
				}
			}
			if _, off, _ := strings.Cut(instructions, "; off: "); strings.TrimSuffix(off, ".") != test.off || strings.Count(instructions, "Warning: ") != test.warnings {
				t.Errorf("want %d warnings and %q off, in: %s", test.warnings, test.off, instructions)
			}
		})
	}
}

// Cases 18 and 19.
func TestAMistakeInAVariableEndsTheServer(t *testing.T) {
	t.Parallel()
	for variable, valid := range map[string]string{
		"WIKIFIER_TOOLS=nope": "cycles", "WIKIFIER_DISABLE=map cycles": "status", "WINNOW_TOOLS=nope": "analytics",
		"CHISEL_DISABLE=core": "locks", "CHISEL_DISABLE=analyze": "locks", "CHISEL_DISABLE=all": "locks",
	} {
		r := newRepo(t, nil)
		r.env = append(r.env, variable)
		name, value, _ := strings.Cut(variable, "=")
		program, _, _ := strings.Cut(strings.ToLower(name), "_")
		out := r.run(".", program, "mcp", "--json")
		if holds(t, out.stderr, name, `"`+value+`"`, valid); out.exit != 2 || out.stdout != "" || strings.Count(out.stderr, "\n") != 1 {
			t.Errorf("%s: exit %d\n%s", variable, out.exit, out)
		}
		r.succeed(program, "stats")
	}
}

// Case 20.
func TestAHiddenToolSaysWhatToChange(t *testing.T) {
	t.Parallel()
	r := newRepo(t, tree{"AGENTS.md": "# Notes\n" + block("chisel", "tools locks / hide x")})
	r.env = append(r.env, "CHISEL_DISABLE=locks")
	c := r.startServer("chisel-mcp")
	c.refuse("check_locks", `{"file_paths":["a"]}`, "check_locks", "group locks", "CHISEL_DISABLE")
	c.refuse("trace", `{"file_path":"a"}`, "trace", "add issues to `chisel: tools`", "AGENTS.md line 3")
	holds(t, r.succeed("chisel", "doctor"), `AGENTS.md line 4 is ignored: "hide" is no key`)
	holds(t, r.succeed("chisel", "list-file-locks", "--json"), `"total":0`)
	c.call("analyze", "{}")
	expect(t, c.call("stats", "{}"), "result.tool_groups", `"Tool groups on: core; off: risk, history, maintenance, locks, issues."`, "result.tool_groups_warnings.#", "1")
	expect(t, gjson.Parse(r.succeed("chisel", "stats", "--json")), "tool_groups", "")
}

// Cases 21 and 22, and rule 11.
func TestALiveEditIsAnnouncedBeforeTheResponse(t *testing.T) {
	t.Parallel()
	for program, core := range map[string]int{"chisel": 7, "winnow": 8, "wikifier": 8} {
		another := map[bool]string{true: "journal", false: "trace"}[program == "wikifier"]
		r := newRepo(t, nil)
		c := r.startServer(program, "mcp")
		plain := c.initialize()
		expect(t, plain, "capabilities.tools.listChanged", "true")
		all := c.ask("tools/list", "{}")
		for i, step := range []struct {
			file           string
			tools, notices int
		}{
			{block(program, "tools core # a"), core, 1},
			{block(program, "tools core # ab"), core, 0},
			{block(program, "tools "+another+" # a"), core + 1, 1},
			{"No block.\n", len(all.Get("tools").Array()), 1},
		} {
			r.write(tree{"AGENTS.md": step.file})
			if got := c.tools(); len(got) != step.tools || len(c.notices) != step.notices {
				t.Errorf("%s, step %d: got %v after %v", program, i, got, c.notices)
			}
			for _, notice := range c.notices {
				expect(t, notice, "method", `"notifications/tools/list_changed"`)
			}
		}
		if again := c.ask("tools/list", "{}"); again.Raw != all.Raw || r.startServer(program, "mcp").initialize().Raw != plain.Raw {
			t.Errorf("%s: a file with no block changes the answers", program)
		}
	}
}

func TestAnAlwaysRunLineOnlyAddsTests(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	r.write(tree{"AGENTS.md": block("winnow", "always-run docs, Data -> tests/test_calc.py::test_sub"), "docs/a.md": "a", "Data/x.bin": "a"})
	r.commit()
	r.write(tree{"docs/a.md": "b"})
	expect(t, gjson.Parse(r.succeed("winnow", "affected", "--json")), "affected.0.tests", `["test_sub"]`, "affected.0.reason", `"AGENTS.md says that it runs when docs/a.md changes"`)
	expect(t, gjson.Parse(r.succeed("gaffer", "affected", "--json")), "selected", "1")
	r.write(tree{"Data/x.bin": "b"})
	expect(t, gjson.Parse(r.succeed("winnow", "affected", "--json")), "selected", "2")

	r.write(tree{"Data/x.bin": "a"})
	for _, broken := range []string{"docs => tests", "/docs -> tests", "docs/[ -> tests"} {
		r.write(tree{"AGENTS.md": block("winnow", "always-run "+broken)})
		out := r.run(".", "winnow", "affected", "--json")
		expect(t, gjson.Parse(out.stdout), "selected", "2")
		holds(t, out.stderr, "AGENTS.md line 2 cannot be read")
	}
}

func TestWhatAnAlwaysRunLineExplainsIsNoFlake(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	r.write(tree{"AGENTS.md": block("winnow", "always-run docs -> tests")})
	for i, outcome := range []string{"--passed", "--failed", "--passed", "--failed"} {
		r.write(tree{"docs/a.md": fmt.Sprint(i)})
		r.commit()
		r.succeed("winnow", "record-result", "tests/test_calc.py::test_add", outcome)
	}
	expect(t, gjson.Parse(r.succeed("winnow", "query", "flaky")), "#", "0")
}

// The manual gives the size of each group's list, and must keep up with it.
func TestTheSizesOfTheToolList(t *testing.T) {
	t.Parallel()
	manual, err := os.ReadFile("../../docs/agents.md")
	check(t, err)
	r := newRepo(t, nil)
	c := r.startServer("winnow", "mcp")
	measure := func(groups string) (tools, size int) {
		r.write(tree{"AGENTS.md": block("winnow", "tools "+groups)})
		list := c.ask("tools/list", "{}")
		return len(list.Get("tools").Array()), len(list.Raw)
	}
	coreTools, coreSize := measure("core")
	if coreSize > 4000 {
		t.Errorf("core takes %d bytes", coreSize)
	}
	row := func(name string, tools, size int) {
		t.Helper()
		if row := fmt.Sprintf("| %s | %d | %.1f KB |", name, tools, float64(size)/1000); tools > 0 && !strings.Contains(string(manual), row) {
			t.Errorf("docs/agents.md needs the row %s", row)
		}
	}
	row("`core`", coreTools, coreSize)
	for _, group := range profile.Of("winnow").Groups {
		tools, size := measure(group.Name)
		row("`"+group.Name+"`", tools-coreTools, size-coreSize)
	}
	tools, size := measure("all")
	if row("All", tools, size); size > 24_000 {
		t.Errorf("all tools take %d bytes", size)
	}
	theirs := r.startServer("wikifier", "mcp").ask("tools/list", "{}")
	if row("All, as `wikifier`", len(theirs.Get("tools").Array()), len(theirs.Raw)); len(theirs.Raw) > 14_000 {
		t.Errorf("wikifier's tools take %d bytes", len(theirs.Raw))
	}
}
