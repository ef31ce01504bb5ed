//go:build unix

package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// A work writes to the storage. Each is put through each fault.
type work struct {
	prepare func(*repo)
	// args returns the n'th call. The calls differ if each should add something.
	args func(n int) []string
	// check follows the faults and one more call. It is told which calls succeeded.
	check func(r *repo, succeeded []int)
}

func always(args ...string) func(int) []string { return func(int) []string { return args } }

var works = map[string]work{
	"indexing": {
		prepare: func(r *repo) {
			modules := tree{}
			for i := range 100 {
				modules[fmt.Sprintf("test_%d.py", i)] = strings.Repeat(fmt.Sprintf("import app\ndef test_%d(): app.main()\n", i), 3)
			}
			r.write(modules)
			r.commit()
			r.snapshot()
			r.write(tree{"app.py": "def main():\n    return 1\n"})
		},
		args: always("analyze", "--force"),
		check: func(r *repo, _ []int) {
			r.expect(r.ask(0, "affected", "--static"), "[selected,run_all]", "[100,false]")
		},
	},
	"recording": {
		args: always("import", "bulk.xml"),
		check: func(r *repo, succeeded []int) {
			if runs := r.storedRuns(".winnow"); len(runs) < 1+len(succeeded) {
				r.t.Errorf("%d runs are stored, after 1 and %d more were reported", len(runs), len(succeeded))
			}
		},
	},
	"journaling": {
		args: func(n int) []string { return []string{"record-change", "app.py", fmt.Sprint("Reason ", n, ".")} },
		check: func(r *repo, succeeded []int) {
			reasons := sorted(r.ask(0, "journal").Get("entries.#.reason"))
			for _, n := range succeeded {
				if !slices.Contains(reasons, fmt.Sprint("Reason ", n, ".")) {
					r.t.Errorf("reason %d was reported, and is not among %q", n, reasons)
				}
			}
		},
	},
	"upgrading the history": {
		prepare: (*repo).downgradeHistory,
		args:    always("acquire-lock", "app.py", "ann"),
		check:   func(r *repo, _ []int) { r.expect(r.ask(0, "list-locks"), "locks.#.agent_id", `["ann"]`) },
	},
	"migrating from other tools": {
		prepare: func(r *repo) {
			chisel, gaffer := r.database("chisel.db", chiselSchema), r.database(".gaffer/data.db", gafferSchema)
			for i := range 500 {
				chisel.result("test_old.py:test_chisel", 1, daysAgo(9).Add(time.Duration(i/10)*time.Minute+time.Duration(i%10)*time.Second))
			}
			gaffer.run("gaffers", "junit", daysAgo(3), "a > b|passed")
			check(r.t, chisel.Close())
			check(r.t, gaffer.Close())
			r.write(tree{"journal/2026/01/02.md": "## [2026-01-02 03:04:05] record-change\n**File:** app.py\n**Reason:** Wikifier's\n"})
		},
		args: always("migrate"),
		check: func(r *repo, _ []int) {
			// While wikifier's own journal is there, it is read too.
			check(r.t, os.Rename(r.path("journal"), r.path("../aside")))
			r.expect(r.ask(0, "journal"), "entries.#.reason", `["Wikifier's","Stored before"]`)
			check(r.t, os.Rename(r.path("../aside"), r.path("journal")))
			r.expect(r.ask(0, "stats"), "test_results", fmt.Sprint(bulkTests+500+1))
		},
	},
}

// downgradeHistory puts the history's rows into a database that only the first migration has made.
func (r *repo) downgradeHistory() {
	schema, err := os.ReadFile(filepath.Join("..", "history", "migrations", "001_runs.sql"))
	check(r.t, err)
	check(r.t, os.Rename(r.path(historyPath), r.path("../new.db")))
	script := strings.NewReplacer("$SERIAL", "INTEGER PRIMARY KEY AUTOINCREMENT", "$BYTES", "BLOB", "$CLUSTERED", "WITHOUT ROWID").Replace(string(schema)) +
		"CREATE TABLE schema_versions (version BIGINT PRIMARY KEY, applied_at BIGINT NOT NULL); INSERT INTO schema_versions VALUES (1, 0);" +
		"ATTACH '" + r.path("../new.db") + "' AS new; ALTER TABLE new.issues DROP COLUMN class;"
	for _, rest := range strings.Split(string(schema), "CREATE TABLE ")[1:] {
		script += fmt.Sprintf("INSERT INTO main.%s SELECT * FROM new.%[1]s;", strings.Fields(rest)[0])
	}
	r.editDatabase(script + "DETACH new; PRAGMA journal_mode=WAL")
}

// A trial is a project that has a run, a reason and a green row stored, and is ready for a work.
type trial struct {
	*repo
	work
	// runID is the stored run, and results what the history says of it.
	runID   string
	results []string
}

func eachWork(t *testing.T, test func(*testing.T, *trial)) {
	for name, w := range works {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := &trial{repo: newBulkRepo(t), work: w}
			x.write(tree{"lib.py": ""})
			x.runID = x.ask(0, "import", "bulk.xml").Get("run_id").Str
			x.results = x.resultsByRun()[x.runID]
			x.ask(0, "record-change", "lib.py", "Stored before")
			x.ask(0, "mark-green", "lib.py")
			if w.prepare != nil {
				w.prepare(x.repo)
			}
			x.succeed("cp", "-Rp", ".winnow", "../start")
			test(t, x)
		})
	}
}

// reset puts the storage back as it was before any fault.
func (x *trial) reset() { x.succeed("sh", "-c", "rm -rf .winnow && cp -Rp ../start .winnow") }

// survived requires that the next call works, and that all which was stored or reported is there.
func (x *trial) survived(fault string, succeeded ...int) {
	x.t.Helper()
	const next = 99
	if out := x.run(".", append([]string{"winnow"}, x.args(next)...)...); out.exit != 0 || out.stderr != "" {
		x.t.Errorf("the next call has exit %d:\n%.1000s", out.exit, out.stderr)
	}
	x.check(x.repo, append(succeeded, next))
	if len(x.results) != bulkTests || !slices.Equal(x.resultsByRun()[x.runID], x.results) {
		x.t.Error("the run that was stored has changed")
	}
	x.expect(x.ask(0, "why-file", "lib.py"), "entries.#.reason", `["Stored before"]`)
	holds(x.t, x.read(".winnow/health.json"), `"lib.py": {"status":"🟢 Green"`)
	if status := x.succeed("git", "status", "--porcelain", "--untracked-files=all", ".winnow"); strings.Contains(status, ".tmp") || strings.Contains(status, "/store") {
		x.t.Errorf("git sees winnow's own files:\n%s", status)
	}
	if x.t.Failed() {
		x.t.Fatal("that was after " + fault)
	}
}

func TestAKillLosesNothing(t *testing.T) {
	t.Parallel()
	eachWork(t, func(t *testing.T, x *trial) {
		began := time.Now()
		x.succeed("winnow", x.args(0)...)
		const moments = 6
		whole := time.Since(began)
		for i := range time.Duration(moments) {
			x.reset()
			command := exec.Command("winnow", x.args(1)...)
			command.Dir, command.Env = x.dir, x.env
			check(t, command.Start())
			// The writing comes late, after the process has started and read its input.
			delay := whole * (3 + i) / (3 + moments)
			time.Sleep(delay)
			var succeeded []int
			if _ = command.Process.Kill(); command.Wait() == nil {
				succeeded = []int{1}
			}
			x.survived(fmt.Sprint("a kill at ", delay), succeeded...)
		}
	})
}

func TestEightAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	eachWork(t, func(t *testing.T, x *trial) {
		var group sync.WaitGroup
		calls := []int{0, 1, 2, 3, 4, 5, 6, 7}
		for _, n := range calls {
			group.Go(func() {
				if out := x.run(".", append([]string{"winnow", "--json"}, x.args(n)...)...); out.exit != 0 || out.stderr != "" || !gjson.Valid(out.stdout) {
					t.Errorf("call %d has exit %d:\n%.1000s", n, out.exit, out)
				}
			})
		}
		group.Wait()
		x.survived("eight calls at once", calls...)
	})
}

// onFullDisk runs its arguments in a copy of the project on a file system that has $1
// kilobytes free, and copies the storage back. Only it can see that file system.
const onFullDisk = `free=$1 && shift && mkdir -p ../disk && mount -t tmpfs -o size=16m disk ../disk &&
	cp -Rp . ../disk/project && head -c $((free * 1024)) /dev/zero >../disk/free && ! cat /dev/zero >../disk/rest 2>/dev/null && rm ../disk/free || exit 99
(cd ../disk/project && TMPDIR=$PWD/.. "$@")
code=$?
rm -rf .winnow && cp -Rp ../disk/project/.winnow . && exit $code`

func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	if out, err := exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "disk", t.TempDir()).CombinedOutput(); err != nil {
		t.Skipf("this system gives a test no file system of its own: %v %s", err, out)
	}
	eachWork(t, func(t *testing.T, x *trial) {
		// The disk gains room until the work fits, so it fills at a later step each time.
		for free := 0; ; free = max(4, free*3) {
			x.reset()
			out := x.run(".", append([]string{"unshare", "-rm", "sh", "-c", onFullDisk, "sh", fmt.Sprint(free), "winnow"}, x.args(1)...)...)
			if out.exit == 0 && free > 0 {
				x.survived("the call that had room", 1)
				return
			}
			if out.exit != 1 || !strings.Contains(out.stderr, "free some disk space") && !strings.Contains(out.stderr, "a folder with room") {
				t.Fatalf("with %d kB free, want exit 1 and the next step; got exit %d:\n%.1000s", free, out.exit, out)
			}
			x.survived(fmt.Sprint("a disk with ", free, " kB free"))
		}
	})
}
