package notes

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"winnow/internal/text"
)

// Suffix follows a file's name in that of its note.
const Suffix = ".wiki.md"

// A Note is the Markdown that says what a file is for.
type Note struct {
	Path, Text string
	// Borrowed is set if only its stem ties it to the file, so that it may be an ordinary document.
	Borrowed bool

	content Content
}

// Note returns a file's note, or nil. The places and their order are wikifier's.
func (f *Folder) Note(file string) (*Note, error) {
	base := path.Base(file)
	stem := strings.TrimSuffix(base, path.Ext(base))
	for _, dir := range []string{path.Dir(file), "docs/wiki", "docs", "wiki", "documentation", ".wiki"} {
		listed := f.markdownIn(dir)
		for i, name := range []string{base + Suffix, base + ".md", stem + Suffix, stem + ".md"} {
			if !listed[name] || path.Join(dir, name) == file {
				continue
			}
			if note, err := f.readNote(path.Join(dir, name)); err != nil {
				return nil, err
			} else if note != nil {
				note.Borrowed = i == 3
				return note, nil
			}
		}
	}
	return nil, nil
}

// readNote returns nil for what is no file of the project.
func (f *Folder) readNote(file string) (*Note, error) {
	abs := filepath.Join(f.dir, file)
	info, err := os.Stat(abs)
	if err != nil || !info.Mode().IsRegular() || !leadsInto(f.dir, abs) {
		return nil, nil
	} else if info.Size() > maxContent {
		return nil, fmt.Errorf("the note %s is larger than %d MB; shorten it", file, maxContent>>20)
	}
	data, err := os.ReadFile(abs)
	if err != nil {
		return nil, fmt.Errorf("read the note %s: %w; make it readable", file, err)
	}
	return &Note{
		Path: file, Text: strings.ToValidUTF8(string(text.Decode(data)), "\uFFFD"),
		content: Content{Exists: true, Hash: sum(normalized(data)), Data: data},
	}, nil
}

// markdownIn lists a folder once, in place of two dozen look-ups for each file.
func (f *Folder) markdownIn(dir string) map[string]bool {
	if known, ok := f.listings.Load(dir); ok {
		return known.(map[string]bool)
	}
	names := map[string]bool{}
	if f.holds(dir) {
		entries, _ := os.ReadDir(filepath.Join(f.dir, dir))
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ".md") {
				names[entry.Name()] = true
			}
		}
	}
	f.listings.Store(dir, names)
	return names
}
