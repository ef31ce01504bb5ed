package selection

import (
	"path"
	"slices"

	"winnow/internal/index"
)

// This file decides which candidates pass the gates on their way.

// The most bits that a flood carries. Beyond it, tests share a bit with their
// file, then with their folder, and then all are accepted. Sharing can only
// select more, and a larger change has more candidates, so it never selects fewer.
const (
	smallSuite     = 8192
	smallSuiteBits = 2048
	largeSuiteBits = 64
)

// confirm returns the candidates that can reach a seed.
func (w *walk) confirm(candidates []*Test, total int) (confirmed []*Test) {
	limit := smallSuiteBits
	if total > smallSuite {
		limit = largeSuiteBits
	}
	groups := share(candidates, limit)
	if groups == nil {
		return candidates
	}
	var doubtful [][]*Test
	for _, group := range groups {
		if slices.ContainsFunc(group, func(test *Test) bool { return w.sure.Has(test.ID) }) {
			confirmed = append(confirmed, group...)
		} else {
			doubtful = append(doubtful, group)
		}
	}
	if len(doubtful) > 0 {
		hit := w.flood(doubtful, total > smallSuite)
		for bit, group := range doubtful {
			if hit.Has(index.ID(bit)) {
				confirmed = append(confirmed, group...)
			}
		}
	}
	slices.SortFunc(confirmed, func(a, b *Test) int { return a.position - b.position })
	return confirmed
}

// share puts tests into at most limit groups, as finely as it can, or into none.
func share(tests []*Test, limit int) [][]*Test {
	if len(tests) <= limit {
		return slices.Collect(slices.Chunk(tests, 1))
	}
	for _, keyOf := range []func(file string) string{func(file string) string { return file }, path.Dir} {
		groups, at := [][]*Test{}, map[string]int{}
		for rest := tests; len(groups) <= limit; {
			if len(rest) == 0 {
				return groups
			}
			key, end := keyOf(rest[0].File), 1
			for end < len(rest) && rest[end].file == rest[0].file {
				end++
			}
			if group, ok := at[key]; ok {
				groups[group] = append(groups[group], rest[:end]...)
			} else {
				at[key], groups = len(groups), append(groups, rest[:end:end])
			}
			rest = rest[end:]
		}
	}
	return nil
}
