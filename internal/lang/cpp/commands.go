package cpp

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
)

// This file reads compile_commands.json. Its paths are those of some machine, so only their ends are compared.

// A compilation is what a file's command says of its includes.
type compilation struct {
	// folders are searched in order, and forced is included before the file's first line.
	folders, forced []string
}

func (r *resolver) compilation(file string) *compilation {
	if r.commands == nil {
		r.commands = map[string]*compilation{}
		for _, database := range r.tree.Named("compile_commands.json") {
			r.readCommands(database)
		}
	}
	if c := r.commands[file]; c != nil {
		return c
	}
	return &compilation{}
}

func (r *resolver) readCommands(database string) {
	var entries []struct {
		Directory, File, Command string
		Arguments                []string
	}
	if src, _ := r.tree.Read(database); json.Unmarshal([]byte(src), &entries) != nil {
		return
	}
	for _, entry := range entries {
		locate := func(p string) string {
			if p = strings.ReplaceAll(strings.Trim(p, `"`), `\`, "/"); path.IsAbs(p) || strings.Contains(p, ":") {
				return path.Clean(p)
			}
			return path.Join("/", entry.Directory, p)
		}
		c, words := &compilation{}, slices.Concat(entry.Arguments, strings.Fields(entry.Command))
		for at, word := range words {
			switch before := words[max(0, at-1)]; {
			case before == "-include":
				c.forced = append(c.forced, path.Base(locate(word)))
			case before == "-I", before == "-iquote", before == "-isystem":
				c.folders = append(c.folders, locate(word))
			case strings.HasPrefix(word, "-I") && word != "-I":
				c.folders = append(c.folders, locate(word[2:]))
			}
		}
		for _, target := range r.bySuffix(locate(entry.File)) {
			r.commands[target.File] = c
		}
	}
}

// first returns the index of the target that the compiler finds for an include, or -1.
func (c *compilation) first(spec string, targets []lang.Target) int {
	for _, folder := range c.folders {
		best := -1
		for at, target := range targets {
			if strings.HasSuffix(path.Join(folder, spec), "/"+target.File) && (best < 0 || len(target.File) > len(targets[best].File)) {
				best = at
			}
		}
		if best >= 0 {
			return best
		}
	}
	return -1
}
