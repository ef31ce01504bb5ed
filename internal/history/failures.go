package history

import (
	"context"
	"time"

	"winnow/internal/report"
)

// A Failure is what went wrong for a test in a run.
type Failure struct {
	Test
	Retries int
	// Class says what the failure meant when it was recorded.
	Class string
	// Cluster is empty for a test that passed on a retry.
	Cluster string
	// Kind is the error, masked.
	Kind, Message, Detail string
}

// AddFailures stores a run's failures.
func (tx *Tx) AddFailures(ctx context.Context, run int64, failures []Failure) error {
	return tx.insert(ctx, "INSERT INTO failures (run, test, retries, class, cluster, kind, message, detail)", rowOf(run, 7), "", len(failures),
		func(args []any, i int) []any {
			f := &failures[i]
			return append(args, int64(f.ID), f.Retries, f.Class, f.Cluster, asText(f.Kind), asText(f.Message), asText(f.Detail))
		})
}

// Failures returns a run's failures by file and name, without their details.
func (r *Reader) Failures(ctx context.Context, run int64) ([]Failure, error) {
	return list(ctx, r, func(f *Failure) []any {
		return append(f.fields(), &f.Retries, &f.Class, &f.Cluster, &f.Kind, &f.Message)
	},
		"SELECT "+testColumns+", f.retries, f.class, f.cluster, f.kind, f.message FROM failures f JOIN tests t ON t.id = f.test WHERE f.run = ? ORDER BY t.file, t.name, t.variant", run)
}

// A Cluster is a cause of failures in one run.
type Cluster struct {
	ID, Pattern string
	// Location is the FILE:LINE that its failures share, if there is one.
	Location   string
	Similarity float64
	Suspects   []Suspect
	// Runs counts the runs in which it showed, and First is the start of the
	// earliest. They are not written.
	Runs  int
	First time.Time
}

// AddClusters stores a run's clusters.
func (tx *Tx) AddClusters(ctx context.Context, run int64, clusters []Cluster) error {
	return tx.insert(ctx, "INSERT INTO clusters (run, id, pattern, location, similarity, suspects)", rowOf(run, 5), "", len(clusters),
		func(args []any, i int) []any {
			c := &clusters[i]
			return append(args, c.ID, asText(c.Pattern), asText(c.Location), c.Similarity, toJSON(c.Suspects))
		})
}

// Clusters returns a run's clusters, by id.
func (r *Reader) Clusters(ctx context.Context, run int64) ([]Cluster, error) {
	const sightings = " FROM clusters o CROSS JOIN runs r WHERE o.id = c.id AND r.seq = o.run AND r.project = ?)"
	return list(ctx, r, func(c *Cluster) []any {
		return []any{&c.ID, &c.Pattern, &c.Location, &c.Similarity, asJSON(&c.Suspects), &c.Runs, asTime(&c.First)}
	}, "SELECT c.id, c.pattern, c.location, c.similarity, c.suspects, (SELECT COUNT(*)"+sightings+", (SELECT MIN(r.started_at)"+sightings+
		" FROM clusters c WHERE c.run = ? ORDER BY c.id", r.project, r.project, run)
}

// An Entry is a result, with its test and its run.
type Entry struct {
	Failure
	Status   report.Status
	Duration time.Duration
	// The rest is from the run.
	RunID, Branch, Commit string
	Started               time.Time
}

func (e *Entry) fields() []any {
	return append(e.Test.fields(), &e.Retries, &e.Class, &e.Cluster, &e.Kind, &e.Message, &e.Status, asDuration(&e.Duration),
		&e.RunID, &e.Branch, &e.Commit, asTime(&e.Started))
}

// In these queries CROSS JOIN makes SQLite start from the newest run, so that
// it can stop at the limit.
const (
	entryColumns = "SELECT " + testColumns + `, COALESCE(f.retries, 0), COALESCE(f.class, ''), COALESCE(f.cluster, ''), COALESCE(f.kind, ''),
		COALESCE(f.message, ''), COALESCE(x.status, 1), x.duration, r.id, r.branch, r.commit_sha, r.started_at`
	newestFirst = " ORDER BY r.started_at DESC, r.seq DESC LIMIT ?"
	isNamed     = "(LOWER(t.label) LIKE LOWER(?) ESCAPE '!' OR LOWER(t.file || '::' || t.name) LIKE LOWER(?) ESCAPE '!')"
)

// Tests returns the tests whose label or FILE::NAME holds a text, in any case.
func (r *Reader) Tests(ctx context.Context, text string) ([]Test, error) {
	return list(ctx, r, (*Test).fields, "SELECT "+testColumns+" FROM tests t WHERE t.project = ? AND t.name <> '' AND "+isNamed+
		" ORDER BY t.file, t.name, t.variant", r.project, containing(text), containing(text))
}

// Entries returns the results of some tests, newest first.
func (r *Reader) Entries(ctx context.Context, tests []Test, limit int) ([]Entry, error) {
	ids := make([]TestID, len(tests))
	for i := range tests {
		ids[i] = tests[i].ID
	}
	return list(ctx, r, (*Entry).fields, entryColumns+` FROM runs r CROSS JOIN results x CROSS JOIN tests t
		LEFT JOIN failures f ON f.run = x.run AND f.test = x.test
		WHERE r.project = ? AND x.run = r.seq AND x.test IN `+among(ids)+" AND t.id = x.test"+newestFirst, r.project, limit)
}

// SearchFailures returns the failures whose test or error holds a text, in any
// case, newest first.
func (r *Reader) SearchFailures(ctx context.Context, text string, limit int) ([]Entry, error) {
	pattern := containing(text)
	return list(ctx, r, (*Entry).fields, entryColumns+` FROM runs r CROSS JOIN failures f CROSS JOIN tests t
		LEFT JOIN results x ON x.run = f.run AND x.test = f.test
		WHERE r.project = ? AND NOT r.green AND f.run = r.seq AND f.cluster <> '' AND t.id = f.test
		AND (`+isNamed+" OR LOWER(f.message) LIKE LOWER(?) ESCAPE '!' OR LOWER(f.detail) LIKE LOWER(?) ESCAPE '!')"+newestFirst,
		r.project, pattern, pattern, pattern, pattern, limit)
}
