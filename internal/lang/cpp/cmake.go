package cpp

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
)

// This file reads CMake's lists. Conditions are not evaluated, and a variable stands for every value that its file sets.

// ListName is the name of CMake's build files.
const ListName = "CMakeLists.txt"

// A listFile holds the arguments of a folder's commands, by command.
type listFile struct {
	commands  map[string][][]string
	variables map[string][]string
}

// list returns nil for a folder that has none.
func (r *resolver) list(dir string) *listFile {
	list, ok := r.lists[dir]
	if file := path.Join(dir, ListName); !ok && r.tree.IsFile(file) {
		src, _ := r.tree.Read(file)
		list = parseList(src)
	}
	r.lists[dir] = list
	return list
}

func parseList(src string) *listFile {
	list := &listFile{commands: map[string][][]string{}, variables: map[string][]string{}}
	var name string
	var arguments []string
	for depth := 0; src != ""; {
		length := 1
		switch c := src[0]; {
		case c <= ' ':
		case c == '#':
			length = strings.IndexByte(src+"\n", '\n')
		case c == '(':
			depth++
		case c == ')':
			if depth = max(0, depth-1); depth == 0 {
				list.add(name, arguments)
				arguments = nil
			}
		case c == '"':
			length = min(len(src), endOf(src, '"')+1)
			arguments = append(arguments, strings.Trim(src[:length], `"`))
		default:
			if length = strings.IndexAny(src, " \t\r\n()"); length < 0 {
				length = len(src)
			}
			if depth == 0 {
				name = strings.ToLower(src[:length])
			} else {
				arguments = append(arguments, src[:length])
			}
		}
		src = src[length:]
	}
	return list
}

func (l *listFile) add(name string, arguments []string) {
	if name == "list" && len(arguments) > 0 && arguments[0] == "APPEND" || name == "file" && len(arguments) > 0 && strings.HasPrefix(arguments[0], "GLOB") {
		name, arguments = "set", arguments[1:]
	}
	if len(arguments) == 0 {
		return
	}
	if l.commands[name] = append(l.commands[name], arguments); name == "set" || name == "foreach" {
		l.variables[arguments[0]] = append(l.variables[arguments[0]], arguments[1:]...)
	}
}

// maxExpansions bounds the variables that are followed from one argument, and the values that they give.
const maxExpansions = 1000

// expand returns the values that some arguments may have, with "*" for the variables that are not known.
func (l *listFile) expand(arguments []string) (values []string) {
	queue := slices.Clone(arguments)
	for steps := 0; len(queue) > 0; queue, steps = queue[1:], steps+1 {
		before, rest, _ := strings.Cut(queue[0], "${")
		name, after, ok := strings.Cut(rest, "}")
		switch {
		case !ok:
			values = append(values, queue[0])
		case len(l.variables[name]) == 0 || steps+len(queue) > maxExpansions:
			queue = append(queue, before+"*"+after)
		default:
			for _, value := range l.variables[name] {
				queue = append(queue, before+value+after)
			}
		}
	}
	return values
}

// names reports whether one of some arguments may be a file, by its last element.
func (l *listFile) names(arguments []string, file string) bool {
	return slices.ContainsFunc(l.expand(arguments), func(value string) bool {
		name := path.Base(value)
		return strings.Trim(name, "*") != "" && lang.Match(name, path.Base(file))
	})
}

// registration reports whether CMake may build a file, and whether add_test surely runs a program that is built from it.
func (r *resolver) registration(file string) (isBuilt, isRun bool) {
	var targets []string
	for dir := range lang.Upward(path.Dir(file)) {
		if list := r.list(dir); list != nil {
			isBuilt = true
			for _, arguments := range slices.Concat(list.commands["add_executable"], list.commands["target_sources"]) {
				if list.names(arguments[1:], file) {
					targets = append(targets, list.expand(arguments[:1])...)
				}
			}
		}
	}
	if len(targets) == 0 {
		return isBuilt, false
	}
	for _, other := range r.tree.Named(ListName) {
		list := r.list(path.Dir(other))
		for _, arguments := range list.commands["add_test"] {
			for _, value := range list.expand(arguments[1:]) {
				value = strings.TrimSuffix(path.Base(value), ">")
				// A name that is wholly computed can only be matched within the lists above the file.
				if value = value[strings.LastIndexByte(value, ':')+1:]; slices.Contains(targets, value) && (value != "*" || lang.Within(file, path.Dir(other))) {
					return true, true
				}
			}
		}
	}
	return true, false
}

// isBuildInput reports whether the build, or the command of a test, names a file that is not C or C++.
func (r *resolver) isBuildInput(file string) bool {
	for _, other := range r.tree.Named(ListName) {
		if lang.InFixtureFolder(other) {
			continue
		}
		list := r.list(path.Dir(other))
		for _, name := range []string{"add_custom_command", "add_executable", "add_library", "add_test", "configure_file", "execute_process", "target_sources"} {
			if slices.ContainsFunc(list.commands[name], func(arguments []string) bool { return list.names(arguments, file) }) {
				return true
			}
		}
		if slices.ContainsFunc(list.commands["file"], func(arguments []string) bool {
			return (arguments[0] == "READ" || arguments[0] == "STRINGS") && list.names(arguments, file)
		}) {
			return true
		}
	}
	return false
}
