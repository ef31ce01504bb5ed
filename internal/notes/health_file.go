package notes

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"winnow/internal/text"
)

// This file holds the text of the health file, which is laid out for git. A row
// is one line, so a merge never blends two. Blank lines keep the edits of
// neighbours apart. Every row ends with a comma, which the last member, "", allows:
// so adding a row changes no other, and any union of lines is still JSON.

const healthVersion = 2

func (h *Health) encode() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "{\n  \"version\": %d,\n", healthVersion)
	for _, name := range slices.Sorted(maps.Keys(h.unknown)) {
		fmt.Fprintf(&out, "  %s: %s,\n", compact(name), compact(h.unknown[name]))
	}
	out.WriteString("  \"entries\": {\n\n")
	for _, file := range slices.Sorted(maps.Keys(h.rows)) {
		row := h.rows[file]
		fields := compact(row)
		if len(row.unknown) > 0 {
			fields = slices.Concat(fields[:len(fields)-1], []byte(","), compact(row.unknown)[1:])
		}
		fmt.Fprintf(&out, "    %s: %s,\n\n", compact(file), fields)
	}
	out.WriteString("    \"\": {}\n  }\n}\n")
	return out.Bytes()
}

func compact(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Strings, and JSON that was read, always encode.
	return bytes.TrimSpace(out.Bytes())
}

// A healthFile is what can be read of winnow's health file, or of wikifier's.
type healthFile struct {
	name     string
	data     []byte
	rows     map[string]Row
	unknown  map[string]json.RawMessage
	problems []*Problem
}

const mendHealth = "mend it, or restore the file from git. It was left as it is"

func decodeHealth(name string, data []byte) *healthFile {
	f := &healthFile{name: name, data: text.Decode(data), rows: map[string]Row{}, unknown: map[string]json.RawMessage{}}
	if !json.Valid(f.data) {
		f.reportSyntax()
		return f
	}
	top, ok := members(f.data, 0)
	if !ok {
		f.report(0, "it is not a JSON object", mendHealth)
		return f
	}
	var rows []member
	hasEntries := false
	for _, m := range top {
		switch m.name {
		case "version":
			var version float64
			if json.Unmarshal(m.value, &version) != nil {
				f.report(m.offset, "the version is not a number", mendHealth)
			} else if version > healthVersion {
				f.report(m.offset, fmt.Sprintf("it is of version %v, and this winnow knows only %d", version, healthVersion), "upgrade winnow. It was left as it is")
				return f
			}
		case "entries":
			more, ok := members(m.value, m.offset)
			if rows, hasEntries = append(rows, more...), true; !ok {
				f.report(m.offset, `"entries" is not an object`, mendHealth)
			}
		default:
			f.unknown[m.name] = m.value
		}
	}
	if !hasEntries {
		f.report(0, `it has no "entries"`, mendHealth)
	}
	for _, m := range rows {
		if m.name == "" && string(m.value) == "{}" {
			continue
		}
		row, err := decodeRow(m.value)
		f.add(m.offset, m.name, row, err)
	}
	return f
}

// add keeps the newer of two rows for one file, as a merge leaves them.
func (f *healthFile) add(offset int, file string, row Row, err error) {
	if err == nil && !isProjectPath(path.Clean(file)) {
		err = errors.New("the path is not that of a file in the project")
	} else if _, ok := parseStamp(row.Updated); err == nil && !ok && row.Updated != "" {
		err = fmt.Errorf("%.40q is not a time such as 2026-01-02T03:04:05Z", row.Updated)
	}
	if err != nil {
		f.report(offset, fmt.Sprintf("in the row of %.200q, %v", file, err), mendHealth)
	} else if old, ok := f.rows[path.Clean(file)]; !ok || !old.isNewer(row) {
		f.rows[path.Clean(file)] = row
	}
}

func isProjectPath(file string) bool {
	return file != "." && file == path.Clean(file) && filepath.IsLocal(filepath.FromSlash(file))
}

func decodeRow(data []byte) (row Row, err error) {
	if json.Unmarshal(data, &row.unknown) != nil || row.unknown == nil {
		return row, errors.New("the value is not an object")
	}
	var symbols any
	for _, field := range []struct {
		name  string
		value any
	}{
		{"status", &row.Status}, {"last_updated", &row.Updated}, {"reason", &row.Reason}, {"verification", &row.Verification},
		{"source_content_hash", &row.Hash}, {"public_symbols", &symbols}, {"wiki_hash", &row.NoteHash}, {"was", &row.Was},
	} {
		if raw, ok := row.unknown[field.name]; ok && json.Unmarshal(raw, field.value) != nil {
			return row, fmt.Errorf("%s cannot be %.60s", field.name, raw)
		}
		delete(row.unknown, field.name)
	}
	// A file's time differs in every checkout.
	delete(row.unknown, "source_mtime_ns")
	switch symbols := symbols.(type) {
	case nil:
	case string:
		row.Symbols = append([]string{}, strings.Fields(symbols)...)
	default:
		if json.Unmarshal(compact(symbols), &row.Symbols) != nil {
			return row, errors.New("public_symbols is not a list of names")
		}
	}
	if row.Status, err = parseStatus(string(row.Status)); err == nil && row.Was != nil {
		row.Was.Status, err = parseStatus(string(row.Was.Status))
	}
	return row, err
}

// parseStatus takes a status by its word or by its sign alone, as people type it.
func parseStatus(given string) (Status, error) {
	words := strings.Fields(given)
	for _, status := range []Status{Green, Yellow, Red} {
		sign, word, _ := strings.Cut(string(status), " ")
		if len(words) == 1 && words[0] == sign || len(words) > 0 && len(words) <= 2 && strings.EqualFold(words[len(words)-1], word) {
			return status, nil
		}
	}
	return "", fmt.Errorf("the status %.40q is not green, yellow or red", given)
}

// A member is a field of a JSON object, with where its value starts in the file.
type member struct {
	name   string
	value  json.RawMessage
	offset int
}

// members lists those of valid JSON that starts at an offset, repeated names too.
func members(data []byte, offset int) (all []member, isObject bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return nil, false
	}
	for decoder.More() {
		var m member
		name, _ := decoder.Token()
		if m.name, _ = name.(string); decoder.Decode(&m.value) != nil {
			return nil, false
		}
		m.offset = offset + int(decoder.InputOffset()) - len(m.value)
		all = append(all, m)
	}
	return all, true
}

func (f *healthFile) reportSyntax() {
	offset := 0
	for line := range strings.Lines(string(f.data)) {
		if isConflictMarker(strings.TrimSpace(line)) {
			f.report(offset, "it has a merge conflict", "delete the marker lines and keep the rows of both sides, of which the newer will count. It was left as it is")
			return
		}
		offset += len(line)
	}
	err := json.Unmarshal(f.data, new(any))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = max(0, int(syntax.Offset)-1)
	}
	f.report(offset, fmt.Sprintf("it is not JSON: %v", err), mendHealth)
}

func (f *healthFile) report(offset int, what, next string) {
	f.problems = append(f.problems, &Problem{f.name, 1 + bytes.Count(f.data[:offset], []byte("\n")), what, next})
}
