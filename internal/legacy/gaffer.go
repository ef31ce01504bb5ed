package legacy

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"winnow/internal/report"
)

// A Run is one of Gaffer's that finished.
type Run struct {
	ID, Branch, Commit, CI string
	*report.Report
}

// gafferRuns holds the rows of test_runs by id.
type gafferRuns map[string]*gafferRun

type gafferRun struct {
	// Run is nil if it is left out.
	*Run
	unfinished bool
	// counts is the totals that the row gives.
	counts report.Summary
}

func (d *Database) readGaffer(ctx context.Context, s *source) error {
	runs := gafferRuns{}
	for _, read := range []func(context.Context, *source, gafferRuns) error{d.readRuns, d.readExecutions, d.readCoverage} {
		if err := read(ctx, s, runs); err != nil {
			return err
		}
	}
	for _, run := range runs {
		if run.Run == nil {
			continue
		}
		// A result that is missing or left out still counts, so a red run stays red.
		named, rest := run.Summary(), &run.Unnamed
		rest.Passed, rest.Failed, rest.Skipped = max(0, run.counts.Passed-named.Passed), max(0, run.counts.Failed-named.Failed), max(0, run.counts.Skipped-named.Skipped)
		rest.Total = rest.Passed + rest.Failed + rest.Skipped
		d.Runs = append(d.Runs, *run.Run)
	}
	slices.SortFunc(d.Runs, func(a, b Run) int { return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID)) })
	return nil
}

func (d *Database) readRuns(ctx context.Context, s *source, runs gafferRuns) error {
	const table = "test_runs"
	return s.each(ctx, table, "id status started_at finished_at? duration_ms? branch? commit_sha? ci_provider? framework? passed? failed? skipped?", func(row []string) {
		id, status, start, finish, duration := row[0], row[1], row[2], row[3], row[4]
		started, trouble := d.timeOf(start)
		if tidy(id) == "" || runs[id] != nil {
			d.reject(table, "without an id of its own", start)
			return
		}
		run := &gafferRun{unfinished: status != "finished"}
		if runs[id] = run; run.unfinished {
			return
		} else if trouble != "" {
			d.reject(table, trouble, id)
			return
		}
		rep := &report.Report{Framework: tidy(row[8]), Started: started, Duration: milliseconds(duration)}
		if finished, trouble := d.timeOf(finish); rep.Duration == 0 && trouble == "" {
			rep.Duration = max(0, finished.Sub(started))
		}
		run.Run = &Run{ID: tidy(id), Branch: tidy(row[5]), Commit: tidy(row[6]), CI: tidy(row[7]), Report: rep}
		run.counts = report.Summary{Passed: int(number(row[9])), Failed: int(number(row[10])), Skipped: int(number(row[11]))}
	})
}

func (d *Database) readExecutions(ctx context.Context, s *source, runs gafferRuns) error {
	const table = "test_executions"
	statuses := map[string]report.Status{"passed": report.Passed, "failed": report.Failed, "skipped": report.Skipped, "todo": report.Skipped}
	return s.each(ctx, table, "run_id name status duration_ms? file_path? error_message? retry_count? flaky? line?", func(row []string) {
		run, name, duration, file, message := runs[row[0]], tidy(row[1]), row[3], row[4], row[5]
		status, known := statuses[row[2]]
		switch {
		case run == nil:
			d.reject(table, "of no known run", name)
		case run.unfinished:
			d.Unfinished++
			return
		case run.Run == nil:
		case name == "":
			d.reject(table, "without a test's name", run.ID)
		case !known:
			d.reject(table, "with an unknown status", name+" "+row[2])
		default:
			c := splitName(name, file, strings.ToLower(run.Framework))
			c.Status, c.Retries, c.Line = status, int(number(row[6])), int(number(row[8]))
			if number(row[7]) > 0 && status == report.Passed {
				c.Retries = max(1, c.Retries)
			}
			run.Cases = append(run.Cases, report.Given(c, number(duration), message))
			return
		}
		d.Invalid++
	})
}

// splitName takes apart the one name that Gaffer has for a test, into the case
// that the report behind it would give.
func splitName(name, file, framework string) report.Case {
	c := report.Case{Name: name, Label: name, File: file}
	if at := strings.LastIndex(name, " ["); framework == "playwright" && at > 0 && strings.HasSuffix(name, "]") {
		c.Name, c.Variant = name[:at], name[at+2:len(name)-1]
	}
	if module, rest, ok := strings.Cut(name, "::"); ok && rest != "" && path.Ext(module) == ".py" {
		c.File, c.Name = module, rest
		return c
	}
	class, rest, ok := strings.Cut(c.Name, " > ")
	switch {
	case !ok:
	case file != "" && path.Base(class) == path.Base(file):
		c.Name = rest
	case file == "" || !slices.Contains([]string{"jest", "vitest", "playwright"}, framework):
		// In those runners' own reports, all that is not the file is a title.
		c.Class, c.Name = class, rest
	}
	return c
}

// readCoverage adds each report to its run.
func (d *Database) readCoverage(ctx context.Context, s *source, runs gafferRuns) error {
	const table = "coverage_reports"
	if !s.has(table) {
		return nil
	}
	return s.each(ctx, table, "run_id data? format? lines_covered? lines_total? branches_covered? branches_total? functions_covered? functions_total?", func(row []string) {
		run, data, format := runs[row[0]], row[1], cmp.Or(tidy(row[2]), "unknown")
		if run == nil {
			d.reject(table, "of no known run", row[0])
		}
		if run == nil || run.Run == nil {
			return
		}
		metric := func(at int) report.Metric {
			return report.Metric{Covered: int(number(row[at])), Total: int(number(row[at+1]))}
		}
		total := report.Metrics{Lines: metric(3), Branches: metric(5), Functions: metric(7)}
		if !isSound(total) {
			d.reject(table, "with impossible counts", run.ID)
			return
		}
		var files []report.FileCoverage
		if data != "" && json.Unmarshal([]byte(data), &files) != nil || slices.ContainsFunc(files, func(f report.FileCoverage) bool { return !isSound(f.Metrics) }) {
			files = nil
			d.reject(table, "of which only the totals can be read", run.ID)
		}
		run.Merge(&report.Report{Coverage: report.Counted(format, total, files)})
	})
}

func isSound(counts report.Metrics) bool {
	fits := func(m report.Metric) bool { return 0 <= m.Covered && m.Covered <= m.Total }
	return fits(counts.Lines) && fits(counts.Branches) && fits(counts.Functions)
}
