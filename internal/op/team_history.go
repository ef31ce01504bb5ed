package op

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"time"

	"winnow/internal/analytics"
	"winnow/internal/footprint"
	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/hubclient"
	"winnow/internal/storage"
	"winnow/internal/triage"
)

// This file uses the team's history. Without it, each use goes on with the project's own.

// callTeam runs a function on the hub. Args points at its arguments.
func (p *project) callTeam(ctx context.Context, name, project string, args, result any) error {
	given := map[string]any{}
	for _, param := range paramsOf(reflect.ValueOf(args)) {
		if !param.Local && (param.initial != "" || !reflect.ValueOf(param.Value).Elem().IsZero()) {
			given[param.Name] = param.Value
		}
	}
	client := *p.hub()
	client.Project = cmp.Or(project, client.Project)
	return client.Call(ctx, name, given, result)
}

// askTeam is callTeam for a question. It reports false if there is no hub, or that cannot be reached.
func (p *project) askTeam(ctx context.Context, name, project string, args, result any) (answered bool, err error) {
	if p.hub() == nil {
		return false, nil
	}
	// The answer should count the runs of this machine too.
	if store, err := p.openHistory(ctx); err == nil {
		p.flush(ctx, store, briefSync)
	}
	if p.team.isDown && project == "" {
		p.Warn("answering from this machine's runs alone")
		return false, nil
	}
	switch err = p.callTeam(ctx, name, project, args, result); {
	case hubclient.IsPassing(err) && project == "":
		p.Warn("answering from this machine's runs alone: " + err.Error())
		return false, nil
	case hubclient.StatusOf(err) == http.StatusUnauthorized:
		err = fmt.Errorf("%w. With --no-hub, the answer is from this machine's runs", err)
	}
	return true, err
}

// consultTeam lets the hub judge a run's failures. It has every run that this machine
// has sent, so its verdict stands, unless it has none or the graph has shown a flake.
func (w *wrapped) consultTeam(ctx context.Context, result *recorded) {
	if len(result.Failures) == 0 && w.compare == "" || w.hub() == nil || w.team.isDown {
		return
	}
	if w.store != nil {
		w.flush(ctx, w.store, briefSync)
	}
	var verdicts analytics.Verdicts
	if w.team.isDown {
		return
	} else if err := w.hasty().Judge(ctx, w.pack(result), w.compare, &verdicts); err != nil {
		w.team.isDown = hubclient.IsPassing(err)
		w.Warn("judging by this machine's runs alone: " + err.Error())
		return
	}
	byTest := map[[2]string]analytics.Verdict{}
	for _, v := range verdicts.Failures {
		byTest[[2]string{v.TestID, v.Kind}] = v
	}
	result.comparison, result.told = verdicts.Comparison, map[*triage.Failure]analytics.Verdict{}
	for _, f := range result.Failures {
		v := byTest[[2]string{f.String(), f.Kind}]
		// A known flake that this machine has seen stuck is not excused by the hub.
		isStuck := f.Class == triage.New && f.Record != nil && f.Record.Flag.IsRaised(result.Run.Started)
		if result.told[f] = v; f.Class != triage.Flaky && (!isStuck || v.Class != triage.Flaky) && slices.Contains([]triage.Class{triage.New, triage.PreExisting, triage.Flaky}, v.Class) {
			f.Class, result.baseline = v.Class, verdicts.Baseline
		}
	}
}

// shareFootprints gives the hub those that CI has recorded. A person's machine differs too much from others'.
func (p *project) shareFootprints(ctx context.Context, set *footprint.Set) {
	if !git.InCI(p.Getenv) || p.hub() == nil || p.team.isDown {
		return
	}
	if len(set.Tree.Edits) > 0 {
		p.Warn("the footprints are not sent to the hub, since " + set.Tree.Edits[0].Path + " differs from the commit; commit it, or have git ignore it")
		return
	}
	data, err := set.Encode()
	if err == nil {
		err = p.hub().ShareFootprints(ctx, set.Tree.Commit, data)
	}
	if err != nil {
		p.Warn("the footprints are not sent to the hub: " + err.Error())
	}
}

const (
	// askAgain is how long a selection goes without the network, once it has asked about its base.
	askAgain = 30 * time.Minute
	// maxBehind is how many commits before the base footprints are still worth having.
	maxBehind = 50
)

// fetchFootprints stores the hub's for the base, or for a commit shortly before it, if
// they are newer than the project's own. It reports whether it did.
func (c *choice) fetchFootprints(ctx context.Context) bool {
	base, own := c.base.Commit, ""
	if f := c.past.prints; f != nil && f.set != nil {
		own = f.set.Tree.Commit
	}
	if base == "" || base == own || len(c.changes) == 0 || c.past.trouble != nil || c.hub() == nil || !c.isTimeToAsk(base) {
		return false
	}
	if own != "" && c.repo.IsAncestor(ctx, base, own) {
		return false
	}
	commits := c.repo.Ancestors(ctx, base, maxBehind)
	if at := slices.Index(commits, own); at >= 0 {
		commits = commits[:at]
	}
	data, err := c.hasty().Footprints(ctx, commits)
	if err == nil && data != nil {
		err = c.adoptFootprints(ctx, data)
	}
	if err != nil {
		c.Warn("selecting without the hub's footprints: " + err.Error())
	}
	return err == nil && data != nil
}

func (c *choice) isTimeToAsk(base string) bool {
	file := filepath.Join(c.storage, storage.Asked)
	if last, _ := os.ReadFile(file); string(last) == base {
		if info, err := os.Stat(file); err == nil && time.Since(info.ModTime()).Abs() < askAgain {
			return false
		}
	}
	return storage.Prepare(c.storage) == nil && os.WriteFile(file, []byte(base), 0o666) == nil
}

func (c *choice) adoptFootprints(ctx context.Context, data []byte) error {
	set, err := footprint.Decode(data)
	if err != nil {
		return err
	}
	store, err := history.Open(ctx, c.storage, history.Options{Create: true, Wait: briefWait})
	if err != nil {
		return err
	}
	defer store.Close()
	_, err = c.updateFootprints(ctx, store, c.config, func(*footprints) *footprint.Set { return set })
	return err
}
