package selection

import "winnow/internal/index"

// A Miss is a test that failed when a file changed, although that change did not select it.
type Miss struct{ File, Name, Source string }

// applyMisses selects the tests that an earlier change of the same files should have.
func (s *Selection) applyMisses(changes []index.Changed) {
	if len(s.opts.Misses) == 0 {
		return
	}
	changed := map[string]bool{}
	for _, change := range changes {
		changed[change.Path] = !s.opts.ignores(change.Path)
	}
	for _, miss := range s.opts.Misses {
		if test := s.Find(miss.File, miss.Name); test != nil && changed[miss.Source] {
			test.pick(miss.Source, PastMiss, "it once failed for a change to "+s.opts.Relative(miss.Source)+" that did not select it")
		}
	}
}
