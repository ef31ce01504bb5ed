package acceptance

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"database/sql"
	"flag"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"winnow/internal/testtools"
)

// Each archive in testdata/formats holds what one winnow stored, and is never written again. When
// a format changes, add one:
//
//	go test ./internal/acceptance -run TestWriteASample -write-sample NAME
var writeSample = flag.String("write-sample", "", "store what this winnow writes as testdata/formats/NAME.zip")

const sampleSettings = `[[project]]
runner = "pytest"
command = "python -m pytest -q"
env = { TZ = "UTC" }

[[rule]]
when = ["data"]
run = ["tests"]

[test]
report_patterns = ["out/*.xml"]
variables = ["DATABASE_URL"]

[history]
keep_runs = 500
keep_days = 30
`

// sampleRepo has the same commit each time.
func sampleRepo(t *testing.T) *repo {
	r := newRepo(t, calc)
	r.env = append(r.env, "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z")
	r.git("commit", "-q", "--amend", "--no-edit", "--date=2026-01-01T00:00:00Z")
	return r
}

func TestWriteASample(t *testing.T) {
	if *writeSample == "" {
		t.Skip("it needs -write-sample")
	}
	r := sampleRepo(t)
	r.install("pytest")
	r.write(tree{"calc.py.wiki.md": "It has `add` and `sub`.\n"})
	r.ask(0, "learn")
	r.ask(0, "learn", "--export", "footprints.gz")
	r.ask(0, "record-change", "calc.py", "Round the café's total")
	r.ask(0, "mark-green", "calc.py")
	r.write(tree{"calc.py": strings.Replace(calc["calc.py"], "a - b", "a + b", 1), "lcov.info": "SF:calc.py\nDA:1,1\nDA:2,0\nend_of_record\n"})
	r.ask(1, "test")
	r.ask(0, "import", "lcov.info")
	r.ask(0, "quarantine", "add", "test_sub", "--reason", "a sample")
	r.write(tree{".winnow/config.toml": sampleSettings})

	h := startHub(t, nil)
	h.setUpHub(t)
	x := h.newTenant(t)
	x.fill()
	x.ci.must(201, "POST", "/api/upload", asFiles("{}", "junit.xml", shopXML()), "Idempotency-Key", "files")
	check(t, h.winnow("backup", r.path("hub.zip")).Run())
	check(t, h.command.Process.Signal(os.Interrupt))
	check(t, h.command.Wait())
	check(t, os.CopyFS(r.path("hub"), os.DirFS(filepath.Join(h.dir, "winnow-hub"))))
	r.write(tree{"hub.json": `{"key":"` + x.ci.key + `","in":"` + x.in + `","email":"` + x.email + `"}`})

	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range r.files() {
		if isCache := strings.HasPrefix(name, ".winnow/store") || strings.HasPrefix(name, ".winnow/history.files") || strings.HasSuffix(name, ".lock"); !isCache &&
			slices.ContainsFunc([]string{".winnow/", "hub", "footprints.gz", "calc.py.wiki.md"}, func(start string) bool { return strings.HasPrefix(name, start) }) {
			_, _ = io.WriteString(testtools.Must(archive.Create(name)), r.read(name))
		}
	}
	check(t, archive.Close())
	check(t, os.WriteFile(filepath.Join("testdata", "formats", *writeSample+".zip"), out.Bytes(), 0o666))
}

// eachSample unpacks each beside the code that it was made from.
func eachSample(t *testing.T, test func(*testing.T, *repo)) {
	samples := testtools.Must(filepath.Glob(filepath.Join("testdata", "formats", "*.zip")))
	if len(samples) == 0 {
		t.Fatal("found no samples")
	}
	for _, sample := range samples {
		t.Run(filepath.Base(sample), func(t *testing.T) {
			t.Parallel()
			r, archive := sampleRepo(t), testtools.Must(zip.OpenReader(sample))
			defer archive.Close()
			for _, file := range archive.File {
				r.write(tree{file.Name: string(testtools.Must(fs.ReadFile(archive, file.Name)))})
			}
			test(t, r)
		})
	}
}

func TestAProjectsStoredFilesOpenWhole(t *testing.T) {
	t.Parallel()
	eachSample(t, func(t *testing.T, r *repo) {
		expect(t, r.ask(0, "query", "runs"), "#.[passed,failed]", "[[0,0],[1,1],[2,0]]")
		expect(t, r.ask(0, "query", "history", "test_sub"), "#.status", `["failed","passed"]`)
		holds(t, r.succeed("winnow", "issue", "I1"), "assert 3 == 1", "sub in calc.py")
		holds(t, r.succeed("winnow", "query", "coverage", "--pretty"), "calc.py", "50")
		holds(t, r.succeed("winnow", "audit"), "caught 1 of 1")
		holds(t, r.succeed("winnow", "quarantine", "list"), "test_sub", "a sample")
		expect(t, r.ask(0, "why-file", "calc.py"), "entries.#.reason", `["Round the café's total"]`)
		expect(t, r.ask(0, "get-file-wiki", "calc.py"), "status", `"🟢 Green"`)
		holds(t, r.succeed("winnow", "config", "list"), `"pytest","-q"`, "TZ", "data", "out/*.xml", "DATABASE_URL", "500")
		r.ask(0, "learn", "--import", "footprints.gz", "--storage-dir", "../other")
		for _, storage := range []string{".winnow", "../other"} {
			expect(t, r.ask(0, "affected", "--storage-dir", storage), "signals.footprints.commit", `"`+strings.TrimSpace(r.succeed("git", "rev-parse", "HEAD"))+`"`)
		}
	})
}

func TestAHubsStoredFilesOpenWhole(t *testing.T) {
	t.Parallel()
	eachSample(t, func(t *testing.T, r *repo) {
		about := gjson.Parse(r.read("hub.json"))
		for name, prepare := range map[string]func(*testing.T, *hubProcess){
			"its folder": func(_ *testing.T, h *hubProcess) { h.env = append(h.env, "WINNOW_HUB_DATA="+r.path("hub")) },
			"its backup, on PostgreSQL": func(t *testing.T, h *hubProcess) {
				h.env = append(h.env, "WINNOW_HUB_DATABASE="+testtools.Postgres(t))
				check(t, h.winnow("restore", r.path("hub.zip")).Run())
			},
		} {
			t.Run(name, func(t *testing.T) {
				h := &hubProcess{dir: t.TempDir(), env: environment()}
				prepare(t, h)
				h.start(t)
				c, in := &caller{t, h, about.Get("key").Str}, about.Get("in").Str
				expect(t, c.get(in+"/test-runs"), "testRuns.#.[id,summary.failed]", `[["files",0],["r3",2],["r2",1],["r1",0]]`)
				holds(t, c.get(in+"/test-runs/r3/failure-clusters").Raw, "KeyError: 'eu'")
				link := c.get(in + "/reports/files/browser-url?filename=junit.xml").Get("url").Str
				testtools.Equal(t, "a file", c.do("GET", strings.TrimPrefix(link, h.url), nil).Raw, shopXML())
				c.must(201, "POST", "/api/v1/ingest", shopRun("later", "main", "c"))
				h.browser(t).post(200, "/login", "email", about.Get("email").Str, "password", password)
			})
		}
	})
}

func TestANewerFormatIsRefusedAndLeftAsItIs(t *testing.T) {
	t.Parallel()
	eachSample(t, func(t *testing.T, r *repo) {
		migrated := func(table string) func(string) {
			return func(file string) {
				db := testtools.Must(sql.Open("sqlite3", r.path(file)))
				testtools.Must(db.Exec("INSERT INTO " + table + " VALUES (9999, 0)"))
				check(t, db.Close())
			}
		}
		edited := func(old, with string) func(string) {
			return func(file string) { r.write(tree{file: strings.Replace(r.read(file), old, with, 1)}) }
		}
		repacked := func(file string) {
			var out bytes.Buffer
			stored, packed := testtools.Must(io.ReadAll(testtools.Must(gzip.NewReader(strings.NewReader(r.read(file)))))), gzip.NewWriter(&out)
			stored[len("winnow footprints ")] = 99
			_, _ = packed.Write(stored)
			check(t, packed.Close())
			r.write(tree{file: out.String()})
		}
		entry := strings.TrimPrefix(testtools.Must(filepath.Glob(r.path(".winnow/journal/*/*/*/*.md")))[0], r.dir)
		for _, c := range []struct {
			file     string
			renew    func(file string)
			commands string
			exit     int
			want     string
		}{
			{historyPath, migrated("schema_versions"), "query runs, record-result tests/test_calc.py::test_add --passed, optimize-storage", 1, "upgrade winnow"},
			{"hub/hub.db", migrated("schema_versions"), "hub --data hub --listen 127.0.0.1:0, hub backup --data hub new.zip", 1, "upgrade winnow"},
			{"hub/hub.db", migrated("hub_versions"), "hub --data hub --listen 127.0.0.1:0, hub backup --data hub new.zip", 1, "upgrade winnow"},
			{".winnow/health.json", edited(`"version": 2`, `"version": 99`), "health, record-change calc.py Why, prune-health", 1, "upgrade winnow"},
			{entry, edited("**Reason:**", "**Ticket:** 7\n**Reason:**"), "journal, record-change calc.py Why", 0, "upgrade winnow"},
			{".winnow/config.toml", edited("[history]", "[future]\n[history]"), "affected, config list", 1, "upgrade winnow"},
			{"footprints.gz", repacked, "learn --import footprints.gz", 1, "format 99"},
		} {
			before := r.read(c.file)
			c.renew(c.file)
			newer := r.read(c.file)
			for i, command := range strings.Split(c.commands, ", ") {
				// What only adds to a journal need not read it.
				out := r.run(".", append([]string{"winnow"}, strings.Fields(command)...)...)
				if out.exit != c.exit || (i == 0 || c.exit != 0) && !strings.Contains(out.String(), c.want) || r.read(c.file) != newer {
					t.Errorf("%s, with a newer %s: exit %d, and the file is untouched: %t\n%s", command, c.file, out.exit, r.read(c.file) == newer, out)
				}
			}
			r.write(tree{c.file: before})
		}
	})
}
