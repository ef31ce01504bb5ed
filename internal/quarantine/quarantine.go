// Package quarantine reads and edits the list of flakes that a team has agreed
// not to fail its build for.
//
// An entry covers one test, only for the errors that it lists, and only until
// its date. Editing keeps the rest of the file, comments included, as it is.
package quarantine

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"winnow/internal/storage"
	"winnow/internal/text"
	"winnow/internal/text/tomltext"
)

// FileName is the name of the list in the storage folder.
const FileName = "quarantine.toml"

// An Entry lets one test fail.
type Entry struct {
	// Name is FILE::NAME. It stands for the test's parameters and subtests too.
	Name string `toml:"name"`
	// Errors holds the kinds of error that are covered.
	Errors []string `toml:"errors"`
	// Until is the last day that is covered, in UTC.
	Until  toml.LocalDate `toml:"until"`
	Reason string         `toml:"reason,omitempty"`
}

// IsExpired reports whether the entry's last day is over.
func (e *Entry) IsExpired(now time.Time) bool {
	return !now.Before(e.Until.AsTime(time.UTC).AddDate(0, 0, 1))
}

// Names reports whether the entry is about a test, given as FILE::NAME.
func (e *Entry) Names(test string) bool {
	rest, ok := strings.CutPrefix(test, e.Name)
	return ok && (rest == "" || rest[0] == '[' || rest[0] == '/' && strings.Contains(e.Name, ".go::") || strings.HasPrefix(rest, " ["))
}

// A List is the content of the file.
type List struct {
	Entries []Entry `toml:"test"`

	path string
	// head and blocks are its text: what comes before the entries, and then each.
	head   string
	blocks []string
}

const header = `# These tests still run, but do not fail the build while they fail with one of
# their listed errors, until their date. Edit with ` + "`winnow quarantine`" + `.
`

// Load reads the list in a folder. An absent file is an empty list.
func Load(dir string) (*List, error) {
	list := &List{path: filepath.Join(dir, FileName), head: header}
	data, err := text.ReadFile(list.path)
	if errors.Is(err, fs.ErrNotExist) || err != nil && !isFolder(dir) {
		return list, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%w; restore it from git, or remove it", err)
	}
	data = text.Decode(data)
	if err := tomltext.Check(data); err != nil {
		return nil, list.mistake(err)
	}
	if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(list); err != nil {
		return nil, list.mistake(err)
	}
	for i, entry := range list.Entries {
		if entry.Name == "" || len(entry.Errors) == 0 || entry.Until == (toml.LocalDate{}) {
			return nil, fmt.Errorf("%s: [[test]] number %d lacks a name, errors or an until date; complete it, or remove it", list.path, i+1)
		}
	}
	list.split(string(data))
	return list, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (l *List) mistake(err error) error {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		err, message = &unknown.Errors[0], fmt.Sprintf("unknown key %.100q", strings.Join(unknown.Errors[0].Key(), "."))
	}
	place := l.path
	if decode, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decode.Position()
		place += fmt.Sprint(":", line)
	}
	return fmt.Errorf("%s: %s; each [[test]] takes name, errors, until (such as 2030-01-31) and reason", place, message)
}

// split cuts the text before each entry and the comment right above it.
func (l *List) split(content string) {
	parts, comment := []string{""}, ""
	for line := range strings.Lines(content + "\n") {
		switch bare := strings.Join(strings.Fields(line), ""); {
		case strings.HasPrefix(bare, "#"):
			comment += line
		case strings.HasPrefix(bare, "[[test]]"):
			parts, comment = append(parts, comment+line), ""
		default:
			parts[len(parts)-1], comment = parts[len(parts)-1]+comment+line, ""
		}
	}
	parts[len(parts)-1] += comment
	if l.head, l.blocks = parts[0], parts[1:]; len(l.blocks) != len(l.Entries) {
		// The entries are written in some other way, such as an inline array.
		l.head, l.blocks = header, nil
		for _, entry := range l.Entries {
			l.blocks = append(l.blocks, block(entry))
		}
	}
}

func block(entry Entry) string {
	data, _ := toml.Marshal(List{Entries: []Entry{entry}})
	return string(data)
}

// Path returns where the list is kept.
func (l *List) Path() string { return l.path }

// Set adds an entry in the order of the names, so that two branches' additions
// seldom conflict. It replaces one that has the same name, under the same comment.
func (l *List) Set(entry Entry) {
	comment := ""
	if at := slices.IndexFunc(l.Entries, func(e Entry) bool { return e.Name == entry.Name }); at >= 0 {
		for line := range strings.Lines(l.blocks[at]) {
			if strings.HasPrefix(strings.TrimSpace(line), "#") {
				comment += line
			}
		}
	}
	l.Remove(entry.Name)
	at := slices.IndexFunc(l.Entries, func(e Entry) bool { return e.Name > entry.Name })
	if at < 0 {
		at = len(l.Entries)
	}
	l.Entries, l.blocks = slices.Insert(l.Entries, at, entry), slices.Insert(l.blocks, at, comment+block(entry))
}

// Remove takes out the entries that have a name.
func (l *List) Remove(name string) {
	for i := len(l.Entries) - 1; i >= 0; i-- {
		if l.Entries[i].Name == name {
			l.Entries, l.blocks = slices.Delete(l.Entries, i, i+1), slices.Delete(l.blocks, i, i+1)
		}
	}
}

// Save writes the list, whole or not at all.
func (l *List) Save() error {
	var parts []string
	for _, part := range append([]string{l.head}, l.blocks...) {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part+"\n")
		}
	}
	if err := storage.Prepare(filepath.Dir(l.path)); err != nil {
		return err
	}
	return storage.WriteFile(l.path, []byte(strings.Join(parts, "\n")))
}
