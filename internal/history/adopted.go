package history

import (
	"context"
	"slices"
	"time"

	"winnow/internal/sqldb"
)

// This file has the questions that taking over another tool's results needs.

// Cutoff returns the start before which Prune would remove runs, once there are
// further runs that started at some times.
func (r *Reader) Cutoff(ctx context.Context, keep Retention, now time.Time, further []time.Time) (time.Time, error) {
	runs, err := r.Runs(ctx, RunFilter{Limit: keep.Runs})
	starts := slices.Clone(further)
	for i := range runs {
		starts = append(starts, runs[i].Started)
	}
	if len(starts) < keep.Runs {
		return time.Time{}, err
	}
	slices.SortFunc(starts, time.Time.Compare)
	return time.UnixMilli(keep.cutoff(starts[len(starts)-keep.Runs], now)), err
}

// A Moment is when a test had a result, as nearly as that is known.
type Moment struct{ From, To time.Time }

// Moments returns those of each test's results in the runs that a filter picks,
// whatever its page, oldest first. A result is as old as its run, unless that
// gathers single results of another tool: it then lies somewhere in the run.
func (r *Reader) Moments(ctx context.Context, filter RunFilter) (map[TestID][]Moment, error) {
	type row struct {
		test   TestID
		from   time.Time
		spread time.Duration
	}
	c := r.where(filter)
	c.and(true, "x.run = r.seq")
	rows, err := sqldb.List(ctx, r.conn, func(x *row) []any { return []any{&x.test, sqldb.AsTime(&x.from), sqldb.AsDuration(&x.spread)} },
		"SELECT x.test, r.started_at, CASE WHEN r.source = '"+string(ByHand)+"' AND r.framework = '"+Gathered+"' THEN r.duration ELSE 0 END"+
			" FROM runs r CROSS JOIN results x"+c.sql+" ORDER BY r.started_at", c.args...)
	moments := map[TestID][]Moment{}
	for _, x := range rows {
		moments[x.test] = append(moments[x.test], Moment{x.from, x.from.Add(x.spread)})
	}
	return moments, err
}
