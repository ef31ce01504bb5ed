package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"winnow/internal/errtext"
	"winnow/internal/flaky"
	"winnow/internal/history"
	"winnow/internal/quarantine"
	"winnow/internal/storage"
	"winnow/internal/triage"
)

// A QuarantinedTest is an entry of the quarantine.
type QuarantinedTest struct {
	Test string `json:"test"`
	// Errors holds the masked errors that are covered.
	Errors []string `json:"errors"`
	// Until is the last day that is covered.
	Until   string `json:"until"`
	Expired bool   `json:"expired"`
	Reason  string `json:"reason,omitempty"`
}

func newQuarantined(e *quarantine.Entry) QuarantinedTest {
	return QuarantinedTest{e.Name, e.Errors, e.Until.String(), e.IsExpired(time.Now()), e.Reason}
}

// A QuarantineEdit is what add or remove did.
type QuarantineEdit struct {
	Status  string           `json:"status"`
	Added   *QuarantinedTest `json:"added,omitempty"`
	Removed *QuarantinedTest `json:"removed,omitempty"`
	// File is the list, which the team commits.
	File string `json:"file"`
}

func (e *Env) openQuarantine(ctx context.Context) (*project, *quarantine.List, error) {
	p, err := e.locate(ctx)
	if err != nil {
		return nil, nil, err
	}
	list, err := quarantine.Load(p.committedDir(quarantine.FileName))
	return p, list, err
}

func (p *project) saveQuarantine(list *quarantine.List, edit QuarantineEdit) (*QuarantineEdit, error) {
	if err := list.Save(); err != nil {
		return nil, fmt.Errorf("write the quarantine: %w; %s", err, storage.Remedy(err, "make the folder writable"))
	}
	edit.Status, edit.File = StatusOK, list.Path()
	if file, err := p.inTree(list.Path()); err == nil {
		edit.File = p.shown(file)
	}
	return &edit, nil
}

// QuarantineAddArgs is the arguments of quarantine_add.
type QuarantineAddArgs struct {
	Test   string   `json:"test" is:"required positional usage" help:"the TEST, as FILE::NAME or a part that only one test has"`
	Reason string   `json:"reason" help:"a TEXT that says why, such as a ticket"`
	Days   int      `json:"days" default:"14" help:"expire after N days"`
	Until  string   `json:"until" help:"expire after this DATE instead, such as 2030-01-31"`
	Errors []string `json:"error" help:"cover this error MESSAGE, and not those that are recorded"`
}

// maxQuarantineDays keeps a quarantine from being forgotten for good.
const maxQuarantineDays = 366

func (a *QuarantineAddArgs) lastDay() (toml.LocalDate, error) {
	today := time.Now().UTC().Truncate(24 * time.Hour)
	day, err := today.AddDate(0, 0, min(a.Days, maxQuarantineDays+1)), error(nil)
	if a.Until != "" {
		day, err = time.Parse(time.DateOnly, a.Until)
	}
	if err != nil || a.Days < 1 || day.Before(today) || day.After(today.AddDate(0, 0, maxQuarantineDays)) {
		return toml.LocalDate{}, Misuse("a quarantine lasts from 1 to %d days; give --days N, or --until with a date such as %s",
			maxQuarantineDays, today.AddDate(0, 0, 14).Format(time.DateOnly))
	}
	return toml.LocalDate{Year: day.Year(), Month: int(day.Month()), Day: day.Day()}, nil
}

func quarantineAdd(ctx context.Context, env *Env, args QuarantineAddArgs) (*QuarantineEdit, error) {
	until, err := args.lastDay()
	if err != nil {
		return nil, err
	}
	p, list, err := env.openQuarantine(ctx)
	if err != nil {
		return nil, err
	}
	entry := quarantine.Entry{Name: args.Test, Until: until, Reason: args.Reason}
	recorded, err := p.recordedErrors(ctx, &entry)
	if err != nil {
		return nil, err
	}
	for _, message := range args.Errors {
		entry.Errors = append(entry.Errors, cmp.Or(errtext.Kind(message, ""), triage.NoMessage))
	}
	if len(args.Errors) == 0 {
		entry.Errors = recorded
	}
	for _, old := range list.Entries {
		if old.Name == entry.Name {
			entry.Errors, entry.Reason = append(entry.Errors, old.Errors...), cmp.Or(entry.Reason, old.Reason)
		}
	}
	if entry.Errors = slices.Compact(slices.Sorted(slices.Values(entry.Errors))); len(entry.Errors) == 0 || len(recorded) == 0 && !strings.Contains(entry.Name, "::") {
		return nil, invalid("no failure of %q is recorded, and a quarantine covers only known errors; run it with `winnow test` until it fails, or give FILE::NAME and --error MESSAGE", args.Test)
	}
	list.Set(entry)
	return p.saveQuarantine(list, QuarantineEdit{Added: new(newQuarantined(&entry))})
}

// recordedErrors completes an entry's name, and returns the errors of its test's
// flakes. For a test with no flake, that is the error of its latest failure.
func (p *project) recordedErrors(ctx context.Context, entry *quarantine.Entry) (kinds []string, err error) {
	store, err := p.openHistory(ctx)
	if errors.Is(err, history.ErrNone) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	tests, err := store.Tests(ctx, entry.Name)
	if err != nil || len(tests) == 0 {
		return nil, err
	}
	if entry.Name, err = oneTest(entry.Name, tests); err != nil {
		return nil, err
	}
	if tests, err = store.Tests(ctx, strings.Split(entry.Name, " [")[0]); err != nil {
		return nil, err
	}
	tests = slices.DeleteFunc(tests, func(t history.Test) bool { return !entry.Names(t.String()) })
	results, err := store.Entries(ctx, tests, maxLimit)
	if err != nil {
		return nil, err
	}
	standings, err := store.Flaky(ctx, time.Now())
	flakes := map[history.TestID][]uint64{}
	for _, standing := range standings {
		if record, err := flaky.Decode(standing.Record); err == nil {
			flakes[standing.ID] = record.Flag.Kinds
		}
	}
	results = slices.DeleteFunc(results, func(r history.Entry) bool { return r.Kind == "" })
	for _, r := range results {
		if slices.Contains(flakes[r.ID], flaky.KindOf(r.Kind)) {
			kinds = append(kinds, r.Kind)
		}
	}
	if len(kinds) == 0 && len(results) > 0 {
		p.Warn(entry.Name + " is not known to be flaky, so it may simply be broken")
		for _, r := range results {
			if r.RunID == results[0].RunID {
				kinds = append(kinds, r.Kind)
			}
		}
	}
	return kinds, err
}

// oneTest returns the full name of the test that a user's text means. Its
// parameters and subtests count as the test, unless the text names one.
func oneTest(text string, tests []history.Test) (string, error) {
	var exact, partial []string
	for _, t := range tests {
		own := t.String()
		t.Name, t.Variant = t.Function(), ""
		switch {
		case own == text || t.Label == text:
			exact = append(exact, own)
		case t.Name == text || t.String() == text || strings.HasSuffix(t.String(), "::"+text) || strings.HasSuffix(t.Name, " > "+text):
			exact = append(exact, t.String())
		case strings.Contains(strings.ToLower(t.String()), strings.ToLower(text)):
			partial = append(partial, t.String())
		default:
			partial = append(partial, own)
		}
	}
	if len(exact) == 0 {
		exact = partial
	}
	return onlyName(text, exact)
}

func onlyName(text string, names []string) (string, error) {
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > 1 {
		return "", invalid("%q fits %d tests, such as %s and %s; give one in full", text, len(names), names[0], names[1])
	}
	return names[0], nil
}

// QuarantineRemoveArgs is the arguments of quarantine_remove.
type QuarantineRemoveArgs struct {
	Test string `json:"test" is:"required positional usage" help:"the TEST, as it is listed or a part that only one entry has"`
}

func quarantineRemove(ctx context.Context, env *Env, args QuarantineRemoveArgs) (*QuarantineEdit, error) {
	p, list, err := env.openQuarantine(ctx)
	if err != nil {
		return nil, err
	}
	// The text may be a label, as the queries print it.
	name := args.Test
	if store, err := p.openHistory(ctx); err == nil {
		if tests, _ := store.Tests(ctx, name); len(tests) == 1 && tests[0].Label == name {
			name = tests[0].String()
		}
	}
	var names []string
	for _, entry := range list.Entries {
		if entry.Name == name || entry.Name == args.Test {
			names = []string{entry.Name}
			break
		} else if strings.Contains(entry.Name, args.Test) {
			names = append(names, entry.Name)
		}
	}
	if len(names) == 0 {
		return nil, invalid("%q is not in quarantine; `winnow quarantine list` shows what is", args.Test)
	}
	if name, err = onlyName(args.Test, names); err != nil {
		return nil, err
	}
	removed := newQuarantined(&list.Entries[slices.IndexFunc(list.Entries, func(e quarantine.Entry) bool { return e.Name == name })])
	list.Remove(name)
	return p.saveQuarantine(list, QuarantineEdit{Removed: &removed})
}

func quarantineList(ctx context.Context, env *Env, _ struct{}) ([]QuarantinedTest, error) {
	_, list, err := env.openQuarantine(ctx)
	if err != nil {
		return nil, err
	}
	rows := make([]QuarantinedTest, len(list.Entries))
	for i := range rows {
		rows[i] = newQuarantined(&list.Entries[i])
	}
	return rows, nil
}
