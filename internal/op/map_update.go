package op

import (
	"context"
	"slices"

	"winnow/internal/depmap"
	"winnow/internal/index"
	"winnow/internal/lang"
)

// UpdateMapsArgs is the arguments of update_maps.
type UpdateMapsArgs struct {
	WikiArgs
	Directory string `json:"directory" help:"report on this DIR" cli:"count and list only the files under DIR; all are mapped either way"`
	Full      bool   `json:"full" help:"parse all again" cli:"parse every file again, changed or not"`
	// The map is never left half made, so MaxFiles bounds nothing.
	MaxFiles int  `json:"max_files" is:"ignored" range:"0.." cli:"has no effect: all files are mapped, whatever N is"`
	Edges    bool `json:"edges" cli:"list each import as a pair of files"`
	Quiet    bool `json:"quiet" is:"local" help:"show no progress"`
	Stream   bool `json:"stream" is:"local" help:"has no effect: the result is printed once, at the end"`
}

// MapUpdate is what update_maps did. Its counts are of the files in the scope.
type MapUpdate struct {
	Outcome
	MapComplete         bool `json:"map_complete"`
	FilesRemainingDirty int  `json:"files_remaining_dirty"`
	ParseableFiles      int  `json:"parseable_files"`
	FilesParsed         int  `json:"files_parsed"`
	FilesHashed         int  `json:"files_hashed"`
	// FilesSkipped counts those that the stored index had as they are.
	FilesSkipped   int `json:"files_skipped"`
	EdgesPersisted int `json:"edges_persisted"`
	// EdgesOmitted counts the edges that are not listed. Truncated is set if they were asked for.
	EdgesOmitted int       `json:"edges_omitted"`
	Edges        []MapEdge `json:"edges"`
	Truncated    bool      `json:"truncated,omitempty"`
	FullTree     bool      `json:"full_tree"`
	Rehash       bool      `json:"rehash"`
	Scope        *MapScope `json:"scope"`
	Parser       string    `json:"parser"`
	CacheBackend string    `json:"cache_backend"`
	Warnings     []string  `json:"warnings"`
}

// A MapEdge runs from a file to one that it depends on. With neither ViaBarrel nor
// SamePackage, a statement names that file or its package. ByMethod marks a guess
// from the name of a Go method.
type MapEdge struct {
	Src         string `json:"src"`
	Dst         string `json:"dst"`
	ViaBarrel   bool   `json:"via_barrel,omitempty"`
	SamePackage bool   `json:"same_package,omitempty"`
	ByMethod    bool   `json:"by_method,omitempty"`
	TypeOnly    bool   `json:"type_only,omitempty"`
	Dynamic     bool   `json:"dynamic,omitempty"`
}

const mapParser = "winnow"

func updateMaps(ctx context.Context, p *project, args UpdateMapsArgs) (*MapUpdate, error) {
	dir, err := p.mapFolder(args.Directory)
	if err != nil {
		return nil, err
	}
	scope, err := p.oneProject()
	if err != nil {
		return nil, err
	}
	if args.Quiet {
		p.Progress = nil
	}
	ix, err := p.open(ctx, index.Refresh, args.Full)
	if err != nil {
		return nil, err
	}
	paths := scope.mapped(ix, dir)
	parsed := countAmong(ix.Differing, paths)
	result := &MapUpdate{
		MapComplete: true, ParseableFiles: len(paths), FilesParsed: parsed, FilesHashed: parsed, FilesSkipped: len(paths) - parsed,
		FullTree: scope.FullTree && dir == p.scope, Rehash: args.Full, Scope: scope, Parser: mapParser, CacheBackend: "snapshot",
		Warnings: append(append([]string{}, scope.Warnings...), ix.ExtractorWarnings...),
	}
	if broken := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !ix.IsBroken(path) }); len(broken) > 0 {
		result.Warnings = append(result.Warnings, "imports may be missing for "+someFiles(p.relative(broken))+", which could not be parsed in full")
	}
	p.seedStubs(ctx, ix)
	m := p.importMap(ix)
	m.Load(paths)
	for _, path := range paths {
		edges := m.Edges(path)
		if result.EdgesPersisted += len(edges); !args.Edges {
			continue
		}
		for _, edge := range edges {
			result.Edges = append(result.Edges, MapEdge{
				p.shown(path), p.shown(edge.Path), edge.Barrel != "", edge.Own, edge.Reason == depmap.MethodName,
				edge.Flags&lang.TypeOnly != 0, edge.Flags&lang.Dynamic != 0,
			})
		}
	}
	result.Truncated = bound(p, &result.Edges, 0, 2*servedPaths) > 0
	result.EdgesOmitted = result.EdgesPersisted - len(result.Edges)
	return result, nil
}

// countAmong counts the paths that a sorted list has.
func countAmong(paths, sorted []string) (count int) {
	for _, path := range paths {
		if _, ok := slices.BinarySearch(sorted, path); ok {
			count++
		}
	}
	return count
}

// MapStatus compares the stored index with the files. Answers are of the files either way.
type MapStatus struct {
	Outcome
	MapComplete bool `json:"map_complete"`
	// FilesRemainingDirty counts the files that differ from the stored index, FilesParsed
	// those that this call read, and FilesSkipped the others.
	FilesRemainingDirty int    `json:"files_remaining_dirty"`
	FilesParsed         int    `json:"files_parsed"`
	FilesSkipped        int    `json:"files_skipped"`
	Directory           string `json:"directory"`
	Parser              string `json:"parser"`
}

func incrementalStatus(ctx context.Context, p *project, _ struct{ WikiArgs }) (*MapStatus, error) {
	ix, err := p.open(ctx, index.Auto, false)
	if err != nil {
		return nil, err
	}
	paths := p.mapScope().mapped(ix, p.scope)
	parsed := countAmong(ix.Differing, paths)
	status := &MapStatus{MapComplete: true, FilesParsed: parsed, FilesSkipped: len(paths) - parsed, Directory: ".", Parser: mapParser}
	if !ix.Written {
		status.FilesRemainingDirty = parsed
	}
	return status, nil
}
