package report

import "cmp"

func readClover(x *xmlReader) {
	x.startCoverage("clover")
	for name := range x.Descendants() {
		if name != "file" {
			continue
		}
		file := x.cover(cmp.Or(x.attr("path"), x.attr("name")))
		for child := range x.Descendants() {
			if child == "line" && x.has("num") {
				x.cloverLine(file)
			}
		}
	}
}

func (x *xmlReader) cloverLine(file fileBuilder) {
	number, hits := small(x.count("num")), x.count("count")
	yes, no := x.count("truecount"), x.count("falsecount")
	switch kind := x.attr("type"); {
	case kind == "method":
		file.function(x.attr("num")+":"+tidy(cmp.Or(x.attr("name"), x.attr("signature"))), hits)
		return
	case kind != "cond":
	case x.has("count"): // Istanbul counts the branches that were taken, and the others
		file.branches(number, "", Metric{small(yes), small(addHits(yes, no))})
	default: // Clover itself counts how often a condition was true, and false
		hits = addHits(yes, no)
		file.branches(number, "", allOrNone(1, yes).plus(allOrNone(1, no)))
	}
	file.line(number, hits)
}
