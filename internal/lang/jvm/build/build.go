// Package build reads the layout of Maven and Gradle builds. It runs neither, so
// any profile or condition may hold.
package build

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
)

// The tools, by the names of their runners.
const (
	Maven  = "maven"
	Gradle = "gradle"
)

// A Reader returns the text of a file, and whether there is one.
type Reader func(file string) (string, bool)

func (read Reader) first(dir string, names ...string) (string, bool) {
	for _, name := range names {
		if src, ok := read(path.Join(dir, name)); ok {
			return src, true
		}
	}
	return "", false
}

// Script returns a folder's Gradle script.
func (read Reader) Script(dir string) (string, bool) {
	return read.first(dir, "build.gradle", "build.gradle.kts", path.Base(dir)+".gradle", path.Base(dir)+".gradle.kts")
}

// Settings returns the script that makes a folder the root of a Gradle build.
func (read Reader) Settings(dir string) (string, bool) {
	return read.first(dir, "settings.gradle", "settings.gradle.kts")
}

// A Module is a folder that is built as one. Its Tool is empty if none is known.
type Module struct {
	// Root is the folder in which the build starts.
	Tool, Dir, Root string
}

// ModuleOf returns the module that holds a folder.
func (read Reader) ModuleOf(dir string) Module {
	sources, _ := SourceSet(dir + "/")
	for above := range lang.Upward(dir) {
		_, hasPom := read(path.Join(above, PomName))
		_, hasScript := read.Script(above)
		_, isRoot := read.Settings(above)
		if !hasPom && !hasScript && !isRoot && above != sources {
			continue
		}
		// A Gradle project needs no script of its own.
		root, hasRoot := read.gradleRoot(above)
		_, hasWrapper := read(path.Join(root, "gradlew"))
		switch {
		case hasPom && (!hasScript || !hasWrapper):
			return Module{Maven, above, read.mavenRoot(above)}
		case hasScript || hasRoot:
			return Module{Gradle, above, root}
		}
	}
	return Module{Dir: ".", Root: "."}
}

func (read Reader) gradleRoot(dir string) (string, bool) {
	for above := range lang.Upward(dir) {
		if _, ok := read.Settings(above); ok {
			return above, true
		}
	}
	return dir, false
}

// mavenRoot returns the topmost folder whose build always includes a module.
func (read Reader) mavenRoot(dir string) string {
	for above := range lang.Upward(dir) {
		lists := func(module string) bool { return path.Join(above, strings.TrimSuffix(module, PomName)) == dir }
		if above != dir && slices.ContainsFunc(Elements(Without(read.Pom(above), "profiles"), "module"), lists) {
			dir = above
		}
	}
	return dir
}

// SourceSet returns, for a path such as "a/src/test/java/B.java", the folder before "src" and the name after it.
func SourceSet(file string) (dir, set string) {
	parts := strings.Split(file, "/")
	for at := 0; at+3 < len(parts); at++ {
		if parts[at] == "src" && isSourceFolder(parts[at+2]) {
			return path.Join(append([]string{"."}, parts[:at]...)...), parts[at+1]
		}
	}
	return "", ""
}

var isSourceFolder = lang.Words(`groovy java kotlin resources scala`)
