package resolve

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"winnow/internal/text/tomltext"
)

// A table is a TOML table, an INI file, or one of its sections.
type table = map[string]any

// document returns a settings file, or nil if it is absent or cannot be parsed.
// Without settings every rule falls back to its widest form.
func (r *resolver) document(dir, name string) table {
	file := path.Join(dir, name)
	doc, ok := r.documents[file]
	if ok {
		return doc
	}
	switch src, found := r.tree.Read(file); {
	case !found:
	case path.Ext(name) != ".toml":
		doc = parseINI(src)
	case tomltext.Unmarshal([]byte(src), &doc) != nil:
		doc = nil
	}
	r.documents[file] = doc
	return doc
}

// parseINI reads the dialect of configparser and iniconfig, in which an
// indented line continues a value.
func parseINI(src string) table {
	doc, section, key := table{}, table{}, ""
	for line := range strings.Lines(src) {
		text := strings.TrimSpace(line)
		switch separator := strings.IndexAny(text, "=:"); {
		case text == "" || text[0] == '#' || text[0] == ';':
		case key != "" && (line[0] == ' ' || line[0] == '\t'):
			section[key] = textOf(section[key]) + "\n" + text
		case text[0] == '[':
			name, _, _ := strings.Cut(text[1:], "]")
			section, key = table{}, ""
			doc[name] = section
		case separator > 0:
			key = strings.TrimSpace(text[:separator])
			section[key] = strings.TrimSpace(text[separator+1:])
		}
	}
	return doc
}

// valueAt returns the value at a path of keys, or nil.
func valueAt(value any, keys ...string) any {
	for _, key := range keys {
		value = tableOf(value)[key]
	}
	return value
}

func tableOf(value any) table {
	t, _ := value.(table)
	return t
}

func textOf(value any) string {
	text, _ := value.(string)
	return text
}

func listOf(value any) []any {
	list, _ := value.([]any)
	return list
}

func keysOf(value any) []string { return slices.Sorted(maps.Keys(tableOf(value))) }

// wordsOf returns the strings of a list, or the words of a string. Like Python's
// shlex, it honours quotes and gives no meaning to a shell's other syntax.
func wordsOf(value any) (words []string) {
	for _, item := range listOf(value) {
		if text := textOf(item); text != "" {
			words = append(words, text)
		}
	}
	var word []rune
	var quote rune
	for _, c := range textOf(value) + "\n" {
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 || !unicode.IsSpace(c):
			word = append(word, c)
		case len(word) > 0:
			words, word = append(words, string(word)), word[:0]
		}
	}
	return words
}
