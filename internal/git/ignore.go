package git

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// An ignoreJudge asks one git process which paths its rules ignore.
type ignoreJudge struct {
	// started starts the process, the first time.
	started  func() error
	requests io.Writer
	replies  *bufio.Reader
}

// ignoreJudge's process ends with ctx.
func (r *Repo) ignoreJudge(ctx context.Context) *ignoreJudge {
	j := &ignoreJudge{}
	j.started = sync.OnceValue(func() error {
		cmd := r.command(ctx, "check-ignore", "--no-index", "--stdin", "-z", "--verbose", "--non-matching")
		cmd.Env = append(cmd.Env, "GIT_FLUSH=1")
		requests, noRequests := cmd.StdinPipe()
		replies, noReplies := cmd.StdoutPipe()
		if err := cmp.Or(noRequests, noReplies, cmd.Start()); err != nil {
			return err
		}
		context.AfterFunc(ctx, func() { _ = cmd.Wait() })
		j.requests, j.replies = requests, bufio.NewReader(replies)
		return nil
	})
	return j
}

func (j *ignoreJudge) ignores(paths []string) ([]bool, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	if err := j.started(); err != nil {
		return nil, err
	}
	// The prefix keeps a name that starts with ":" from being taken for magic. A failed write shows in the replies.
	go func() { _, _ = io.WriteString(j.requests, "./"+strings.Join(paths, "\x00./")+"\x00") }()
	verdicts := make([]bool, len(paths))
	for i := range verdicts {
		// The file of rules, the line, the pattern and the path
		for field := range 4 {
			text, err := j.replies.ReadString(0)
			if err != nil {
				return nil, err
			}
			if field == 2 {
				verdicts[i] = text[0] != 0 && text[0] != '!'
			}
		}
	}
	return verdicts, nil
}

// RuleFiles returns the files, other than those called .gitignore, that decide what git
// ignores. Some may not exist.
func (r *Repo) RuleFiles(ctx context.Context) ([]string, error) {
	own, common, err := r.Dirs(ctx)
	if err != nil {
		return nil, err
	}
	home := os.Getenv("HOME")
	settings := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	files := []string{
		filepath.Join(common, "info", "exclude"), filepath.Join(common, "config"), filepath.Join(own, "config.worktree"),
		// Settings may be included on some branches only.
		filepath.Join(own, "HEAD"),
		filepath.Join(settings, "ignore"), filepath.Join(settings, "config"), filepath.Join(home, ".gitconfig"), "/etc/gitconfig",
		os.Getenv("GIT_CONFIG_GLOBAL"), os.Getenv("GIT_CONFIG_SYSTEM"), r.ask(ctx, "config", "--path", "core.excludesFile"),
	}
	out, err := r.run(ctx, "config", "--list", "--show-origin", "--name-only", "-z")
	for _, record := range records(out) {
		if file, ok := strings.CutPrefix(record, "file:"); ok {
			files = append(files, file)
		}
	}
	// One that is included but holds nothing has not been named. Each comes as its origin, and then its key and value.
	included, _ := r.run(ctx, "config", "--show-origin", "-z", "--type=path", "--get-regexp", `^include(if\..*)?\.path$`)
	for pair := range slices.Chunk(records(included), 2) {
		if _, file, _ := strings.Cut(pair[len(pair)-1], "\n"); filepath.IsAbs(file) {
			files = append(files, file)
		} else {
			files = append(files, filepath.Join(filepath.Dir(strings.TrimPrefix(pair[0], "file:")), file))
		}
	}
	for i, file := range files {
		if !filepath.IsAbs(file) {
			files[i] = filepath.Join(r.Root, file)
		}
	}
	slices.Sort(files)
	return slices.Compact(files), err
}
