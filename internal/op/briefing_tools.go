package op

// briefingTools are wikifier's tools that join the map, the notes and the failures.
func briefingTools() []*Operation {
	return about(TopicBriefs,
		wikiTool("session_bootstrap", "map", Reads, "Start here: the files, and what needs doing", sessionBootstrap),
		wikiTool("prepare_edit", "map", Reads, "Before an edit: a file's note, dependents, tests and risk", prepareEdit),
		wikiTool("suggest_next_actions", "health", Reads, "List what needs doing, most urgent first", suggestNextActions).as("suggest-next"),
		wikiTool("list_core_tools", "", Reads, "List the everyday tools, and the groups that are on", listCoreTools),
		wikiTool("get_current_project_root", "", Reads, "Show the project's folder", projectRoot),
		wikiTool("init_map", "", Settles, "Build the map of a project", initMap).as(""),
	)
}
