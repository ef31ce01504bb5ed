package git

import (
	"slices"
	"testing"
)

func stateOf(t *testing.T, r *Repo) *State {
	t.Helper()
	status, err := r.Status(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	state, err := r.StateOf(t.Context(), status.Head)
	if err != nil {
		t.Fatal(err)
	}
	state.Edits = r.Edits(status, func(path string) bool { return path == "litter" })
	return state
}

func TestStates(t *testing.T) {
	for script, want := range map[string][]string{
		"touch a; git commit -q --allow-empty -m same; echo x >litter": nil,
		"git add b":         nil,
		"echo 2 >b":         {"b"},
		"git checkout -q b": {"b"},
		"chmod +x a":        {"a"},
		"rm a new":          {"a", "new"},
		"echo 2 >c; git add -A; git commit -qm all": {"c"},
	} {
		r := repo(t, "save a; save b; echo 1 >b; echo 1 >new")
		before := stateOf(t, r)
		sh(t, r.Root, script)
		after := stateOf(t, r)
		deltas, err := r.Between(t.Context(), before, after)
		var got []string
		for _, delta := range deltas {
			got = append(got, delta.Path)
		}
		if same := before.Fingerprint() == after.Fingerprint(); err != nil || !slices.Equal(got, want) || same != (want == nil) {
			t.Errorf("%s: differs at %v (%v), want %v; same fingerprint: %t", script, got, err, want, same)
		}
	}
}

func TestACommitThatIsNotHereKeepsItsName(t *testing.T) {
	r := repo(t, "save a")
	one, err := r.StateOf(t.Context(), "0123abc")
	other, _ := r.StateOf(t.Context(), "0123abd")
	if err != nil || one.Commit != "0123abc" || one.Tree != "" || one.Fingerprint() == other.Fingerprint() {
		t.Errorf("got %+v, %v", one, err)
	}
}
