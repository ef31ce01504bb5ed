package runner

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/config"
	"winnow/internal/lang"
	"winnow/internal/text/ascii"
)

// cargo is not among the runners, since it takes no selection. Only Detect finds it.
var cargo = runner{name: "cargo", language: "rust", plan: planCargo}

func planCargo(j *job) []Command {
	argv := []string{"cargo", "test"}
	// In a workspace whose root is a crate, cargo would test only that.
	if src := j.read(j.dir, "Cargo.toml"); strings.Contains(src, "[workspace") && !strings.Contains(src, "default-members") {
		argv = append(argv, "--workspace")
	}
	c := j.command(argv, j.Args)
	c.missing = "install Rust"
	return []Command{c}
}

// isCargoRoot reports whether the Cargo.toml in dir is the topmost, has tests
// under it, and is not left to a command of the settings.
func isCargoRoot(opts Options, dir string) bool {
	for above := range upward(dir) {
		if above != dir && opts.exists(above, "Cargo.toml") {
			return false
		}
	}
	if slices.ContainsFunc(opts.Projects, func(p config.Project) bool {
		return len(p.Command) > 0 && projectRunner(&p) == nil && lang.Within(dir, p.Dir)
	}) {
		return false
	}
	for file := range sourceFiles(opts, dir) {
		if path.Ext(file) == ".rs" && ascii.ContainsAny(opts.read(file), "test]", "cfg(test)", "/// ```", "//! ```") {
			return true
		}
	}
	return false
}
