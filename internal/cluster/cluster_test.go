package cluster

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"winnow/internal/errtext"

	"pgregory.net/rapid"
)

// raised is a Python failure whose error comes from a line of tax.py.
func raised(suite, message, function string, line int) Failure {
	return Failure{Suite: suite, Message: message, Detail: fmt.Sprintf(
		"tests/test_%s.py:4: in test_it\n/var/tmp/run%d/tax.py:%d: in %s\nE   %s", suite, line, line, function, message)}
}

func says(suite, message string) Failure { return Failure{Suite: suite, Message: message} }

func blames(suite, message, suspect string) Failure {
	return Failure{Suite: suite, Message: message, Suspect: suspect}
}

// letters gives each failure the letter of its cluster, in order of appearance.
func letters(failures []Failure) string {
	ids := idsOf(failures)
	var seen []string
	var out []byte
	for _, id := range ids {
		if !slices.Contains(seen, id) {
			seen = append(seen, id)
		}
		out = append(out, byte('a'+slices.Index(seen, id)))
	}
	return string(out)
}

func idsOf(failures []Failure) []string {
	ids := make([]string, len(failures))
	for _, c := range Group(failures, Options{}) {
		for _, i := range c.Members {
			ids[i] = c.ID
		}
	}
	return ids
}

var scenarios = []struct {
	name, want string
	failures   []Failure
}{
	{"an outage", "aaa", []Failure{
		raised("a", "ConnectionRefusedError: db:5432 refused", "load", 1),
		raised("b", "ConnectionRefusedError: db:5433 refused", "save", 9),
		blames("c", "ConnectionRefusedError: db:5434 refused", "f"),
	}},
	{"a function that now raises", "aaab", []Failure{
		raised("a", "ValueError: France has no rate", "rate", 3),
		raised("b", "ValueError: Spain has no rate", "rate", 3),
		raised("c", "ValueError: 7 has no rate", "rate", 3),
		raised("a", "ValueError: negative price", "price", 8),
	}},
	{"the same, without traces", "aabbcc", []Failure{
		says("a", "ValueError: unknown region France"), says("b", "ValueError: unknown region Spain"),
		says("a", "KeyError: 'fr'"), says("b", "KeyError: 'es'"),
		says("a", "Error: no rate for France"), says("b", "Error: no rate for Spain"),
	}},
	{"a Rust function that now panics", "aa", []Failure{
		{Suite: "a", Detail: "thread 'x' panicked at src/tax.rs:5:2:\nFrance: expected a rate"},
		{Suite: "b", Detail: "thread 'y' panicked at src/tax.rs:5:2:\nSpain: expected a rate"},
	}},
	{"a wrong value in pytest", "aaaa", []Failure{
		says("tests.a", "assert 3 == 4"), says("tests.unit.b", "assert 5 == -6\n +  where 5 = total(1)"),
		says("tests.a", "AssertionError: assert 'x' == 'y'"), says("tests.c", "assert 9 < 2\n +  where 9 = cart.total(2)"),
	}},
	{"a wrong value in Vitest", "aabb", []Failure{
		says("a/a.test.ts", "AssertionError: expected 3 to be 4"), says("b/b.test.ts", "expected 5 to be 6"),
		says("c.test.ts", "expected [ 1 ] to deeply equal [ 'a' ]"), says("d.test.ts", "expected [] to deeply equal [ 2 ]"),
	}},
	{"a wrong value in Go", "aaa", []Failure{
		says("x/a", "a_test.go:3: got 3, want 4"), says("y/b", "got 5, want 6"), says("y/b", "Total(2) = 1, want 2"),
	}},
	{"different errors in one class", "abcdefgh", []Failure{
		says("a", "KeyError: 'x'"), says("a", "ConnectionRefusedError: [Errno 111] Connection refused"),
		says("a", "assert 1 == 2"), says("a", "Failed: Timeout >5.0s"), says("a", "AssertionError: timed out after 3s"),
		says("a", "ValueError: negative price"), says("a", "ValueError: no such user"), says("a", "unexpected error: disk full"),
	}},
	{"a parent joins one subtest", "aaabcc", []Failure{
		{Suite: "p", Name: "TestF"}, {Suite: "p", Name: "TestF/a", Message: "Failed"},
		{Suite: "p", Name: "TestF/a/x", Message: "got 1, want 2"}, {Suite: "p", Name: "TestF/b", Message: "panic: boom"},
		{Suite: "p", Name: "TestG"}, {Suite: "p", Name: "TestG/a"},
	}},
	{"no text", "aab", []Failure{{Suite: "A", File: "a.py"}, {Suite: "B", File: "a.py"}, {Suite: "A", File: "b.py"}}},
	{"one suspect", "aabb", []Failure{
		blames("a", "assert 1 == 2", "f"), blames("b", "assert None", "f"),
		blames("c", "TypeError: bad operand", "f"), blames("d", "TypeError: not callable", "f"),
	}},
	{"two suspects", "abca", []Failure{
		blames("a", "assert 1 == 2", "f"), blames("a", "assert 3 == 4", "g"), says("a", "assert 5 == 6"), blames("b", "assert 1 == 2", "f"),
	}},
	{"a failure between two suspects", "aba", []Failure{
		blames("b", "assert 1 == 2", "f"), blames("a", "assert None", "g"), says("a", "assert 5 == 6"),
	}},
}

func TestGroup(t *testing.T) {
	for _, tt := range scenarios {
		if got := letters(tt.failures); got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
		}
	}
}

func TestClusterDescribesItsMembers(t *testing.T) {
	got := Group([]Failure{
		says("z", "KeyError: 'x'"),
		raised("a", "ValueError: no rate for 7", "rate", 3), raised("b", "ValueError: no rate for 8", "rate", 3),
		raised("c", "ValueError: no rate for 9", "rate", 3), raised("d", "ValueError: no rate for Spain", "rate", 3),
	}, Options{Own: func(path, _ string) string { return errtext.BaseName(path) }})[0]
	want := Cluster{ID: "ca9ccfbaecf5", Pattern: "ValueError: no rate for <n>", Frame: errtext.Frame{File: "tax.py", Function: "rate", Line: 3}, Similarity: 0.75, Members: []int{1, 2, 3, 4}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestIDsOutliveARun(t *testing.T) {
	unrelated := []Failure{says("z", "KeyError: 'k'"), says("z", "assert not True")}
	for name, runs := range map[string][2][]Failure{
		"lines, paths and values": {
			{raised("a", "ValueError: France has no rate", "rate", 3), raised("b", "ValueError: Italy has no rate", "rate", 3)},
			{raised("c", "ValueError: Spain has no rate", "rate", 30)},
		},
		"ports and callers": {
			{raised("a", "ConnectionRefusedError: db:5432 after 1.5s", "load", 1)},
			{raised("b", "ConnectionRefusedError: db:6000 after 20ms", "save", 2)},
		},
		"suspects and files": {
			{says("a", "assert 1 == 2"), says("b", "assert 3 == 4")},
			{blames("b", "AssertionError: assert 3 == 4", "f")},
		},
	} {
		if before, after := idsOf(runs[0])[0], idsOf(append(runs[1], unrelated...))[0]; before != after {
			t.Errorf("%s: %s became %s", name, before, after)
		}
	}
}

func TestOrderDoesNotMatter(t *testing.T) {
	var pool []Failure
	for _, s := range scenarios {
		pool = append(pool, s.failures...)
	}
	rapid.Check(t, func(t *rapid.T) {
		failures := rapid.SliceOfN(rapid.SampledFrom(pool), 0, 40).Draw(t, "failures")
		order := make([]int, len(failures))
		for i := range failures {
			order[i] = i
			failures[i].File += fmt.Sprint(i)
			failures[i].Suspect = rapid.SampledFrom([]string{"", "", "f", "g"}).Draw(t, "suspect")
		}
		order = rapid.Permutation(order).Draw(t, "order")
		shuffled := make([]Failure, len(failures))
		for i, from := range order {
			shuffled[i] = failures[from]
		}
		want, got := Group(failures, Options{}), Group(shuffled, Options{})
		ids, members := map[string]bool{}, 0
		for _, c := range got {
			for i, member := range c.Members {
				c.Members[i] = order[member]
			}
			slices.Sort(c.Members)
			ids[c.ID], members = true, members+len(c.Members)
		}
		if !reflect.DeepEqual(got, want) || len(ids) != len(got) || members != len(failures) {
			t.Fatalf("got %+v\nwant %+v", got, want)
		}
	})
}

func BenchmarkGroup(b *testing.B) {
	details := []string{
		"java.lang.IllegalStateException: x\n" + strings.Repeat("\tat org.junit.Runner.run(Runner.java:12)\n", 400),
		strings.Repeat("        total = price * rate + shipping(cart)\n", 350) + "E   ValueError: x\n\ntax.py:3: ValueError",
		"Error: x\n" + strings.Repeat("    at total (/app/src/shop/cart.js:12:3)\n", 390),
		strings.Repeat("    cart_test.go:12: a line of the log\n", 420),
	}
	for _, size := range []int{5_000, 50_000} {
		failures := make([]Failure, size)
		for i := range failures {
			failures[i] = Failure{
				Suite: fmt.Sprint("com.shop.Suite", i%997), Name: fmt.Sprint("test", i),
				Message: fmt.Sprintf("Bad%dError: order %d at /var/tmp/a%d failed", i%500, i, i), Detail: details[i%len(details)],
			}
		}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				Group(failures, Options{})
			}
		})
	}
}
