package flaky

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// play adds results an hour apart, and returns whether the last was excused.
//
// A word is an outcome (P, F, R, G for another kind of failure, X for three failed attempts) after how
// the tree differs from the one before: "=" not at all, "-" in nothing that the
// test reaches, "+" in something that it does, "?" in an unknown way. It may end
// in "d" for uncommitted edits, or in "b" for another branch.
func play(r *Record, story string) (excused bool) {
	for word := range strings.FieldsSeq(story) {
		seen := Observation{At: start.UnixMilli(), Tree: 1}
		if n := len(r.Seen); n > 0 {
			last := r.Seen[n-1]
			seen = Observation{At: last.At + time.Hour.Milliseconds(), Tree: last.Tree + 1, Since: last.Tree}
		}
		switch word[0] {
		case '=':
			seen.Tree = seen.Since
		case '-':
			seen.Reach = Untouched
		case '+':
			seen.Reach = Touched
		}
		switch word[1] {
		case 'F':
			seen.Outcome, seen.Kind = Failed, 1
		case 'X':
			seen.Outcome, seen.Kind, seen.Retries = Failed, 1, 2
		case 'G':
			seen.Outcome, seen.Kind = Failed, 2
		case 'R':
			seen.Outcome, seen.Kind = Retried, 1
		}
		if seen.Dirty = strings.HasSuffix(word, "d"); strings.HasSuffix(word, "b") {
			seen.Branch = 1
		}
		excused = r.Add(seen)
	}
	return excused
}

func TestEvidence(t *testing.T) {
	for name, c := range map[string]struct {
		story string
		want  Evidence
	}{
		"a pass and a failure on one tree":        {"?P =F", SameTree},
		"a failure and a pass on one tree":        {"?F =P", SameTree},
		"a retry":                                 {"?P +R", PassedOnRetry},
		"came and went untouched":                 {"?P -F -F -P", Recovered},
		"a failure alone":                         {"?P -F -F", NoEvidence},
		"a recovery alone":                        {"?P +F -P", NoEvidence},
		"an untouched failure that an edit fixed": {"?P -F +P", NoEvidence},
		"no pass before the failure":              {"?F -P", NoEvidence},
		"a regression and its fix":                {"?P +F =F -F +P =P", NoEvidence},
		"the same with no graph":                  {"?P ?F ?F ?P", NoEvidence},
		"two with no graph":                       {"?P ?F ?P ?P ?F ?P", NoEvidence},
		"three with no graph":                     {"?P ?F ?P ?P ?F ?P ?P ?F ?P", Flips},
		"three far apart with no graph":           {strings.Repeat("?P ?P ?P ?P ?P ?P ?P ?P ?P ?F ", 3) + "?P", NoEvidence},
		"four far apart with no graph":            {strings.Repeat("?P ?P ?P ?P ?P ?P ?P ?P ?P ?F ", 4) + "?P", Flips},
		"three with different errors":             {"?P ?F ?P ?P ?G ?P ?P ?F ?P", NoEvidence},
		"three that edits explain":                {"?P +F +P +F +P +F +P", NoEvidence},
		"five that edits explain":                 {"?P" + strings.Repeat(" +F +P", 5), Flips},
		"three that last":                         {strings.Repeat("?P ?P ?P ?P ?P ?P ?P ?P ?F ?F ?F ?F ?F ", 3) + "?P", NoEvidence},
		"work on the test":                        {"?P" + strings.Repeat(" +Fd +Pd", 9), NoEvidence},
		"a broken branch beside a sound one":      {"?P" + strings.Repeat(" ?Fb ?P", 9), NoEvidence},
		"the strongest stays":                     {"?P =F +P -F -P", SameTree},
	} {
		var r Record
		if play(&r, c.story); r.Flag.Evidence != c.want {
			t.Errorf("%s: evidence %d, want %d", name, r.Flag.Evidence, c.want)
		}
	}
}

func TestUnknownTreesProveNothing(t *testing.T) {
	var r Record
	for i, outcome := range []Outcome{Passed, Failed, Passed} {
		r.Add(Observation{At: int64(i), Outcome: outcome})
	}
	if r.Flag.Evidence != NoEvidence {
		t.Errorf("evidence %d", r.Flag.Evidence)
	}
}

func TestWhichFailuresAreExcused(t *testing.T) {
	const sound = "?P -P -P -P -P -P -P -P -P -P -P -P -P -P "
	for story, want := range map[string]bool{
		"?P =F":                       true,
		"?P -F":                       false,
		"?P -F -P +F":                 true,
		"?P -F -P +G":                 false,
		"?P =F =P =G":                 false,
		sound + "=F =P -F =F":         true,
		sound + "=F =P +F =F":         false,
		sound + "=F =P +F":            true,
		sound + "=F =P +Fb":           true,
		sound + "=F =P +Xb":           false,
		sound + "=F =P -X":            false,
		sound + "-R -R -F":            false,
		sound + "=F =P -F =F =F":      false,
		"?P =F =P =F =P =F =P +F =F":  true,
		sound + "=F =P +Fb +Fb -F =F": true,
	} {
		if got := play(new(Record), story); got != want {
			t.Errorf("%s: excused %t, want %t", story, got, want)
		}
	}
}

func TestAFlagClearsAfterBothRunsAndTime(t *testing.T) {
	var r Record
	play(&r, "?P =F"+strings.Repeat(" -P", QuietRuns-1))
	flake := start.Add(time.Hour)
	if !r.Flag.IsRaised(flake.AddDate(1, 0, 0)) {
		t.Error("time alone cleared the flag")
	}
	play(&r, "-P")
	if !r.Flag.IsRaised(flake.Add(QuietTime-time.Second)) || r.Flag.IsRaised(flake.Add(QuietTime)) {
		t.Errorf("the flag lasts until %v", r.Flag.Until())
	}
	// The flake leaves the window long before its time is over.
	if play(&r, strings.Repeat("-P ", window)); !r.Flag.IsRaised(flake.Add(QuietTime - time.Second)) {
		t.Error("runs alone cleared the flag")
	}
	if play(&r, strings.Repeat("-P ", window)); r.IsWorthKeeping(flake.Add(QuietTime)) || play(&r, "+F") {
		t.Error("a cleared flag still counts")
	}
}

func TestAnOlderResultTakesItsPlace(t *testing.T) {
	var r Record
	play(&r, "?P +P +P")
	if r.Add(Observation{At: start.Add(time.Minute).UnixMilli(), Tree: 1, Outcome: Failed}); r.Seen[1].Outcome != Failed || r.Flag.Quiet != 2 {
		t.Errorf("got %+v", r)
	}
}

func TestFillingAGapCanLowerAFlag(t *testing.T) {
	var r Record
	for _, hour := range []int64{0, 1, 3, 4} {
		seen := Observation{At: hour, Tree: hour + 1, Since: hour, Reach: Untouched}
		if hour%2 == 1 {
			seen.Outcome = Failed
		}
		r.Add(seen)
	}
	if r.Flag.Evidence != Recovered {
		t.Fatalf("evidence %d", r.Flag.Evidence)
	}
	// The recovery then follows a tree that it was not compared with.
	if r.Add(Observation{At: 3, Tree: 9, Outcome: Failed}); r.Flag.Evidence != NoEvidence {
		t.Errorf("evidence %d", r.Flag.Evidence)
	}
}

func TestRates(t *testing.T) {
	var r Record
	play(&r, "?F ?F ?F"+strings.Repeat(" ?P", 16)+" ?F ?G ?P ?P")
	want := Rates{Runs: 20, Flips: 2, Failures: 2, FlipRate: 0.1053, FailureRate: 0.1, Composite: 0.13, LastFlip: start.Add(21 * time.Hour)}
	if got := r.Rates(); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// However often a test is run, and whatever else changes, one that fails exactly
// while the code it reaches is broken is not flaky.
func TestRegressionsAreNeverFlaky(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		story := []string{"?P"}
		for i := range rapid.IntRange(1, 4).Draw(t, "edits") {
			outcome := "FP"[i%2:][:1]
			story = append(story, rapid.SampledFrom([]string{"+", "?"}).Draw(t, "edit")+outcome)
			for _, step := range rapid.SliceOfN(rapid.SampledFrom([]string{"=", "-", "+", "?"}), 0, 30).Draw(t, "steps") {
				story = append(story, step+outcome)
			}
		}
		var r Record
		for _, word := range story {
			if play(&r, word) || r.Flag.Evidence != NoEvidence {
				t.Fatalf("flaky within %v", story)
			}
		}
	})
}

func TestARecordSurvivesStorage(t *testing.T) {
	var r Record
	play(&r, "?P =F +Pd -Gb =Pb +R")
	copy(r.Seen[0].Commit[:], "abc1234")
	data := r.Encode()
	if got, err := Decode(data); err != nil || !reflect.DeepEqual(*got, r) {
		t.Fatalf("got %+v, %v; want %+v", got, err, r)
	}
	if _, err := Decode(data[:len(data)-1]); err == nil {
		t.Error("a cut record was read")
	}
}

func FuzzDecode(f *testing.F) {
	var r Record
	play(&r, "?P =F +R")
	f.Add(r.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, err := Decode(data); err == nil {
			r.Add(Observation{Outcome: Failed})
			if _, err := Decode(r.Encode()); err != nil {
				t.Fatal(err)
			}
		}
	})
}
