package report

import "strings"

func opensCoverprofile(line string) bool {
	return line == "mode: set" || line == "mode: count" || line == "mode: atomic"
}

func readCoverprofile(l *lineReader) {
	l.startCoverage("go-coverprofile")
	var file fileBuilder
	var current string
	begun := false
	for raw := range l.all() {
		line := strings.TrimSpace(strings.TrimPrefix(string(raw), "\ufeff"))
		// Profiles joined by cat repeat the mode.
		if opensCoverprofile(Clean(line)) {
			begun = true
			continue
		}
		if !begun || line == "" {
			continue
		}
		path, at, hits, ok := parseBlock(line)
		if !ok {
			l.reject(line, "a block of a coverage profile")
			return
		}
		if path != current {
			current, file = path, l.cover(path)
		}
		file.block(at, hits)
	}
}

// parseBlock reads "path:line.column,line.column statements hits".
func parseBlock(line string) (path string, at block, hits uint64, ok bool) {
	colon := strings.LastIndexByte(line, ':')
	fields := strings.FieldsFunc(line[colon+1:], func(r rune) bool { return r == '.' || r == ',' || r == ' ' || r == '\t' })
	var n [6]uint64
	if colon <= 0 || len(fields) != len(n) {
		return "", block{}, 0, false
	}
	for i, field := range fields {
		if n[i], ok = hitCount(field); !ok {
			return "", block{}, 0, false
		}
	}
	return line[:colon], block{small(n[0]), small(n[1]), small(n[2]), small(n[3]), small(n[4])}, n[5], true
}
