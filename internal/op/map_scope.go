package op

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/storage"
	"winnow/internal/text"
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

	project *project
	// roots and watched are the work tree's names.
	roots, watched []string
	excluded       []string
}

// The lists of paths that wikifier's users keep.
const (
	mapPaths        = "map_paths.txt"
	monitoredPaths  = "monitored_paths.txt"
	excludePatterns = "exclude_patterns.txt"
)

// containerSize is the number of projects from which a folder is taken for their container.
const containerSize = 3

// mapScope reads wikifier's lists of paths.
func (p *project) mapScope() *MapScope {
	s := &MapScope{project: p, MissingDirs: []string{}, ChildProjectSample: []string{}, Warnings: []string{}}
	s.roots, s.watched, s.excluded = s.readPaths(mapPaths), s.readPaths(monitoredPaths), s.readPatterns()
	s.BareDotMonitor = slices.Contains(s.watched, p.scope)
	if len(s.roots) == 0 {
		s.roots = slices.DeleteFunc(slices.Clone(s.watched), func(path string) bool { return !isDir(filepath.Join(p.root, path)) })
	}
	if s.FullTree = len(s.roots) == 0 || slices.Contains(s.roots, p.scope); s.FullTree {
		s.roots, s.Prefixes = []string{p.scope}, []string{}
	} else {
		s.Prefixes = p.relative(s.roots)
	}
	// A repository with many packages is one project, and git says which of its files count.
	if p.repo == nil && !isProject(p.dir) {
		s.countChildren()
	}
	s.OK = len(s.Warnings) == 0
	return s
}

func (s *MapScope) countChildren() {
	const shown = 5
	entries, _ := os.ReadDir(s.project.dir)
	for _, entry := range entries {
		if entry.IsDir() && isProject(filepath.Join(s.project.dir, entry.Name())) {
			s.ChildProjectSample = append(s.ChildProjectSample, entry.Name())
		}
	}
	s.ChildProjectCount, s.ChildProjectSample = len(s.ChildProjectSample), first(s.ChildProjectSample, shown)
	if s.Container = s.ChildProjectCount >= containerSize && s.FullTree; s.Container {
		s.Warnings = append(s.Warnings, s.project.dir+" holds "+Plural(s.ChildProjectCount, "project")+
			" and is none itself; give one of them as the project's root, or name the folders to map in "+mapPaths)
	}
}

// refusal returns the error for a container, or nil.
func (s *MapScope) refusal() error {
	if !s.Container {
		return nil
	}
	return failure(ErrorScope, "%s", s.Warnings[len(s.Warnings)-1])
}

func isProject(dir string) bool {
	marks := []string{".git", "go.mod", "go.work", "package.json", "pyproject.toml", "setup.py", "Cargo.toml", "pom.xml", "build.gradle", "CMakeLists.txt"}
	return slices.ContainsFunc(marks, func(mark string) bool { return exists(filepath.Join(dir, mark)) })
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// readList returns the lines of a list that say something.
func (s *MapScope) readList(name string) (lines []string) {
	for _, dir := range []string{".wikifier", "."} {
		file := filepath.Join(s.project.dir, dir, name)
		// A link could bring lines from outside the project into a reply.
		if info, err := os.Lstat(file); err != nil {
			continue
		} else if !info.Mode().IsRegular() {
			s.Warnings = append(s.Warnings, path.Join(dir, name)+" is not used, since it is a link or a folder; make it a plain file")
			continue
		}
		data, err := text.ReadFile(file)
		if err != nil && !storage.IsAbsent(err) {
			s.Warnings = append(s.Warnings, name+" is not used: "+err.Error())
		}
		if data = text.Typed(data); text.IsBinary(data) {
			s.Warnings = append(s.Warnings, name+" is not used, since it is not text in a known encoding; save it as UTF-8")
			break
		}
		for line := range strings.Lines(string(data)) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				lines = append(lines, line)
			}
		}
		break
	}
	return lines
}

func (s *MapScope) readPaths(list string) (paths []string) {
	for _, given := range s.readList(list) {
		path, err := s.project.inProject(filepath.Join(s.project.dir, strings.ReplaceAll(given, `\`, "/")))
		if filepath.IsAbs(given) {
			path, err = s.project.inProject(given)
		}
		if err == nil {
			paths = append(paths, s.project.realFolder(path))
		}
		if err != nil || !exists(filepath.Join(s.project.root, path)) {
			s.MissingDirs = append(s.MissingDirs, given)
			s.Warnings = append(s.Warnings, list+" names "+given+", which the project does not have; correct or remove that line")
		}
	}
	return paths
}

func (s *MapScope) readPatterns() (patterns []string) {
	for _, given := range s.readList(excludePatterns) {
		if pattern := strings.Trim(strings.TrimPrefix(strings.ReplaceAll(given, `\`, "/"), "./"), "/"); doublestar.ValidatePattern(pattern) {
			patterns = append(patterns, pattern)
		} else {
			s.Warnings = append(s.Warnings, excludePatterns+" has "+given+", whose brackets or braces do not match; correct or remove that line")
		}
	}
	return patterns
}

// mapped returns the work tree's names of the files of code in the scope and under a folder, sorted.
func (s *MapScope) mapped(ix *index.Index, dir string) (paths []string) {
	for file := range ix.Tree().Under(dir) {
		if languages.IsSource(file) && s.has(s.roots, file) {
			paths = append(paths, file)
		}
	}
	return paths
}

// monitored returns those of the other files whose health is tracked, sorted: the
// files that the list names, and the code in its folders.
func (s *MapScope) monitored(ix *index.Index) (paths []string) {
	if len(s.watched) == 0 {
		return nil
	}
	for file := range ix.Tree().Under(s.project.scope) {
		isWatched := slices.Contains(s.watched, file) || languages.IsAnyCode(file) && s.has(s.watched, file)
		if isMapped := languages.IsSource(file) && s.has(s.roots, file); isWatched && !isMapped {
			paths = append(paths, file)
		}
	}
	return paths
}

// has reports whether a file lies under one of some paths, and is not excluded.
func (s *MapScope) has(roots []string, file string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return lang.Within(file, root) && !isVendored(file, root) }) && !s.excludes(file)
}

// excludes matches each pattern with the file and the folders above it, by path and by name.
func (s *MapScope) excludes(file string) bool {
	for _, pattern := range s.excluded {
		for part := s.project.shown(file); part != "." && part != ".."; part = path.Dir(part) {
			// A name such as [id].tsx is meant as it stands.
			if name := path.Base(part); pattern == part || pattern == name || doublestar.MatchUnvalidated(pattern, part) || doublestar.MatchUnvalidated(pattern, name) {
				return true
			}
		}
	}
	return false
}
