package op

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"winnow/internal/history"
	"winnow/internal/index"
	"winnow/internal/notes"
	"winnow/internal/risk"
	"winnow/internal/selection"
)

// PrepareEditArgs is the arguments of prepare_edit.
type PrepareEditArgs struct {
	WikiArgs
	File string `json:"file" is:"required positional" help:"a FILE" cli:"the FILE that you are about to edit"`
}

// An EditBrief is what to know before a file is edited.
type EditBrief struct {
	Outcome
	File   string       `json:"file"`
	Status notes.Status `json:"status"`
	// Reason says why the note has that status.
	Reason string `json:"reason,omitempty"`
	FileNote
	Dependencies []BriefDependency `json:"dependencies"`
	Dependents   []string          `json:"dependents"`
	// Tests has the closest first. TestCount counts the tests of all files, listed or not.
	Tests     []Guard      `json:"tests"`
	TestCount int          `json:"test_count"`
	Issues    []BriefIssue `json:"issues"`
	Lock      *BriefLock   `json:"lock"`
	// Risk is null for a file that risk_map does not list.
	Risk       *BriefRisk     `json:"risk"`
	Journal    []JournalEntry `json:"journal"`
	LastCommit *BriefCommit   `json:"last_commit"`
	// Totals holds the full length of each list that was cut.
	Truncated bool           `json:"truncated,omitempty"`
	Totals    map[string]int `json:"totals,omitempty"`
	Warned
}

// A BriefDependency is a file that another imports. Wikifier has it under both names.
type BriefDependency struct {
	Path         string `json:"path"`
	ResolvedPath string `json:"resolved_path"`
}

// A Guard is the tests of one file that a change to another can make fail.
type Guard struct {
	TestFile string `json:"test_file"`
	Count    int    `json:"count"`
	// Direct counts those that use the file themselves, and Closest names the first.
	Direct  int    `json:"direct"`
	Closest string `json:"closest,omitempty"`
}

// A BriefIssue is an open issue in which the file has a Role, as trace gives it.
type BriefIssue struct {
	ID    string `json:"id"`
	Test  string `json:"test"`
	Error string `json:"error"`
	Role  string `json:"role"`
	Class string `json:"classification,omitempty"`
}

// A BriefLock is an agent's claim on the file.
type BriefLock struct {
	Holder       string `json:"holder"`
	Purpose      string `json:"purpose"`
	TTLRemaining int    `json:"ttl_remaining"`
}

// A BriefRisk is the file's place in risk_map, where 1 is the riskiest Of all.
type BriefRisk struct {
	Score float64 `json:"score"`
	Rank  int     `json:"rank"`
	Of    int     `json:"of"`
	// Mainly is the component that adds most to the score.
	Mainly string `json:"mainly"`
}

// A BriefCommit is the latest commit that changed the file.
type BriefCommit struct {
	Hash    string `json:"hash"`
	Date    string `json:"date"`
	Message string `json:"message"`
}

// The bounds that keep a brief small. The command line lists all dependencies and dependents.
const (
	briefNote    = 2000
	briefPaths   = 25
	briefRows    = 5
	briefEntries = 3
	briefText    = 300
	// briefPatience is how long a brief waits for commits that were never read. It is well within a call's usual deadline.
	briefPatience = 15 * time.Second
)

// prepareEdit fails only for a bad path or index. Any other trouble costs its own part, and is a warning.
func prepareEdit(ctx context.Context, p *project, args PrepareEditArgs) (*EditBrief, error) {
	ix, path, err := p.openAt(ctx, args.File)
	if err != nil {
		return nil, err
	}
	b := &EditBrief{File: p.shown(path), Status: notes.Yellow, Dependents: p.dependentsOf(ix, path), Totals: map[string]int{}}
	for _, edge := range p.importMap(ix).Edges(path) {
		b.Dependencies = append(b.Dependencies, BriefDependency{p.shown(edge.Path), p.shown(edge.Path)})
	}
	for _, part := range []struct {
		name string
		add  func(context.Context, *project, *index.Index, string) error
	}{
		{"the note", b.addNote}, {"the note's status", b.addStatus}, {"the journal", b.addJournal}, {"the tests", b.addTests},
		{"issues and locks", b.addIssuesAndLock}, {"the risk", b.addRisk},
	} {
		if err := part.add(ctx, p, ix, path); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			p.warner(&b.Warned)("this leaves out " + part.name + ": " + err.Error())
		}
	}
	b.count("dependencies", bound(p, &b.Dependencies, 0, briefPaths))
	b.count("dependents", bound(p, &b.Dependents, 0, briefPaths))
	b.count("tests", bound(p, &b.Tests, briefRows, 0))
	b.count("issues", bound(p, &b.Issues, briefRows, 0))
	b.Journal = append([]JournalEntry{}, b.Journal...)
	return b, nil
}

func (b *EditBrief) count(list string, total int) {
	if total > 0 {
		b.Truncated, b.Totals[list] = true, total
	}
}

func (b *EditBrief) addNote(_ context.Context, p *project, _ *index.Index, path string) (err error) {
	b.FileNote, err = p.fileNote(path, briefNote)
	return err
}

func (b *EditBrief) addStatus(ctx context.Context, p *project, _ *index.Index, path string) error {
	row, err := p.fileHealth(ctx, path)
	if row != nil {
		b.Status, b.Reason = row.Status, Shorten(row.Reason, briefText)
	}
	return err
}

func (b *EditBrief) addJournal(ctx context.Context, p *project, _ *index.Index, path string) error {
	found, err := p.lastEntries(ctx, path, briefEntries)
	b.Journal, b.Warnings = found.Entries, append(b.Warnings, found.Warnings...)
	for i := range b.Journal {
		b.Journal[i].Reason = Shorten(b.Journal[i].Reason, briefText)
	}
	b.count("journal", found.Total)
	return err
}

func (b *EditBrief) addTests(_ context.Context, p *project, ix *index.Index, path string) error {
	c, err := p.newChoice()
	if err != nil {
		return err
	}
	c.ix, c.changes = ix, ix.WhollyChanged([]string{path})
	c.selectTests(false)
	places := map[string]int{}
	for _, test := range c.ranked(math.MaxInt) {
		at, known := places[test.File]
		if !known {
			at, places[test.File] = len(b.Tests), len(b.Tests)
			b.Tests = append(b.Tests, Guard{TestFile: p.shown(test.File), Closest: test.Name})
		}
		if b.Tests[at].Count++; isDirect(test) {
			b.Tests[at].Direct++
		}
	}
	slices.SortStableFunc(b.Tests, func(a, b Guard) int { return b.Direct - a.Direct })
	b.TestCount = c.Count()
	return nil
}

func isDirect(test *selection.Test) bool { return sourceOf(test) == sourceDirect }

func (b *EditBrief) addIssuesAndLock(ctx context.Context, p *project, _ *index.Index, _ string) error {
	return p.readPast(ctx, func(past *history.Reader) error {
		issues, err := past.Issues(ctx, false)
		for i := range issues {
			if issue := &issues[i]; roles(issue, b.File, "") != "" {
				b.Issues = append(b.Issues, BriefIssue{issueID(issue.Number), testOf(issue), Shorten(issue.Error, briefText), roles(issue, b.File, ""), issue.Class})
			}
		}
		now := time.Now()
		locks, failed := past.Locks(ctx, now)
		for _, lock := range locks {
			if lock.Path == b.File {
				b.Lock = &BriefLock{lock.Agent, lock.Purpose, secondsLeft(&lock, now)}
			}
		}
		return cmp.Or(err, failed)
	})
}

// addRisk scores the whole project, since the weights depend on all its files.
func (b *EditBrief) addRisk(ctx context.Context, p *project, ix *index.Index, path string) error {
	reading, stop := context.WithTimeout(ctx, briefPatience)
	defer stop()
	commits, err := p.openGitHistory(reading, false)
	if err != nil && reading.Err() != nil {
		return errors.New("git's history takes long to read; `winnow analyze` reads it once")
	} else if err != nil {
		return err
	}
	commits.ctx = ctx
	a, err := p.assessOpen(ctx, ix, commits)
	if err != nil {
		return err
	}
	r := a.rank(scoring{proximity: true, boosted: true, reweights: true})
	if i := slices.IndexFunc(r.files, func(at int) bool { return r.Files[at].Path == path }); i >= 0 {
		b.Risk = &BriefRisk{Score: r.scores[i], Rank: 1, Of: len(r.files), Mainly: mainComponent(r.figures[i].Components(), r.weights).String()}
		for _, score := range r.scores {
			if score > r.scores[i] {
				b.Risk.Rank++
			}
		}
	}
	if commits.missing != nil {
		return nil
	}
	log, err := commits.Log(ctx, path)
	if len(log) > 0 {
		b.LastCommit = &BriefCommit{log[0].ID[:12], log[0].Time.Format(time.DateOnly), Shorten(log[0].Subject, briefText)}
	}
	return err
}

func mainComponent(values, weights risk.Values) (most risk.Component) {
	for i := range values {
		if values[i]*weights[i] > values[most]*weights[most] {
			most = risk.Component(i)
		}
	}
	return most
}
