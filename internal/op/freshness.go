package op

import (
	"context"
	"slices"
	"strings"

	"winnow/internal/index"
)

// This file reports a missing or stale index as Chisel does, for its views and for risk.

// FreshnessArgs says what to do about files that the stored index lacks.
type FreshnessArgs struct {
	WorkingTree bool `json:"working_tree" help:"answer even for files not yet indexed"`
	AutoUpdate  bool `json:"auto_update" help:"update the index first, if at most 50 files differ"`
}

// openFor opens the stored index for a question about some files.
func (c *choice) openFor(ctx context.Context, given []string, fresh FreshnessArgs) (paths []string, skipped *skip, err error) {
	if paths, err = c.allInTree(given); err != nil {
		return nil, nil, err
	}
	if c.ix, err = c.open(ctx, index.Existing, false); err != nil {
		return nil, nil, err
	}
	for _, file := range paths {
		if tree := c.ix.Tree(); !tree.IsFile(file) && !tree.IsDir(file) && !slices.Contains(c.ix.Differing, file) {
			status := c.stale(paths, []string{file})
			status.Hint, status.noSuchFile = "Check the path, and that git does not ignore it.", true
			return nil, nil, status
		}
	}
	skipped, err = c.requireKnown(ctx, paths, fresh)
	return paths, skipped, err
}

// maxAutoUpdate is the most differing files that auto_update takes on.
const maxAutoUpdate = 50

// A skip says why an update that was asked for was not made.
type skip struct{ reason, hint string }

// requireKnown fails if the stored index lacks some of the files, and no update was asked for.
func (c *choice) requireKnown(ctx context.Context, paths []string, args FreshnessArgs) (*skip, error) {
	if args.AutoUpdate && !c.ix.Written {
		if id := c.busyWith(ctx); id != "" {
			return &skip{"background_job_running", "The stored index was left to job " + id + "; poll `winnow job-status " + id + "`."}, nil
		}
		if len(onlyCode(c.ix.Differing)) > maxAutoUpdate {
			return &skip{"too_many_changed_files", "The stored index was left as it is; run `winnow update`."}, nil
		}
		return nil, c.ix.Store(ctx)
	}
	missing := slices.DeleteFunc(onlyCode(paths), func(file string) bool {
		_, unknown := slices.BinarySearch(c.ix.Unknown, file)
		return !unknown
	})
	// An index that was just rebuilt, as a damaged one is, lacks nothing.
	if len(missing) == 0 || args.WorkingTree || c.ix.Written {
		return nil, nil
	}
	return nil, c.stale(paths, missing)
}

func (c *choice) stale(paths, missing []string) *Status {
	missing = c.relative(missing)
	return &Status{
		Status: StatusStale, ChangedFiles: c.relative(paths), MissingFromDB: missing, FilePath: missing[0],
		Message: "The stored index lacks " + someFiles(missing) + ".",
		Hint:    "Run `winnow update`, or use `winnow affected`, which needs no update.",
	}
}

func noteSkip[Row any](list List[Row], skipped *skip) List[Row] {
	if skipped != nil {
		list.SkipReason, list.Hint = skipped.reason, strings.TrimSpace(list.Hint+" "+skipped.hint)
	}
	return list
}
