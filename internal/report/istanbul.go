package report

import (
	"cmp"
	"fmt"
)

type istanbulRange struct {
	Start struct {
		Line   jsonNumber `json:"line"`
		Column jsonNumber `json:"column"`
	} `json:"start"`
}

// An istanbulItem is a function, or a set of branches.
type istanbulItem struct {
	Line      jsonNumber      `json:"line"`
	Loc       istanbulRange   `json:"loc"`
	Locations []istanbulRange `json:"locations"`
}

// place returns an item's line, and a name for it that holds between shards, as its key does not.
func (item *istanbulItem) place() (int, string) {
	start := item.Loc.Start
	if start.Line == 0 && len(item.Locations) > 0 {
		start = item.Locations[0].Start
	}
	line := cmp.Or(start.Line, item.Line).int()
	return line, fmt.Sprint(line, ":", start.Column.int(), ":", len(item.Locations))
}

type istanbulFile struct {
	Path         jsonText                 `json:"path"`
	StatementMap map[string]istanbulRange `json:"statementMap"`
	FnMap        map[string]istanbulItem  `json:"fnMap"`
	BranchMap    map[string]istanbulItem  `json:"branchMap"`
	S            map[string]jsonNumber    `json:"s"`
	F            map[string]jsonNumber    `json:"f"`
	B            map[string][]jsonNumber  `json:"b"`
	// Data holds all of the above in some versions of Jest.
	Data *istanbulFile `json:"data"`
}

// readIstanbul reads a map of files, one file at a time.
func readIstanbul(j *jsonReader) {
	for key := range j.members() {
		var f istanbulFile
		if j.dec.PeekKind() == '{' && j.decode(&f) {
			j.startCoverage("istanbul-json")
			data := cmp.Or(f.Data, &f)
			data.addTo(j.cover(cmp.Or(string(data.Path), key)))
		}
	}
}

func (f *istanbulFile) addTo(file fileBuilder) {
	for key, statement := range f.StatementMap {
		if statement.Start.Line > 0 {
			file.line(statement.Start.Line.int(), f.S[key].hits())
		}
	}
	for key, function := range f.FnMap {
		_, id := function.place()
		file.function(id, f.F[key].hits())
	}
	// Nested conditions can start at one place, and then share an id.
	sets := map[part]Metric{}
	for key, set := range f.BranchMap {
		line, id := set.place()
		for i, hits := range f.B[key] {
			at := part{line: line, id: fmt.Sprint(id, ":", i)}
			sets[at] = sets[at].plus(allOrNone(1, hits.hits()))
		}
	}
	for at, m := range sets {
		file.branches(at.line, at.id, m)
	}
}
