package collect

import (
	"cmp"

	"winnow/internal/report"
)

func combine(reports ...*report.Report) *report.Report {
	all := &report.Report{}
	for _, r := range reports {
		all.Framework, all.Coverage = cmp.Or(all.Framework, r.Framework), cmp.Or(all.Coverage, r.Coverage)
		all.Cases, all.Problems, all.Whole = append(all.Cases, r.Cases...), append(all.Problems, r.Problems...), append(all.Whole, r.Whole...)
	}
	return all
}
