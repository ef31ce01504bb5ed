package watch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"winnow/internal/git"
	"winnow/internal/storage"
)

// commits holds what git has said since a ref or a setting last changed. To start git
// takes as long as the rest of a small query.
type commits struct {
	repo    *git.Repo
	objects *git.Objects

	mu      sync.Mutex
	outputs map[string]string
}

// maxOutputs bounds what is kept for a script that asks about one commit after another.
const maxOutputs = 32

func (c *commits) output(ctx context.Context, args []string) (string, error) {
	key := strings.Join(args, "\x00")
	c.mu.Lock()
	out, known := c.outputs[key]
	c.mu.Unlock()
	if known {
		return out, nil
	}
	out, err := c.repo.Output(ctx, args)
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if len(c.outputs) == maxOutputs {
			clear(c.outputs)
		}
		c.outputs[key] = out
	}
	return out, err
}

// currentCommits returns answers that no change before the call has made false.
func (t *tracker) currentCommits(ctx context.Context) (*commits, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.catchUp(ctx); err != nil || t.commits != nil {
		return t.commits, err
	}
	for _, dir := range t.gitDirs {
		if err := t.watchRefs(dir); err != nil {
			return nil, err
		}
	}
	t.commits = &commits{repo: t.repo, objects: t.repo.Objects(ctx), outputs: map[string]string{}}
	return t.commits, nil
}

// watchRefs watches a folder of git's, and those in it that hold refs or grafts. Each is watched before it is listed.
func (t *tracker) watchRefs(gitDir string) error {
	return filepath.WalkDir(gitDir+"/", func(dir string, entry fs.DirEntry, err error) error {
		top, _, _ := strings.Cut(strings.TrimPrefix(dir, gitDir+"/"), "/")
		switch isWanted := top == "" || top == "refs" || top == "reftable" || top == "info"; {
		case storage.IsAbsent(err):
			return nil
		case err != nil:
			return err
		case entry.Type()&fs.ModeSymlink != 0 && (isWanted || top == "HEAD" || top == "packed-refs"):
			return errRemote
		case !entry.IsDir():
			return nil
		case !isWanted:
			return fs.SkipDir
		}
		id, err := t.add(dir)
		if t.ofGit[id] = true; errors.Is(err, os.ErrNotExist) {
			return nil
		}
		return err
	})
}

// forgetCommits makes a question that is being answered fail, and its command asks git.
func (t *tracker) forgetCommits() {
	if t.commits != nil {
		t.commits.objects.Close()
		t.commits = nil
	}
}
