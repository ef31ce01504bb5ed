package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"strings"
	"time"

	"winnow/internal/analytics"
	"winnow/internal/git"
	"winnow/internal/history"
	"winnow/internal/hubclient"
)

// This file sends runs to the hub. One leaves the queue only once the hub has
// acknowledged it, and the hub records each id once.

// SyncArgs is the arguments of sync.
type SyncArgs struct {
	Retry bool `json:"retry_exhausted" help:"also try the runs that the hub has refused too often"`
	Purge bool `json:"purge_exhausted" help:"drop those from the queue; the local history keeps them"`
}

// A Sync says what became of the runs that waited.
type Sync struct {
	Synced int      `json:"synced"`
	Failed int      `json:"failed"`
	URLs   []string `json:"dashboard_urls"`
	// Unmarked counts those that were sent, and could not be taken off the queue.
	Unmarked int `json:"unmarked"`
	// Pending counts those that still wait, and Exhausted those that are no longer tried.
	Pending   int `json:"pending"`
	Exhausted int `json:"exhausted"`
	// Elsewhere counts those that wait for another hub or project.
	Elsewhere int `json:"elsewhere,omitempty"`
	Purged    int `json:"purged,omitempty"`
}

const (
	// maxRefusals is how often a run is sent that the hub finds fault with. Being offline does not count.
	maxRefusals = 5
	// briefSync is how long a command that has another job waits for one answer, and starts to send further runs.
	briefSync = 10 * time.Second
)

// enqueue returns what queues a run, in the transaction that records it.
func (r *recording) enqueue(ctx context.Context, result *recorded) func(*history.Tx) error {
	if result.Run.Source != history.Wrapped || r.hub() == nil {
		if t := r.teamSettings(); result.Run.Source == history.Wrapped && t.origin != "" && t.trouble == nil {
			_, lack := r.needHub()
			r.Note("the run stays on this machine: " + lack.Error())
		}
		return func(*history.Tx) error { return nil }
	}
	payload := r.pack(result)
	return func(tx *history.Tx) error {
		return tx.Enqueue(ctx, result.Run.ID, r.team.target(), payload, time.Now())
	}
}

func (r *recording) pack(result *recorded) []byte {
	baseline := result.baseline
	if r.compare != "" {
		baseline = ""
	}
	return hubclient.Pack(analytics.IngestOf(result.Analysis, baseline, r.setting("")))
}

// setting names where tests ran: a kind of CI job, or one person's machine. A test
// that passes in one and fails in another is not flaky for that.
func (p *project) setting(suite string) string {
	place := p.Getenv("GITHUB_JOB") + p.Getenv("CI_JOB_NAME")
	if !git.InCI(p.Getenv) {
		place, _ = os.Hostname()
	}
	return strings.Join([]string{runtime.GOOS, runtime.GOARCH, place, cmp.Or(suite, p.Getenv("WINNOW_TEST_SUITE"))}, " ")
}

// hasty returns the hub for a call that someone is waiting on.
func (p *project) hasty() *hubclient.Client {
	client := *p.hub()
	client.Timeout = briefSync
	return &client
}

// isFor reports whether a run that was queued for one target may go to another. A key does not always say its project.
func isFor(queued, now string) bool {
	return queued == now || strings.HasPrefix(queued, now+" ") || strings.HasPrefix(now, queued+" ")
}

// flush sends what waits, oldest first, and warns of what fails. With 0 it takes as long as it needs.
func (p *project) flush(ctx context.Context, store *history.Store, budget time.Duration) *Sync {
	s, start := &Sync{URLs: []string{}}, time.Now()
	parcels, err := store.Parcels(ctx)
	if err != nil {
		p.Warn("no run is sent to the hub: " + err.Error())
	}
	for _, parcel := range parcels {
		switch {
		case !isFor(parcel.Target, p.team.target()):
			s.Elsewhere++
		case parcel.Refusals >= maxRefusals:
			s.Exhausted++
		case p.team.isDown || p.team.isBarred || budget > 0 && time.Since(start) > budget:
			s.Pending++
		default:
			p.send(ctx, store, parcel, budget, s)
		}
	}
	return s
}

func (p *project) send(ctx context.Context, store *history.Store, parcel history.Parcel, timeout time.Duration, s *Sync) {
	payload, err := store.Payload(ctx, parcel.RunID)
	if payload == nil && err == nil {
		// Another process has sent it.
		return
	}
	client := *p.hub()
	client.Timeout = timeout
	if _, project, ok := strings.Cut(parcel.Target, " "); ok {
		client.Project = project
	}
	var receipt hubclient.Receipt
	if err == nil {
		receipt, err = client.Ingest(ctx, parcel.RunID, payload)
	}
	if err == nil {
		s.Synced, s.URLs = s.Synced+1, append(s.URLs, client.PageOf(receipt))
		if store.Write(ctx, func(tx *history.Tx) error { return tx.Dequeue(ctx, parcel.RunID) }) != nil {
			s.Unmarked++
		}
		return
	}
	s.Failed, s.Pending = s.Failed+1, s.Pending+1
	switch hubclient.StatusOf(err) {
	case http.StatusForbidden:
		p.team.isBarred = true
		fallthrough
	case http.StatusBadRequest, http.StatusNotFound, http.StatusConflict, http.StatusRequestEntityTooLarge:
		if parcel.Refusals, parcel.Error = parcel.Refusals+1, err.Error(); parcel.Refusals == maxRefusals {
			s.Pending, s.Exhausted = s.Pending-1, s.Exhausted+1
		}
		err = errors.Join(err, store.Write(ctx, func(tx *history.Tx) error { return tx.SetParcel(ctx, parcel) }))
		p.Warn(fmt.Sprintf("the hub refused the run %.8s: %v", parcel.RunID, err))
	default:
		p.team.isDown = true
		p.Warn("runs wait for the next `winnow test` or `winnow sync`: " + err.Error())
	}
}

func syncRuns(ctx context.Context, env *Env, args SyncArgs) (*Sync, error) {
	if args.Retry && args.Purge {
		return nil, Misuse("give one of --retry-exhausted and --purge-exhausted")
	}
	p, err := env.locate(ctx)
	if err == nil {
		_, err = p.needHub()
	}
	if err != nil {
		return nil, err
	}
	store, err := p.openHistory(ctx)
	if errors.Is(err, history.ErrNone) {
		return &Sync{URLs: []string{}}, nil
	} else if err != nil {
		return nil, err
	}
	purged := 0
	if args.Retry || args.Purge {
		if purged, err = revive(ctx, store, args.Purge); err != nil {
			return nil, err
		}
	}
	s := p.flush(ctx, store, 0)
	s.Purged = purged
	return s, nil
}

// revive gives the exhausted runs new tries, or drops them and counts them.
func revive(ctx context.Context, store *history.Store, drop bool) (dropped int, err error) {
	err = store.Write(ctx, func(tx *history.Tx) error {
		parcels, err := tx.Parcels(ctx)
		for _, parcel := range parcels {
			if parcel.Refusals >= maxRefusals && drop {
				dropped, err = dropped+1, errors.Join(err, tx.Dequeue(ctx, parcel.RunID))
			} else if parcel.Refusals >= maxRefusals {
				err = errors.Join(err, tx.SetParcel(ctx, history.Parcel{RunID: parcel.RunID}))
			}
		}
		return err
	})
	return dropped, err
}
