//go:build unix

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// race starts many processes at once, and returns the JSON of each.
func (r *repo) race(args func(i int) []string) []gjson.Result {
	answers := make([]gjson.Result, 16)
	var group sync.WaitGroup
	for i := range answers {
		group.Go(func() {
			answers[i] = gjson.Parse(r.run(".", append([]string{"winnow", "--json"}, args(i)...)...).stdout)
		})
	}
	group.Wait()
	return answers
}

func (r *repo) expect(answer gjson.Result, path, want string) {
	r.t.Helper()
	if got := answer.Get(path).String(); got != want {
		r.t.Fatalf("%s is %s, want %s, in %s", path, got, want, answer)
	}
}

func (r *repo) editDatabase(statements string) {
	r.t.Helper()
	db := r.openDatabase(".winnow")
	_, err := db.Exec(statements)
	check(r.t, err)
	check(r.t, db.Close())
}

func TestOneProcessWinsALock(t *testing.T) {
	t.Parallel()
	r := newRepo(t, tree{"a.py": ""})
	// The first race also makes the database, and the second is for an expired lock.
	for range 2 {
		answers := r.race(func(i int) []string { return []string{"acquire-lock", "a.py", fmt.Sprint("agent", i)} })
		holder := r.ask(0, "check-lock", "a.py").Get("holder").Str
		for i, answer := range answers {
			r.expect(answer, "[acquired,holder]", fmt.Sprintf("[%t,%q]", holder == fmt.Sprint("agent", i), holder))
		}
		r.editDatabase("UPDATE locks SET expires_at = 1")
		r.expect(r.ask(0, "check-lock", "a.py"), "locked", "false")
		r.expect(r.ask(0, "refresh-lock", "a.py", holder), "refreshed", "false")
		r.expect(r.ask(0, "update"), "active_file_locks", "0")
	}
}

// recorded returns what the history says of its runs and issues.
func (r *repo) recorded() string {
	return fmt.Sprint(r.ask(0, "query", "runs"), r.resultsByRun(), r.ask(0, "issue", "I7"))
}

func TestOptimizingKeepsAllThatIsLive(t *testing.T) {
	t.Parallel()
	r := newBulkRepo(t)
	r.ask(0, "import", "bulk.xml")
	want := r.recorded()
	r.ask(0, "acquire-lock", "live.py", "ann")
	r.ask(0, "acquire-lock", "expired.py", "ann")
	old := r.awaitEnd(r.ask(0, "start-job", "update")).Get("job_id").Str
	recent := r.awaitEnd(r.ask(0, "start-job", "update")).Get("job_id").Str
	r.editDatabase(`UPDATE locks SET expires_at = 1, purpose = hex(zeroblob(3000000)) WHERE path = 'expired.py';
		UPDATE jobs SET queued_at = 1 WHERE id = '` + old + "'")
	r.write(tree{".winnow/store.1.tmp": "left", ".winnow/store.2.tmp": "being written"})
	check(t, os.Chtimes(r.path(".winnow/store.1.tmp"), time.Time{}, time.Now().Add(-2*time.Hour)))

	done := r.ask(0, "optimize-storage")
	r.expect(done, "[optimized,expired_locks_removed,old_jobs_removed,temp_files_removed,vacuumed,checkpointed]", "[true,1,1,1,true,true]")
	if left, _ := filepath.Glob(r.path(".winnow/*.tmp")); done.Get("bytes_freed").Int() < 5e6 || !slices.Equal(left, []string{r.path(".winnow/store.2.tmp")}) {
		t.Errorf("got %s, and %q are left", done, left)
	}
	r.ask(1, "job-status", old)
	r.ask(0, "job-status", recent)
	r.expect(r.ask(0, "list-locks"), "locks.#.file_path", `["live.py"]`)
	if r.checkBulkHistory(".winnow", nil); r.recorded() != want {
		t.Error("the history has changed")
	}
}
