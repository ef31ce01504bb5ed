package op

import (
	"context"
	"os"
	"path/filepath"

	"winnow/internal/depmap"
	"winnow/internal/index"
	"winnow/internal/selection"
)

func mapTools() []*Operation {
	return about(TopicMap,
		wikiTool("get_dependencies", "map", Reads, "List what a file imports", getDependencies).as("dependencies"),
		wikiTool("get_dependents", "map", Reads, "List what imports a file, or uses a symbol of it", getDependents).as("dependents"),
		wikiTool("list_paths", "map", Reads, "List the files of code in a folder", listPaths),
		wikiTool("get_cycles", "map", Reads, "List import cycles, each with the edge to break", getCycles).as("cycles"),
		wikiTool("get_resolution_diagnostics", "map", Reads, "List the unresolved and the doubtful imports", resolutionDiagnostics),
		wikiTool("get_barrel_reports", "map", Reads, "List the JS and TS files that re-export", barrelReports),
		command("graph", "Draw the imports of a file, a folder or the current change", drawGraph),
		wikiTool("update_maps", "", Settles, "Bring the import map up to date", updateMaps),
		wikiTool("get_incremental_status", "", Reads, "Say how far the stored map is behind", incrementalStatus),
	)
}

// servedPaths is the most paths, and servedEdges the most rows, in a list that an agent reads.
const (
	servedPaths = 100
	servedEdges = 50
)

// bound cuts a list to the caller's limit or, with none, to what suits an agent. It
// returns the full length if that left anything out, and else 0.
func bound[T any](p *project, list *[]T, limit, served int) (total int) {
	if *list == nil {
		*list = []T{}
	}
	if limit == 0 && p.isTerse() {
		limit = served
	}
	if total = len(*list); limit == 0 || cut(list, limit) == 0 {
		return 0
	}
	return total
}

// importMap returns the map of an open index. All who ask share what it has read.
func (p *project) importMap(ix *index.Index) *depmap.Map {
	if p.mapOf != ix {
		p.mapOf, p.depmap = ix, depmap.New(ix)
	}
	return p.depmap
}

// shown returns a path of the work tree as the project names it.
func (p *project) shown(path string) string { return selection.Options{Scope: p.scope}.Relative(path) }

// openAt opens the index, and returns the work tree's name for a file that it has.
func (p *project) openAt(ctx context.Context, given string) (*index.Index, string, error) {
	path, err := p.inProject(given)
	if err != nil {
		return nil, "", err
	}
	switch info, err := os.Stat(filepath.Join(p.root, path)); {
	case err != nil:
		return nil, "", failure(ErrorFileNotFound, "there is no file %s in %s; list_paths (`winnow list-paths`) shows what there is", given, p.dir)
	case info.IsDir():
		return nil, "", failure(ErrorFileNotFound, "%s is a folder; name one of its files, which list_paths (`winnow list-paths`) shows", given)
	}
	ix, err := p.open(ctx, index.Auto, false)
	if err != nil {
		return nil, "", err
	}
	if !ix.Tree().IsFile(path) {
		path = ix.Tree().Real(path)
	}
	if !ix.Tree().IsFile(path) {
		return nil, "", failure(ErrorFileNotFound, "%s is not in the map, since it is ignored or in a submodule; see `git check-ignore -v`, or set WINNOW_INCLUDE_IGNORED=1", given)
	}
	return ix, path, nil
}

// oneProject returns the scope, unless that is a folder of projects.
func (p *project) oneProject() (*MapScope, error) {
	scope := p.mapScope()
	return scope, scope.refusal()
}

// openMapped opens the index, and returns its map and the files in the project's scope.
func (p *project) openMapped(ctx context.Context, into *Warned) (*depmap.Map, []string, error) {
	scope, err := p.oneProject()
	if err != nil {
		return nil, nil, err
	}
	// A mistake in a list would otherwise only show as an answer that is too short.
	warn := p.warner(into)
	for _, warning := range scope.Warnings {
		warn(warning)
	}
	ix, err := p.open(ctx, index.Auto, false)
	if err != nil {
		return nil, nil, err
	}
	return p.importMap(ix), scope.mapped(ix, p.scope), nil
}

// mapFolder returns the work tree's name for a folder of the project, which is all of it if none is given.
func (p *project) mapFolder(given string) (string, error) {
	if given == "" {
		return p.scope, nil
	}
	dir, err := p.inProject(given)
	if err != nil {
		return "", err
	}
	if !isDir(filepath.Join(p.root, dir)) {
		return "", failure(ErrorFileNotFound, "there is no folder %s in %s; list_paths (`winnow list-paths`) shows what there is", given, p.dir)
	}
	return p.realFolder(dir), nil
}

// realFolder follows the links in a folder's name, since the index has its files only under the real one.
func (p *project) realFolder(dir string) string {
	if real, err := filepath.EvalSymlinks(filepath.Join(p.root, dir)); err == nil && isDir(real) {
		if rel, inside := under(p.root, real); inside {
			return rel
		}
	}
	return dir
}
