package testtools

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// Postgres starts a PostgreSQL server that lasts as long as the test, and
// returns the URL of an empty database on it. It syncs nothing to disk, unless
// some settings, such as "fsync=on", say otherwise.
func Postgres(t testing.TB, settings ...string) string {
	t.Helper()
	bin := postgresBin(t)
	// Another user may not enter the folders above t.TempDir.
	dir, err := os.MkdirTemp("", "winnow-postgres-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(bin, program), args...)
		cmd.Dir = dir
		if err := leaveRoot(cmd); err != nil {
			t.Fatalf("PostgreSQL does not run as root, and cannot run as nobody: %v", err)
		}
		return cmd
	}
	data := filepath.Join(dir, "data")
	if out, err := command("initdb", "-D", data, "-U", "winnow", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}

	port := FreePort(t)
	server := command("postgres", "-D", data, "-F", "-h", "127.0.0.1", "-p", port, "-k", "", "-c", "full_page_writes=off")
	for _, setting := range settings {
		server.Args = append(server.Args, "-c", setting)
	}
	serve(t, server, dir, func() bool {
		return command("pg_isready", "-q", "-h", "127.0.0.1", "-p", port, "-U", "winnow", "-d", "postgres").Run() == nil
	})
	return fmt.Sprintf("postgres://winnow@127.0.0.1:%s/postgres?sslmode=disable", port)
}

// postgresBin returns the folder of the server's programs, which Debian keeps
// off PATH.
func postgresBin(t testing.TB) string {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if onPath, err := exec.LookPath("initdb"); err == nil {
		found = append(found, onPath)
	}
	for _, initdb := range slices.Backward(found) {
		if target, err := filepath.EvalSymlinks(initdb); err == nil {
			return filepath.Dir(target)
		}
	}
	optional(t, "PostgreSQL's initdb was not found; install the server")
	return ""
}
