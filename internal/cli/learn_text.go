package cli

import (
	"cmp"
	"strings"

	"winnow/internal/op"
)

func (p page) learned(l *op.Learning) {
	switch {
	case l == nil:
		return
	case l.Imported != nil:
		p.line("Imported the footprints of %s, as of %.7s.", op.Plural(l.Known, "test"), l.Commit)
	case l.Recorded+l.Refused > 0 || l.Exported == "":
		p.line("Learned the footprints of %s; %d of %d have one now.", op.Plural(l.Recorded, "test"), l.Known, l.Total)
	}
	if l.Refused > 0 {
		p.line("The graph decides for the %d that failed, were skipped or ran in part.", l.Refused)
	}
	if l.Exported != "" {
		p.line("Wrote the footprints of %d of %s to %s.", l.Known, op.Plural(l.Total, "test"), l.Exported)
	}
}

func (p page) audit(r *op.AuditReport) {
	if r.Runs == 0 && len(r.Missed) == 0 {
		p.line("No run of all tests has followed a change yet. Run `winnow test`, or import its reports, as you work.")
		return
	}
	p.line("In %s of all tests, `winnow test --affected` would have:", op.Plural(r.Runs, "run"))
	p.line("  run    %.0f%% of the tests", 100*r.SelectedShare)
	p.line("  saved  %s of their %s (%.0f%%)", op.Duration(r.SavedMillis), op.Duration(r.TestMillis), 100*r.SavedShare)
	if r.NewFailures == 0 {
		p.line("There was no new failure, so this says nothing of its safety yet.")
		return
	}
	p.line("  caught %d of %s", r.Caught, op.Plural(r.NewFailures, "new failure"))
	if len(r.Missed) > 0 {
		p.line("\nMissed:")
	}
	some(p, r.Missed, cmp.Or(p.limit, shownFiles), "  ", "test", func(miss op.MissedTest) {
		p.cells(red.of("  %s", strings.TrimSuffix(miss.TestFile+"::"+miss.Test, "::")), faint.of("  at %.7s, %.10s", miss.Commit, miss.At))
		p.line("    %s", p.prose(miss.Error, 4))
		if len(miss.Edges) > 0 {
			p.line("    now selected by %s", op.SomeIDs(miss.Edges))
		}
	})
}
