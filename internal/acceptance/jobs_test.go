//go:build unix

package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sys/unix"
)

// eventually polls for a condition. Its deadline only keeps a failure from hanging.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("still waiting for " + what)
		}
	}
}

func (r *repo) awaitJob(job gjson.Result, statuses ...string) (status gjson.Result) {
	r.t.Helper()
	eventually(r.t, fmt.Sprint("a job to be ", statuses), func() bool {
		status = r.ask(0, "job-status", job.Get("job_id").Str)
		return slices.Contains(statuses, status.Get("status").Str)
	})
	return status
}

func (r *repo) awaitEnd(job gjson.Result) gjson.Result {
	r.t.Helper()
	return r.awaitJob(job, "completed", "cancelled", "failed")
}

// gated returns the repository with a git that holds up each build of an index
// until open is called, or the test ends.
func (r *repo) gated() (held *repo, open func()) {
	git, err := exec.LookPath("git")
	check(r.t, err)
	dir := r.t.TempDir()
	gate := filepath.Join(dir, "gate")
	script := fmt.Sprintf("#!/bin/sh\nwhile [ \"$2\" = ls-tree -o \"$3\" = ls-tree ] && [ -e '%s' ]; do sleep 0.02; done\nexec '%s' \"$@\"\n", gate, git)
	check(r.t, os.WriteFile(gate, nil, 0o666))
	// A script that this process had open could be busy in another test's child.
	check(r.t, os.WriteFile(gate+".sh", []byte(script), 0o777))
	r.succeed("cp", gate+".sh", filepath.Join(dir, "git"))
	return &repo{t: r.t, dir: r.dir, env: append(slices.Clip(r.env), "PATH="+dir+":"+os.Getenv("PATH"))}, func() { check(r.t, os.Remove(gate)) }
}

var calculator = tree{
	"calc.py":      "def add(a, b):\n    return a + b\n",
	"test_calc.py": "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n",
}

func TestAJobOutlivesItsStarter(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calculator)
	held, open := r.gated()
	// The shell waits until every copy of the pipe is closed.
	job := gjson.Parse(held.succeed("sh", "-c", `echo "$(winnow start-job analyze --json 2>&1 7>&1)"`))
	r.expect(job, "status", "queued")
	pid := int(r.awaitJob(job, "running").Get("pid").Int())
	if session, err := unix.Getsid(pid); session != pid {
		t.Errorf("the worker %d is in session %d: %v", pid, session, err)
	}
	open()
	r.expect(r.awaitEnd(job), "[status,result.test_units_found]", `["completed",1]`)
}

func TestOneProcessStartsAJob(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calculator)
	held, open := r.gated()
	answers := held.race(func(int) []string { return []string{"start-job", "analyze"} })
	id, statuses := answers[0].Get("job_id").Str, map[string]int{}
	for _, answer := range answers {
		r.expect(answer, "job_id", id)
		if statuses[answer.Get("status").Str]++; answer.Get("status").Str == "error" && !strings.Contains(answer.Get("message").Str, id) {
			t.Errorf("the refusal does not name the job: %s", answer)
		}
	}
	if statuses["queued"] != 1 || statuses["error"] != len(answers)-1 {
		t.Errorf("got %v", statuses)
	}
	open()
	r.expect(r.awaitEnd(answers[0]), "status", "completed")
}

func TestADeadWorkersJobHasFailed(t *testing.T) {
	t.Parallel()
	for signal, cause := range map[syscall.Signal]string{syscall.SIGKILL: "was killed", syscall.SIGABRT: "SIGABRT"} {
		r := newRepo(t, calculator)
		held, _ := r.gated()
		job := held.ask(0, "start-job", "analyze")
		check(t, syscall.Kill(int(r.awaitJob(job, "running").Get("pid").Int()), signal))
		failed := r.awaitEnd(job)
		if r.expect(failed, "status", "failed"); !strings.Contains(failed.Get("error").Str, cause) {
			t.Errorf("%v: got %s", signal, failed)
		}
		r.expect(r.ask(0, "cancel-job", job.Get("job_id").Str), "status", "failed")
		r.expect(r.awaitEnd(r.ask(0, "start-job", "analyze")), "status", "completed")
		r.expect(r.awaitEnd(job), "@this", failed.Raw)

		// This is what a starter leaves if it is killed before it starts the worker.
		r.editDatabase("UPDATE jobs SET status = 'queued' WHERE status = 'failed'")
		r.expect(r.awaitEnd(job), "status", "failed")
	}
}

func TestAnActiveJobDefersUpdatesUntilItIsCancelled(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calculator)
	before := r.snapshot()
	r.write(tree{"calc.py": "def add(a, b):\n    return b + a\n"})
	held, _ := r.gated()
	job := held.ask(0, "start-job", "analyze", "--force")
	for _, read := range [][]string{{"diff-impact", "--auto-update"}, {"suggest-tests", "calc.py", "--auto-update"}} {
		answer := r.ask(0, read...)
		r.expect(answer, "[auto_update_skip_reason,items.#.name]", `["background_job_running",["test_add"]]`)
		if !strings.Contains(answer.Get("hint").Str, job.Get("job_id").Str) {
			t.Errorf("the hint does not name the job: %s", answer)
		}
	}
	r.expect(r.ask(0, "cancel-job", job.Get("job_id").Str), "status", "cancel_requested")
	r.expect(r.awaitEnd(job), "status", "cancelled")
	if r.read(snapshotPath) != before {
		t.Error("the snapshot has changed")
	}
	r.expect(r.ask(0, "diff-impact", "--auto-update"), "#.name", `["test_add"]`)
	r.expect(r.ask(0, "update"), "files_updated", "0")
}

func TestALargeForcedAnalyzeBecomesAJob(t *testing.T) {
	t.Parallel()
	files := tree{"README.md": "", ".gitignore": "ignored.py\n", "ignored.py": ""}
	for i := range 300 {
		files[fmt.Sprintf("pkg/m%d.py", i)] = "X = 1\n"
	}
	r := newRepo(t, files)
	r.expect(r.ask(0, "analyze", "--force"), "code_files_scanned", "300")
	r.write(tree{"untracked.py": ""})
	r.expect(r.ask(0, "analyze"), "code_files_scanned", "301")
	r.expect(r.ask(0, "analyze", "--force", "--wait"), "code_files_scanned", "301")
	if out := r.succeed("winnow", "analyze", "--force"); !strings.HasPrefix(out, "Indexed 301 files") {
		t.Errorf("a person got %s", out)
	}
	held, open := r.gated()
	job := held.ask(0, "analyze", "--force")
	r.expect(job, "[status,kind]", `["auto_queued","analyze"]`)
	r.expect(r.ask(1, "analyze", "--force"), "job_id", job.Get("job_id").Str)
	open()
	r.expect(r.awaitEnd(job), "result.code_files_scanned", "301")

	// The index does not depend on the history.
	r.write(tree{"other/history.db": strings.Repeat("damaged ", 100)})
	r.expect(r.ask(0, "--storage-dir", "other", "analyze", "--force"), "code_files_scanned", "301")
}

func TestChiselsJobIsCancelled(t *testing.T) {
	t.Parallel()
	r := newRepo(t, calculator)
	held, open := r.gated()
	job := held.chisel("start-job", "update")
	id := job.Get("job_id").Str
	r.awaitJob(job, "running")
	expect(t, r.chisel("job-status", id), "status", `"running"`)
	expect(t, gjson.Parse(r.run(".", "chisel", "start-job", "analyze", "--json").stdout), "status", `"error"`, "job_id", job.Get("job_id").Raw)
	expect(t, r.chisel("cancel-job", id), "status", `"cancel_requested"`)
	r.awaitJob(job, "cancelled")
	open()
	expect(t, r.chisel("job-status", id), "status", `"cancelled"`)
}
