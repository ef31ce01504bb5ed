package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A document remembers the first mistake found in it, so that reading can go
// on without a check at every step.
type document struct {
	file string
	data []byte
	err  *Error
}

// A table is the index'th [[name]] of a document, or its top level.
type table struct {
	doc    *document
	name   string
	index  int
	values map[string]any
	// single is set for a [name], of which there is only one, and flat for the
	// top level of a file that has no tables.
	single, flat bool
}

func (t table) has(key string) bool {
	_, ok := t.values[key]
	return ok
}

func (t table) text(key string) string {
	s, ok := t.values[key].(string)
	if !ok && t.has(key) {
		t.fail(key, "%s must be a string; put one value in quotes", key)
	}
	return s
}

// list reads an array of strings, or a single string.
func (t table) list(key string) []string {
	if !t.has(key) {
		return nil
	}
	items, ok := t.values[key].([]any)
	if !ok {
		items = []any{t.values[key]}
	}
	if len(items) == 0 {
		t.fail(key, "%s is empty; add an entry, or remove it", key)
	}
	list := make([]string, len(items))
	for i, item := range items {
		if list[i], ok = item.(string); !ok {
			t.fail(key, "%s must be a string or an array of strings; put each entry in quotes", key)
		}
	}
	return list
}

// maxCount keeps a number of days within what a date can hold.
const maxCount = 1_000_000

func (t table) count(key string) int {
	n, _ := t.values[key].(int64)
	if t.has(key) && (n < 1 || n > maxCount) {
		t.fail(key, "%s must be a whole number from 1 to %d, without quotes", key, maxCount)
	}
	return int(n)
}

func (t table) section(key string) table {
	values, ok := t.values[key].(map[string]any)
	if !ok && t.has(key) {
		t.fail(key, "%s must be a table; write [%[1]s], with single brackets", key)
	}
	return table{doc: t.doc, name: key, values: values, single: true}
}

func (t table) tables(key string) []table {
	items, ok := t.values[key].([]any)
	if !ok && t.has(key) {
		items = []any{nil}
	}
	tables := make([]table, len(items))
	for i, item := range items {
		values, ok := item.(map[string]any)
		if !ok {
			t.fail(key, "%s must be an array of tables; write [[%[1]s]], with double brackets", key)
		}
		tables[i] = table{doc: t.doc, name: key, index: i, values: values}
	}
	return tables
}

// Settings have no number for their format, so a later one shows only by its keys.
const orUpgrade = ". If a later version knows the key, upgrade winnow"

func (t table) allow(keys ...string) {
	for _, key := range slices.Sorted(maps.Keys(t.values)) {
		switch {
		case slices.Contains(keys, key):
		case t.flat:
			t.fail(key, "unknown key %q; use %s"+orUpgrade, key, strings.Join(keys, " or "))
		case t.name == "":
			t.fail(key, "unknown key %q; the file holds only [[project]], [[rule]], [test], [history] and [hub] tables"+orUpgrade, key)
		case t.single:
			t.fail(key, "unknown key %q in [%s]; use one of %s"+orUpgrade, key, t.name, strings.Join(keys, ", "))
		default:
			t.fail(key, "unknown key %q in [[%s]]; use one of %s"+orUpgrade, key, t.name, strings.Join(keys, ", "))
		}
	}
}

func (t table) fail(key, format string, args ...any) {
	if t.doc.err == nil {
		t.doc.err = &Error{File: t.doc.file, Line: lineOf(t.doc.data, t.name, t.index, key), Message: fmt.Sprintf(format, args...)}
	}
}
