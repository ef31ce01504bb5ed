//go:build unix

package acceptance

import (
	"bufio"
	"bytes"
	"database/sql"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	_ "github.com/mattn/go-sqlite3"
	"github.com/tidwall/gjson"
)

// The size of bulk.xml. Its failures make winnow's JSON larger than a pipe holds.
const (
	bulkTests    = 1000
	bulkFailures = 100
)

// newBulkRepo returns a project that has the report bulk.xml.
func newBulkRepo(t *testing.T) *repo {
	cases := make([]junitCase, bulkTests)
	for i := range cases {
		if cases[i] = (junitCase{Class: "bulk", Name: fmt.Sprint("test_", i)}); i < bulkFailures {
			cases[i].Failure = &junitMessage{strings.Repeat("it went wrong ", 60)}
		}
	}
	return newRepo(t, tree{"bulk.xml": string(junitReport(cases)), "app.py": "def main():\n    pass\n"})
}

// writers holds the two ways to record bulk.xml.
var writers = map[string][]string{
	"wrapper": {"--json", "test", "-r", "bulk.xml", "--", "sh", "-c", "exit 1"},
	"import":  {"--json", "import", "bulk.xml"},
}

func (r *repo) openDatabase(storage string) *sql.DB {
	r.t.Helper()
	db, err := sql.Open("sqlite3", r.path(storage+"/history.db"))
	check(r.t, err)
	db.SetMaxOpenConns(1)
	r.t.Cleanup(func() { _ = db.Close() })
	return db
}

// storedRuns returns the ids of the runs in a storage folder, which may have no history.
func (r *repo) storedRuns(storage string) []string {
	r.t.Helper()
	out := r.run(".", "winnow", "--json", "--storage-dir", storage, "query", "runs", "--limit", "1000")
	if out.exit != 0 && gjson.Get(out.stdout, "status").Str != "no_data" {
		r.t.Fatalf("the history cannot be read:\n%s", out)
	}
	return sorted(gjson.Get(out.stdout, "#.id"))
}

// checkBulkHistory requires that the reported runs are stored, and that every
// stored run is whole.
func (r *repo) checkBulkHistory(storage string, reported []string) {
	r.t.Helper()
	t, runs := r.t, r.storedRuns(storage)
	for _, id := range reported {
		if !slices.Contains(runs, id) {
			t.Errorf("run %s was reported, and is lost", id)
		}
	}
	results := r.resultsByRun("--storage-dir", storage)
	for _, id := range runs {
		if len(results[id]) != bulkTests {
			t.Errorf("run %s has %d of %d results", id, len(results[id]), bulkTests)
		}
	}
	issues := r.ask(0, "--storage-dir", storage, "issues", "--limit", "1000")
	if counts := slices.Compact(sorted(issues.Get("items.#.n"))); issues.Get("open").Int() != bulkFailures || !slices.Equal(counts, []string{fmt.Sprint(len(runs))}) {
		t.Errorf("%s issues have counted %q failures each, want %d that have counted %d", issues.Get("open"), counts, bulkFailures, len(runs))
	}
	var verdict string
	if check(t, r.openDatabase(storage).QueryRow("PRAGMA integrity_check").Scan(&verdict)); verdict != "ok" {
		t.Errorf("the database is damaged: %s", verdict)
	}
}

// kill starts winnow, kills it once wait returns, and returns the run_id that it
// had printed, if any. Nothing empties its stdout, so it cannot have ended first.
func (r *repo) kill(args []string, wait func(stdout *bufio.Reader)) (reported []string) {
	r.t.Helper()
	var stderr bytes.Buffer
	command := exec.Command("winnow", args...)
	command.Dir, command.Env, command.Stderr = r.dir, r.env, &stderr
	pipe, err := command.StdoutPipe()
	check(r.t, err)
	check(r.t, command.Start())
	stdout := bufio.NewReader(pipe)
	wait(stdout)
	check(r.t, command.Process.Kill())
	printed, _ := io.ReadAll(stdout)
	if _ = command.Wait(); command.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL || stderr.Len() > 0 {
		r.t.Fatalf("winnow ended with %s:\n%s", command.ProcessState, &stderr)
	}
	if match := regexp.MustCompile(`"run_id":"([^"]+)"`).FindSubmatch(printed); match != nil {
		return []string{string(match[1])}
	}
	return nil
}

func TestAKillLosesNoReportedRun(t *testing.T) {
	t.Parallel()
	const (
		storages, kills = 3, 12
		// So many kills must land on each side of the write, for which there are further tries.
		eachSide, mostKills = 2, 100
	)
	for name, args := range writers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, random := newBulkRepo(t), rand.New(rand.NewPCG(1, uint64(len(name))))
			untilItPrints := func(stdout *bufio.Reader) { _, _ = stdout.Peek(1) }
			began := time.Now()
			r.kill(args, untilItPrints)
			// edge is the delay at which the write ends. It follows the machine, since
			// each kill that is too early makes it longer, and each that is late shorter.
			edge := float64(time.Since(began))

			// A new storage folder has its first kills land in the making of the database.
			for i := range storages {
				storage := fmt.Sprint("../storage", i)
				args := append([]string{"--storage-dir", storage}, args...)
				var reported []string
				before, after := 0, 0
				for before+after < kills || min(before, after) < eachSide {
					if before+after == mostKills {
						t.Fatalf("%d kills landed before the write, and %d after", before, after)
					}
					share := 0.8 + 0.4*random.Float64()
					if (before+after)%4 == 0 {
						share = 1.2 * random.Float64()
					}
					reported = append(reported, r.kill(args, func(*bufio.Reader) { time.Sleep(time.Duration(share * edge)) })...)
					if len(r.storedRuns(storage)) > after {
						after, edge = after+1, edge/1.15
					} else if before++; share >= 0.8 {
						edge *= 1.15
					}
				}
				t.Logf("%d kills before the write and %d after, of which %d had reported", before, after, len(reported))
				last := r.kill(args, untilItPrints)
				if last == nil {
					t.Error("no run is recorded after the kills")
				}
				r.checkBulkHistory(storage, append(reported, last...))
			}
		})
	}
}

// It is not parallel, since the wrapper gives up on a history that stays busy,
// and other tests would slow the writer that holds it.
func TestSixteenWritersOfANewHistory(t *testing.T) {
	r := newBulkRepo(t)
	outputs := make([]output, 16)
	var group sync.WaitGroup
	for i := range outputs {
		group.Go(func() {
			outputs[i] = r.run(".", append([]string{"winnow"}, writers[[]string{"wrapper", "import"}[i%2]]...)...)
		})
	}
	group.Wait()
	var reported []string
	for _, out := range outputs {
		id := gjson.Get(out.stdout, "run_id").Str
		if id == "" || out.stderr != "" {
			t.Fatalf("a writer reported the run %q:\n%s", id, out.stderr)
		}
		reported = append(reported, id)
	}
	if runs := r.storedRuns(".winnow"); len(runs) != len(outputs) {
		t.Errorf("%d runs are stored, want %d", len(runs), len(outputs))
	}
	r.checkBulkHistory(".winnow", reported)
}

const historyPath = ".winnow/history.db"

func TestTestsRunWhateverAilsTheHistory(t *testing.T) {
	t.Parallel()
	execute := func(r *repo, statement string) *sql.DB {
		db := r.openDatabase(".winnow")
		_, err := db.Exec(statement)
		check(r.t, err)
		return db
	}
	for name, ailment := range map[string]struct {
		// spoil returns the words that start winnow, if it needs others.
		spoil func(*repo) []string
		// The warning has these words.
		cause, next string
		// slow is set if winnow waits before it gives up, so that one run must do.
		slow bool
	}{
		"locked": {func(r *repo) []string { execute(r, "BEGIN IMMEDIATE"); return nil }, "locked", "try again", true},
		"not a database": {func(r *repo) []string {
			r.write(tree{historyPath: strings.Repeat("some notes\n", 1000)})
			return nil
		}, "not a database", "left as it is", false},
		"damaged": {func(r *repo) []string {
			// The first pages have the header and the list of tables.
			content := r.read(historyPath)
			r.write(tree{historyPath: content[:8192] + strings.Repeat("\xff", len(content)-8192)})
			return nil
		}, "malformed", "left as it is", false},
		"newer": {func(r *repo) []string {
			check(r.t, execute(r, "INSERT INTO schema_versions VALUES (9999, 0)").Close())
			return nil
		}, "format 9999", "upgrade winnow", false},
		"read-only": {func(r *repo) []string { return []string{r.makeReadOnly()} }, ".winnow", "writable", false},
		"full": {func(*repo) []string {
			// No file can grow beyond 128 blocks, which is less than a run needs.
			return []string{"sh", "-c", `ulimit -f 128 && exec winnow "$@"`, "sh"}
		}, "history.db", "disk space", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newBulkRepo(t)
			r.ask(0, "import", "bulk.xml")
			winnow := ailment.spoil(r)
			if winnow == nil {
				winnow = []string{"winnow"}
			}
			// Closing the file here would release this process's locks on it.
			sum := r.succeed("cksum", historyPath)
			test := func(exit int, flags ...string) {
				t.Helper()
				out := r.run(".", slices.Concat(winnow, []string{"test", "--json", "-r", "bulk.xml"}, flags, []string{"--", "sh", "-c", fmt.Sprint("echo the tests ran; exit ", exit)})...)
				run := gjson.Parse(out.stdout)
				if out.exit != exit || run.Get("run_id").Raw != "null" || run.Get("summary.total").Int() != bulkTests {
					t.Errorf("exit %d, run %s and %s, want exit %d, no run and all results", out.exit, run.Get("run_id").Raw, run.Get("summary"), exit)
				}
				for _, words := range []string{"the tests ran", "not recorded", ailment.cause, ailment.next} {
					if !strings.Contains(out.stderr, words) {
						t.Errorf("stderr lacks %q:\n%s", words, out.stderr)
					}
				}
			}
			if test(3); !ailment.slow {
				test(0)
				if out := r.run(".", append(winnow, "import", "bulk.xml")...); out.exit != 1 || !strings.Contains(out.stderr, ailment.next) {
					t.Errorf("import: exit %d, want 1 and %q\n%s", out.exit, ailment.next, out)
				}
			}
			if out := r.run(".", append(winnow, "affected", "--json")...); out.exit != 0 {
				t.Errorf("affected: exit %d\n%s", out.exit, out)
			}
			if r.succeed("cksum", historyPath) != sum {
				t.Error("the database has changed")
			}
		})
	}
}
