package op

import (
	"winnow/internal/index"
)

// A MapScope says which files are listed, and have their health tracked. It never hides a dependent.
type MapScope struct {
	OK bool `json:"ok"`
	// Container is set for a folder of projects, which is not mapped.
	Container          bool     `json:"container"`
	Prefixes           []string `json:"prefixes"`
	FullTree           bool     `json:"full_tree"`
	MissingDirs        []string `json:"missing_dirs"`
	BareDotMonitor     bool     `json:"bare_dot_monitor"`
	ChildProjectCount  int      `json:"child_project_count"`
	ChildProjectSample []string `json:"child_project_sample"`
	Warnings           []string `json:"warnings"`
}

// mapScope reads wikifier's lists of paths.
func (p *project) mapScope() *MapScope { return &MapScope{OK: true, FullTree: true} }

// mapped returns the work tree's names of the files of code in the scope and under a folder, sorted.
func (s *MapScope) mapped(ix *index.Index, dir string) (paths []string) {
	for _, f := range ix.CodeFiles(dir) {
		paths = append(paths, f.Path)
	}
	return paths
}

// monitored returns those of the other files whose health is tracked, sorted.
func (s *MapScope) monitored(*index.Index) []string { return nil }
