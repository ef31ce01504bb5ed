package history

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"winnow/internal/lang"
	"winnow/internal/report"
	"winnow/internal/sqldb"
)

// A TestID is a hash of what identifies a test, so every writer agrees on it
// without asking the database.
type TestID int64

// A Test is what results are about.
type Test struct {
	ID TestID
	// File is relative to the project, or empty if it is not known.
	File string
	// Name includes parameters and subtests. It is empty for what stands for a
	// failure outside any test, whose File may also be a folder.
	Name, Variant string
	// Label is its full name in the report that first had it.
	Label string
}

const testColumns = "t.id, t.file, t.name, t.variant, t.label"

func (t *Test) fields() []any { return []any{&t.ID, &t.File, &t.Name, &t.Variant, &t.Label} }

// Identify sets a test's ID, as it is in a project.
func (t *Test) Identify(project int64) {
	hash := uint64(project)
	for _, part := range [...]string{t.File, t.Name, t.Variant} {
		hash = xxh3.HashStringSeed(part, hash)
	}
	t.ID = TestID(hash >> 1)
}

// Project returns the number of the project.
func (r *Reader) Project() int64 { return r.project }

// String names the test as FILE::NAME.
func (t *Test) String() string {
	name := t.Name
	if t.Variant != "" {
		name += " [" + t.Variant + "]"
	}
	if t.File == "" || name == "" {
		return cmp.Or(t.File+name, t.Label)
	}
	return t.File + "::" + name
}

// Function returns the name without parameters or subtests.
func (t *Test) Function() string { return lang.TestFunction(t.File, t.Name) }

// IsSubtest reports whether the test is a part of another that has a result too.
func (t *Test) IsSubtest() bool { return strings.HasSuffix(t.File, ".go") && t.Function() != t.Name }

// manyTests is the number of tests beyond which it is quicker to read all ids
// than to look each up.
const manyTests = 2000

// Known returns those of some tests that are stored, sorted. It may return others too.
func (r *Reader) Known(ctx context.Context, tests []TestID) ([]TestID, error) {
	// As one value they come in half the time.
	if len(tests) > manyTests && r.conn.Dialect == sqldb.PostgreSQL {
		packed, err := sqldb.One[[]byte](ctx, r.conn, "SELECT string_agg(int8send(id), ''::BYTEA) FROM tests WHERE project = ?", r.project)
		known := make([]TestID, len(packed)/8)
		for i := range known {
			known[i] = TestID(binary.BigEndian.Uint64(packed[8*i:]))
		}
		slices.Sort(known)
		return known, err
	} else if len(tests) > manyTests {
		return sqldb.List(ctx, r.conn, sqldb.Only[TestID], "SELECT id FROM tests WHERE project = ? ORDER BY id", r.project)
	}
	return sqldb.List(ctx, r.conn, sqldb.Only[TestID], "SELECT id FROM tests WHERE id IN "+sqldb.Among(tests)+" ORDER BY id")
}

// AddTests stores the tests that are not stored yet. It is quickest if they are
// sorted by ID.
func (tx *Tx) AddTests(ctx context.Context, tests []*Test) error {
	return tx.conn.Insert(ctx, "INSERT INTO tests (project, id, file, name, variant, label)", sqldb.RowOf(tx.project, 5), "ON CONFLICT DO NOTHING", len(tests),
		func(args []any, i int) []any {
			t := tests[i]
			return append(args, int64(t.ID), sqldb.AsText(t.File), sqldb.AsText(t.Name), sqldb.AsText(t.Variant), sqldb.AsText(t.Label))
		})
}

// A Result is how a test ended in a run.
type Result struct {
	Test     TestID
	Status   report.Status
	Duration time.Duration
}

// AddResults stores a run's results. It is quickest if they are sorted by test.
func (tx *Tx) AddResults(ctx context.Context, run int64, results []Result) error {
	fields := func(args []any, i int) []any {
		return append(args, int64(results[i].Test), int64(results[i].Status), results[i].Duration.Microseconds())
	}
	if tx.conn.Dialect == sqldb.PostgreSQL {
		var number any = run
		return tx.conn.Copy(ctx, "results", []string{"run", "test", "status", "duration"}, len(results), func(values []any, i int) []any {
			return fields(append(values, number), i)
		})
	}
	return tx.conn.Insert(ctx, "INSERT INTO results (run, test, status, duration)", sqldb.RowOf(run, 3), "", len(results), fields)
}

// Walking back through runs stops after this many, and reads a few at a time.
const (
	maxRunsBack = 500
	runsPerPage = 25
)

// An Outcome is a pass or a failure. A failure has the Class and Kind that it was stored with.
type Outcome struct {
	Test        TestID
	Status      report.Status
	Class, Kind string

	run int64
}

// WalkBack calls visit for the passes and failures of some tests in the runs
// that a filter picks, newest first. It leaves a test once visit returns false.
func (r *Reader) WalkBack(ctx context.Context, filter RunFilter, tests []TestID, visit func(*Run, Outcome) bool) error {
	tests = slices.Clone(tests)
	// Most walks end at the latest run.
	for filter.Limit = 1; len(tests) > 0 && filter.Offset < maxRunsBack; filter.Offset, filter.Limit = filter.Offset+filter.Limit, min(4*filter.Limit, runsPerPage) {
		runs, err := r.Runs(ctx, filter)
		if err != nil || len(runs) == 0 {
			return err
		}
		results, err := sqldb.List(ctx, r.conn, func(x *Outcome) []any { return []any{&x.run, &x.Test, &x.Status, &x.Class, &x.Kind} },
			`SELECT x.run, x.test, x.status, COALESCE(f.class, ''), COALESCE(f.kind, '') FROM results x
			LEFT JOIN failures f ON f.run = x.run AND f.test = x.test
			WHERE x.run IN `+sqldb.Among(Seqs(runs))+" AND x.test IN "+sqldb.Among(tests)+" AND x.status <> ?", int(report.Skipped))
		if err != nil {
			return err
		}
		done := map[TestID]bool{}
		for i := range runs {
			for _, result := range results {
				if result.run == runs[i].Seq && !done[result.Test] {
					done[result.Test] = !visit(&runs[i], result)
				}
			}
		}
		tests = slices.DeleteFunc(tests, func(id TestID) bool { return done[id] })
	}
	return nil
}

// A Timing is how long a test took.
type Timing struct {
	Test
	Duration time.Duration
}

// Timings returns each test's mean duration in some runs, slowest first. A test
// that was skipped in all of them is left out.
func (r *Reader) Timings(ctx context.Context, runs []int64) ([]Timing, error) {
	return sqldb.List(ctx, r.conn, func(t *Timing) []any { return append(t.fields(), sqldb.AsDuration(&t.Duration)) },
		`SELECT `+testColumns+`, x.mean FROM (
			SELECT test, CAST(AVG(duration) AS BIGINT) AS mean FROM results WHERE run IN `+sqldb.Among(runs)+` AND status <> ? GROUP BY test
		) x JOIN tests t ON t.id = x.test ORDER BY x.mean DESC, t.file, t.name`, int(report.Skipped))
}

// Durations returns the results of a run's tests that were not skipped, in any order.
func (r *Reader) Durations(ctx context.Context, run int64) ([]Result, error) {
	return sqldb.List(ctx, r.conn, func(x *Result) []any { return []any{&x.Test, &x.Status, sqldb.AsDuration(&x.Duration)} },
		"SELECT test, status, duration FROM results WHERE run = ? AND status <> ?", run, int(report.Skipped))
}
