package analytics

import (
	"context"
	"time"

	"winnow/internal/history"
	"winnow/internal/triage"
)

// Health is how a suite is doing. The score and its trend are as of the latest
// run, and the rest is of the period.
type Health struct {
	ProjectName string   `json:"projectName"`
	Score       *int     `json:"healthScore"`
	PassRate    *float64 `json:"passRate"`
	Runs        int      `json:"testRunCount"`
	Flaky       int      `json:"flakyTestCount"`
	Trend       string   `json:"trend" enum:"up down stable"`
	Period      Period   `json:"period"`
	// Results counts those of the period that passed or failed, for a route.
	Results int `json:"-"`
}

// A Period is the latest days.
type Period struct {
	Days  int       `json:"days"`
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// ProjectHealth scores the suite.
func ProjectHealth(ctx context.Context, p *Project, args PeriodArgs) (*Health, error) {
	health, err := triage.ReadHealth(ctx, p.History, p.Now)
	if err != nil {
		return nil, err
	}
	sum, err := p.History.Sum(ctx, history.RunFilter{Since: p.since(args)})
	if err != nil {
		return nil, err
	}
	flakes, err := p.flakes(ctx, args)
	trend := map[string]string{"improving": "up", "declining": "down", "stable": "stable"}[health.Trend]
	return &Health{p.Name, health.Score, passRate(sum.Passed, sum.Failed), sum.Runs, len(flakes), trend, Period{args.Days, p.since(args), p.Now}, sum.Passed + sum.Failed}, err
}
