package report

import (
	"cmp"
	"path"
	"strings"
)

func readJaCoCo(x *xmlReader) {
	x.startCoverage("jacoco")
	for name := range x.Descendants() {
		if name != "package" {
			continue
		}
		folder := tidy(x.attr("name"))
		for child := range x.Children() {
			switch child {
			case "class":
				x.jacocoClass(folder)
			case "sourcefile":
				x.jacocoLines(x.cover(under(folder, x.attr("name"))))
			}
		}
	}
}

func (x *xmlReader) jacocoClass(folder string) {
	class := Cap(x.attr("name"), 256)
	outer, _, _ := strings.Cut(path.Base(class), "$")
	source := under(folder, cmp.Or(x.attr("sourcefilename"), outer+".java"))
	for name := range x.Children() {
		if name != "method" {
			continue
		}
		id, hits := tidy(class+"."+x.attr("name")+x.attr("desc")), uint64(0)
		for child := range x.Children() {
			if child == "counter" {
				hits = max(hits, x.count("covered"))
			}
		}
		x.cover(source).function(id, hits)
	}
}

// jacocoLines gives a line one hit if any of its instructions ran: JaCoCo does not count runs.
func (x *xmlReader) jacocoLines(file fileBuilder) {
	for name := range x.Children() {
		if name == "line" && x.has("nr") {
			number, taken := small(x.count("nr")), x.count("cb")
			file.line(number, min(max(x.count("ci"), taken), 1))
			file.branches(number, "", Metric{small(taken), small(addHits(taken, x.count("mb")))})
		}
	}
}
