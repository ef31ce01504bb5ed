package profile

import (
	"time"

	"winnow/internal/toolgroup"
)

func wikifier() *Profile {
	const (
		noCache = "The index renews itself. `wikifier update-maps --full` builds it again, and `wikifier get-incremental-status` describes it."
		figures = "`wikifier health --summary` counts the files by their state, and `wikifier suggest-next` says what to do."
	)
	return &Profile{
		Name: "wikifier", Dialect: toolgroup.Wikifier, Bare: true, Outcomes: true, Roams: true, InPlace: true, Deadline: time.Minute,
		Instructions: "Start with session_bootstrap. Call prepare_edit before you edit a file, and record_change afterwards. Then update its note, and call mark_green.",
		Operations: map[string]string{
			"issues": "suggest_next_actions", "get_files_needing_attention": "suggest_next_actions", "get_project_status": "session_bootstrap",
		},
		variables: map[string]string{"WINNOW_PROJECT_DIR": "WIKIFIER_PROJECT_ROOT"},
		Groups: groups(
			"core session_bootstrap prepare_edit get_dependencies get_dependents get_file_wiki list_paths suggest_next_actions update_maps",
			"notes record_change record_changes record_deletion search_journal why_file journal",
			"health check_changes mark_green verify_wikis health validate list_healable_stubs heal_stubs seed_source_content_hashes",
			"map get_resolution_diagnostics get_barrel_reports get_incremental_status",
			"cycles get_cycles",
			"status list_core_tools get_project_status get_current_project_root issues get_files_needing_attention",
		),
		Resources: []Resource{
			{"wikifier://library", "The project's imports, as a Mermaid diagram", "graph", `{"path":"."}`},
			{"wikifier://health", "The state of each file's note", "health", "{}"},
			{"wikifier://pending", "What needs attention", "suggest_next_actions", "{}"},
			{"wikifier://journal", "The latest entries of the journal", "journal", "{}"},
		},
		Commands: []Command{
			{Name: "init", Operation: "init_map"},
			{Name: "issues", Operation: "suggest_next_actions"},
			{Name: "monitor", Operation: "watch"},
			{Name: "daemon", Advice: "Every call reads the files as they are, so none is needed. `wikifier monitor` keeps the index warm; a service manager can run it."},
			{Name: "serve", Advice: "`winnow ui` shows each file in a browser, `wikifier graph .` draws the map, and `wikifier health --text` lists the notes. `winnow serve` offers the tools over HTTP."},
			{Name: "seed-health", Advice: "A file with no row counts as a stub. `wikifier update-maps` notes their content."},
			{Name: "prune-pending", Advice: "What is pending follows from each file's state. `wikifier prune-health` drops the rows of deleted files."},
			{Name: "prune-barrels", Advice: noCache},
			{Name: "rebuild-cache", Advice: noCache},
			{Name: "cache-status", Advice: noCache},
			{Name: "healing-stats", Advice: "`wikifier healable-stubs` lists the stubs that can be healed. " + figures},
			{Name: "autonomous-status", Advice: figures},
			{Name: "metrics-snapshot", Advice: figures},
		},
	}
}
