package report

import (
	"cmp"
	"strings"

	"winnow/internal/text/ascii"
)

func opensLCOV(line string) bool { return ascii.HasAnyPrefix(line, "TN:", "SF:") }

// An lcovRecord is the part of a tracefile that is about one source file.
type lcovRecord struct {
	fileBuilder
	// starts holds the lines of functions, by index.
	starts map[string]string
}

func readLCOV(l *lineReader) {
	l.startCoverage("lcov")
	var record *lcovRecord
	var path, last string
	for raw := range l.all() {
		last = strings.TrimSpace(string(raw))
		// Files joined by cat may lack a line end between them.
		line, ended := strings.CutPrefix(last, "end_of_record")
		if ended {
			record = nil
		}
		switch tag, value, _ := strings.Cut(strings.TrimPrefix(line, "\ufeff"), ":"); {
		case tag == "SF":
			path, record = value, &lcovRecord{l.cover(value), map[string]string{}}
		case record != nil && !record.add(tag, value), record == nil && tag == "DA":
			l.reject(line, "a line of an LCOV record")
		}
	}
	if record != nil {
		l.fail(cutOff(l.number, "file ends inside the record of "+Cap(tidy(path), 200)))
	} else if l.unended && last != "" && strings.HasPrefix("SF:", last) {
		l.reject(last, "an LCOV record")
	}
}

// add takes a line of a record, and reports whether it is valid. Unknown tags are.
func (r *lcovRecord) add(tag, value string) bool {
	first, rest, hasRest := strings.Cut(value, ",")
	switch tag {
	case "DA": // line,hits[,checksum]
		count, _, _ := strings.Cut(rest, ",")
		number, isNumber := hitCount(first)
		hits, isCount := hitCount(count)
		r.line(small(number), hits)
		// Some JavaScript tools write "undefined" for a line that never ran.
		return isNumber && (isCount || count == "undefined" || count == "-")
	case "BRDA": // line,block,branch,taken
		i := strings.LastIndexByte(rest, ',')
		number, _ := hitCount(first)
		hits, _ := hitCount(rest[i+1:])
		r.branches(small(number), rest[:max(i, 0)], allOrNone(1, hits))
		return i >= 0
	case "FN": // line[,end line],name
		if end, name, ok := strings.Cut(rest, ","); ok && strings.Trim(end, "0123456789") == "" {
			rest = name
		}
		r.function(rest, 0)
	case "FNDA": // hits,name
		hits, _ := hitCount(first)
		r.function(rest, hits)
	case "FNL": // index,line[,end line]
		r.starts[first] = rest
		r.function(rest, 0)
	case "FNA": // index,hits,name: one of the names of the function at that index
		count, name, _ := strings.Cut(rest, ",")
		hits, _ := hitCount(count)
		r.function(cmp.Or(r.starts[first], name), hits)
	default:
		return true
	}
	return hasRest
}
