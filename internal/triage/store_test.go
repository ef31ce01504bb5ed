package triage

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/report"
	"winnow/internal/sqldb"
	"winnow/internal/testtools"
)

// TestStores runs one suite over both databases. On PostgreSQL its cases are
// projects of one database, so it also shows that they stay apart.
func TestStores(t *testing.T) {
	suite := func(t *testing.T, opener func(t *testing.T, project int64) func() (*history.Store, error)) {
		for i, test := range []struct {
			name string
			run  func(*testing.T, *recorder)
		}{
			{"answers", testAnswers}, {"issues", testIssues}, {"retention", testRetention}, {"writers", testWriters},
			{"failed write", testFailedWrite}, {"classes", testClasses}, {"overlap", testOverlap}, {"periods and pages", testPeriodsAndPages},
			{"locks", testLocks}, {"lock race", testLockRace}, {"jobs", testJobs}, {"footprints", testFootprints}, {"audits", testAudits},
		} {
			t.Run(test.name, func(t *testing.T) {
				r := &recorder{T: t, open: opener(t, int64(i+1)), clock: time.Now().Add(-time.Hour).Truncate(time.Second).UTC(), keep: history.Retention{Runs: 100, Days: 90}}
				r.Store = testtools.Must(r.open())
				defer r.Close()
				test.run(t, r)
			})
		}
	}
	t.Run("SQLite", func(t *testing.T) {
		suite(t, func(t *testing.T, _ int64) func() (*history.Store, error) {
			dir := t.TempDir() + "/é #1?%20"
			return func() (*history.Store, error) {
				return history.Open(t.Context(), dir, history.Options{Create: true, Wait: time.Minute})
			}
		})
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		url := testtools.Postgres(t)
		var group errgroup.Group
		for range 8 {
			group.Go(func() error {
				store, err := history.New(t.Context(), testtools.Must(sqldb.OpenPostgres(url)), 0)
				if err != nil {
					return err
				}
				return store.Close()
			})
		}
		if err := group.Wait(); err != nil {
			t.Fatal("migrating at once:", err)
		}
		suite(t, func(t *testing.T, project int64) func() (*history.Store, error) {
			return func() (*history.Store, error) {
				return history.New(t.Context(), testtools.Must(sqldb.OpenPostgres(url)), project)
			}
		})
	})
}

func each[T, R any](items []T, get func(T) R) (all []R) {
	for _, item := range items {
		all = append(all, get(item))
	}
	return all
}

type recorder struct {
	*testing.T
	*history.Store
	open  func() (*history.Store, error)
	clock time.Time
	keep  history.Retention
}

// reportOf takes pairs of a name and an error, which is empty for a pass.
func reportOf(pairs ...string) *report.Report {
	rep := &report.Report{}
	for pair := range slices.Chunk(pairs, 2) {
		c := report.Case{Class: "K", Name: pair[0], Message: pair[1], Duration: time.Duration(len(pair[0])) * time.Millisecond}
		if c.Message != "" {
			c.Status = report.Failed
		}
		rep.Cases = append(rep.Cases, c)
	}
	return rep
}

func (r *recorder) assess(store *history.Store, id string, at time.Time, commit string, rep *report.Report) (*Analysis, error) {
	state := &git.State{Commit: commit, Edits: []git.Edit{{Path: "a.py", ID: "id" + commit, Mode: git.ModeFile, Content: []byte("\x00" + commit)}}}
	run := history.Run{ID: id, Source: history.Imported, Branch: "main", Commit: commit, Tree: state.Fingerprint(), Started: at}
	a := Join(rep, run, &Workspace{State: state}, store.Project())
	return a, a.Assess(r.Context(), &store.Reader, "main")
}

func (r *recorder) record(commit string, rep *report.Report) *Analysis {
	r.clock = r.clock.Add(time.Second)
	a := testtools.Must(r.assess(r.Store, r.clock.String(), r.clock, commit, rep))
	if err := a.Record(r.Context(), r.Store, r.keep, time.Now()); err != nil {
		r.Fatal(err)
	}
	return a
}

func testAnswers(t *testing.T, r *recorder) {
	ctx := t.Context()
	const odd = `100%_'"?\ É`
	r.record("c1", reportOf("flake", "", "old", "KeyError: 'k'", odd, "", "1000", ""))
	rep := reportOf("flake", "TimeoutError: late", "old", "KeyError: 'k'", odd, "", "added", "ValueError: BAD")
	rep.Merge(testtools.Must(report.Read("lcov", strings.NewReader("SF:a.py\nDA:1,1\nDA:2,0\nend_of_record\n"))))
	a := r.record("c1", rep)
	testtools.Equal(t, "classes", each(a.Failures, func(f *Failure) Class { return f.Class }), []Class{Flaky, PreExisting, New})
	testtools.Equal(t, "the latest run", *testtools.Must(r.Latest(ctx, history.RunFilter{})), a.Run)
	testtools.Equal(t, "totals", testtools.Must(r.Totals(ctx)), history.Totals{Runs: 2, Passed: 4, Failed: 4})
	testtools.Equal(t, "flaky", each(testtools.Must(r.Flaky(ctx, time.Now())), func(s history.Standing) string { return s.Label }), []string{"K > flake"})
	testtools.Equal(t, "risks", len(testtools.Must(r.Risks(ctx))), 6)
	testtools.Equal(t, "tree", testtools.Must(r.Tree(ctx, a.Run.Tree)), a.State)
	testtools.Equal(t, "coverage", testtools.Must(r.Coverage(ctx, a.Run.Seq)), a.Coverage)
	testtools.Equal(t, "timings", each(testtools.Must(r.Timings(ctx, []int64{a.Run.Seq})), func(x history.Timing) string { return x.Name }), []string{"K::" + odd, "K::added", "K::flake", "K::old"})
	testtools.Equal(t, "a search by name", each(testtools.Must(r.Tests(ctx, "0%_'")), func(x history.Test) string { return x.Name }), []string{"K::" + odd})
	testtools.Equal(t, "entries", each(testtools.Must(r.Entries(ctx, testtools.Must(r.Tests(ctx, "FLAKE")), 9)), func(e history.Entry) string { return e.Status.String() + e.Message }),
		[]string{"failedTimeoutError: late", "passed"})
	testtools.Equal(t, "a search by error", each(testtools.Must(r.SearchFailures(ctx, history.Search{RunFilter: history.RunFilter{Limit: 9}, Text: "bad"})), func(e history.Entry) string { return e.Name }), []string{"K::added"})
	testtools.Equal(t, "failures", each(testtools.Must(r.Failures(ctx, a.Run.Seq)), func(f history.Failure) string { return f.Class }), []string{"new", "flaky", "pre_existing"})
	runs := map[string]int{}
	for _, c := range testtools.Must(r.Clusters(ctx, a.Run.Seq)) {
		runs[c.Pattern] = c.Runs
	}
	testtools.Equal(t, "the runs of each cluster", runs, map[string]int{"KeyError: 'k'": 2, "TimeoutError: late": 1, "ValueError: BAD": 1})
	// 60 × 1/4 + 30 × 3/4 is 37.5, after 60 × 3/4 + 30 and a bonus of 5.
	testtools.Equal(t, "health", testtools.Must(ReadHealth(ctx, &r.Reader, time.Now())), &Health{Score: new(38), Label: "poor", Trend: "declining", PreviousScore: new(80)})
}

func testPeriodsAndPages(t *testing.T, r *recorder) {
	ctx := t.Context()
	first := r.record("AB1", reportOf("a", "", "bb", "KeyError: 'a'"))
	green := r.record("ab2", reportOf("a", "", "bb", ""))
	rep := reportOf("a", "", "bb", "KeyError: 'a'", "c", "ValueError: bb", "d", "")
	rep.Framework, rep.Cases[2].Detail, rep.Cases[3].Status = "Jest", "at deep", report.Skipped
	rep.Problems = []report.Problem{{Scope: "pkg", Message: "does not build"}}
	last := r.record("c3", rep)

	commits := func(filter history.RunFilter) []string {
		filter.Limit = 9
		return each(testtools.Must(r.Runs(ctx, filter)), func(run history.Run) string { return run.Commit })
	}
	testtools.Equal(t, "by commit", commits(history.RunFilter{Commit: "aB"}), []string{"ab2", "AB1"})
	testtools.Equal(t, "by framework", commits(history.RunFilter{Framework: "jest"}), []string{"c3"})
	testtools.Equal(t, "red ones", commits(history.RunFilter{Green: new(false)}), []string{"c3", "AB1"})
	testtools.Equal(t, "a period's sum", testtools.Must(r.Sum(ctx, history.RunFilter{Since: green.Run.Started, Limit: 1})), history.Totals{Runs: 2, Passed: 3, Failed: 2})
	testtools.Equal(t, "by id", *testtools.Must(r.RunByID(ctx, first.Run.ID)), first.Run)
	testtools.Equal(t, "by a part of it", testtools.Must(r.RunByID(ctx, first.Run.ID[:9])), nil)

	names := func(entries []history.Entry) []string {
		return each(entries, func(e history.Entry) string { return e.Label + " " + e.Commit })
	}
	page, total, err := r.Results(ctx, last.Run.Seq, nil, 2, 1)
	testtools.Equal(t, "a page of results", []any{names(page), page[0].Detail, total, err}, []any{[]string{"K > c c3", "K > a c3"}, "at deep", 4, nil})
	page, total, err = r.Results(ctx, last.Run.Seq, new(report.Skipped), 9, 0)
	testtools.Equal(t, "those of a status", []any{names(page), total, err}, []any{[]string{"K > d c3"}, 1, nil})
	testtools.Equal(t, "problems", names(testtools.Must(r.Problems(ctx, last.Run.Seq, 9))), []string{"pkg c3"})
	testtools.Equal(t, "durations", len(testtools.Must(r.Durations(ctx, last.Run.Seq))), 3)
	bb := testtools.Must(r.Tests(ctx, "::bb"))
	testtools.Equal(t, "tests by id", testtools.Must(r.TestsByID(ctx, []history.TestID{bb[0].ID})), bb)
	testtools.Equal(t, "in one run", names(testtools.Must(r.EntriesOf(ctx, green.Run.Seq, bb))), []string{"K > bb ab2"})
	testtools.Equal(t, "on a commit", names(testtools.Must(r.EntriesIn(ctx, history.RunFilter{Commit: "ab1"}, bb))), []string{"K > bb AB1"})

	for _, c := range []struct {
		search history.Search
		want   []string
		total  int
	}{
		{history.Search{Text: "BB"}, []string{"K > bb c3", "K > c c3"}, 3},
		{history.Search{Text: "BB", RunFilter: history.RunFilter{Offset: 2}}, []string{"K > bb AB1"}, 3},
		{history.Search{Text: "BB", NotInName: true}, []string{"K > c c3"}, 1},
		{history.Search{Text: "BB", NotInError: true, RunFilter: history.RunFilter{Since: green.Run.Started}}, []string{"K > bb c3"}, 1},
	} {
		c.search.Limit = 2
		testtools.Equal(t, fmt.Sprint(c.search), []any{names(testtools.Must(r.SearchFailures(ctx, c.search))), testtools.Must(r.CountFailures(ctx, c.search))}, []any{c.want, c.total})
	}
	tallies := each(testtools.Must(r.Tallies(ctx, history.RunFilter{})), func(x history.Tally) string { return fmt.Sprint(x.Label, " ", x.Count, x.Detail) })
	testtools.Equal(t, "tallies", slices.Sorted(slices.Values(tallies)), []string{"K > bb 2", "K > c 1at deep", "pkg 1"})
}

func testIssues(t *testing.T, r *recorder) {
	state := func() []string {
		return each(testtools.Must(r.Issues(t.Context(), true)), func(i history.Issue) string { return fmt.Sprint(i.Number, i.Open, i.Count, i.Reopened) })
	}
	r.record("c1", reportOf("a", "got 1", "b", "got 1"))
	r.record("c2", reportOf("a", "got 2"))
	testtools.Equal(t, "after the same error", state(), []string{"1 true 2 0", "2 true 1 0"})
	r.record("c3", reportOf("a", ""))
	testtools.Equal(t, "after a pass", state(), []string{"1 false 2 0", "2 true 1 0"})
	r.record("c4", reportOf("a", "got 3", "b", "KeyError: 'k'"))
	testtools.Equal(t, "after both fail", state(), []string{"1 true 3 1", "3 true 1 0", "2 true 1 0"})

	var failing, passing []string
	for i := range 310 {
		failing, passing = append(failing, fmt.Sprint("t", i), "down"), append(passing, fmt.Sprint("t", i), "")
	}
	r.record("c5", reportOf(failing...))
	testtools.Equal(t, "open issues are all kept", len(state()), 313)
	r.record("c6", reportOf(passing...))
	testtools.Equal(t, "closed issues are not", len(state()), 300)
	testtools.Equal(t, "the next number", r.record("c7", reportOf("z", "down")).Opened[0].Number, 314)
}

func testRetention(t *testing.T, r *recorder) {
	r.keep, r.clock = history.Retention{Runs: 3, Days: 90}, r.clock.AddDate(0, 0, -100)
	commits := func() []string {
		return each(testtools.Must(r.Runs(t.Context(), history.RunFilter{Limit: 99})), func(run history.Run) string { return run.Commit })
	}
	oldest := r.record("c1", reportOf("a", "down", "z", "down"))
	for _, commit := range []string{"c2", "c3", "c4"} {
		r.record(commit, reportOf("b", ""))
	}
	testtools.Equal(t, "old runs", commits(), []string{"c4", "c3", "c2"})
	testtools.Equal(t, "a pruned run's tree", testtools.Must(r.Tree(t.Context(), oldest.Run.Tree)), nil)
	testtools.Equal(t, "its results", len(testtools.Must(r.Timings(t.Context(), []int64{oldest.Run.Seq}))), 0)
	testtools.Equal(t, "its issue", each(testtools.Must(r.Issues(t.Context(), false)), func(i history.Issue) string { return i.Name }), []string{"K::z"})
	r.clock = r.clock.AddDate(0, 0, 20)
	for _, commit := range []string{"c5", "c6", "c7", "c8"} {
		r.record(commit, reportOf("b", ""))
	}
	testtools.Equal(t, "recent runs", commits(), []string{"c8", "c7", "c6", "c5"})
}

func testWriters(t *testing.T, r *recorder) {
	const writers = 16
	var group errgroup.Group
	for i := range writers {
		group.Go(func() error {
			store, err := r.open()
			if err != nil {
				return err
			}
			defer store.Close()
			a, err := r.assess(store, fmt.Sprint(i), r.clock, "c1", reportOf("shared", "down", fmt.Sprint("own", i), "down"))
			return errors.Join(err, a.Record(t.Context(), store, r.keep, time.Now()))
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	issues := testtools.Must(r.Issues(t.Context(), true))
	testtools.Equal(t, "totals", testtools.Must(r.Totals(t.Context())), history.Totals{Runs: writers, Failed: 2 * writers})
	testtools.Equal(t, "issues", len(issues), writers+1)
	testtools.Equal(t, "the shared one's count", slices.Max(each(issues, func(i history.Issue) int { return i.Count })), writers)
}

func testClasses(t *testing.T, r *recorder) {
	classes := func(pairs ...string) []Class {
		a := testtools.Must(r.assess(r.Store, "", r.clock.Add(time.Second), "branch", reportOf(pairs...)))
		return each(a.Failures, func(f *Failure) Class { return f.Class })
	}
	const late, key = "TimeoutError: late", "KeyError: 'k'"
	r.record("c1", reportOf("broken", "", "flake", ""))
	r.record("c2", reportOf("broken", late, "flake", ""))
	r.record("c2", reportOf("broken", late, "flake", late))
	testtools.Equal(t, "the same errors", classes("broken", late, "flake", late), []Class{PreExisting, Flaky})
	testtools.Equal(t, "other errors", classes("broken", key, "flake", key), []Class{New, New})
	testtools.Equal(t, "a name with two errors", classes("flake", late, "flake", "ValueError: v"), []Class{Flaky, New})
	testtools.Equal(t, "the same in the other order", classes("flake", "ValueError: v", "flake", late), []Class{New, Flaky})
	for range 3 {
		r.record("c2", reportOf("flake", late))
	}
	testtools.Equal(t, "a flake that stays is no precedent", classes("flake", late), []Class{New})

	// A service that is down takes many tests with it, but not all.
	var up, down []string
	for i := range 60 {
		up, down = append(up, fmt.Sprint("t", i), ""), append(down, fmt.Sprint("t", i), []string{"", "", "refused"}[i%3])
	}
	for _, pairs := range [][]string{up, down, up} {
		r.record("c3", reportOf(pairs...))
	}
	testtools.Equal(t, "flaky after a partial outage", len(testtools.Must(r.Flaky(t.Context(), time.Now()))), 1)
}

func testOverlap(t *testing.T, r *recorder) {
	failing := testtools.Must(r.assess(r.Store, "failing", r.clock, "c1", reportOf("a", "down")))
	r.record("c1", reportOf("a", ""))
	if err := failing.Record(t.Context(), r.Store, r.keep, time.Now()); err != nil {
		t.Fatal(err)
	}
	testtools.Equal(t, "flaky", len(testtools.Must(r.Flaky(t.Context(), time.Now()))), 1)
}

func testFailedWrite(t *testing.T, r *recorder) {
	first := r.record("c1", reportOf("a", ""))
	// The id is taken, which shows only after the issue has been written.
	a := testtools.Must(r.assess(r.Store, first.Run.ID, r.clock, "c2", reportOf("a", "down")))
	if err := a.Record(t.Context(), r.Store, r.keep, time.Now()); err == nil {
		t.Fatal("a run was stored twice")
	}
	testtools.Equal(t, "issues", len(testtools.Must(r.Issues(t.Context(), true)))+len(a.Opened), 0)
	testtools.Equal(t, "watched tests", len(testtools.Must(r.Watched(t.Context()))), 0)
}
