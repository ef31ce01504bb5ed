package history

import (
	"context"
	"strings"
	"time"

	"winnow/internal/report"
	"winnow/internal/sqldb"
)

// This file has the questions of pages, which must not take longer for a larger run.

// A Listing picks results of one run, in the order of their names.
type Listing struct {
	// Status, if it is not nil, is the only one. Text is in the test's name, in any case.
	Status *report.Status
	Text   string
	// After is the last test of the page before, or 0.
	After TestID
	Limit int
}

// nameKey is that of NameIndex. PostgreSQL bounds the size of a key.
const nameKey = "substr(t.file || '::' || t.name, 1, 400)"

// NameIndex makes List quick on a large run. It is no migration, since it doubles the time
// to store new tests, which those who never open a page should not pay.
const NameIndex = "CREATE INDEX IF NOT EXISTS tests_by_name ON tests (project, (substr(file || '::' || name, 1, 400)), id)"

// IndexNames adds NameIndex if it can. Without it, List gives the same more slowly.
func (r *Reader) IndexNames(ctx context.Context) { _ = r.conn.Exec(ctx, NameIndex) }

// List returns a page of a run's results.
func (r *Reader) List(ctx context.Context, run *Run, l Listing) ([]Entry, error) {
	// Where most tests fit, a walk through their names soon has enough. Otherwise it is quicker to sort the few that do.
	from, fitting := " FROM results x CROSS JOIN tests t", run.Total
	if l.Status != nil {
		fitting = map[report.Status]int{report.Passed: run.Passed, report.Failed: run.Failed, report.Skipped: run.Skipped}[*l.Status]
	}
	if fitting > manyTests {
		from = " FROM tests t CROSS JOIN results x"
	}
	c := &clause{" WHERE x.run = ? AND t.id = x.test AND t.project = ?", []any{run.Seq, r.project}}
	c.and(l.Status != nil, "x.status = ?", l.Status)
	c.and(l.Text != "", isNamed, sqldb.Containing(l.Text), sqldb.Containing(l.Text))
	if l.After != 0 {
		key, err := sqldb.One[string](ctx, r.conn, "SELECT "+nameKey+" FROM tests t WHERE t.project = ? AND t.id = ?", r.project, int64(l.After))
		if err != nil {
			return nil, err
		}
		c.and(true, nameKey+" >= ? AND ("+nameKey+" > ? OR t.id > ?)", key, key, int64(l.After))
	}
	return sqldb.List(ctx, r.conn, func(e *Entry) []any {
		return append(e.Test.fields(), &e.Status, sqldb.AsDuration(&e.Duration), &e.Retries)
	},
		"SELECT "+testColumns+", x.status, x.duration, COALESCE((SELECT retries FROM failures f WHERE f.run = x.run AND f.test = x.test), 0)"+
			from+c.sql+" ORDER BY "+nameKey+", t.id LIMIT ?", append(c.args, l.Limit)...)
}

// A Share counts the failures of one class in one cluster. Those that passed on a retry have no cluster.
type Share struct {
	Cluster, Class string
	Count          int
}

// Shares counts a run's failures.
func (r *Reader) Shares(ctx context.Context, run int64) ([]Share, error) {
	return sqldb.List(ctx, r.conn, func(s *Share) []any { return []any{&s.Cluster, &s.Class, &s.Count} },
		"SELECT cluster, class, COUNT(*) FROM failures WHERE run = ? GROUP BY cluster, class", run)
}

// Members returns a page of the failures in one cluster of a run, by name.
func (r *Reader) Members(ctx context.Context, run int64, cluster string, limit, offset int) ([]Entry, error) {
	return sqldb.List(ctx, r.conn, (*Entry).fields, entryColumns+fromFailures+
		" WHERE r.seq = ? AND f.run = r.seq AND f.cluster = ? AND t.id = f.test ORDER BY t.file, t.name, t.variant"+onePage, run, sqldb.AsText(cluster), limit, offset)
}

// A Cost is the time that one test's failures of one kind have taken.
type Cost struct {
	Test     TestID
	Kind     string
	Failures int
	Time     time.Duration
}

// Costs sums up some tests' failures since a time, outages aside. A failure that stood costs its whole run,
// which had to be repeated, and one that passed on a retry costs the further attempts.
func (r *Reader) Costs(ctx context.Context, tests []TestID, since time.Time) ([]Cost, error) {
	c := r.where(RunFilter{Since: since, NoOutage: true, ByHand: true})
	c.and(true, "f.run = r.seq AND x.run = f.run AND x.test = f.test AND f.test IN "+sqldb.Among(tests))
	return sqldb.List(ctx, r.conn, func(k *Cost) []any { return []any{&k.Test, &k.Kind, &k.Failures, sqldb.AsDuration(&k.Time)} },
		`SELECT f.test, f.kind, COUNT(*), CAST(SUM(CASE WHEN f.cluster <> '' THEN r.duration WHEN f.retries < 100 THEN x.duration * f.retries ELSE x.duration * 100 END) AS BIGINT)
		FROM runs r CROSS JOIN failures f CROSS JOIN results x`+c.sql+" GROUP BY f.test, f.kind", c.args...)
}

// A Covered is the lines of a file, or of all, in one run.
type Covered struct {
	Run  int64
	Path string
	report.Metric
}

// LinesCovered returns those of some files in some runs. With no files, it sums up each run.
func (r *Reader) LinesCovered(ctx context.Context, runs []int64, paths []string) ([]Covered, error) {
	query, args := "SELECT run, '', SUM(lines_covered), SUM(lines_total) FROM coverage WHERE run IN "+sqldb.Among(runs)+" GROUP BY run", []any{}
	if len(paths) > 0 {
		query = "SELECT run, path, lines_covered, lines_total FROM coverage WHERE run IN " + sqldb.Among(runs) + " AND path IN (?" + strings.Repeat(", ?", len(paths)-1) + ")"
	}
	for _, path := range paths {
		args = append(args, sqldb.AsText(path))
	}
	return sqldb.List(ctx, r.conn, func(c *Covered) []any { return []any{&c.Run, &c.Path, &c.Covered, &c.Total} }, query, args...)
}
