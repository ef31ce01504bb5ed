package runner

import (
	"iter"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"winnow/internal/text"
	"winnow/internal/text/ascii"
)

const windows = runtime.GOOS == "windows"

// relative returns the way from dir to target. Both are relative to the root.
func relative(dir, target string) string {
	if dir == "." {
		return target
	}
	rel, err := filepath.Rel(filepath.FromSlash(dir), filepath.FromSlash(target))
	if err != nil {
		return target
	}
	return filepath.ToSlash(rel)
}

// upward yields dir and each folder above it, ending with the root.
func upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := dir; yield(at) && at != path.Dir(at); at = path.Dir(at) {
		}
	}
}

// under returns target as an absolute path, if it is not one, by way of dir.
func under(dir, target string) string {
	if filepath.IsAbs(target) {
		return target
	}
	joined := filepath.Join(dir, filepath.FromSlash(target))
	if abs, err := filepath.Abs(joined); err == nil {
		return abs
	}
	return joined
}

func (o Options) exists(parts ...string) bool {
	_, err := os.Stat(under(o.Root, path.Join(parts...)))
	return err == nil
}

// read returns a file's text, or "" if there is none.
func (o Options) read(parts ...string) string {
	data, _ := text.ReadFile(under(o.Root, path.Join(parts...)))
	return string(text.Decode(data))
}

// lookPath finds a program in a PATH other than this process's own. Like
// exec.LookPath, it passes over relative entries.
func lookPath(name, pathList string) (string, bool) {
	for _, dir := range filepath.SplitList(pathList) {
		if filepath.IsAbs(dir) {
			if file, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				return file, true
			}
		}
	}
	return "", false
}

func (j *job) onPath(name string) bool {
	_, ok := lookPath(name, j.getenv("PATH"))
	return ok
}

// programName returns "jest" for "node_modules/jest/bin/jest.js", and "" for a
// path such as "test/jest.js", which is in no folder of programs.
func programName(word string) string {
	cut := strings.LastIndexAny(word, `/\`) + 1
	dir, name := word[:cut], word[cut:]
	if dir != "" && !filepath.IsAbs(dir) && !ascii.ContainsAny(dir, "node_modules", "bin", "Scripts") {
		return ""
	}
	switch ext := path.Ext(name); ext {
	case ".js", ".mjs", ".cjs", ".exe", ".cmd":
		return strings.TrimSuffix(name, ext)
	}
	return name
}

// indexProgram returns the index of the first word that is one of the programs,
// and is followed by next unless that is empty. It returns -1 if there is none.
func indexProgram(words []string, next string, programs ...string) int {
	for i, word := range words {
		if slices.Contains(programs, programName(word)) && (next == "" || i+1 < len(words) && words[i+1] == next) {
			return i
		}
	}
	return -1
}
