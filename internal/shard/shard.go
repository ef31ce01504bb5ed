// Package shard divides a project into named parts by the starts of its paths.
// A shard is a view of the one index: nothing is stored for it, and no
// selection stops at its border.
package shard

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"winnow/internal/git"
	"winnow/internal/lang"
)

// Unassigned names the shard of the files that no prefix holds.
const Unassigned = "_unassigned"

// A Part is a prefix, and the shard that it belongs to. A shard may have several.
type Part struct{ Name, Prefix string }

// A Set holds a project's parts, with the longest prefix first. It is empty if
// the project has no shards.
type Set []Part

// Parse reads entries of the forms PREFIX, NAME:PREFIX and DIR/*, for the
// project in dir. A shard with no name of its own is named by its prefix.
func Parse(entries []string, dir string) (Set, error) {
	var exact, expanded Set
	for _, entry := range entries {
		part, each, err := parseEntry(entry)
		if err != nil {
			return nil, fmt.Errorf("the shard %.100q %w", entry, err)
		}
		if each {
			expanded = append(expanded, part.expand(dir)...)
			continue
		}
		if at := slices.IndexFunc(exact, func(p Part) bool { return p.Prefix == part.Prefix && p != part }); at >= 0 {
			return nil, fmt.Errorf("the shards %s and %s both have %s; remove one", exact[at].Name, part.Name, part.Prefix)
		}
		exact = append(exact, part)
	}
	// An entry for one folder stands before a DIR/* that has it too.
	set := append(exact, expanded...)
	slices.SortStableFunc(set, func(a, b Part) int {
		return cmp.Or(len(strings.TrimPrefix(b.Prefix+"/", "./"))-len(strings.TrimPrefix(a.Prefix+"/", "./")), strings.Compare(a.Prefix, b.Prefix))
	})
	return slices.CompactFunc(set, func(a, b Part) bool { return a.Prefix == b.Prefix }), nil
}

// parseEntry sets each for a DIR/*, whose part is then that of DIR.
func parseEntry(entry string) (part Part, each bool, err error) {
	name, prefix, named := strings.Cut(strings.ReplaceAll(entry, `\`, "/"), ":")
	if !named {
		prefix = name
	}
	name, prefix = strings.TrimSpace(name), strings.TrimSpace(prefix)
	clean := path.Clean(prefix)
	if each = path.Base(clean) == "*"; each {
		clean = path.Dir(clean)
	}
	if !named {
		name = clean
	}
	switch {
	case name == "" || prefix == "":
		err = errors.New("lacks its name or its prefix; write PREFIX, NAME:PREFIX or DIR/*")
	case path.IsAbs(clean) || lang.Within(clean, ".."):
		err = errors.New("leaves the project; write a path relative to the project's root")
	case strings.ContainsAny(clean, "*?"):
		err = errors.New("is a glob; write a folder, or DIR/* for each folder in DIR")
	case name == Unassigned:
		err = errors.New("has the name of the files outside all shards; choose another, as in NAME:PREFIX")
	}
	return Part{name, clean}, each, err
}

// expand returns a part for each folder in this one that may hold a project's code.
func (p Part) expand(dir string) (parts []Part) {
	parent := filepath.Join(dir, filepath.FromSlash(p.Prefix))
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && name[0] != '.' && name != Unassigned && !git.WalkSkips(filepath.Join(parent, name)) {
			parts = append(parts, Part{path.Join(p.Name, name), path.Join(p.Prefix, name)})
		}
	}
	return parts
}

// Of returns the shard of a path in the project.
func (s Set) Of(file string) string {
	for _, part := range s {
		if lang.Within(file, part.Prefix) {
			return part.Name
		}
	}
	return Unassigned
}

// Names returns the shards' names, sorted, and then Unassigned. It is empty,
// and not nil, if there are no shards.
func (s Set) Names() []string {
	names := []string{}
	for _, part := range s {
		names = append(names, part.Name)
	}
	if slices.Sort(names); len(names) > 0 {
		names = append(slices.Compact(names), Unassigned)
	}
	return names
}

// Find returns the shard that a user means: the one of that name, or else the
// only one whose name ends in that folder.
func (s Set) Find(given string) (name string, ok bool) {
	names, given := s.Names(), path.Clean(given)
	if slices.Contains(names, given) {
		return given, true
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return path.Base(name) != given }); len(names) == 1 {
		return names[0], true
	}
	return "", false
}
