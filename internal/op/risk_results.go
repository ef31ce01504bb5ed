package op

import (
	"context"
	"errors"
	"path"
	"time"

	"winnow/internal/analytics"
	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/report"
	"winnow/internal/risk"
	"winnow/internal/selection"
)

// This file reads what the recorded runs say about risk.

// A period's sample is its latest runs: at least leastSampled, and more while they
// hold under sampledResults.
const (
	leastSampled   = 5
	mostSampled    = 500
	sampledResults = 50_000
)

// testRecords holds the records of each test file.
type testRecords map[string][]namedRecord

// A namedRecord has the name of its test without parameters, which several may share.
type namedRecord struct {
	Name   string
	Record risk.Record
}

// of returns the records of a test of the index, which may stand for several.
func (r testRecords) of(file, name string) (records []*risk.Record) {
	for at := range r[file] {
		if named := &r[file][at]; selection.Covers(name, named.Name) {
			records = append(records, &named.Record)
		}
	}
	return records
}

func trendOf(records []*risk.Record) *float64 {
	if trend, known := risk.Trend(records); known {
		return new(rounded(trend, 4))
	}
	return nil
}

func sampleRuns(ctx context.Context, past *history.Reader, now time.Time) (periods [risk.Weeks + 1][]history.Run, err error) {
	const week = 7 * 24 * time.Hour
	filter := history.RunFilter{ByHand: true, WithTests: true, NoOutage: true, Limit: mostSampled}
	for period := range periods {
		if filter.Since = now.Add(-week * time.Duration(period+1)); period == risk.Weeks {
			filter.Since = time.Time{}
		}
		runs, err := past.Runs(ctx, filter)
		if err != nil {
			return periods, err
		}
		results := 0
		for at, run := range runs {
			if results += run.Total; at < leastSampled || results <= sampledResults {
				periods[period] = runs[:at+1]
			}
		}
		filter.Until = filter.Since.Add(-time.Millisecond)
	}
	return periods, nil
}

func (p *project) readRecords(ctx context.Context, past *history.Reader) (testRecords, error) {
	stored := openMemo[testRecords](p, ".results")
	periods, err := sampleRuns(ctx, past, time.Now())
	if err != nil {
		return nil, err
	}
	var ids [len(periods)][]string
	for period, runs := range periods {
		for _, run := range runs {
			ids[period] = append(ids[period], run.ID)
		}
	}
	return stored.get(func() (testRecords, error) {
		records, positions := testRecords{}, map[testName]int{}
		for period, runs := range periods {
			tallies, err := past.TestSums(ctx, history.Seqs(runs))
			if err != nil {
				return nil, err
			}
			for _, tally := range tallies {
				if tally.File == "" || tally.IsSubtest() {
					continue
				}
				file := path.Join(p.scope, tally.File)
				at, ok := positions[testName{file, tally.String()}]
				if !ok {
					at = len(records[file])
					positions[testName{file, tally.String()}], records[file] = at, append(records[file], namedRecord{Name: tally.Function()})
				}
				record := &records[file][at].Record
				record.Periods[period] = risk.Tally{Results: tally.Results, Failed: tally.Failed}
				record.Timed, record.Sum, record.Squares = record.Timed+tally.Timed, record.Sum+tally.Sum, record.Squares+tally.Squares
			}
		}
		return records, nil
	}, ids, p.scope)
}

// A trackRecord is all that the history holds for a risk score.
type trackRecord struct {
	records testRecords
	results int
	prints  history.Footprints
	locks   []history.Lock
	// coverage is that of coverageRun, which may be nil. It was measured on
	// coverageTree, which is nil if that is not known.
	coverage     []report.FileCoverage
	coverageRun  *history.Run
	coverageTree *git.State
}

// readPast calls read with the history, if there is one. It may run beside p.open.
func (p *project) readPast(ctx context.Context, read func(*history.Reader) error) error {
	store, err := history.Open(ctx, p.storage, history.Options{Wait: briefWait})
	if errors.Is(err, history.ErrNone) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(read(&store.Reader), store.Close())
}

func (p *project) readTrackRecord(ctx context.Context, past *history.Reader, t *trackRecord) error {
	totals, err := past.Totals(ctx)
	if t.results = totals.Passed + totals.Failed; err != nil {
		return err
	}
	if t.records, err = p.readRecords(ctx, past); err != nil {
		return err
	}
	if t.prints, err = past.Footprints(ctx); err != nil {
		return err
	}
	if t.locks, err = past.Locks(ctx, time.Now()); err != nil {
		return err
	}
	if _, t.coverageRun, err = analytics.CoverageRuns(ctx, past); t.coverageRun == nil {
		return err
	}
	if t.coverage, err = past.Coverage(ctx, t.coverageRun.Seq); err != nil {
		return err
	}
	t.coverageTree, err = past.Tree(ctx, t.coverageRun.Tree)
	return err
}

// measured returns the coverage of the files that have not changed since it was
// measured, or of all if its tree was never known.
func (a *assessment) measured(ctx context.Context) map[string]report.Metrics {
	t := &a.track
	files := make(map[string]report.Metrics, len(t.coverage))
	for _, file := range t.coverage {
		if file.Lines.Total > 0 {
			files[path.Join(a.scope, file.Path)] = file.Metrics
		}
	}
	if t.coverageTree != nil && a.repo != nil {
		deltas, err := a.repo.Between(ctx, t.coverageTree, a.present(a.ix)().State)
		if err != nil {
			a.warnings = append(a.warnings, "the latest coverage report does not count, since git cannot compare its commit with this one; measure it again")
			return nil
		}
		for _, delta := range deltas {
			delete(files, delta.Path)
		}
	}
	return files
}
