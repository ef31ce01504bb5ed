package cli

import (
	"cmp"
	"slices"

	"winnow/internal/history"
	"winnow/internal/op"
	"winnow/internal/triage"
)

// This file arranges a run's failures as every kind of summary shows them.

// A cause is the failures of one cluster that mean the same to the user.
type cause struct {
	meaning meaning
	cluster *op.FailureCluster
	tests   []op.TestFailure
}

// A meaning is a class, or being in quarantine. The user's own come first.
type meaning struct {
	rank  int
	label string
	style style
}

func meaningOf(f op.TestFailure) meaning {
	switch {
	case f.Quarantined:
		return meaning{4, "~ %d quarantined", yellow}
	case f.Class == triage.New:
		return meaning{0, "✗ %d new", red}
	case f.Class == triage.PreExisting:
		return meaning{2, "· %d pre-existing", bold}
	case f.Class == triage.Flaky:
		return meaning{3, "~ %d flaky", yellow}
	}
	return meaning{1, "✗ %d unknown", red}
}

func causesOf(f *op.Findings) (causes []cause) {
	clusters, at := map[string]*op.FailureCluster{}, map[[2]string]int{}
	for i := range f.Clusters {
		clusters[f.Clusters[i].ID] = &f.Clusters[i]
	}
	for _, test := range f.Failures {
		key := [2]string{test.Cluster, meaningOf(test).label}
		if _, ok := at[key]; !ok {
			at[key], causes = len(causes), append(causes, cause{meaning: meaningOf(test), cluster: cmp.Or(clusters[test.Cluster], &op.FailureCluster{})})
		}
		causes[at[key]].tests = append(causes[at[key]].tests, test)
	}
	slices.SortStableFunc(causes, func(a, b cause) int { return cmp.Or(a.meaning.rank-b.meaning.rank, len(b.tests)-len(a.tests)) })
	return causes
}

// problemCauses groups the failures outside tests, as causesOf does the others.
func problemCauses(f *op.Findings) (causes []cause) {
	at := map[string]int{}
	for _, problem := range f.Problems {
		if _, ok := at[problem.Cluster]; !ok || problem.Cluster == "" {
			at[problem.Cluster] = len(causes)
			causes = append(causes, cause{meaning: meaning{label: "✗ %d outside any test", style: red}, cluster: &op.FailureCluster{}})
		}
		causes[at[problem.Cluster]].tests = append(causes[at[problem.Cluster]].tests, problem)
	}
	return causes
}

// leadOf returns the place of a cause's first test that has an error. A parent
// that only failed with its subtest has none.
func leadOf(c cause) int {
	return max(0, slices.IndexFunc(c.tests, func(t op.TestFailure) bool { return t.Error != "" }))
}

func hasSeveralErrors(c cause) bool {
	lead := c.tests[leadOf(c)]
	return slices.ContainsFunc(c.tests, func(t op.TestFailure) bool { return t.Error != "" && t.Headline != lead.Headline })
}

// suspectsOf returns a cause's likeliest suspects. A flake has none in the change.
func suspectsOf(c cause) []history.Suspect {
	lead := c.tests[leadOf(c)]
	all := lead.Suspects
	if lead.Class == triage.Flaky || lead.Quarantined {
		return nil
	} else if len(c.tests) == c.cluster.Count {
		all = c.cluster.Suspects
	}
	return likeliest(all)
}

// likeliest returns the first of some suspects, and those that come close.
func likeliest(all []history.Suspect) []history.Suspect {
	return slices.DeleteFunc(slices.Clone(all), func(s history.Suspect) bool { return s.Score < 0.5*all[0].Score })
}
