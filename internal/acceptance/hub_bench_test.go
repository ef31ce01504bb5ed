package acceptance

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"winnow/internal/sqldb"
	"winnow/internal/testtools"
)

// benchTests is the size of each run.
const benchTests = 10_000

// benchRun has 20 tests that fail one time in five, and 4 runs to a commit.
func benchRun(n int) map[string]any {
	tests := make([]map[string]any, benchTests)
	for i := range tests {
		name := fmt.Sprint("test_case_", i)
		tests[i] = map[string]any{"name": name, "fullName": fmt.Sprint("TestPart", i/20, " > ", name), "filePath": fmt.Sprintf("tests/test_part%d.py", i/20), "status": "passed", "durationMs": rand.N(500)}
		if i%500 == 0 && rand.N(5) == 0 {
			tests[i]["status"], tests[i]["error"] = "failed", "TimeoutError: no answer"
		}
	}
	return map[string]any{"framework": "pytest", "branch": "main", "commitSha": fmt.Sprint("c", n/4), "ciProvider": "ci", "tests": tests}
}

func timed(do func()) float64 {
	start := time.Now()
	do()
	return time.Since(start).Seconds()
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func benchHub(b *testing.B, database string) (*hubProcess, *tenant) {
	h := startHub(b, []string{"WINNOW_HUB_DATABASE=" + database})
	h.setUpHub(b)
	return h, h.newTenant(b)
}

func (x *tenant) timeOf(method, path string, body any) float64 {
	return timed(func() {
		if r, err := x.ci.try(method, path, body); err != nil || r.status >= 300 {
			x.caller.t.Fatal(path, err, r.Raw)
		}
	})
}

func benchBody(n int) typed {
	return typed{"application/json", testtools.Must(json.Marshal(benchRun(n)))}
}

// BenchmarkHubIngest takes turns between a request and a COPY of its results, into a table like theirs.
func BenchmarkHubIngest(b *testing.B) {
	database := testtools.Postgres(b, "fsync=on", "full_page_writes=on")
	_, x := benchHub(b, database)
	conn := testtools.Must(pgx.Connect(b.Context(), database))
	defer conn.Close(b.Context())
	testtools.Must(conn.Exec(b.Context(), "CREATE TABLE copied (LIKE results INCLUDING ALL)"))
	first := x.timeOf("POST", "/api/v1/ingest", benchBody(0))
	rows := testtools.Must(pgx.CollectRows(testtools.Must(conn.Query(b.Context(), "SELECT * FROM results ORDER BY test")), func(row pgx.CollectableRow) ([]any, error) { return row.Values() }))
	var ingests, copies, ratios []float64
	for n := 1; b.Loop(); n++ {
		for _, row := range rows {
			row[0] = int64(n)
		}
		ingest := x.timeOf("POST", "/api/v1/ingest", benchBody(n))
		bare := timed(func() {
			testtools.Must(conn.CopyFrom(b.Context(), pgx.Identifier{"copied"}, []string{"run", "test", "status", "duration"}, pgx.CopyFromRows(rows)))
		})
		ingests, copies, ratios = append(ingests, ingest), append(copies, bare), append(ratios, bare/ingest)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(benchTests/first, "first-rows/s")
	b.ReportMetric(benchTests/median(ingests), "ingest-rows/s")
	b.ReportMetric(benchTests/median(copies), "copy-rows/s")
	b.ReportMetric(median(ratios), "of-copy")
}

// BenchmarkHubReads takes turns between a hub with a million results and one with ten, all of the last month.
func BenchmarkHubReads(b *testing.B) {
	for _, kind := range []string{"SQLite", "PostgreSQL"} {
		b.Run(kind, func(b *testing.B) {
			var sizes []*tenant
			for _, runs := range []int{100, 1000} {
				database := ""
				if kind == "PostgreSQL" {
					database = testtools.Postgres(b)
				}
				h, x := benchHub(b, database)
				bodies := []typed{benchBody(0), benchBody(0), benchBody(0), benchBody(4), benchBody(4), benchBody(8), benchBody(8)}
				for range runs {
					x.timeOf("POST", "/api/v1/ingest", bodies[rand.N(len(bodies))])
				}
				_, db := h.open(b)
				testtools.Equal(b, "the results", testtools.Must(sqldb.One[int](b.Context(), &db.Conn, "SELECT COUNT(*) FROM results")), runs*benchTests)
				// PostgreSQL would soon do this by itself, and perhaps while it is timed.
				if sizes = append(sizes, x); database != "" && db.Exec(b.Context(), "VACUUM ANALYZE") != nil {
					b.Fatal("cannot vacuum")
				}
			}
			paths := map[string]string{"flaky": "/flaky-tests", "health": "/health", "history": "/test-history?testName=test_case_500"}
			small, ratios := map[string][]float64{}, map[string][]float64{}
			for b.Loop() {
				for name, path := range paths {
					one, ten := sizes[0].timeOf("GET", sizes[0].in+path, nil), sizes[1].timeOf("GET", sizes[1].in+path, nil)
					small[name], ratios[name] = append(small[name], 1000*one), append(ratios[name], ten/one)
				}
			}
			b.ReportMetric(0, "ns/op")
			for name := range paths {
				b.ReportMetric(median(small[name]), name+"-1M-ms")
				b.ReportMetric(median(ratios[name]), name+"-10M/1M")
			}
		})
	}
}
