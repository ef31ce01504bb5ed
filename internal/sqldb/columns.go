package sqldb

import (
	"database/sql"
	"encoding/json"
	"strings"
	"time"
)

// This file turns columns into Go values, and back.

type scanner func(src any) error

func (scan scanner) Scan(src any) error { return scan(src) }

func convert[Column any](set func(Column) error) sql.Scanner {
	return scanner(func(src any) error {
		var column sql.Null[Column]
		if err := column.Scan(src); err != nil {
			return err
		}
		return set(column.V)
	})
}

// AsTime reads Unix milliseconds.
func AsTime(t *time.Time) sql.Scanner {
	return convert(func(millis int64) error { *t = time.UnixMilli(millis).UTC(); return nil })
}

// AsDuration reads microseconds.
func AsDuration(d *time.Duration) sql.Scanner {
	return convert(func(micros int64) error { *d = time.Duration(micros) * time.Microsecond; return nil })
}

// AsJSON reads what ToJSON wrote.
func AsJSON(value any) sql.Scanner {
	return convert(func(text string) error {
		if text == "" {
			return nil
		}
		return json.Unmarshal([]byte(text), value)
	})
}

// ToJSON returns "" for nil.
func ToJSON(value any) string {
	data, _ := json.Marshal(value)
	if string(data) == "null" {
		return ""
	}
	return string(data)
}

// AsText returns text as PostgreSQL accepts it. Paths and branches need not be UTF-8.
func AsText(s string) string { return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "") }

// Containing returns a LIKE pattern, for ESCAPE '!', that matches text anywhere.
func Containing(text string) string {
	return "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(AsText(text)) + "%"
}
