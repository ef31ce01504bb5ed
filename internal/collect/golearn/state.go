package golearn

import "slices"

// A state says how the tests of a package may meet in its variables, which they
// cannot do in processes of their own.
type state struct {
	list *log
	// alone has an entry for each test of the list, which is nil if it did not run.
	alone     []*log
	variables []variable
	functions []function
	// changed holds the variables that each test left other than a run of no tests
	// does, and named the keys in the functions that it ran.
	changed []map[int]bool
	named   []map[string]bool
}

func newState(list *log, alone []*log) *state {
	s := &state{list: list, alone: alone, changed: make([]map[int]bool, len(alone)), named: make([]map[string]bool, len(alone))}
	for _, u := range list.units {
		s.variables, s.functions = append(s.variables, u.Variables...), append(s.functions, u.Functions...)
	}
	for test, l := range alone {
		if l == nil || len(l.stretches) == 0 {
			continue
		}
		s.changed[test], s.named[test] = map[int]bool{}, map[string]bool{}
		for v := range s.variables {
			if !agree(l, list, v) {
				s.changed[test][v] = true
			}
		}
		for _, part := range l.stretches[1:] {
			for _, at := range part.ran {
				for _, key := range s.function(at).Names {
					s.named[test][key] = true
				}
			}
		}
	}
	return s
}

func (s *state) function(at int) function {
	if at >= len(s.functions) {
		return function{File: -1}
	}
	return s.functions[at]
}

// agree reports whether two processes are known to have left a variable the same.
func agree(a, b *log, v int) bool {
	return v < len(a.state) && v < len(b.state) && a.state[v] == b.state[v]
}

// mayDrift reports whether some variable may differ in every process, as the name of a temporary folder does.
func (s *state) mayDrift() bool {
	ran := slices.DeleteFunc(slices.Clone(s.changed), func(changed map[int]bool) bool { return changed == nil })
	for v := range s.variables {
		if len(ran) > 1 && !slices.ContainsFunc(ran, func(changed map[int]bool) bool { return !changed[v] }) {
			return true
		}
	}
	return false
}

// writers returns the tests that change each variable. One that all change may
// only drift, so then it takes a test that names it.
func (s *state) writers() map[int][]int {
	writers, ran := map[int][]int{}, 0
	for test, changed := range s.changed {
		if changed != nil {
			ran++
		}
		for v := range changed {
			writers[v] = append(writers[v], test)
		}
	}
	for v, tests := range writers {
		if len(tests) == ran {
			writers[v] = slices.DeleteFunc(tests, func(test int) bool { return !s.named[test][s.variables[v].Key] })
		}
	}
	return writers
}

// entangled returns the tests that change a variable which another names, and those others.
func (s *state) entangled() (tests []string) {
	found := make([]bool, len(s.alone))
	for v, writers := range s.writers() {
		met := false
		for test, named := range s.named {
			if named[s.variables[v].Key] && (len(writers) > 1 || len(writers) == 1 && writers[0] != test) {
				found[test], met = true, true
			}
		}
		for _, test := range writers {
			found[test] = found[test] || met
		}
	}
	for test, name := range s.list.tests {
		if found[test] {
			tests = append(tests, name)
		}
	}
	return tests
}

// givers returns, for each test, the others whose values it may be handed. second
// is another run of no tests, if there was one.
//
// A test that changes one of the project's variables itself, as it fills a cache,
// has done alone all the work that it needs.
func (s *state) givers(second *log) []map[int]bool {
	givers := make([]map[int]bool, len(s.alone))
	for v, writers := range s.writers() {
		if second.state != nil && s.list.state != nil && !agree(s.list, second, v) {
			continue
		}
		for test, named := range s.named {
			if !named[s.variables[v].Key] || s.changed[test][v] && !s.variables[v].InTest && s.alone[test].state != nil {
				continue
			}
			for _, writer := range writers {
				if writer != test && !agree(s.alone[writer], s.alone[test], v) {
					if givers[test] == nil {
						givers[test] = map[int]bool{}
					}
					givers[test][writer] = true
				}
			}
		}
	}
	return givers
}
