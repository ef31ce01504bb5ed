package jvm

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/flat"
	"winnow/internal/lang/jvm/build"
	"winnow/internal/text/ascii"
)

// This file says which modules use which.

func unit(dir string, isTests bool) string {
	name := "the module " + dir
	if dir == "." {
		name = "the module at the root"
	}
	if isTests {
		return "the tests of " + name
	}
	return name
}

// needs returns the units that are on the class path with a module's own code or tests.
func (r *resolver) needs(m build.Module, isTests bool) []string {
	own := unit(m.Dir, isTests)
	if _, ok := r.needed[own]; !ok {
		script, _ := r.read.Script(m.Dir)
		sharesTests := isTests && ascii.ContainsAny(r.read.Pom(m.Dir)+script, "test-jar", ">tests<", ".output", "testArtifacts", "onfiguration")
		var units []string
		for _, dir := range flat.Closure([]string{m.Dir}, r.uses) {
			if units = append(units, unit(dir, false)); sharesTests {
				units = append(units, unit(dir, true))
			}
		}
		r.needed[own] = slices.DeleteFunc(units, func(other string) bool { return other == own })
	}
	return r.needed[own]
}

// uses returns the folders of the modules that one names.
func (r *resolver) uses(dir string) []string {
	if _, ok := r.used[dir]; !ok {
		switch m := r.moduleOf(dir); m.Tool {
		case build.Maven:
			r.used[dir] = r.mavenUses(dir)
		case build.Gradle:
			r.used[dir] = r.gradleUses(m)
		}
	}
	return r.used[dir]
}

// mavenUses counts every artifact that a module names, so also its parent, its plugins and its annotation processors.
func (r *resolver) mavenUses(dir string) (dirs []string) {
	if r.artifacts == nil {
		r.artifacts = map[string][]string{}
		for _, file := range r.tree.Named(build.PomName) {
			ids := build.Elements(build.Without(r.read.Pom(path.Dir(file)), "parent", "dependencies", "build", "profiles"), "artifactId")
			if len(ids) > 0 {
				id := lang.StarPlaceholders(strings.ReplaceAll(ids[0], "$", ""))
				r.artifacts[id] = append(r.artifacts[id], path.Dir(file))
			}
		}
	}
	for _, id := range build.Elements(build.Without(r.read.Pom(dir), "dependencyManagement", "exclusions"), "artifactId") {
		id = lang.StarPlaceholders(strings.ReplaceAll(id, "$", ""))
		for known, folders := range r.artifacts {
			if lang.Match(id, known) || lang.Match(known, id) {
				dirs = append(dirs, folders...)
			}
		}
	}
	return dirs
}

var projectMention = flat.Pattern(`\bproject\s*\(\s*(?:path\s*[:=]\s*)?(?:["']([\w:.-]+)["'])?|\bprojects\.([\w.]+)`)

// gradleUses also counts what the scripts above a project, and shared plugins, may add to it.
func (r *resolver) gradleUses(m build.Module) (dirs []string) {
	scripts := r.sharedScripts(m.Root)
	for dir := range lang.Upward(m.Dir) {
		if script, _ := r.read.Script(dir); dir == m.Dir || ascii.ContainsAny(script, "subprojects", "allprojects", "configure(", "project(") {
			scripts += script
		}
	}
	all := r.gradleProjects()
	if settings, _ := r.read.Settings(m.Root); strings.Contains(settings, "includeBuild") {
		dirs = slices.DeleteFunc(slices.Clone(all), func(dir string) bool { return r.moduleOf(dir).Root == m.Root })
	}
	plain := strings.NewReplacer("-", "", "_", "", ".", "", ":", "", "/", "")
	for _, match := range projectMention().FindAllStringSubmatch(scripts, -1) {
		name := strings.ToLower(plain.Replace(match[1] + match[2]))
		found := slices.DeleteFunc(slices.Clone(all), func(dir string) bool { return !strings.HasSuffix(strings.ToLower(plain.Replace(dir)), name) })
		if match[1] == ":" {
			found = []string{m.Root}
		} else if len(found) == 0 {
			return all
		}
		dirs = append(dirs, found...)
	}
	return dirs
}

func (r *resolver) sharedScripts(root string) string {
	if _, ok := r.shared[root]; !ok {
		var all strings.Builder
		for _, dir := range []string{"build-logic", "buildSrc", "gradle"} {
			for file := range r.tree.Under(path.Join(root, dir)) {
				if isScript(file) || claim(file) == lang.Source {
					src, _ := r.read(file)
					all.WriteString(src)
				}
			}
		}
		r.shared[root] = all.String()
	}
	return r.shared[root]
}

// gradleProjects returns the folders that have a "src" in them.
func (r *resolver) gradleProjects() []string {
	if r.projects == nil {
		r.projects = []string{}
		for queue := []string{"."}; len(queue) > 0; queue = queue[1:] {
			files, dirs := r.tree.List(queue[0])
			if slices.Contains(dirs, "src") || slices.ContainsFunc(files, isScript) {
				r.projects = append(r.projects, queue[0])
			}
			for _, dir := range dirs {
				if dir != "src" {
					queue = append(queue, path.Join(queue[0], dir))
				}
			}
		}
	}
	return r.projects
}

func isScript(file string) bool {
	return strings.HasSuffix(file, ".gradle") || strings.HasSuffix(file, ".gradle.kts")
}
