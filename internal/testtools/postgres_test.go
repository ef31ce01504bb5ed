package testtools

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestPostgresGivesAnEmptyDatabase(t *testing.T) {
	url := Postgres(t)
	psql := filepath.Join(postgresBin(t), "psql")
	out, err := exec.Command(psql, "-XAtc", "select count(*) from pg_tables where schemaname = 'public'", url).CombinedOutput()
	if err != nil || strings.TrimSpace(string(out)) != "0" {
		t.Fatalf("psql: %v\n%s", err, out)
	}
}
