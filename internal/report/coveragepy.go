package report

import "fmt"

type coveragePyFile struct {
	Executed         []jsonNumber    `json:"executed_lines"`
	Missing          []jsonNumber    `json:"missing_lines"`
	ExecutedBranches [][2]jsonNumber `json:"executed_branches"`
	MissingBranches  [][2]jsonNumber `json:"missing_branches"`
	Functions        map[string]struct {
		Executed []jsonNumber `json:"executed_lines"`
	} `json:"functions"`
}

func readCoveragePy(j *jsonReader) {
	found := false
	for key := range j.members() {
		if key != "files" {
			continue
		}
		found = true
		j.startCoverage("coveragepy-json")
		for path := range j.members() {
			var f coveragePyFile
			if j.decode(&f) {
				f.addTo(j.cover(path))
			}
		}
	}
	j.require(found, "files")
}

func (f *coveragePyFile) addTo(file fileBuilder) {
	for hits, lines := range [...][]jsonNumber{f.Missing, f.Executed} {
		for _, line := range lines {
			file.line(line.int(), uint64(hits))
		}
	}
	for hits, arcs := range [...][][2]jsonNumber{f.MissingBranches, f.ExecutedBranches} {
		for _, arc := range arcs {
			file.branches(arc[0].int(), fmt.Sprint(arc[1]), Metric{hits, 1})
		}
	}
	for name, function := range f.Functions {
		if name != "" { // the code outside all functions
			file.function(name, uint64(len(function.Executed)))
		}
	}
}
