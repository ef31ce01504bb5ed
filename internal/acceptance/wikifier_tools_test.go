package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// shop has a cycle, a barrel, an import that leads nowhere, and two notes.
var shop = tree{
	"cart.py":            "import json\nimport tax\n\ndef total(n):\n    return n * tax.rate()\n",
	"tax.py":             "def rate():\n    import cart\n    return 2\n",
	"old.py":             "OLD = 1\n",
	"tests/test_cart.py": "from cart import total\n\ndef test_total():\n    assert total(1) == 2\n",
	"web/index.ts":       "export { price } from './price'\n",
	"web/price.ts":       "export const price = 1\n",
	"web/app.ts":         "import { price } from './index'\nimport './gone'\nconsole.log(price)\n",
	"cart.py.wiki.md":    "`total` adds the tax.\n",
	"tax.py.wiki.md":     "`rate` is the tax on one unit.\n",
}

const (
	actionFields    = "readiness actions.0{action,priority,reason}"
	scopeFields     = "scope{ok,container,prefixes,full_tree,missing_dirs,bare_dot_monitor,child_project_count,child_project_sample,warnings}"
	summaryFields   = "health_summary{total,green,yellow,red,green_breakdown}"
	bootstrapFields = "version files files_total map_index map_complete " + actionFields + " " + summaryFields + " " + scopeFields
)

// wikifierTools has a call of each of wikifier's tools, in an order in which each has
// something to say. Values holds paths and their JSON, with " | " between.
var wikifierTools = []struct{ name, takes, args, gives, values string }{
	{"session_bootstrap", "directory limit=100", `{"limit":2}`, bootstrapFields,
		`files | ["cart.py","old.py"] | files_total | 7 | readiness | "ready_for_daemon" | map_index | [{"p":"tests","n":1},{"p":"web","n":3}]`},
	{"update_maps", "directory full edges", `{"full":true,"edges":true,"max_files":100}`,
		`map_complete files_remaining_dirty parseable_files files_parsed files_hashed files_skipped edges_persisted edges_omitted
		edges.0{src,dst} full_tree rehash parser cache_backend warnings ` + scopeFields, `files_parsed | 7 | edges.0.dst | "tax.py"`},
	{"get_dependencies", "file* detail=compact low_confidence_only unresolved_only", `{"file":".\\web\\app.ts","detail":"full"}`,
		`detail external internal.0{path,line,names,conditional,dynamic,via_barrel,confidence} needs_review.0{raw,line,reason}
		imports.0{resolved_path,confidence_score,confidence_reasons,acs,is_dynamic,is_conditional,in_cycle}`,
		`file | "web/app.ts" | internal.#.path | ["web/index.ts","web/price.ts"] | internal.#.confidence | [0.9,0.7] | needs_review.0.line | 2`},
	{"get_dependents", "file* depth=1 symbol", `{"file":"./cart.py"}`, "", `file | "cart.py" | dependents | ["tax.py","tests/test_cart.py"]`},
	{"get_file_wiki", "file*", `{"file":"tax.py"}`, "file", `wiki_file | "tax.py.wiki.md" | wiki.@tostr | "\"` + "`rate`" + ` is the tax on one unit.\\n\""`},
	{"list_paths", "prefix depth=1 recursive max_files", `{}`, "prefix depth file_count files_truncated", `files | ["cart.py","old.py","tax.py"] | dirs.1 | {"p":"web","n":3}`},
	{"get_resolution_diagnostics", "", `{}`, "notes.0{file,raw,reason} actionable_low_conf_edges.0{file,path,confidence,reason}", `reason_code_counts.unresolved_relative | 1`},
	{"get_barrel_reports", "", `{}`, "", `count | 1 | barrels.0.src | "web/index.ts"`},
	{"get_incremental_status", "", `{}`, "files_parsed files_skipped directory parser", `map_complete | true | files_remaining_dirty | 0`},
	{"get_cycles", "analysis=true max_items", `{}`,
		`cycles.0{size,external_edges,external_blast_radius,score,recommendation.strategy,recommendation.rationale} cycles.0.break_hint{dst,confidence,reason}
		reverse_dependencies.0{file,dependents}`, `count | 1 | cycles.0.files | ["cart.py","tax.py"] | cycles.0.break_hint.src | "tax.py" | cycles.0.severity | "LOW"`},

	{"list_healable_stubs", "min_wiki_length=350", `{"min_wiki_length":25}`, "", `files | ["tax.py"]`},
	{"heal_stubs", "min_wiki_length=350", `{"min_wiki_length":25}`, "changed", `healed_count | 1 | dry_run | false`},
	{"check_changes", "", `{}`, scopeFields, `changes_detected | 2 | dirty_total | 2 | files | ["old.py","tax.py"]`},
	{"suggest_next_actions", "directory limit=20", `{}`, actionFields,
		`readiness | "not_ready" | actions.#.action | ["record_deletion","prepare_edit","review_low_confidence_edges"] | actions.#.priority | [1,2,4] | actions.0.file | "old.py"`},
	{"record_change", "file* reason*", `{"file":"tax.py","reason":"Raise the rate"}`, "", `file | "tax.py" | journaled | true | duplicate_skipped | false`},
	{"record_deletion", "file* reason*", `{"file":"old.py","reason":"Unused"}`, "file journaled duplicate_skipped", `status | "🔴 Red" | removed_from_graph | true`},
	{"record_changes", "reasons default since only green dry_run", `{"reasons":{"web/":"Round prices","docs/":"None"},"only":["web"]}`,
		"verification_failed green", `recorded | 1 | files | ["web/price.ts"] | unused_reasons | ["docs/"]`},
	{"search_journal", "query*", `{"text":"Raise"}`, "", `entries.#.file | ["tax.py"] | entries.0.reason | "Raise the rate"`},
	{"why_file", "file*", `{"file":"web/price.ts"}`, "file entries.0.stamp", `entries.#.reason | ["Round prices"]`},
	{"journal", "", `{}`, "date entries.0{stamp,file,reason}", `entries.#.action | ["check-changes","check-changes","record-change","record-deletion","record-change"]`},
	{"prepare_edit", "file*", `{"file":"tax.py"}`, "wiki",
		`status | "🟡 Yellow" | dependencies | [{"path":"cart.py","resolved_path":"cart.py"}] | dependents | ["cart.py"] | journal.#.reason | ["Raise the rate"]`},
	{"issues", "directory", `{"directory":"web"}`, actionFields, `actions.#.file | ["web/price.ts"]`},
	{"get_files_needing_attention", "", `{}`, actionFields, `readiness | "ready_with_agent_wiki_work" | actions.#.file | ["tax.py","web/price.ts"]`},
	{"mark_green", "file* reason force", `{"file":"tax.py","reason":"Read again"}`, "file", `verification | "verified"`},
	{"verify_wikis", "directory limit=50", `{}`, "failed warnings", `checked | 2 | failing_count | 0`},
	{"health", "directory summary limit=100", `{"limit":1}`, summaryFields + " entries.0{file,status,last_updated,reason,source_content_hash,verification}",
		`entries_total | 7 | health_summary.green_breakdown | {"verified":1} | health_summary.red | 1`},
	{"seed_source_content_hashes", "directory", `{}`, "skipped_not_green skipped_missing force", `seeded | 0 | skipped_has_hash | 1`},
	{"validate", "", `{}`, "missing cache_incomplete cache_mismatches content_drift_count", `missing_count | 0 | content_drift | ["old.py","tax.py","web/price.ts"] | cache_consistent | true`},

	{"list_core_tools", "", `{}`, "", `tools.# | 31 | core.0 | "session_bootstrap" | groups | `},
	{"get_project_status", "directory limit=100", `{"limit":1,"directory":"web"}`, bootstrapFields, `files | ["web/app.ts"] | health_summary.total | 3`},
	{"get_current_project_root", "", `{}`, "", `project_root | ROOT`},
}

// The server starts elsewhere, as it does for a client that names the project in each call.
func TestEachOfWikifiersTools(t *testing.T) {
	t.Parallel()
	r, elsewhere := newRepo(t, shop), newRepo(t, nil)
	r.commit()
	c, root := elsewhere.startServer("wikifier", "mcp"), fmt.Sprintf("%q", r.dir)
	expect(t, c.initialize(), "protocolVersion", `"2024-11-05"`, "serverInfo.name", `"wikifier"`)
	listed := c.ask("tools/list", "{}").Get("tools")
	var tested []string
	for _, tool := range wikifierTools {
		tested = append(tested, tool.name)
		t.Run(tool.name, func(t *testing.T) {
			c.t = t
			c.checkTakes(listed, tool.name, tool.takes+" project_root format timeout_s")
			switch tool.name {
			case "check_changes":
				r.write(tree{"tax.py": strings.Replace(shop["tax.py"], "2", "3", 1)})
				r.remove("old.py")
			case "record_changes":
				r.write(tree{"web/price.ts": "export const price = 2\n"})
			}
			args := strings.Replace(`{"directory":".","timeout_s":100,"format":"json","project_root":`+root+","+tool.args[1:], ",}", "}", 1)
			reply := c.ask("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool.name, args))
			result := reply.Get("structuredContent")
			expect(t, reply, "isError", "", "content.0.text.@fromstr", result.Raw)
			checkGives(t, result, tool.gives)
			expect(t, result, strings.Split("success | true | "+strings.Replace(tool.values, "ROOT", root, 1), " | ")...)
		})
	}
	if slices.Sort(tested); len(tested) != 31 || !slices.Equal(tested, slices.Sorted(slices.Values(texts(listed.Get("#.name"))))) {
		t.Errorf("the table has %v, and the server %s", tested, listed.Get("#.name"))
	}
	if status := elsewhere.succeed("git", "status", "--short", "--ignored"); status != "" {
		t.Errorf("the server's own folder has %s", status)
	}
}

func TestWikifiersFailures(t *testing.T) {
	t.Parallel()
	r := newRepo(t, shop)
	r.write(tree{"AGENTS.md": block("wikifier", "disable cycles / hide x"), "cart.py.wiki.md": "The subtotal.\n"})
	c := r.startServer("wikifier", "mcp")
	fails := func(tool, args, errorType string, words ...string) gjson.Result {
		t.Helper()
		body, failed := c.try(tool, args)
		if expect(t, body, "success", "false", "error_type", `"`+errorType+`"`); !failed {
			t.Errorf("%s %s does not set isError", tool, args)
		}
		holds(t, body.Get("error").Str, words...)
		return body
	}
	fails("prepare_edit", `{}`, "InvalidArguments", "file is required")
	fails("prepare_edit", `{"file":"cart.py","format":"xml"}`, "InvalidArguments", "json, text")
	fails("prepare_edit", `{"path":"cart.py"}`, "InvalidArguments", "has no argument")
	fails("prepare_edit", `{"file":7}`, "InvalidArguments", "must be a string")
	fails("prepare_edit", `{"file":"nope.py"}`, "FileNotFound", "nope.py")
	fails("health", `{"project_root":"/no/such/folder"}`, "ProjectRootError", "/no/such/folder")
	fails("get_cycles", `{}`, "ToolDisabled", "get_cycles", "cycles", "AGENTS.md line 2")
	fails("affected", `{}`, "Error", "There is no tool")
	expect(t, fails("mark_green", `{"file":"cart.py"}`, "WikiVerificationError"), "issues", `["undocumented_new_symbols: total"]`)
	expect(t, fails("record_changes", `{}`, "MissingReasons"), "template", `{"AGENTS.md":""}`)
	for _, tool := range []string{"prepare_edit", "get_dependencies", "get_dependents", "get_file_wiki", "why_file", "mark_green"} {
		fails(tool, `{"file":"../x.py"}`, "ScopeError", "outside the project")
	}
	fails("session_bootstrap", `{"directory":".."}`, "ScopeError", "outside the project")
	expect(t, c.call("list_core_tools", "{}"), "tools.#", "30", "groups.warnings.#", "1", "groups.summary", `"Tool groups on: core, notes, health, map, status; off: cycles."`)

	r.env = append(r.env, "WIKIFIER_MCP_DEADLINE_S=0.000001")
	c = r.startServer("wikifier", "mcp")
	expect(t, fails("update_maps", `{"full":true}`, "DeadlineExceeded", "timeout_s"), "timed_out", "true", "may_still_complete", "false")
	expect(t, c.call("update_maps", `{"timeout_s":100}`), "map_complete", "true")
}

func TestWikifiersResourcesAndText(t *testing.T) {
	t.Parallel()
	r := newRepo(t, shop)
	elsewhere := newRepo(t, nil)
	elsewhere.env = append(elsewhere.env, "WIKIFIER_PROJECT_ROOT="+r.dir)
	c := elsewhere.startServer("wikifier", "mcp")
	expect(t, c.initialize(), "capabilities.resources", "{}")
	c.call("record_change", `{"file":"tax.py","reason":"Raise the rate"}`)
	want := map[string]string{"library": "flowchart", "health": "yellow", "pending": "prepare_edit", "journal": "Raise the rate"}
	listed := texts(c.ask("resources/list", "{}").Get("resources.#.uri"))
	for name, word := range want {
		if uri := "wikifier://" + name; slices.Contains(listed, uri) && len(listed) == len(want) {
			holds(t, c.ask("resources/read", fmt.Sprintf(`{"uri":%q}`, uri)).Get("contents.0.text").Str, word, "tax.py")
		} else {
			t.Errorf("%s is not as listed in %v", uri, listed)
		}
	}
	reply := c.ask("tools/call", `{"name":"prepare_edit","arguments":{"file":"tax.py","format":"text"}}`)
	holds(t, reply.Get("content.0.text").Str, "Imported by cart.py\n")
	expect(t, reply, "structuredContent.dependents", `["cart.py"]`)
}

// Under its own name winnow has the same results in its own envelope, and stays in its project.
func TestWikifiersToolsAsWinnows(t *testing.T) {
	t.Parallel()
	r, other := newRepo(t, shop), newRepo(t, calc)
	c := r.startServer("winnow", "mcp")
	expect(t, c.initialize(), "capabilities.resources", "")
	expect(t, c.call("get_dependents", fmt.Sprintf(`{"file":"tax.py","project_root":%q}`, r.dir)), "result.success", "true", "result.dependents", `["cart.py"]`)
	c.refuse("get_dependents", fmt.Sprintf(`{"file":"calc.py","project_root":%q}`, other.dir), "this server is for "+r.dir)
	c.refuse("update_maps", "{}", "There is no tool")
	expect(t, c.call("execute_code", code(`return (await codemode.prepare_edit({file: "tax.py"})).test_count`)), "result.result", "1")
}
