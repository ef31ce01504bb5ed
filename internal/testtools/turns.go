package testtools

import (
	"crypto/sha256"
	"os/exec"
	"sync"
	"testing"
)

var head = sync.OnceValue(func() []byte {
	command := exec.Command("git", "rev-parse", "HEAD")
	command.Dir = startDir
	commit, _ := command.Output()
	return commit
})

// TakeTurns lets a slow test run, with -short, at only one commit in so many.
func TakeTurns(t testing.TB, commits byte) {
	t.Helper()
	if testing.Short() && sha256.Sum256(append([]byte(t.Name()), head()...))[0]%commits != 0 {
		t.Skip("with -short, it waits for another commit")
	}
}
