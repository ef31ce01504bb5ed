package op

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"winnow/internal/config"
	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/shard"
)

// ShardArgs names the shard that a call reports on.
type ShardArgs struct {
	Shard string `json:"shard" help:"report on this SHARD only"`
}

// ShardStats counts one shard's part of Stats.
type ShardStats struct {
	Name       string `json:"name"`
	FileHashes int    `json:"file_hashes"`
	CodeUnits  int    `json:"code_units"`
	TestFiles  int    `json:"test_files"`
	TestUnits  int    `json:"test_units"`
	TestEdges  int    `json:"test_edges"`
}

// shardEntries returns the entries that are in effect, and the file that has them, if one does.
func (p *project) shardEntries() (entries []string, file string, err error) {
	if list := p.Getenv("WINNOW_SHARDS"); strings.TrimSpace(list) != "" {
		return slices.DeleteFunc(strings.Split(list, ","), func(entry string) bool { return strings.TrimSpace(entry) == "" }), "", nil
	}
	if file = p.chiselFile(config.ShardsFile); file != "" {
		entries, err = config.LoadShards(file)
	}
	return entries, file, err
}

func (p *project) shards() (shard.Set, error) {
	entries, file, err := p.shardEntries()
	if err != nil {
		return nil, err
	}
	set, err := shard.Parse(entries, p.dir)
	if err != nil && file == "" {
		file = p.spelling("WINNOW_SHARDS")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return set, nil
}

// A view is the files that a call reports on.
type view struct {
	// dir is a folder of the work tree. Shard is empty for all of them.
	dir, shard string
	shardOf    func(path string) string
}

// view checks the folder and the shard that a user gave. Either may be empty.
func (p *project) view(directory, name string) (v view, err error) {
	if v.dir, err = p.reportedDir(directory); err != nil {
		return v, err
	}
	set, err := p.shards()
	if err != nil || name == "" {
		return v, err
	}
	var known bool
	if v.shard, known = set.Find(name); known {
		v.shardOf = p.shardOf(set)
		return v, nil
	}
	status := invalid("unknown shard %.100q; use one of %s", name, strings.Join(set.Names(), ", "))
	if len(set) == 0 {
		status = invalid("unknown shard %.100q: the project has no shards; list them in %s or in %s", name,
			p.spelling("WINNOW_SHARDS"), filepath.Join(p.committedDir(config.ShardsFile), config.ShardsFile))
	}
	status.KnownShards = set.Names()
	return v, status
}

// shardOf returns Set.Of for paths of the work tree.
func (p *project) shardOf(set shard.Set) func(string) string {
	return func(path string) string {
		if !lang.Within(path, p.scope) {
			return ""
		}
		return set.Of(p.shown(path))
	}
}

func (v view) inShard(path string) bool { return v.shard == "" || v.shardOf(path) == v.shard }

func (v view) holds(path string) bool { return lang.Within(path, v.dir) && v.inShard(path) }

func (v view) count(ix *index.Index) index.Counts { return ix.CountIf(v.dir, v.inShard) }

// countShards adds what concerns shards, if there are any.
func (p *project) countShards(ix *index.Index, set shard.Set, stats *Stats) {
	if len(set) == 0 {
		return
	}
	shardOf := p.shardOf(set)
	counts := ix.CountBy(p.scope, shardOf)
	for _, name := range set.Names() {
		c := counts[name]
		stats.Shards = append(stats.Shards, ShardStats{name, c.CodeFiles, c.Symbols, c.TestFiles, c.Tests, c.TestEdges})
	}
	stats.CrossShardTestEdges = new(ix.CountCrossings(p.scope, shardOf))
}

func (p *project) checkShards() (c Check, applies bool) {
	set, err := p.shards()
	if err != nil {
		return troubled(CheckFail, err, "Correct the shards, or remove them."), true
	}
	for _, part := range set {
		if !exists(filepath.Join(p.dir, part.Prefix)) {
			return Check{Status: CheckWarn, Message: fmt.Sprintf("the shard %s names %s, which does not exist", part.Name, part.Prefix), Hint: "Correct its prefix, or remove it."}, true
		}
	}
	return fine("%s", strings.Join(set.Names(), ", ")), len(set) > 0
}
