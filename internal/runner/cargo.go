package runner

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang/rust"
	"winnow/internal/lang/rust/cargo"
	"winnow/internal/text/ascii"
)

func startsCargo(words []string) int {
	if at := indexProgram(words, "", "cargo"); at >= 0 && (slices.Contains(words[at:], "test") || slices.Contains(words[at:], "t")) {
		return at
	}
	return -1
}

func startsNextest(words []string) int { return indexProgram(words, "nextest", "cargo") }

func planCargo(j *job) []Command { return j.planRust([]string{"cargo", "test"}, false) }

func planNextest(j *job) []Command { return j.planRust([]string{"cargo", "nextest", "run"}, true) }

// A rustRun is what is selected in one package. Cargo takes doc tests only in a command of their own.
type rustRun struct {
	dir                          string
	manifest                     *cargo.Manifest
	targets, filters, docFilters []string
	// unfiltered holds the targets of which all must run.
	unfiltered []string
}

func (j *job) planRust(program []string, isNextest bool) (commands []Command) {
	if custom := j.custom(); custom != nil {
		program = custom
	}
	// What follows "--" is for the test programs.
	program, programsArgs := splitAtDashes(program)
	args, testArgs := splitAtDashes(j.Args)
	add := func(program []string, selected, filters []string) {
		tail := slices.Concat(programsArgs, testArgs, filters)
		if len(tail) > 0 {
			tail = append([]string{"--"}, tail...)
		}
		c := j.command(program, selected, args, tail)
		if c.missing == "" {
			c.missing = "install Rust"
		}
		commands = append(commands, c)
	}
	if len(j.files) == 0 {
		var scope []string
		// In a workspace whose root is a crate, cargo would test only that.
		if src := j.read(j.dir, cargo.FileName); j.custom() == nil && strings.Contains(src, "[workspace") && !strings.Contains(src, "default-members") {
			scope = []string{"--workspace"}
		}
		add(program, scope, nil)
		return commands
	}
	for _, run := range j.rustRuns() {
		pkg := []string{"--manifest-path", j.arg(path.Join(run.dir, cargo.FileName)), "-p", run.manifest.Package.Name}
		if run.dir == j.dir {
			pkg = pkg[2:]
		}
		// A command that names the packages itself would refuse another choice.
		if slices.ContainsFunc(slices.Concat(program, args), func(word string) bool { return word == "--workspace" || word == "--all" || word == "--manifest-path" }) {
			pkg = nil
		}
		if isNextest {
			pkg = append(pkg, "--no-tests=pass")
		} else if !slices.Contains(slices.Concat(program, args), "--no-fail-fast") {
			pkg = append(pkg, "--no-fail-fast")
		}
		if j.all {
			add(program, pkg, nil)
			continue
		}
		if size(run.filters...) > roomAfter(program, j.Args) {
			run.unfiltered, run.targets = append(run.unfiltered, run.targets...), nil
		}
		run.targets = slices.DeleteFunc(run.targets, func(target string) bool { return slices.Contains(run.unfiltered, target) })
		if len(run.targets) > 0 {
			add(program, slices.Concat(pkg, distinct(run.targets)), distinct(run.filters))
		}
		if len(run.unfiltered) > 0 {
			add(program, slices.Concat(pkg, distinct(run.unfiltered)), nil)
		}
		// nextest runs no doc tests.
		if len(run.docFilters) > 0 && !isNextest && j.exists(run.dir, run.manifest.LibPath()) && (run.manifest.Lib == nil || isOn(run.manifest.Lib.Doctest)) {
			if size(run.docFilters...) > roomAfter(program, j.Args) || slices.Contains(run.docFilters, "") {
				run.docFilters = nil
			}
			add(program, append(pkg, "--doc"), distinct(run.docFilters))
		}
	}
	return commands
}

func isOn(setting *bool) bool { return setting == nil || *setting }

func splitAtDashes(words []string) (before, after []string) {
	if at := slices.Index(words, "--"); at >= 0 {
		return words[:at], words[at+1:]
	}
	return words, nil
}

func (j *job) rustRuns() (runs []*rustRun) {
	byDir := map[string]*rustRun{}
	for _, file := range j.files {
		for dir := range upward(path.Dir(file.Path)) {
			if _, known := byDir[dir]; !known {
				byDir[dir] = nil
				if m := cargo.Parse(j.read(dir, cargo.FileName)); m != nil && m.Package != nil {
					byDir[dir] = &rustRun{dir: dir, manifest: m}
					runs = append(runs, byDir[dir])
				}
			}
			if run := byDir[dir]; run != nil {
				run.add(j, file)
				break
			}
		}
	}
	return runs
}

// add takes a file's tests. A filter matches every name that holds it, so it needs no module's path.
func (run *rustRun) add(j *job, file File) {
	rel := relative(run.dir, file.Path)
	target, flags := run.manifest.TargetOf(rel), []string{"--tests"}
	switch hasLib := j.exists(run.dir, run.manifest.LibPath()); {
	case len(target.Section.RequiredFeatures) > 0:
		// Asking for it by name is an error unless its features are on.
	case target.Name != "":
		flags = []string{"--" + string(target.Kind) + "=" + target.Name}
	case target.Kind == cargo.Source && hasLib && len(run.manifest.Bin) == 0 && !j.exists(run.dir, "src/main.rs"):
		flags = []string{"--lib"}
	case target.Kind == cargo.Source && hasLib:
		flags = []string{"--lib", "--bins"}
	case target.Kind == cargo.Source, target.Kind == cargo.Bin:
		flags = []string{"--bins"}
	}
	if len(file.Tests) == 0 || slices.Contains(file.Tests, "") || !isOn(target.Section.Harness) {
		if run.unfiltered = append(run.unfiltered, flags...); target.Kind == cargo.Source {
			run.docFilters = append(run.docFilters, docFilter(rel))
		}
		return
	}
	for _, title := range file.Tests {
		switch item, isDoc := strings.CutPrefix(title, rust.DocTitle); {
		case !isDoc:
			run.targets, run.filters = append(run.targets, flags...), append(run.filters, title)
		case target.Kind != cargo.Source:
		case item == "self":
			// Documentation that is included goes by the name of its own file.
			run.docFilters = append(run.docFilters, "")
		default:
			run.docFilters = append(run.docFilters, docFilter(item[strings.LastIndexByte(item, ':')+1:]))
		}
	}
}

// docFilter returns none for a name with spaces, at which rustdoc splits its arguments.
func docFilter(name string) string {
	if strings.Contains(name, " ") || windows && strings.Contains(name, "/") {
		return ""
	}
	return name
}

// isCargoRoot reports whether a file is the topmost Cargo.toml, has tests under it,
// and is not left to a command of the settings.
func isCargoRoot(opts Options, dir, name string) bool {
	if name != cargo.FileName {
		return false
	}
	for above := range upward(dir) {
		if above != dir && opts.exists(above, name) {
			return false
		}
	}
	if opts.isLeftToCommand(dir) {
		return false
	}
	for file := range sourceFiles(opts, dir) {
		if path.Ext(file) == ".rs" && ascii.ContainsAny(opts.read(file), "test]", "cfg(test)", "/// ```", "//! ```") {
			return true
		}
	}
	return false
}
