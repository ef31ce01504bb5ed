package history

import (
	"context"
	"time"

	"winnow/internal/sqldb"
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
	return tx.conn.Insert(ctx, "INSERT INTO failures (run, test, retries, class, cluster, kind, message, detail)", sqldb.RowOf(run, 7), "", len(failures),
		func(args []any, i int) []any {
			f := &failures[i]
			return append(args, int64(f.ID), f.Retries, f.Class, f.Cluster, sqldb.AsText(f.Kind), sqldb.AsText(f.Message), sqldb.AsText(f.Detail))
		})
}

// Failures returns a run's failures by file and name, without their details.
func (r *Reader) Failures(ctx context.Context, run int64) ([]Failure, error) {
	return sqldb.List(ctx, r.conn, func(f *Failure) []any {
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
	return tx.conn.Insert(ctx, "INSERT INTO clusters (run, id, pattern, location, similarity, suspects)", sqldb.RowOf(run, 5), "", len(clusters),
		func(args []any, i int) []any {
			c := &clusters[i]
			return append(args, c.ID, sqldb.AsText(c.Pattern), sqldb.AsText(c.Location), c.Similarity, sqldb.ToJSON(c.Suspects))
		})
}

// Clusters returns a run's clusters, by id.
func (r *Reader) Clusters(ctx context.Context, run int64) ([]Cluster, error) {
	const sightings = " FROM clusters o CROSS JOIN runs r WHERE o.id = c.id AND r.seq = o.run AND r.project = ?)"
	return sqldb.List(ctx, r.conn, func(c *Cluster) []any {
		return []any{&c.ID, &c.Pattern, &c.Location, &c.Similarity, sqldb.AsJSON(&c.Suspects), &c.Runs, sqldb.AsTime(&c.First)}
	}, "SELECT c.id, c.pattern, c.location, c.similarity, c.suspects, (SELECT COUNT(*)"+sightings+", (SELECT MIN(r.started_at)"+sightings+
		" FROM clusters c WHERE c.run = ? ORDER BY c.id", r.project, r.project, run)
}

// A Tally counts the failures of one test that had one kind of error and the
// same suspects. Its texts are those of any of them.
type Tally struct {
	Failure
	Suspects []Suspect
	Count    int
}

// Tallies counts the failures in the runs that a filter picks, whatever its page.
func (r *Reader) Tallies(ctx context.Context, filter RunFilter) ([]Tally, error) {
	c := r.where(filter)
	return sqldb.List(ctx, r.conn, func(t *Tally) []any {
		return append(t.fields(), &t.Kind, &t.Message, &t.Detail, sqldb.AsJSON(&t.Suspects), &t.Count)
	}, "SELECT "+testColumns+`, g.kind, g.message, g.detail, g.suspects, g.failures FROM (
			SELECT f.test, f.kind, MAX(f.message) AS message, MAX(f.detail) AS detail, c.suspects, COUNT(*) AS failures
			FROM runs r CROSS JOIN failures f CROSS JOIN clusters c`+c.sql+` AND NOT r.green AND f.run = r.seq AND c.run = f.run AND c.id = f.cluster
			GROUP BY f.test, f.kind, c.suspects
		) g JOIN tests t ON t.id = g.test`, c.args...)
}
