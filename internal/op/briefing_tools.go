package op

// briefingTools are wikifier's tools that join the map, the notes and the failures.
func briefingTools() []*Operation {
	return []*Operation{
		wikiTool("list_core_tools", "", Reads, "List the everyday tools, and the groups that are on", listCoreTools),
		wikiTool("get_current_project_root", "", Reads, "Show the project's folder", projectRoot),
		wikiTool("init_map", "", Settles, "Build the map of a project", initMap).as(""),
	}
}
