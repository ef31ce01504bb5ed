package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// discoveryVariables change where git looks for a repository.
var discoveryVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_CEILING_DIRECTORIES"}

// Open finds the work tree that holds dir. It starts a process only if the
// environment redirects git, as it does in some hooks.
//
// A relative GIT_INDEX_FILE needs no care: git reads it from the root, which
// is where every command runs.
func Open(ctx context.Context, dir string) (*Repo, error) {
	abs, err := filepath.Abs(dir)
	if err == nil {
		abs, err = filepath.EvalSymlinks(abs)
	}
	if err != nil {
		return nil, &Error{Code: NotARepo, Message: fmt.Sprintf("open %s: %v", dir, err), Hint: "Check the project's path."}
	}
	if isAnySet(discoveryVariables) {
		return openRedirected(ctx, abs)
	}
	root, gitDir := findRoot(abs)
	if root == "" {
		return nil, notARepo(abs)
	}
	return &Repo{Root: root, gitDir: gitDir}, nil
}

func openRedirected(ctx context.Context, dir string) (*Repo, error) {
	out, err := (&Repo{Root: dir}).run(ctx, "rev-parse", "--absolute-git-dir", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	gitDir, root, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	if root == "" {
		return nil, notARepo(dir)
	}
	// Given GIT_DIR alone, git takes the current folder for the root. That is
	// wrong in a hook that has moved to a subfolder.
	if os.Getenv("GIT_WORK_TREE") == "" {
		if found, foundDir := findRoot(dir); found != "" && sameFile(foundDir, gitDir) {
			root = found
		}
	}
	root = filepath.FromSlash(root)
	return &Repo{Root: root, env: []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + root}}, nil
}

// findRoot returns the nearest folder from dir upward that has a .git, and the
// repository that it stands for.
func findRoot(dir string) (root, gitDir string) {
	for at := dir; ; at = filepath.Dir(at) {
		dotGit := filepath.Join(at, ".git")
		if _, err := os.Lstat(filepath.Join(dotGit, "HEAD")); err == nil {
			return at, dotGit
		}
		if data, err := os.ReadFile(dotGit); err == nil {
			target := strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:"))
			if !filepath.IsAbs(target) {
				target = filepath.Join(at, target)
			}
			return at, target
		}
		if at == filepath.Dir(at) {
			return "", ""
		}
	}
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
