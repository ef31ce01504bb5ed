package acceptance

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

const (
	chiselSchema = `CREATE TABLE test_results (test_id TEXT, passed INTEGER NOT NULL, duration_ms INTEGER, recorded_at TEXT, PRIMARY KEY (test_id, recorded_at))`
	gafferSchema = `CREATE TABLE schema_version (version INTEGER, applied_at TEXT);
		CREATE TABLE test_runs (id TEXT PRIMARY KEY, branch TEXT, commit_sha TEXT, ci_provider TEXT, framework TEXT, started_at TEXT, finished_at TEXT,
			status TEXT, total INTEGER, passed INTEGER, failed INTEGER, skipped INTEGER, duration_ms REAL, synced_at TEXT);
		CREATE TABLE test_executions (id INTEGER PRIMARY KEY, run_id TEXT, name TEXT, status TEXT, duration_ms REAL, file_path TEXT, error_message TEXT,
			retry_count INTEGER, flaky INTEGER);
		CREATE TABLE coverage_reports (id INTEGER PRIMARY KEY, run_id TEXT, data TEXT, format TEXT, lines_covered INTEGER, lines_total INTEGER,
			branches_covered INTEGER, branches_total INTEGER, functions_covered INTEGER, functions_total INTEGER, created_at TEXT)`
	addID = "tests/test_calc.py:test_add"
)

// A database is one that a test writes to.
type database struct {
	t *testing.T
	*sql.DB
}

// database opens one, which stays open so that its rows stay in the write-ahead log.
func (r *repo) database(name, statements string) database {
	r.t.Helper()
	check(r.t, os.MkdirAll(filepath.Dir(r.path(name)), 0o777))
	db, err := sql.Open("sqlite3", r.path(name)+"?_journal_mode=WAL&_synchronous=OFF")
	check(r.t, err)
	r.t.Cleanup(func() { _ = db.Close() })
	d := database{r.t, db}
	d.exec(statements)
	return d
}

func (d database) exec(statement string, args ...any) {
	d.t.Helper()
	_, err := d.Exec(statement, args...)
	check(d.t, err)
}

func (d database) result(id string, passed any, at time.Time) {
	d.t.Helper()
	d.exec("INSERT INTO test_results VALUES (?, ?, 7, ?)", id, passed, at.UTC().Format("2006-01-02T15:04:05.000000-07:00"))
}

// run adds one of Gaffer's on main. A result is "NAME|STATUS", with "|FILE" if it has one.
func (d database) run(id, framework string, at time.Time, results ...string) {
	d.t.Helper()
	d.exec("INSERT INTO test_runs (id, branch, commit_sha, framework, started_at, status, duration_ms) VALUES (?, 'main', 'abc1234', ?, ?, 'finished', 1500)",
		id, framework, at.Format(time.RFC3339))
	for _, result := range results {
		parts := strings.Split(result+"|", "|")
		status, retried := strings.CutSuffix(parts[1], " on a retry")
		d.exec("INSERT INTO test_executions VALUES (NULL, ?, ?, ?, 2.5, NULLIF(?, ''), IIF(? = 'failed', 'KeyError: x', NULL), NULL, ?)",
			id, parts[0], status, parts[2], status, retried)
	}
}

// chisel returns the JSON of a command that must succeed.
func (r *repo) chisel(args ...string) gjson.Result {
	r.t.Helper()
	return gjson.Parse(r.succeed("chisel", append(args, "--json")...))
}

func daysAgo(days int) time.Time { return time.Now().UTC().Truncate(time.Second).AddDate(0, 0, -days) }

// filesIn returns those of a folder.
func (r *repo) filesIn(dir string) tree {
	entries, err := os.ReadDir(r.path(dir))
	check(r.t, err)
	all := tree{}
	for _, entry := range entries {
		all[entry.Name()] = r.read(dir + "/" + entry.Name())
	}
	return all
}

func TestMigrateFromChisel(t *testing.T) {
	t.Parallel()
	r, then := newRepo(t, calc), daysAgo(200)
	r.write(tree{
		"tests/test_k.py": "class TestK:\n    def test_m(self):\n        pass\n",
		"a.test.js":       "import { describe, it } from 'node:test';\ndescribe('calc', () => { it('adds', () => {}); });\n",
	})
	r.chisel("record-result", addID, "--passed")
	live := r.database("live/chisel.db", chiselSchema)
	live.result(addID, 1, r.chisel("query", "history", "test_add").Get("0.started_at").Time().Add(-400*time.Millisecond))
	live.result("tests/test_k.py::TestK::test_m", 0, then)
	live.result("tests/test_k.py:TestK.test_m", 1, then.Add(500*time.Millisecond))
	live.result("tests/test_k.py:TestK.test_m", 1, then.Add(502*time.Millisecond))
	live.result("a.test.js:adds", 1, then.Add(100*time.Millisecond))
	live.result("a.test.js:adds", 1, then.Add(590*time.Millisecond))
	for i := range 12 {
		live.result("tests/test_calc.py:test_sub", i%2 == 0, then.Add(time.Duration(i)*time.Hour))
	}
	// As a crash leaves it: all rows are in the log, and there is no -shm file.
	left := tree{"chisel.db": r.read("live/chisel.db"), "chisel.db-wal": r.read("live/chisel.db-wal")}
	r.write(tree{".chisel/chisel.db": left["chisel.db"], ".chisel/chisel.db-wal": left["chisel.db-wal"]})

	expect(t, r.chisel("migrate"), "status", `"ok"`, "imported", "15", "skipped", "3", "source", fmt.Sprintf("%q", r.path(".chisel/chisel.db")))
	expect(t, r.chisel("migrate"), "imported", "0", "skipped", "18")
	if !reflect.DeepEqual(r.filesIn(".chisel"), left) {
		t.Error("the source's folder has changed")
	}
	expect(t, r.chisel("query", "history", "test_m"), "#.status", `["passed","failed"]`, "1.test_id", `"tests/test_k.py::TestK::test_m"`,
		"1.duration_ms", "7", "1.started_at", then.Format(`"`+time.RFC3339+`"`))
	expect(t, r.chisel("query", "history", "adds"), "#.test_id", `["a.test.js::calc > adds"]`)
	expect(t, r.chisel("suggest-tests", "calc.py"), `#(name=="test_sub").failure_rate`, "0.5")
	// Nobody knows which code they tested.
	expect(t, r.chisel("query", "runs"), "#", "0")
	expect(t, r.chisel("query", "flaky"), "#", "0")
	expect(t, r.chisel("issues", "--all"), "items.#", "0")

	live.result(addID, 0, daysAgo(1))
	holds(t, r.succeed("chisel", "migrate", "live/chisel.db"), "Imported 1 result from", "Skipped 18 results: already stored")
	expect(t, r.chisel("stats"), "test_results", "17", "failed", "8")
}

func TestMigrateLooksInOrder(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	r.env = append(r.env, "CHISEL_STORAGE_DIR="+r.path("kept"))
	r.database(".gaffer/data.db", gafferSchema).run("one", "junit", daysAgo(9), "a > b|passed")
	for i, name := range []string{"kept/chisel.db", ".chisel/chisel.db", "chisel.db"} {
		r.database(name, chiselSchema).result(addID, 1, daysAgo(1+i))
		expect(t, r.chisel("migrate"), "source", fmt.Sprintf("%q", r.path(name)), "sources.#.kind", `["chisel","gaffer"]`, "sources.0.imported", "1")
	}
	expect(t, r.chisel("stats"), "test_results", "4")
}

func TestMigrateTakesAnyPath(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	r.database("live/chisel.db", chiselSchema).result(addID, 1, daysAgo(1))
	const odd = "é #1?mode=ro%41"
	r.write(tree{odd + "/old db": r.read("live/chisel.db"), odd + "/old db-wal": r.read("live/chisel.db-wal")})
	r.env = append(r.env, "TMPDIR="+r.path(odd))
	before := r.filesIn(odd)
	expect(t, r.chisel("migrate", odd+"/old db"), "imported", "1")
	if !reflect.DeepEqual(r.filesIn(odd), before) {
		t.Error("the source has changed, or its copy is left")
	}
}

func TestMigrateFromGaffer(t *testing.T) {
	t.Parallel()
	const add, sub = "tests.test_calc > test_add|", "tests.test_calc > test_sub|"
	r := newRepo(t, calc)
	r.write(tree{
		".gitignore": ".gaffer\n",
		"a.test.js":  "import { describe, it } from 'node:test';\ndescribe('calc', () => { it('adds', () => {}); });\n",
	})
	r.commit()
	r.write(tree{"junit.xml": string(junitReport([]junitCase{{Class: "more", Name: "recent"}}))})
	recent := r.chisel("import", "junit.xml").Get("run_id").Raw
	r.remove("junit.xml")
	db := r.database(".gaffer/data.db", gafferSchema)
	db.run("jest", "jest", daysAgo(40), "calc adds|passed on a retry|/elsewhere/a.test.js", "later|todo")
	db.run("browser", "playwright", daysAgo(30), "e2e.spec.ts > cart > pays [webkit]|passed|e2e.spec.ts")
	for i := range 9 {
		// On one commit, test_add flips, and test_sub breaks, is fixed and breaks again.
		db.run(fmt.Sprint("run", i), "junit", daysAgo(20-i), add+[]string{"passed", "failed"}[i%2], sub+map[bool]string{false: "passed", true: "failed"}[i == 3 || i == 8])
	}
	db.run("open", "junit", daysAgo(2), add+"passed")
	db.exec(`UPDATE test_runs SET status = 'running' WHERE id = 'open';
		INSERT INTO coverage_reports VALUES (1, 'run7', NULL, 'lcov', 1, 4, 0, 0, 0, 0, ''),
			(2, 'run8', '[{"path":"/elsewhere/calc.py","lines":{"covered":3,"total":4}}]', 'lcov', 3, 4, 0, 0, 0, 0, '')`)

	// A write that fails at the last run leaves nothing.
	own := r.database(".winnow/history.db", "CREATE TRIGGER stop BEFORE INSERT ON runs WHEN NEW.id = 'run8' BEGIN SELECT RAISE(ABORT, 'cut off'); END")
	holds(t, r.run(".", "gaffer", "migrate").stderr, "nothing of", "cut off")
	expect(t, r.chisel("query", "runs"), "#", "1")
	own.exec("DROP TRIGGER stop")

	expect(t, r.chisel("migrate"), "imported", "21", "skipped", "1", "sources.0.runs", "11", "sources.0.unfinished", "1")
	expect(t, r.chisel("query", "runs"), "#", "12", "0.id", recent, "1.[id,branch,commit_sha,failed,duration_ms,green]", `["run8","main","abc1234",1,1500,false]`,
		"1.started_at", db.startOf("run8"), "11.skipped", "1")
	expect(t, r.chisel("query", "failures", "KeyError"), "#", "6", "0.test_id", `"tests/test_calc.py::test_sub"`)
	expect(t, r.chisel("query", "history", "pays"), "0.test_id", `"e2e.spec.ts::cart > pays [webkit]"`)
	expect(t, r.chisel("query", "flaky"), "#.[test_id,verdict]", `[["tests/test_calc.py::test_add","likely"],["a.test.js::calc > adds","proven"]]`)
	expect(t, r.chisel("query", "coverage"), "trend", "[25,75]", "files.#.[path,percentage]", `[["calc.py",75]]`)
	expect(t, r.chisel("issues", "--all"), "items.#", "0")
	r.write(tree{"calc.py": strings.Replace(calc["calc.py"], "a + b", "b + a", 1)})
	expect(t, r.chisel("affected"), "affected.#.tests", `[["test_add"]]`)

	db.exec("UPDATE test_runs SET status = 'finished'")
	expect(t, r.chisel("migrate", ".gaffer/data.db"), "imported", "1", "sources.0.duplicates", "21")
}

// startOf returns that of one of Gaffer's runs, in JSON.
func (d database) startOf(id string) (start string) {
	check(d.t, d.QueryRow("SELECT json_quote(started_at) FROM test_runs WHERE id = ?", id).Scan(&start))
	return start
}

func TestMigrateLeavesOutWhatWouldBePruned(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	r.write(tree{".winnow/config.toml": "[history]\nkeep_runs = 2\nkeep_days = 30\n"})
	gaffer, chisel := r.database(".gaffer/data.db", gafferSchema), r.database("chisel.db", chiselSchema)
	for _, days := range []int{100, 80, 60, 10} {
		gaffer.run(fmt.Sprint(days), "junit", daysAgo(days), "a > b|passed")
		chisel.result(addID, 1, daysAgo(days+1))
	}
	expect(t, r.chisel("migrate"), "sources.#.[imported,expired]", "[[1,3],[2,2]]")
	r.chisel("record-result", addID, "--passed")
	expect(t, r.chisel("stats"), "test_results", "4")
	holds(t, r.succeed("chisel", "migrate"), "Skipped 3 results: older than the history keeps", "keep_days")
	r.remove(".winnow/config.toml")
	expect(t, r.chisel("migrate"), "imported", "5")
}

func TestMigrateCountsBadRows(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	chisel := r.database("chisel.db", chiselSchema+`; INSERT INTO test_results VALUES
		(NULL, 1, 1, '2020-01-01T00:00:00Z'), ('a.py:t', 1, 1, 'soon'), ('a.py:t', 1, 1, NULL), ('a.py:t', 'yes', 1, '2020-01-02T00:00:00Z'),
		('a.py:t', 1, 'slow', '2020-01-03 00:00:00'), ('a.py:t', 0, NULL, '2020-01-04T02:00:00+02:00')`)
	chisel.result(addID, 1, daysAgo(-1))
	gaffer := r.database(".gaffer/data.db", gafferSchema)
	gaffer.run("good", "junit", daysAgo(1), "a > b|passed", "a > c|exploded", "|passed")
	gaffer.run("early", "junit", daysAgo(-1), "a > b|passed")
	gaffer.exec(`UPDATE test_runs SET failed = 1; INSERT INTO test_executions (run_id, name, status) VALUES ('gone', 'a > b', 'passed');
		INSERT INTO coverage_reports (run_id, data, lines_covered, lines_total) VALUES ('good', '[{', 1, 2), ('good', NULL, 3, 2)`)
	out := r.run(".", "chisel", "migrate", "--json")
	expect(t, gjson.Parse(out.stdout), "imported", "3", "skipped", "9", "sources.#.invalid", "[5,4]")
	holds(t, out.stderr, `test_results has 2 rows with an unreadable time, such as "a.py:t soon"`, "neither 0 nor 1", "test_runs has 1 row with a time in the future",
		"unknown status", "of no known run", "only the totals", "impossible counts")
	expect(t, r.chisel("query", "history", "a.py"), "#.started_at", `["2020-01-04T00:00:00Z","2020-01-03T00:00:00Z"]`)
	expect(t, r.chisel("query", "runs"), "#.green", "[false]")
	expect(t, r.chisel("query", "coverage"), "percentage", "50")
}

func TestMigrateRefusesWhatItCannotRead(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calc)
	whole := r.database("whole.db", chiselSchema+`; WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT 999)
		INSERT INTO test_results SELECT 'a.py:t' || i, 1, 1, '2020-01-01T00:00:00Z' FROM n`)
	check(t, whole.Close())
	content := r.read("whole.db")
	r.write(tree{"cut.db": content[:len(content)/2], "scribbled.db": content[:8192] + strings.Repeat("?", 8192) + content[16384:], "empty.db": ""})
	r.database("other.db", "CREATE TABLE orders (id)")
	r.database("alike.db", "CREATE TABLE test_results (test_id, outcome)")
	for name, words := range map[string]string{
		"": "name the database", "absent.db": "no such file", "tests": "is not a file", "calc.py": "not an SQLite database", "cut.db": "damaged",
		"scribbled.db": "damaged", "empty.db": "neither Chisel's", "other.db": "neither Chisel's", "alike.db": "no column passed",
	} {
		out := r.run(".", "chisel", "migrate", "--json", name)
		if holds(t, out.stdout, `"status":"error"`, name, words); out.exit != 1 {
			t.Errorf("%s: exit %d", name, out.exit)
		}
	}
	if _, err := os.Stat(r.path(".winnow")); err == nil {
		t.Error("a migration that failed has made the storage")
	}
}
