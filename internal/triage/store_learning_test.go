package triage

import (
	"errors"
	"testing"
	"time"

	"winnow/internal/history"
	"winnow/internal/testtools"
)

// This file holds the cases of TestStores for footprints, passes and audits.

func (r *recorder) write(write func(*history.Tx) error) {
	r.Helper()
	inTx(r, func(tx *history.Tx) (bool, error) { return true, write(tx) })
}

func testFootprints(t *testing.T, r *recorder) {
	ctx := t.Context()
	set := func(version int64, content string) error {
		return r.Write(ctx, func(tx *history.Tx) error {
			return tx.SetFootprints(ctx, history.Footprints{Version: version, Content: []byte(content)})
		})
	}
	testtools.Equal(t, "none", testtools.Must(r.Footprints(ctx)), history.Footprints{})
	testtools.Equal(t, "the first", set(0, "a"), nil)
	testtools.Equal(t, "one who was overtaken", errors.Is(set(0, "b"), history.ErrRaced), true)
	testtools.Equal(t, "the second", set(1, "\x00\xff"), nil)
	testtools.Equal(t, "what is stored", testtools.Must(r.Footprints(ctx)), history.Footprints{Version: 2, Content: []byte("\x00\xff")})

	for i, tree := range []int64{1, 2, 3, 1, 4} {
		r.write(func(tx *history.Tx) error {
			return tx.SetPasses(ctx, history.Passes{Tree: tree, Content: []byte{byte(i)}}, r.clock.Add(time.Duration(i)*time.Second))
		})
	}
	testtools.Equal(t, "the latest passes", testtools.Must(r.Passes(ctx)), []history.Passes{{Tree: 4, Content: []byte{4}}, {Tree: 1, Content: []byte{3}}, {Tree: 3, Content: []byte{2}}})
}

func testAudits(t *testing.T, r *recorder) {
	ctx := t.Context()
	a := r.record("c1", reportOf("one", "boom", "two", "bang"))
	audit := history.Audit{Run: a.Run.Seq, Tests: 2, Selected: 1, Duration: time.Second, SelectedDuration: time.Millisecond, Caught: 1}
	var misses []history.Miss
	for _, f := range a.Failures {
		for _, source := range []string{"a's.txt", "é.py"} {
			misses = append(misses, history.Miss{Test: f.Test, Source: source, Tree: a.Run.Tree, Commit: "c1", At: a.Run.Started, Error: f.Headline})
		}
	}
	r.write(func(tx *history.Tx) error { return tx.AddAudit(ctx, &audit, misses) })
	edges := func() []string {
		return each(testtools.Must(r.Misses(ctx)), func(m history.Miss) string { return m.Name + " " + m.Source })
	}
	testtools.Equal(t, "audits", testtools.Must(r.Audits(ctx, time.Time{})), []history.Audit{audit})
	testtools.Equal(t, "later audits", len(testtools.Must(r.Audits(ctx, r.clock.Add(time.Second)))), 0)
	testtools.Equal(t, "misses", edges(), []string{"K::one a's.txt", "K::one é.py", "K::two a's.txt", "K::two é.py"})

	r.record("c2", reportOf("one", "", "two", ""))
	r.record("c1", reportOf("one", "", "two", "bang"))
	testtools.Equal(t, "after a pass on the same tree", edges(), []string{"K::two a's.txt", "K::two é.py"})
	r.write(func(tx *history.Tx) error { return tx.ForgetEdges(ctx, []history.TestID{a.Failures[1].ID}) })
	testtools.Equal(t, "forgotten", edges(), []string{"K::two "})
}
