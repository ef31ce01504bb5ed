package flat

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"winnow/internal/lang"
)

// ResolveBase answers an import of kind Base. The base counts as the project's if a file
// with one of some extensions is named after it.
func ResolveBase(tree lang.Tree, base string, extensions ...string) (resolved lang.Resolution) {
	for _, extension := range extensions {
		if files := tree.Named(base + extension); len(files) > 0 {
			resolved.Targets = []lang.Target{{File: files[0], Spare: true}}
		}
	}
	return resolved
}

// Nearest returns the closest folder, from dir upwards, with a file that fits, and that file's path.
func Nearest(tree lang.Tree, dir string, fits func(name string) bool) (folder, file string, ok bool) {
	for folder = range lang.Upward(dir) {
		files, _ := tree.List(folder)
		if at := slices.IndexFunc(files, fits); at >= 0 {
			return folder, path.Join(folder, files[at]), true
		}
	}
	return ".", "", false
}

// Closure returns some names and all that they lead to, sorted.
func Closure(start []string, next func(name string) []string) []string {
	all, seen := []string{}, map[string]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !seen[name] {
			seen[name], all, queue = true, append(all, name), append(queue, next(name)...)
		}
	}
	slices.Sort(all)
	return all
}

// Claims returns a Language's Claim for the files with one of some extensions, given with spaces between.
func Claims(extensions string) func(string) lang.Claim {
	has := lang.Words(extensions)
	return func(file string) lang.Claim {
		if has(path.Ext(file)) {
			return lang.Source
		}
		return lang.NotMine
	}
}

// Public is a Language's Public for an extractor that marks symbols as Exported.
func Public(f *lang.File) (names []string) {
	for _, symbol := range f.Symbols {
		if symbol.Flags&lang.Exported != 0 && symbol.Flags&lang.Test == 0 {
			names = append(names, symbol.Name[strings.LastIndexByte(symbol.Name, '.')+1:])
		}
	}
	return names
}

// Pattern returns a regular expression that is compiled when it is first used.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
