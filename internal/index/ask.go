package index

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/zeebo/xxh3"

	"winnow/internal/extractor"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/parallel"
	"winnow/internal/storage"
	"winnow/internal/text"
)

// This file asks a user's extractors about the files that they have not answered for.

// Extractors are the programs that add to what the parsers know. Either may be nil.
type Extractors struct {
	Units, Dependencies *extractor.Program
	// Dir is the folder of the work tree that they run in, and are asked about.
	Dir string
}

// An inquiry is one pass of the extractors over the files.
type inquiry struct {
	*Index
	files []version
	// outdated is set if the stored answers are to be replaced.
	outdated bool
}

// askExtractors sets ix.answers, if there are extractors.
func (ix *Index) askExtractors(ctx context.Context) (err error) {
	with := ix.opts.Extractors
	if with.Units == nil && with.Dependencies == nil {
		return nil
	}
	var old, now answers
	if !ix.opts.Fresh {
		old = loadAnswers(ix.opts.Storage)
	}
	q := &inquiry{Index: ix}
	if q.files, err = ix.askable(ctx); err != nil {
		return err
	}
	if now.Units, err = renew(ctx, q, old.Units, with.Units, with.Units.Units); err != nil {
		return err
	}
	if now.Dependencies, err = renew(ctx, q, old.Dependencies, with.Dependencies, with.Dependencies.Dependencies); err != nil {
		return err
	}
	slices.Sort(ix.Reextracted)
	if ix.answers, ix.Reextracted = &now, slices.Compact(ix.Reextracted); q.outdated {
		if err := now.store(ix.opts.Storage); err != nil {
			ix.warn("cannot store the extractors' answers: %v; %s", err, storage.Remedy(err, storage.MakeWritable))
		}
	}
	return nil
}

// A version is a file, and the hash of its bytes.
type version struct {
	path    string
	content uint64
}

// askable returns the files of code that the extractors are for.
func (ix *Index) askable(ctx context.Context) (files []version, err error) {
	for _, path := range ix.state.paths {
		if lang.Within(path, ix.opts.Extractors.Dir) && !ix.state.links[path] && languages.IsAnyCode(path) {
			files = append(files, version{path: path})
		}
	}
	err = parallel.Until(ctx, len(files), func(_, i int) {
		file := &files[i]
		if _, edited := slices.BinarySearch(ix.Differing, file.path); !edited && languages.IsSource(file.path) {
			id, _ := ix.stored.FindFile(file.path)
			file.content = ix.stored.File(id).Content
		} else {
			data, _ := ix.read(file.path)
			file.content = xxh3.Hash(data)
		}
	})
	return files, err
}

// renew returns a program's answers, asking it for those that old lacks. Only mode
// Refresh tries again after a failure, so that no query waits for the same one twice.
func renew[Row any](
	ctx context.Context, q *inquiry, old memo[Row], program *extractor.Program, ask func(context.Context, extractor.File) ([]Row, error),
) (now memo[Row], err error) {
	if program == nil {
		return now, nil
	}
	now = memo[Row]{program.ID, make(map[string]answer[Row], len(q.files))}
	// The files on which it failed come last, or it might never get past them.
	var todo, retries []string
	for _, file := range q.files {
		switch known, ok := old.Files[file.path]; {
		case !ok || old.Program != now.Program || known.Content != file.content:
			todo = append(todo, file.path)
		case known.succeeded() || q.opts.Mode != Refresh:
			now.Files[file.path] = known
		case known.Unasked:
			todo = append(todo, file.path)
		default:
			now.Files[file.path], retries = known, append(retries, file.path)
		}
	}
	todo = append(todo, retries...)
	var mu sync.Mutex
	err = q.each(ctx, len(todo), func(ctx context.Context, i int) {
		got, readable := askAbout(ctx, q.Index, todo[i], ask)
		mu.Lock()
		defer mu.Unlock()
		if _, failedBefore := now.Files[todo[i]]; !readable || got.Unasked && failedBefore {
			return
		}
		if now.Files[todo[i]], q.outdated = got, true; got.succeeded() {
			q.Reextracted = append(q.Reextracted, todo[i])
		}
	})
	for path, was := range old.Files {
		if is, kept := now.Files[path]; was.succeeded() && (!kept || !is.succeeded()) {
			q.Reextracted, q.outdated = append(q.Reextracted, path), true
		}
	}
	q.ExtractorWarnings = append(q.ExtractorWarnings, now.warnings(program, q.askedAs)...)
	return now, err
}

// ErrInterrupted reports a signal that would have ended the process, had no
// extractor been running. The command must end too, and try no other way.
var ErrInterrupted = errors.New("interrupted while an extractor ran; nothing was stored")

// each does work that starts programs. They have process groups of their own, which
// Ctrl-C does not reach, so it ends their context in place of this process.
func (q *inquiry) each(ctx context.Context, n int, work func(ctx context.Context, i int)) error {
	if n == 0 {
		return nil
	}
	running, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	var mu sync.Mutex
	done := 0
	err := parallel.Until(running, n, func(_, i int) {
		work(running, i)
		mu.Lock()
		defer mu.Unlock()
		if done++; q.opts.Progress != nil {
			q.opts.Progress(done, n)
		}
	})
	if err != nil && ctx.Err() == nil {
		return ErrInterrupted
	}
	return err
}

func askAbout[Row any](
	ctx context.Context, ix *Index, path string, ask func(context.Context, extractor.File) ([]Row, error),
) (got answer[Row], readable bool) {
	data, err := ix.read(path)
	if err != nil {
		return got, false
	}
	got.Content = xxh3.Hash(data)
	if source := text.Decode(data); !text.IsBinary(source) {
		got.Rows, err = ask(ctx, extractor.File{Path: ix.askedAs(path), Source: source})
	}
	if got.Unasked = errors.Is(err, extractor.ErrGivenUp); err != nil && !got.Unasked {
		got.Failure = err.Error()
	}
	// The program may have read other bytes, so its answer must not be taken for these again.
	if after, _ := ix.read(path); xxh3.Hash(after) != got.Content {
		got.Content = 0
	}
	return got, true
}

func (ix *Index) askedAs(path string) string {
	return strings.TrimPrefix(path, ix.opts.Extractors.Dir+"/")
}
