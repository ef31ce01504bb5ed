package op

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"winnow/internal/git"
	"winnow/internal/index"
	"winnow/internal/lang/languages"
)

// Upkeep holds the fields that analyze and update share. OrphanedResultsCleaned
// is always zero, since results outlive their tests.
type Upkeep struct {
	OrphanedResultsCleaned int    `json:"orphaned_results_cleaned"`
	ActiveFileLocks        int    `json:"active_file_locks"`
	Hint                   string `json:"hint"`
	// Shard is set if the figures are those of one.
	Shard string `json:"shard,omitempty"`
	// Unparsed lists the files with syntax errors, which count as wholes.
	Unparsed          []string `json:"unparsed_files"`
	ExtractorWarnings []string `json:"extractor_warnings,omitempty"`
	Seconds           float64  `json:"seconds"`
}

// AnalyzeArgs is the arguments of analyze.
type AnalyzeArgs struct {
	Directory string `json:"directory" is:"positional" help:"report only on the files in this DIR, though all are indexed"`
	Force     bool   `json:"force" help:"parse every file again"`
	Wait      bool   `json:"wait" is:"local" help:"never turn into a job, as --force --json does beyond 300 files"`
	ShardArgs
}

// Analysis is what analyze found.
type Analysis struct {
	CodeFilesScanned int `json:"code_files_scanned"`
	CodeUnitsFound   int `json:"code_units_found"`
	TestFilesFound   int `json:"test_files_found"`
	TestUnitsFound   int `json:"test_units_found"`
	TestEdgesBuilt   int `json:"test_edges_built"`
	CommitsParsed    int `json:"commits_parsed"`
	Upkeep
}

func analyze(ctx context.Context, env *Env, args AnalyzeArgs) (*Analysis, error) {
	start := time.Now()
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	v, err := p.view(args.Directory, args.Shard)
	if err != nil {
		return nil, err
	}
	// A job is of no use to a caller who cannot ask about it.
	if args.Force && !args.Wait && !env.Attended && env.Tools.Hidden("job_status") == "" {
		if status := p.queueIfLarge(ctx, v); status != nil {
			return nil, status
		}
	}
	ix, commits, _, err := p.refresh(ctx, args.Force)
	if err != nil {
		return nil, err
	}
	counts := v.count(ix)
	return &Analysis{
		CommitsParsed:    commits,
		CodeFilesScanned: counts.CodeFiles, CodeUnitsFound: counts.Symbols, TestFilesFound: counts.TestFiles,
		TestUnitsFound: counts.Tests, TestEdgesBuilt: counts.TestEdges, Upkeep: p.upkeep(ctx, ix, v, counts, start),
	}, nil
}

// reportedDir returns the work tree's name for the folder that analyze reports on.
func (p *project) reportedDir(given string) (string, error) {
	if given == "" {
		return p.scope, nil
	}
	dir, err := p.inTree(given)
	if err != nil {
		return "", invalid("%s is outside the project %s; name it with --project-dir", given, p.dir)
	}
	if info, err := os.Stat(filepath.Join(p.root, dir)); err != nil || !info.IsDir() {
		return "", invalid("there is no folder %s in %s; check the path", given, p.dir)
	}
	return dir, nil
}

// maxForeground is the most files of code that a forced analyze keeps a program waiting for.
const maxForeground = 300

// queueIfLarge makes a job of a forced analyze, or returns nil if the caller is to do it.
func (p *project) queueIfLarge(ctx context.Context, v view) *Status {
	// If the files cannot be listed, opening the index will say why.
	var files []string
	if p.repo != nil {
		files, _ = p.repo.Listed(ctx)
	} else {
		files, _ = git.Walk(p.root)
	}
	count := len(onlyCode(slices.DeleteFunc(files, func(file string) bool { return !v.holds(file) })))
	if count <= maxForeground {
		return nil
	}
	job, err := p.queueJob(ctx, "analyze", v, true)
	if busy, ok := errors.AsType[*Status](err); ok {
		return busy
	} else if err != nil {
		p.Warn("analyzing without a job: " + err.Error())
		return nil
	}
	return &Status{
		Status: StatusQueued, JobID: job.JobID, Kind: job.Kind,
		Message: "Parsing " + Plural(count, "file") + " in the background.", Hint: "Poll `winnow job-status " + job.JobID + "`.",
	}
}

func (p *project) upkeep(ctx context.Context, ix *index.Index, v view, counts index.Counts, start time.Time) Upkeep {
	upkeep := Upkeep{
		ActiveFileLocks: p.countLocks(ctx), Shard: v.shard, ExtractorWarnings: ix.ExtractorWarnings,
		Hint: "Edit some code, then run `winnow affected`.", Unparsed: p.relative(counts.Broken),
		Seconds: float64(time.Since(start).Milliseconds()) / 1e3,
	}
	if counts.Tests == 0 && v.shard == "" {
		upkeep.Hint = "Found no tests. Check that git does not ignore them, and that winnow reads their language."
	}
	return upkeep
}

func (p *project) relative(paths []string) []string {
	out := make([]string, len(paths))
	for i, path := range paths {
		out[i] = p.shown(path)
	}
	return out
}

// Update is what update did.
type Update struct {
	// FilesUpdated counts the files of code that were edited, added or removed, or for
	// which an extractor's answer is new.
	FilesUpdated       int  `json:"files_updated"`
	CodeUnitsFound     int  `json:"code_units_found"`
	NewCommits         int  `json:"new_commits"`
	EdgeRebuildSkipped bool `json:"edge_rebuild_skipped"`
	Upkeep
}

func update(ctx context.Context, env *Env, args ShardArgs) (*Update, error) {
	start := time.Now()
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	v, err := p.view("", args.Shard)
	if err != nil {
		return nil, err
	}
	ix, _, added, err := p.refresh(ctx, false)
	if err != nil {
		return nil, err
	}
	counts := ix.CountNodes(v.dir, v.inShard)
	updated := slices.Compact(slices.Sorted(slices.Values(append(onlyCode(ix.Differing), ix.Reextracted...))))
	updated = slices.DeleteFunc(updated, func(file string) bool { return !v.inShard(file) })
	return &Update{
		NewCommits:   added,
		FilesUpdated: len(updated), CodeUnitsFound: counts.Symbols, EdgeRebuildSkipped: !ix.Written && len(ix.Reextracted) == 0,
		Upkeep: p.upkeep(ctx, ix, v, counts, start),
	}, nil
}

func onlyCode(paths []string) (code []string) {
	for _, path := range paths {
		if languages.IsSource(path) {
			code = append(code, path)
		}
	}
	return code
}
