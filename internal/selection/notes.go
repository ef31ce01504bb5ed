package selection

import (
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
	"winnow/internal/lang/codec"
	"winnow/internal/lang/languages"
	"winnow/internal/storage"
)

// This file keeps the files that go with every edit, a file's note and the journal,
// from selecting tests by chance. Code that names one, or may come upon it, still does.

// isNote reports whether a file is the note beside a file of code.
func isNote(file string) bool {
	code, ok := strings.CutSuffix(file, ".wiki.md")
	return ok && languages.IsAnyCode(code) && !lang.InFixtureFolder(file)
}

// isRecord reports whether a file is one that recording a change writes.
func isRecord(file string) bool {
	_, name, ok := strings.Cut("/"+file, "/"+storage.DefaultName+"/")
	return ok && (name == storage.Health || name == ".gitattributes" || lang.Within(name, storage.Journal)) && !lang.InFixtureFolder(file)
}

// isChance reports whether a string fits a note or a record although its code cannot get there.
// A pattern such as "*.md" leads to neither unless a folder is listed, and a record
// lies where only a search of a whole tree finds it.
func (s *Selection) isChance(reader, text string, how naming, file *dataFile) bool {
	record := isRecord(file.path)
	if !record && !isNote(file.path) || strings.Contains(text, "**") || strings.Contains(text, ".wiki") || strings.Contains(text, storage.DefaultName) {
		return false
	}
	if isPattern := strings.Contains(text, "*") || text == path.Ext(file.path); !isPattern && how != hinted {
		return false
	}
	// A listing near a note reaches it in its own folder. The way to another is a string, which is judged by itself.
	if text == codec.Listing {
		return (record || path.Dir(file.path) != path.Dir(reader)) && s.searchOf(reader) < searchesTree
	}
	needed := searchesFolder
	if record {
		needed = searchesTree
	}
	// A pattern may be handed down through any number of helpers.
	seen := map[string]bool{reader: true}
	for queue := []string{reader}; len(queue) > 0; queue = queue[1:] {
		if s.searchOf(queue[0]) >= needed {
			return false
		}
		if facts := s.ix.Facts(queue[0]); facts != nil {
			for _, imported := range s.ix.Imports(facts) {
				if !seen[imported] {
					seen[imported], queue = true, append(queue, imported)
				}
			}
		}
	}
	return true
}

// A search is how far some code may look for files that it does not name.
type search uint8

const (
	searchesNothing search = iota + 1
	searchesFolder
	searchesTree
)

// searchOf goes by a file's words, in comments too, since facts do not say how deep a listing goes.
func (s *Selection) searchOf(file string) search {
	if known := s.searches[file]; known != 0 {
		return known
	}
	source, _ := s.ix.Tree().Read(file)
	source = strings.ToLower(source)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(source, word) })
	}
	found := searchesNothing
	if has("walk", "rglob", "recurs", "**/", `"**"`, "'**'", "isdir", "is_dir", "ls-files", "ls-tree", `"find"`, "'find'", "find .") {
		found = searchesTree
	} else if has("glob", "listdir", "scandir", "iterdir", "readdir", "opendir") {
		found = searchesFolder
	}
	if s.searches == nil {
		s.searches = map[string]search{}
	}
	s.searches[file] = found
	return found
}
