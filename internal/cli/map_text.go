package cli

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"winnow/internal/depmap"
	"winnow/internal/op"
)

// mapResult prints the answers about imports.
func (p page) mapResult(result any) {
	switch r := result.(type) {
	case *op.Dependencies:
		p.dependencies(r)
	case *op.Dependents:
		p.dependents(r)
	case *op.Paths:
		p.paths(r)
	case *op.Cycles:
		p.cycles(r)
	case *op.Diagnostics:
		p.diagnostics(r)
	case *op.Barrels:
		p.barrels(r)
	case *op.Graph:
		p.line("%s", r.Diagram)
	case *op.MapUpdate:
		for _, edge := range r.Edges {
			p.cells(plain.of("%s -> %s", edge.Src, edge.Dst), edgeRemarks(&op.Dependency{
				ViaBarrel: edge.ViaBarrel, SamePackage: edge.SamePackage, TypeOnly: edge.TypeOnly, Dynamic: edge.Dynamic,
			}))
		}
		p.line("The map has %s and %s; parsed %d now.", op.Plural(r.ParseableFiles, "file"), op.Plural(r.EdgesPersisted, "edge"), r.FilesParsed)
		p.warnings(r.Warnings)
	case *op.MapStatus:
		if files := op.Plural(r.FilesParsed+r.FilesSkipped, "file"); r.FilesRemainingDirty == 0 {
			p.line("The stored map is up to date, with %s.", files)
		} else {
			p.line("The stored map is behind for %d of %s. Answers take the edits in; `winnow update-maps` stores them.", r.FilesRemainingDirty, files)
		}
	}
}

func edgeRemarks(d *op.Dependency) cell {
	var words []string
	add := func(is bool, word string) {
		if is {
			words = append(words, word)
		}
	}
	add(d.SamePackage, "same package")
	add(d.ViaBarrel && d.Barrel == "", "through a barrel")
	add(d.Barrel != "", "through "+d.Barrel)
	add(d.TypeOnly, "types only")
	add(d.Dynamic, "dynamic")
	add(d.Conditional && !d.TypeOnly && !d.Dynamic, "conditional")
	add(slices.Contains([]depmap.Reason{depmap.MethodName, depmap.WholePackage, depmap.Ambiguous, depmap.Told}, d.Reason), d.Reason.Words())
	if words == nil {
		return nil
	}
	return faint.of("  (%s)", strings.Join(words, ", "))
}

func lineNumber(line int) cell {
	if line == 0 {
		return nil
	}
	return plain.of("%d", line)
}

// someNames joins the first of some names.
func someNames(names []string, most int) string {
	if len(names) > most+1 {
		return strings.Join(names[:most], ", ") + " and " + strconv.Itoa(len(names)-most) + " more"
	}
	return strings.Join(names, ", ")
}

func (p page) dependencies(r *op.Dependencies) {
	var rows [][]cell
	if r.Imports != nil {
		for _, row := range r.Imports {
			target := append(plain.of("%s", row.Path), edgeRemarks(&row.Dependency)...)
			if row.Path == "" {
				target = faint.of("%s", row.Reason.Words())
			} else if row.InCycle {
				target = append(target, yellow.of("  (cycle)")...)
			}
			rows = append(rows, []cell{lineNumber(row.Line), plain.of("%s", row.Raw), target, plain.of("%s", strings.Join(row.Names, ", "))})
		}
		p.tableOr(">Line|Import|File|Names", rows, "Found no such import in "+r.File+".")
		p.beyond(r.Totals["imports"]-len(rows), "row", "--limit")
		p.hint(r.Hint)
		return
	}
	for _, row := range r.Internal {
		rows = append(rows, []cell{lineNumber(row.Line), append(plain.of("%s", row.Path), edgeRemarks(&row)...), plain.of("%s", someNames(row.Names, shownNames-2))})
	}
	p.tableOr(">Line|File|Names", rows, "Found no import of a project file in "+r.File+".")
	p.beyond(r.Totals["internal"]-len(rows), "file", "--limit")
	if len(r.External) > 0 {
		p.line("Outside the project: %s", strings.Join(r.External, ", "))
		p.beyond(r.Totals["external"]-len(r.External), "module", "--limit")
	}
	for _, review := range r.NeedsReview {
		p.cells(yellow.of("Line %d: %s is %s", review.Line, review.Raw, review.Reason.Words()))
	}
	p.beyond(r.Totals["needs_review"]-len(r.NeedsReview), "import", "--limit")
	p.hint(r.Hint)
}

func (p page) tableOr(header string, rows [][]cell, empty string) {
	if len(rows) == 0 {
		p.cells(plain.of("%s", empty))
	} else {
		p.table(header, rows)
	}
}

func (p page) dependents(r *op.Dependents) {
	if r.Symbol != "" {
		p.uses(r)
		return
	}
	if len(r.Dependents) == 0 {
		p.cells(plain.of("Nothing imports %s.", r.File))
	}
	rest, indent := r.Dependents, "  "
	counts := r.ByDepth
	if len(counts) == 0 {
		counts, indent = []int{len(rest)}, ""
	}
	for depth, count := range counts {
		if count = min(count, len(rest)); count > 0 && indent != "" {
			p.cells(bold.of("%s away:", op.Plural(depth+1, "step")))
		}
		for _, path := range rest[:count] {
			p.cells(plain.of("%s%s", indent, path))
		}
		rest = rest[count:]
	}
	p.beyond(r.Total-len(r.Dependents), "file", "--limit")
}

func (p page) uses(r *op.Dependents) {
	if len(r.Uses) == 0 {
		p.cells(plain.of("Found no use of %s.", r.Symbol))
	}
	for _, use := range r.Uses {
		line := plain.of("%s:%d  %s", use.File, use.Line, op.SymbolWords(use.Symbol))
		if use.Symbol == "" {
			line = append(line, faint.of("(imports it)")...)
		}
		if use.Depth > 1 {
			line = append(line, faint.of("  (%d steps away)", use.Depth)...)
		}
		if use.ByName {
			line = append(line, faint.of("  (by name only)")...)
		}
		p.cells(line)
	}
	p.beyond(r.UsesTotal-len(r.Uses), "use", "--limit")
}

func (p page) paths(r *op.Paths) {
	if len(r.Files)+len(r.Dirs) == 0 {
		p.line("Found no file of code.")
	}
	for _, dir := range r.Dirs {
		p.cells(bold.of("%s/", dir.Path), faint.of("  (%s)", op.Plural(dir.Files, "file")))
	}
	for _, file := range r.Files {
		p.cells(plain.of("%s", file))
	}
	p.beyond(r.FileCount-len(r.Files), "file", "--max-files")
}

func (p page) cycles(r *op.Cycles) {
	if r.Count == 0 {
		p.line("Found no import cycle.")
	}
	for i, cycle := range r.Cycles {
		if i > 0 {
			p.line("")
		}
		head := bold.of("%d files import one another", cycle.Size)
		if cycle.AtLoad == 0 {
			head = append(head, plain.of(", though not as they load")...)
		} else if cycle.AtLoad < cycle.Size {
			head = append(head, plain.of(", %d of them as they load", cycle.AtLoad)...)
		}
		if cycle.CycleAnalysis != nil {
			head = append(head, faint.of("  (%s, score %g)", strings.ToLower(cycle.Severity), cycle.Score)...)
		}
		p.cells(head)
		some(p, cycle.Files, shownFiles, "  ", "file", func(file string) { p.cells(plain.of("  %s", file)) })
		hint, names := cycle.BreakHint, "imports"
		if len(hint.Names) > 0 {
			names = "takes " + someNames(hint.Names, shownNames) + " from"
		}
		p.cells(yellow.of("Break at %s:%d", hint.Src, hint.Line), plain.of(", which %s %s.", names, hint.Dst))
		if cycle.CycleAnalysis != nil {
			p.line("%s", cycle.Recommendation.Rationale)
		}
	}
	p.beyond(r.Count-len(r.Cycles), "cycle", "--max-items")
}

func (p page) diagnostics(r *op.Diagnostics) {
	var rows [][]cell
	for _, note := range r.Notes {
		rows = append(rows, []cell{plain.of("%s:%d", note.File, note.Line), plain.of("%s", note.Raw), plain.of("%s", note.Reason.Words())})
	}
	p.tableOr("Where|Leads to no file|Why", rows, "Every import leads to a file, or out of the project.")
	p.beyond(r.NotesTotal-len(rows), "import", "--limit")
	rows = nil
	for _, edge := range r.Actionable {
		rows = append(rows, []cell{plain.of("%s:%d", edge.File, edge.Line), plain.of("%s", edge.Path), plain.of("%s", edge.Reason.Words())})
	}
	if len(rows) > 0 {
		p.line("")
		p.table("Where|May not be imported|Why", rows)
		p.beyond(r.ActionableTotal-len(rows), "edge", "--limit")
	}
	var counts []string
	for _, reason := range slices.Sorted(maps.Keys(r.ReasonCodeCounts)) {
		counts = append(counts, strconv.Itoa(r.ReasonCodeCounts[reason])+" "+reason.Words())
	}
	if counts != nil {
		p.line("\nOf all imports: %s.", strings.Join(counts, ", "))
	}
}

func (p page) barrels(r *op.Barrels) {
	var rows [][]cell
	for _, b := range r.Barrels {
		rows = append(rows, []cell{plain.of("%d", b.Importers), plain.of("%d", b.Names), plain.of("%d", b.Stars), plain.of("%d", len(b.Sources)), plain.of("%s", b.Src)})
	}
	p.tableOr(">Importers|>Names|>Stars|>Sources|Barrel", rows, "Found no JavaScript or TypeScript file that re-exports.")
	p.beyond(r.Count-len(rows), "barrel", "--limit")
}
