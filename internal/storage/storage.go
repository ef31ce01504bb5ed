// Package storage makes the folder that holds winnow's files, names them, and writes them.
//
// The folder never shows in git status, but for what a team commits. A file is replaced whole or not at all.
package storage

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"winnow/internal/text"
)

// DefaultName is the folder's name in a project.
const DefaultName = ".winnow"

// Names in the folder.
const (
	// JobLock is the file that a running job holds.
	JobLock = "job.lock"
	// Commits starts the names of the files that hold what was read of git's history.
	Commits = "store.commits"
	// Risk starts the names of the files that hold what risk scores are made from.
	Risk = "store.risk"
	// Answers is the file that holds what a user's extractors said.
	Answers = "store.answers"
	// RunFiles is the folder for the latest runs' output and reports. All that is
	// in it may be removed, so no user's folder must have that name.
	RunFiles = "history.files"
	// Asked is the file that says for which commit a hub was last asked for footprints.
	Asked = "history.db.asked"
	// Journal is the folder of the reasons for changes, and Health the file that says
	// which notes match their code. A team commits both.
	Journal, Health = "journal", "health.json"
	// NotesLock is the file that a writer of those holds.
	NotesLock = "journal.lock"
	// Stubs is the file that holds the hashes of files with no row in Health.
	Stubs = "store.stubs"
	// Snapshot is the index. Patch holds what has changed since that was written, and
	// Stamp says that it has been verified.
	Snapshot, Patch, Stamp = "store", "store.patch", "store.checked"
)

// The rules that keep winnow's files out of git status. A folder of its own
// hides all but what a team commits. In one that has other uses, their files
// must stay visible.
var (
	ownRules    = []string{"*", "!config.toml", "!health.json", "!journal/", "!journal/**", "!quarantine.toml", "!shards.toml", "!extensions.toml", "!.gitattributes", "*.tmp"}
	sharedRules = []string{
		"/.gitignore", "/store", "/store.*.tmp", "/history.db*", "/" + JobLock, "/" + RunFiles + "/", "/" + Commits + "*", "/" + Risk + "*", "/" + Answers,
		"/" + Stubs, "/" + NotesLock, "/" + Health + ".*.tmp", "/" + Journal + "/**/*.tmp", "/" + Stamp, "/" + Patch,
	}
)

// preparing keeps one writer from taking another's .gitignore for a user's file.
var preparing sync.Mutex

// Prepare makes the folder, and keeps it out of git status. It completes a
// .gitignore that holds only the first of its rules, and leaves any other alone.
func Prepare(dir string) error {
	preparing.Lock()
	defer preparing.Unlock()
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	file := filepath.Join(dir, ".gitignore")
	data, err := text.ReadFile(file)
	// A kill or a full disk may have left it empty. In another folder, an empty one may be the user's.
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(data) == 0 && filepath.Base(dir) == DefaultName {
		entries, err := os.ReadDir(dir)
		rules := ownRules
		if len(entries) > 0 && filepath.Base(dir) != DefaultName {
			rules = sharedRules
		}
		return errors.Join(err, write(file, rules))
	}
	have := strings.Fields(string(data))
	for _, rules := range [][]string{ownRules, sharedRules} {
		if len(have) > 1 && len(have) < len(rules) && slices.Equal(have, rules[:len(have)]) {
			return write(file, rules)
		}
	}
	return nil
}

// write does not empty the file first, since git may be reading it for another process.
func write(file string, rules []string) error {
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	size, err := out.WriteString(strings.Join(rules, "\n") + "\n")
	if err != nil {
		return errors.Join(err, out.Close())
	}
	return errors.Join(out.Truncate(int64(size)), out.Close())
}

// IsPrivate reports whether a name in the folder is one that the rules hide. Git
// can still list it if it looks while the folder is being made.
func IsPrivate(name string) bool {
	return name == ".gitignore" || name == Snapshot || name == Patch || name == Answers || name == JobLock || name == Stubs || name == Stamp || name == NotesLock ||
		strings.HasPrefix(name, "store.") && strings.HasSuffix(name, ".tmp") ||
		strings.HasPrefix(name, "history.db") || strings.HasPrefix(name, Commits) || strings.HasPrefix(name, Risk)
}

// IsAbsent reports whether an error says that nothing is at a path.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
