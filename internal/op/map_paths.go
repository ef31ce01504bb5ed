package op

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"winnow/internal/lang"
)

// ListPathsArgs is the arguments of list_paths.
type ListPathsArgs struct {
	WikiArgs
	Prefix    string `json:"prefix" is:"positional" help:"folder, as a PREFIX" cli:"the folder, such as src/shop; with no PREFIX, the project's own"`
	Depth     int    `json:"depth" default:"1" range:"0.." help:"N levels; 0 is all" cli:"list the files down to N levels of folders; 0 is all"`
	Recursive bool   `json:"recursive" cli:"list the files of all subfolders, as --depth 0 does"`
	MaxFiles  int    `json:"max_files" range:"0.." cli:"list at most N files; 0 is all"`
	Limit     int    `json:"limit" is:"local" range:"0.." cli:"the same as --max-files N"`
}

// Paths is the files of code in a folder, down to a depth.
type Paths struct {
	Outcome
	Prefix string   `json:"prefix"`
	Depth  int      `json:"depth"`
	Files  []string `json:"files"`
	// Dirs holds the folders at that depth, whose files are not listed.
	Dirs []PathDir `json:"dirs,omitempty"`
	// FileCount is the length of Files before it was cut, and DirsTotal that of Dirs if it was.
	FileCount      int  `json:"file_count"`
	FilesTruncated bool `json:"files_truncated"`
	DirsTotal      int  `json:"dirs_total,omitempty"`
	Warned
}

// A PathDir is a folder, with the number of files of code below it.
type PathDir struct {
	Path  string `json:"p"`
	Files int    `json:"n"`
}

func listPaths(ctx context.Context, p *project, args ListPathsArgs) (_ *Paths, err error) {
	result, dir := &Paths{Depth: args.Depth}, p.scope
	if args.Recursive {
		result.Depth = 0
	}
	if args.Prefix != "" {
		if dir, err = p.inProject(args.Prefix); err != nil {
			return nil, err
		} else if !exists(filepath.Join(p.root, dir)) {
			return nil, failure(ErrorFileNotFound, "there is no folder %s in %s; leave the prefix out to see what there is", args.Prefix, p.dir)
		}
		dir = p.realFolder(dir)
	}
	_, paths, err := p.openMapped(ctx, &result.Warned)
	if err != nil {
		return nil, err
	}
	if dir != p.scope {
		result.Prefix = p.shown(dir)
	}
	result.Files, result.Dirs = p.downTo(result.Depth, dir, paths)
	result.FileCount = len(result.Files)
	result.FilesTruncated = bound(p, &result.Files, cmp.Or(args.MaxFiles, args.Limit), 2*servedPaths) > 0
	result.DirsTotal = bound(p, &result.Dirs, 0, max(servedPaths, args.MaxFiles))
	return result, nil
}

// downTo returns those of some sorted paths that lie within a depth of a folder, and the
// folders that hold the deeper ones. A depth of 0 is any.
func (p *project) downTo(depth int, dir string, paths []string) (files []string, dirs []PathDir) {
	levels := depth
	if dir != p.scope {
		levels += strings.Count(p.shown(dir), "/") + 1
	}
	for _, path := range paths {
		if !lang.Within(path, dir) {
			continue
		}
		path = p.shown(path)
		parts := strings.Split(path, "/")
		if depth == 0 || len(parts) <= levels {
			files = append(files, path)
			continue
		}
		if folder := strings.Join(parts[:levels], "/"); len(dirs) == 0 || dirs[len(dirs)-1].Path != folder {
			dirs = append(dirs, PathDir{Path: folder})
		}
		dirs[len(dirs)-1].Files++
	}
	return files, dirs
}
