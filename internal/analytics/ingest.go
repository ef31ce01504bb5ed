package analytics

import (
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/report"
	"winnow/internal/triage"
)

// An Ingest is a run on its way to a hub. It is Gaffer's form, and what winnow knows beyond that.
type Ingest struct {
	RunID     string          `json:"runId,omitempty"`
	Framework string          `json:"framework"`
	Branch    string          `json:"branch,omitempty"`
	Commit    string          `json:"commitSha,omitempty"`
	CI        string          `json:"ciProvider,omitempty"`
	Started   string          `json:"startedAt,omitempty"`
	Finished  string          `json:"finishedAt,omitempty"`
	Summary   *IngestedTotals `json:"summary,omitempty"`
	Tests     IngestedTests   `json:"tests"`
	Coverage  *UploadedTotals `json:"coverage,omitempty"`
	Evidence  *Evidence       `json:"winnow,omitempty"`
}

// IngestedTotals counts a run's results. What it has beyond the listed tests counts as unnamed ones.
type IngestedTotals struct {
	Passed   int     `json:"passed,omitempty"`
	Failed   int     `json:"failed,omitempty"`
	Skipped  int     `json:"skipped,omitempty"`
	Duration float64 `json:"durationMs,omitempty"`
}

func (t IngestedTotals) addTo(rep *report.Report, run *history.Run) error {
	if min(t.Passed, t.Failed, t.Skipped) < 0 || max(t.Passed, t.Failed, t.Skipped) > maxUnnamed {
		return errors.New("summary must hold counts")
	}
	listed := map[report.Status]int{}
	for i := range rep.Cases {
		listed[rep.Cases[i].Status]++
	}
	n := report.Summary{Passed: max(0, t.Passed-listed[report.Passed]), Failed: max(0, t.Failed-listed[report.Failed]), Skipped: max(0, t.Skipped-listed[report.Skipped])}
	// A client may count a test that it lists under another status.
	if t.Passed+t.Failed+t.Skipped > len(rep.Cases) {
		n.Total = n.Passed + n.Failed + n.Skipped
		rep.Unnamed = n
	}
	if run.Duration == 0 && t.Duration > 0 {
		run.Duration = time.Duration(min(t.Duration*float64(time.Millisecond), float64(report.MaxDuration)))
	}
	return nil
}

// IngestName is that of the file in which an upload brings its Ingest. The hub then reads no report itself.
const IngestName = ".winnow-run.json"

// An IngestedTest is a result of an Ingest. Its further fields count only with Evidence.
type IngestedTest struct {
	UploadedTest
	Variant  string            `json:"variant,omitempty"`
	Stack    string            `json:"errorStack,omitempty"`
	Suspects []history.Suspect `json:"suspects,omitempty"`
}

// Evidence comes from a client that has joined the tests to the project, so their names are taken as they are.
type Evidence struct {
	// Tree is the fingerprint of the tested files and their setting, in hexadecimal, if that is known.
	Tree string `json:"tree,omitempty"`
	// Baseline is the repository's default branch.
	Baseline string    `json:"baseline,omitempty"`
	Dirty    bool      `json:"dirty,omitempty"`
	Partial  bool      `json:"partial,omitempty"`
	Problems []Problem `json:"problems,omitempty"`
	// Unnamed counts the results that the runner gave only as a total.
	Unnamed report.Summary `json:"unnamed,omitzero"`
}

// IngestOf returns an assessed run as a hub takes it. It holds no source code and no output but that of failures.
// Setting tells apart the places in which the same files may give different results.
func IngestOf(a *triage.Analysis, baseline, setting string) *Ingest {
	run := &a.Run
	joined, suspects := a.Joined()
	in := &Ingest{
		RunID: run.ID, Framework: run.Framework, Branch: run.Branch, Commit: run.Commit, CI: run.CI, Tests: make([]IngestedTest, len(joined.Cases)),
		Started: run.Started.UTC().Format(time.RFC3339Nano), Finished: run.Started.Add(run.Duration).UTC().Format(time.RFC3339Nano),
		Evidence: &Evidence{Baseline: baseline, Dirty: run.Dirty, Partial: run.Partial, Unnamed: joined.Unnamed},
	}
	if run.Tree != 0 {
		in.Evidence.Tree = strconv.FormatInt(TreeIn(run.Tree, setting), 16)
	}
	for i, c := range joined.Cases {
		in.Tests[i] = IngestedTest{
			UploadedTest{Name: c.Name, Status: c.Status.String(), FullName: c.Label, File: c.File, Line: c.Line, Duration: Millis(c.Duration), Error: c.Message, Retries: c.Retries},
			c.Variant, c.Detail, suspects[i],
		}
	}
	for _, p := range joined.Problems {
		in.Evidence.Problems = append(in.Evidence.Problems, Problem{p.Scope, p.Message, &p.Detail})
	}
	if run.Coverage != "" {
		in.Coverage = &UploadedTotals{Format: run.Coverage, Metrics: report.Total(a.Coverage)}
		for _, file := range a.Coverage {
			if file.Path != "" {
				in.Coverage.Files = append(in.Coverage.Files, file)
			}
		}
	}
	return in
}

// TreeIn returns the fingerprint of some files in one setting. Only results that share both prove a test flaky.
func TreeIn(tree int64, setting string) int64 {
	if tree == 0 || setting == "" {
		return tree
	}
	return tree ^ int64(xxh3.HashString(setting)>>1)
}

// Baseline returns the branch that the client compares with, or "".
func (in *Ingest) Baseline() string {
	if in.Evidence == nil {
		return ""
	}
	return plain(in.Evidence.Baseline, maxLabelSize)
}

// IngestFor returns an upload as a hub takes it.
func IngestFor(u *Upload) *Ingest {
	return &Ingest{
		u.RunID, u.Framework, u.Branch, u.Commit, u.CI, u.Started, u.Finished, nil,
		each(u.Tests, func(t *UploadedTest) IngestedTest { return IngestedTest{UploadedTest: *t} }), u.Coverage, nil,
	}
}

// Join checks an ingest, and joins it to a project of which no files are at hand.
func (in *Ingest) Join(now time.Time, project int64) (*triage.Analysis, error) {
	if in.Framework == "" {
		return nil, errors.New("framework is required, such as pytest")
	}
	u := Upload{RunID: in.RunID, Framework: in.Framework, Branch: in.Branch, Commit: in.Commit, CI: in.CI, Started: in.Started, Finished: in.Finished, Coverage: in.Coverage}
	rep, run, err := u.read(now, len(in.Tests), func(i int) (report.Case, error) {
		if in.Evidence == nil {
			return in.Tests[i].read()
		}
		return in.Tests[i].readJoined()
	})
	if err != nil {
		return nil, err
	}
	// A wrong clock must not make one run the latest for good.
	if run.Commit = in.Commit; run.Started.After(now.Add(time.Hour)) {
		run.Started = now
	}
	w := &triage.Workspace{Told: map[*report.Case][]history.Suspect{}}
	if in.Evidence == nil {
		AssumeTree(&run, run.CI != "")
		err = cmp.Or(in.Summary, new(IngestedTotals)).addTo(rep, &run)
	} else {
		err = in.Evidence.addTo(rep, &run)
	}
	if err != nil {
		return nil, err
	}
	for i := range in.Tests {
		if suspects := in.Tests[i].Suspects; len(suspects) > 0 {
			w.Told[&rep.Cases[i]] = suspects
		}
	}
	return triage.Join(rep, run, w, project), nil
}

// AssumeTree says which files a run tested, when only its commit is known. Outside
// CI they may have had edits, so the run must not prove a test flaky.
func AssumeTree(run *history.Run, isCI bool) {
	if run.Dirty = !isCI; isCI && run.Commit != "" {
		run.Tree = (&git.State{Commit: run.Commit}).Fingerprint()
	}
}

func (t *IngestedTest) readJoined() (report.Case, error) {
	c, err := t.asGiven()
	c.Class, c.Variant = "", t.Variant
	if c = report.Given(c, t.Duration, ""); c.Status == report.Failed || c.IsFlaky() {
		c.Message, c.Detail = plain(t.Error, report.MaxMessage), plain(t.Stack, report.MaxDetail)
	}
	return c, err
}

func plain(text string, most int) string { return report.Cap(report.Clean(text), most) }

// maxUnnamed keeps sums far from overflowing.
const maxUnnamed = 1 << 28

func (e *Evidence) addTo(rep *report.Report, run *history.Run) (err error) {
	if run.Tree, err = strconv.ParseInt(cmp.Or(e.Tree, "0"), 16, 64); err != nil {
		return errors.New("winnow.tree must be a hexadecimal number")
	}
	n := e.Unnamed
	if min(n.Passed, n.Failed, n.Skipped) < 0 || max(n.Passed, n.Failed, n.Skipped) > maxUnnamed {
		return errors.New("winnow.unnamed must hold counts")
	}
	rep.Unnamed = report.Summary{Total: n.Passed + n.Failed + n.Skipped, Passed: n.Passed, Failed: n.Failed, Skipped: n.Skipped}
	run.Dirty, run.Partial = e.Dirty, e.Partial
	for _, p := range e.Problems {
		rep.Problems = append(rep.Problems, report.Problem{
			Scope: plain(p.Scope, report.MaxMessage), Message: plain(p.Error, report.MaxMessage), Detail: plain(*cmp.Or(p.Stack, new("")), report.MaxDetail),
		})
	}
	return nil
}

// Verdicts is what a team's history says of a run that it does not have yet.
type Verdicts struct {
	Baseline   string             `json:"baselineBranch"`
	Failures   []Verdict          `json:"failures"`
	Comparison *triage.Comparison `json:"comparison,omitempty"`
}

// A Verdict is that on one failure.
type Verdict struct {
	// TestID is FILE::NAME, and Kind the error that was judged.
	TestID string       `json:"testId"`
	Kind   string       `json:"errorKind"`
	Class  triage.Class `json:"classification" enum:"new pre_existing flaky unknown"`
	// FlipRate and Evidence are present for a test that is flagged as flaky.
	FlipRate *float64 `json:"flipRate,omitempty"`
	Evidence string   `json:"evidence,omitempty"`
}

// VerdictOn returns that of an assessed run on one of its failures.
func VerdictOn(a *triage.Analysis, f *triage.Failure) Verdict {
	v := Verdict{TestID: f.String(), Kind: f.Kind, Class: f.Class}
	if f.Record != nil && f.Record.Flag.IsRaised(a.Run.Started) {
		v.FlipRate, v.Evidence = new(f.Record.Rates().FlipRate), f.Record.Flag.Sentence()
	}
	return v
}
