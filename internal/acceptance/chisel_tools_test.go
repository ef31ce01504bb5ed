package acceptance

import (
	"strings"
	"testing"
)

// chiselTools has a call of each of Chisel's tools, in an order in which each has
// something to say.
var chiselTools = []struct{ name, takes, args, gives string }{
	{"analyze", "directory force shard", `{"force":true}`,
		"code_files_scanned code_units_found test_files_found test_units_found test_edges_built commits_parsed orphaned_results_cleaned active_file_locks hint"},
	{"update", "shard", `{}`, "files_updated code_units_found new_commits edge_rebuild_skipped orphaned_results_cleaned active_file_locks hint"},
	{"diff_impact", "ref depth=2 working_tree auto_update limit=100", `{"ref":"HEAD~1"}`, "0{test_id,file_path,name,reason,score,source}"},
	{"impact", "files* functions depth=2 limit=100", `{"files":["calc.py"],"functions":["add"]}`, "0{test_id,file_path,name,reason,score,source}"},
	{"record_result", "test_id* passed* duration_ms", `{"test_id":"tests/test_calc.py::test_add","passed":false,"duration_ms":4}`, "test_id passed recorded"},
	{"suggest_tests", "file_path directory fallback_to_all working_tree auto_update limit=100", `{"file_path":"calc.py"}`,
		"0{test_id,file_path,name,relevance,reason,source,failure_rate,failure_boost}"},
	{"stats", "", `{}`, `code_units test_units test_edges import_edges commits commit_files co_changes branch_co_changes churn_stats blame_cache file_hashes
		test_results passed failed coupling_threshold co_change_query_min
		shadow_graph{total_edges,call_edges,import_edges,dynamic_import_edges,eval_import_edges,tainted_import_edges,unknown_shadow_ratio}`},

	{"risk_map", "directory exclude_tests=true proximity_adjustment=true coverage_mode=line exclude_new_file_boost working_tree auto_update limit=30",
		`{"exclude_tests":true,"proximity_adjustment":false,"coverage_mode":"unit"}`,
		`files.0{file_path,risk_score,coupling_partners.0.file,coupling_partners.0.co_commits,import_partners.0.file}
		files.0.breakdown{churn,coupling,coverage_gap,coverage_depth,author_concentration,test_instability}
		_meta{total_files,total_test_edges,total_test_results,coupling_threshold,effective_components,uniform_components,reweighted,coverage_gap_mode,cycles}`},
	{"test_gaps", "file_path directory exclude_tests=true working_tree auto_update limit=50", `{"file_path":"calc.py"}`,
		"0{id,file_path,name,unit_type,line_start,line_end,churn_score,commit_count}"},
	{"triage", "directory top_n=10 exclude_tests=true exclude_new_file_boost working_tree auto_update", `{"top_n":3}`,
		`top_risk_files.0.risk_score test_gaps.0.id stale_tests
		summary{files_triaged,total_test_gaps,total_stale_tests,test_edge_count,test_result_count,coupling_threshold,active_locks}`},
	{"stale_tests", "working_tree limit=100", `{"working_tree":true}`, "0{test_id,test_name,missing_code_id,edge_type}"},

	{"churn", "file_path* unit_name", `{"file_path":"calc.py","unit_name":"add"}`,
		"0{file_path,unit_name,commit_count,distinct_authors,total_insertions,total_deletions,last_changed,churn_score}"},
	{"ownership", "file_path* limit=100", `{"file_path":"calc.py"}`, "0{author,author_email,line_count,percentage,role}"},
	{"who_reviews", "file_path* limit=100", `{"file_path":"calc.py"}`,
		"0{author,author_email,recent_commits,last_commit_date,days_since_last_commit,insertions,deletions,percentage,role}"},
	{"history", "file_path* limit=20", `{"file_path":"calc.py"}`, "0{hash,author,author_email,date,message,insertions,deletions}"},
	{"coupling", "file_path* min_count=3", `{"file_path":"calc.py","min_count":2}`,
		`co_change_partners.0{file_a,file_b,co_commit_count,last_co_commit} import_partners.0.file
		co_change_breadth import_breadth cochange_coupling import_coupling effective_coupling`},

	{"acquire_file_lock", "file_path* agent_id* ttl=300 purpose", `{"file_path":"calc.py","agent_id":"a","purpose":"x"}`, "acquired holder expires_at"},
	{"refresh_file_lock", "file_path* agent_id* ttl=300", `{"file_path":"calc.py","agent_id":"a"}`, "refreshed expires_at"},
	{"check_file_lock", "file_path*", `{"file_path":"calc.py"}`, "locked holder expires_at ttl_remaining acquired_at purpose stale"},
	{"check_locks", "file_paths*", `{"file_paths":["calc.py"]}`, "checked conflicts.0{file_path,holder,expires_at,ttl_remaining,stale}"},
	{"list_file_locks", "agent_id", `{}`, "total locks.0{file_path,agent_id,acquired_at,expires_at,purpose,ttl_remaining}"},
	{"release_file_lock", "file_path* agent_id*", `{"file_path":"calc.py","agent_id":"b"}`, "released reason holder"},

	{"issues", "all since limit=20", `{"all":true,"since":"7d"}`, "open items.0{id,status,test,error,n,age,suspect}"},
	{"issue", "id*", `{"id":"I1"}`, "id status test error count first last suspects.0{file,unit,score,reason}"},
	{"trace", "file_path* unit_name", `{"file_path":"calc.py"}`, "file open issues.0{id,status,test,error,role,when}"},

	{"optimize_storage", "", `{}`, "optimized"},
	{"start_job", "kind* directory force shard", `{"kind":"update"}`, "job_id status kind"},
	{"cancel_job", "job_id*", `{"job_id":JOB}`, "job_id status"},
	{"job_status", "job_id*", `{"job_id":JOB}`, "job_id status progress_pct"},
}

func TestEachOfChiselsTools(t *testing.T) {
	t.Parallel()
	r := newRepo(t, tree{"app.py": "import calc\n"})
	source := calc["calc.py"] + "\ndef mul(a, b):\n    return a * b\n"
	for _, sum := range []string{"a + b", "b + a", "a + b + 0"} {
		r.write(tree{"calc.py": strings.Replace(source, "a + b", sum, 1), "tests/test_calc.py": calc["tests/test_calc.py"] + "# " + sum + "\n"})
		r.commit()
	}
	r.write(tree{"calc.py": source})
	c := r.startServer("chisel-mcp")
	c.initialize()
	listed, job := c.ask("tools/list", "{}").Get("tools"), ""
	if len(chiselTools) != 29 || len(listed.Array()) != 29 {
		t.Errorf("the table has %d tools, and the server %s", len(chiselTools), listed.Get("#.name"))
	}
	for _, tool := range chiselTools {
		t.Run(tool.name, func(t *testing.T) {
			c.t = t
			c.checkTakes(listed, tool.name, tool.takes)
			if tool.name == "stale_tests" {
				r.write(tree{"calc.py": strings.Replace(source, "def sub", "def minus", 1)})
				defer r.write(tree{"calc.py": source})
			}
			result := c.call(tool.name, strings.Replace(tool.args, "JOB", job, 1)).Get("result")
			checkGives(t, result, tool.gives)
			job = result.Get("job_id").Raw
		})
	}
	// The worker must not outlive the folder.
	c.t = t
	for reply := c.call("job_status", `{"job_id":`+job+`}`); reply.Get("next_steps").Exists(); {
		reply = c.call("job_status", `{"job_id":`+job+`}`)
	}
}

func TestChiselOverHTTP(t *testing.T) {
	t.Parallel()
	_, send := newRepo(t, calc).startHTTP("chisel", "serve", "--host", "127.0.0.1", "--port", "0")
	expect(t, send(200, "GET /health", ""), "status", `"ok"`)
	expect(t, send(200, "GET /tools", ""), "tools.#", "29", "tools.0.@keys", `["name","description","inputSchema"]`)
	expect(t, send(200, "POST /call", `{"tool":"analyze","arguments":{}}`), "result.test_units_found", "2", "next_steps.0.tool", `"diff_impact"`)
	expect(t, send(400, "POST /call", `{"tool":"churn","arguments":{"file_path":null}}`), "result.status", `"error"`)
	holds(t, send(404, "POST /call", `{"tool":"migrate"}`).Get("error").Str, "who_reviews")
}
