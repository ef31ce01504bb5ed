// Package toolchain says which interpreter or compiler a test command would use.
//
// It reads files where they tell, and otherwise asks the interpreter once and keeps
// the answer. It starts no package manager, and no program of the work tree.
package toolchain

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"winnow/internal/runner"
	"winnow/internal/text"
)

// An Identity tells interpreters apart.
type Identity struct {
	// Version is spelled as a recorder spells it: "CPython 3.12.1", "node 20.11.0",
	// "go 1.26.8". It is "" if the command does not show it, as in a container.
	Version string
	// Stamp differs if the program, its installed packages, or the variables that
	// steer it or the runner do. Without a Version it covers those that the
	// command would find on this machine, and not what is in a container.
	Stamp string
}

// Options says where commands run.
type Options struct {
	// Root is the work tree, and Storage the folder in which answers are kept.
	Root, Storage string
	// Getenv defaults to os.Getenv.
	Getenv func(string) string
}

// Identify returns the interpreter of a command that runner.Plan made.
func Identify(ctx context.Context, command runner.Command, opts Options) Identity {
	l := newLaunch(ctx, command, opts)
	program := l.locate(l.argv[0])
	l.stamp.files(program)
	version := ""
	switch command.Runner {
	case "go":
		version = l.golang(program)
	case "pytest":
		version = l.python(program)
	case "vitest", "jest", "mocha", "playwright", "node":
		version = l.node(program)
	case "cargo":
		l.rust()
	default:
		l.rust()
		version = l.golang(program) + l.python(program) + l.node(program)
	}
	l.stamp.add(version)
	return Identity{Version: version, Stamp: l.stamp.sum()}
}

// Series returns the part of a version within which code takes the same paths:
// "CPython 3.12", "node 20", "go 1.26".
func Series(version string) string {
	name, number, ok := strings.Cut(version, " ")
	if !ok {
		return version
	}
	if end := strings.IndexFunc(number, func(r rune) bool { return r != '.' && (r < '0' || r > '9') }); end > 0 {
		number = number[:end]
	}
	parts, kept := strings.Split(number, "."), 2
	if name == "node" {
		kept = 1
	}
	return name + " " + strings.Join(parts[:min(kept, len(parts))], ".")
}

// A launch is a command, and what has been found out about it.
type launch struct {
	Options
	ctx context.Context
	// dir is absolute, and argv never empty.
	dir  string
	argv []string
	env  map[string]string
	// path is all of the command's PATH.
	path  []string
	stamp stamp
}

func newLaunch(ctx context.Context, c runner.Command, opts Options) *launch {
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	opts.Root, _ = filepath.Abs(opts.Root)
	l := &launch{Options: opts, ctx: ctx, dir: under(opts.Root, c.Dir), argv: c.Argv, env: map[string]string{}}
	maps.Copy(l.env, c.Env)
	if len(l.argv) > 0 && nameOf(l.argv[0]) == "env" {
		for l.argv = l.argv[1:]; len(l.argv) > 0 && strings.Index(l.argv[0], "=") > 0 && l.argv[0][0] != '-'; l.argv = l.argv[1:] {
			name, value, _ := strings.Cut(l.argv[0], "=")
			l.env[name] = value
		}
	}
	if len(l.argv) == 0 {
		l.argv = []string{""}
	}
	l.path = slices.Concat(c.Path, slices.DeleteFunc(filepath.SplitList(l.getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) }))
	for _, name := range slices.Sorted(maps.Keys(l.env)) {
		l.stamp.add(name, l.env[name])
	}
	l.stamp.add(l.values("TZ LANG LC_ALL LC_CTYPE LD_LIBRARY_PATH LD_PRELOAD DYLD_LIBRARY_PATH")...)
	return l
}

func (l *launch) getenv(name string) string {
	if value, ok := l.env[name]; ok {
		return value
	}
	return l.Getenv(name)
}

func (l *launch) values(names string) (values []string) {
	for name := range strings.FieldsSeq(names) {
		values = append(values, l.getenv(name))
	}
	return values
}

// setting returns the path in a variable, or else one in the home folder.
func (l *launch) setting(name, inHome string) string {
	if value := l.getenv(name); value != "" {
		return under(l.dir, value)
	}
	return l.home(inHome)
}

func (l *launch) home(file string) string {
	return filepath.Join(l.getenv("HOME")+l.getenv("USERPROFILE"), filepath.FromSlash(file))
}

// locate returns the first of the programs that the command would find, or "".
func (l *launch) locate(names ...string) string {
	for _, name := range names {
		if program := runner.Locate(name, l.dir, l.path); program != "" {
			return program
		}
	}
	return ""
}

// nearest returns the path of a name in the command's folder or above, or "".
func (l *launch) nearest(name string) string {
	for dir := range upward(l.dir) {
		if file := filepath.Join(dir, name); exists(file) {
			return file
		}
	}
	return ""
}

// interpreterOf returns the program that runs a script, or "" if it is no script.
func (l *launch) interpreterOf(script string) string {
	line, rest, _ := strings.Cut(head(script), "\n")
	line, ok := strings.CutPrefix(line, "#!")
	// pip writes this where a path has a space, or is too long for the first line.
	if rest, long := strings.CutPrefix(rest, "'''exec' "); ok && long {
		program, _, _ := strings.Cut(rest, ` "$0"`)
		return l.locate(strings.Trim(program, `"'`))
	}
	for word := range strings.FieldsSeq(line) {
		if ok && nameOf(word) != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			return l.locate(word)
		}
	}
	return ""
}

// A stamp gathers what an identity depends on.
type stamp struct{ bytes.Buffer }

func (s *stamp) add(values ...string) {
	for _, value := range values {
		s.WriteString(value)
		s.WriteByte(0)
	}
}

// files adds the path, size and time of each file that exists.
func (s *stamp) files(paths ...string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintf(s, "%s\x00%d %d\x00", path, info.Size(), info.ModTime().UnixNano())
		}
	}
}

// filesAbove adds the files of some names in a folder and all above it.
func (s *stamp) filesAbove(dir, names string) {
	for dir := range upward(dir) {
		for name := range strings.FieldsSeq(names) {
			s.files(filepath.Join(dir, name))
		}
	}
}

func (s *stamp) sum() string { return fmt.Sprintf("%x", xxh3.Hash128(s.Bytes()).Bytes()) }

func upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := dir; yield(at) && at != filepath.Dir(at); at = filepath.Dir(at) {
		}
	}
}

func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, filepath.FromSlash(path))
}

// nameOf returns a program's name without its folder and the endings of Windows.
func nameOf(program string) string {
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(program), ".exe"), ".cmd")
}

// resolved follows links, as far as they lead anywhere.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return target
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// read returns a file's text, or "" if there is none.
func read(path string) string {
	data, _ := text.ReadFile(path)
	return string(text.Decode(data))
}

// head returns the start of a file that may be large.
func head(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data := make([]byte, 2048)
	size, _ := file.Read(data)
	return string(data[:size])
}

// valueOf returns what follows a name and a separator at the start of a line.
func valueOf(text, name, separator string) string {
	for line := range strings.Lines(text) {
		if key, value, _ := strings.Cut(strings.TrimSpace(line), separator); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

// subfolders returns the entries of a folder whose names fit a pattern. Unlike
// filepath.Glob, it takes the folder's own name as it is.
func subfolders(dir, pattern string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if ok, _ := filepath.Match(pattern, entry.Name()); ok {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
