package report

import (
	"cmp"
	"strings"

	"winnow/internal/text/ascii"
)

func readCobertura(x *xmlReader) {
	x.startCoverage("cobertura")
	// With several sources, the report does not say which one holds a file.
	var source string
	var several bool
	for name := range x.Descendants() {
		switch name {
		case "source":
			if next := tidy(x.text()); next != "" && !strings.HasPrefix(next, "--") {
				source, several = next, several || source != "" && source != next
			}
		case "class":
			path := cmp.Or(x.attr("filename"), x.attr("name"))
			if !several {
				path = under(source, path)
			}
			x.coberturaClass(x.cover(path))
		}
	}
}

// under puts a relative path in a folder. Either may be from another system.
func under(folder, path string) string {
	if folder == "" || folder == "." || ascii.HasAnyPrefix(path, "/", `\`) || len(path) > 1 && path[1] == ':' {
		return path
	}
	return strings.TrimRight(folder, `/\`) + "/" + path
}

func (x *xmlReader) coberturaClass(file fileBuilder) {
	class := Cap(x.attr("name"), 256)
	for name := range x.Descendants() {
		switch name {
		case "method":
			id, hits, first := class+"."+x.attr("name")+x.attr("signature"), x.count("hits"), ""
			for child := range x.Descendants() {
				if child == "line" {
					first, hits = cmp.Or(first, x.attr("number")), addHits(hits, x.count("hits"))
				}
			}
			file.function(tidy(first+":"+id), hits)
		case "line":
			if !x.has("number") {
				continue
			}
			number := small(x.count("number"))
			file.line(number, x.count("hits"))
			// The value is like "50% (1/2)".
			if _, counts, ok := strings.Cut(x.attr("condition-coverage"), "("); ok {
				taken, all, _ := strings.Cut(strings.TrimSuffix(counts, ")"), "/")
				covered, _ := hitCount(taken)
				total, _ := hitCount(all)
				file.branches(number, "", Metric{small(covered), small(total)})
			}
		}
	}
}
