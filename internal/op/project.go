package op

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"winnow/internal/config"
	"winnow/internal/depmap"
	"winnow/internal/git"
	"winnow/internal/index"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/storage"
	"winnow/internal/watch"
)

// A project is the folder that an operation is about.
type project struct {
	*Env
	// root is the work tree, and scope the project's path in it.
	root, scope string
	storage     string
	// repo is nil outside a repository, and noRepo then says so.
	repo   *git.Repo
	noRepo error
	// agentRules is nil until AGENTS.md is read.
	agentRules *[]config.Rule
	// scoped is set for wikifier's tools, which do not index a folder of projects.
	scoped bool
	// runnerArgs is what the user gives the runner, or the whole command.
	runnerArgs []string
	// depmap is the import map of mapOf, once it is asked for.
	depmap *depmap.Map
	mapOf  *index.Index
	// team is nil until the hub's settings are read.
	team *teamSettings
}

func (e *Env) locate(ctx context.Context) (*project, error) {
	if e.Host != nil {
		return nil, invalid("a hub has no work tree; run this where the repository is")
	}
	given := cmp.Or(e.ProjectDir, e.Getenv("WINNOW_PROJECT_DIR"))
	dir, err := filepath.Abs(cmp.Or(given, e.Cwd))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if info, failed := os.Stat(dir); err != nil || failed != nil || !info.IsDir() {
		return nil, invalid("the project folder %s does not exist or is not a folder; check --project-dir and %s", cmp.Or(given, "."), e.spelling("WINNOW_PROJECT_DIR"))
	}
	if file := e.gafferFile(dir); given == "" && file != "" {
		dir, given = gafferRoot(file), file
	}
	e.dir = dir
	p := &project{Env: e, root: dir, scope: "."}
	if p.repo, p.noRepo = git.Open(ctx, dir); p.noRepo == nil {
		p.root = p.repo.Root
		p.repo.Watcher = watch.NewClient(p.root)
		if given == "" && !e.staysIn(dir) {
			e.dir = p.root
		}
		if e.isOn("WINNOW_INCLUDE_IGNORED") {
			p.repo.Unignore = languages.IsSource
		}
		scope, _ := filepath.Rel(p.root, e.dir)
		p.scope = filepath.ToSlash(scope)
	}
	p.storage = cmp.Or(e.StorageDir, e.Getenv("WINNOW_STORAGE_DIR"), filepath.Join(e.dir, storage.DefaultName))
	if p.storage == ":memory:" || strings.HasPrefix(p.storage, "file:") {
		return nil, invalid("the storage must be a folder, not %q; check --storage-dir and %s", p.storage, e.spelling("WINNOW_STORAGE_DIR"))
	}
	p.storage, err = filepath.Abs(p.storage)
	return p, err
}

// staysIn reports whether the current folder is the project. A hook runs wherever
// the agent has gone, so for it that is only a folder which is in use as one.
func (e *Env) staysIn(dir string) bool {
	return e.profile().InPlace && (e.Cwd == "" || exists(filepath.Join(dir, storage.DefaultName)))
}

// committedDir returns the folder for a file that a team commits: the storage
// folder if it has one, and else the project's own. Keeping the index elsewhere,
// as in a CI cache, must not drop a team's settings.
func (p *project) committedDir(name string) string {
	if exists(filepath.Join(p.storage, name)) {
		return p.storage
	}
	return filepath.Join(p.dir, storage.DefaultName)
}

// chiselFile returns the path of a settings file that Chisel has too, or "" if
// there is none. One among winnow's files stands before one among Chisel's.
func (p *project) chiselFile(name string) string {
	for _, dir := range slices.Compact([]string{p.storage, filepath.Join(p.dir, storage.DefaultName), filepath.Join(p.dir, ".chisel")}) {
		if file := filepath.Join(dir, name); exists(file) {
			return file
		}
	}
	return ""
}

func (p *project) open(ctx context.Context, mode index.Mode, fresh bool) (*index.Index, error) {
	if p.scoped && p.repo == nil {
		if err := p.mapScope().refusal(); err != nil {
			return nil, err
		}
	}
	extractors := p.chooseExtractors()
	ix, err := index.Open(ctx, index.Options{
		Root: p.root, Repo: p.repo, Storage: p.storage, Mode: mode, Fresh: fresh, Progress: p.Progress, Warn: p.Warn,
		Extractors: extractors.Extractors,
	})
	if err == nil {
		p.indexes = append(p.indexes, ix)
		extractors.report(p, ix, mode)
	}
	return ix, err
}

// inTree returns the work tree's name for a path that a user gave. That is
// relative to the project or, if only that finds it, to the current folder.
func (p *project) inTree(given string) (string, error) {
	if given == "" {
		return "", invalid("a path is missing or empty; name at least one file")
	}
	abs := filepath.FromSlash(given)
	if !filepath.IsAbs(abs) {
		abs = filepath.Join(p.dir, given)
		if local, _ := filepath.Abs(given); !p.Served && !exists(abs) && exists(local) {
			abs = local
		}
	}
	for _, path := range []string{abs, withRealFolder(abs)} {
		if rel, ok := under(p.root, path); ok && (!p.Served || p.holds(path)) {
			return rel, nil
		}
	}
	return "", invalid("%s is outside the project %s; give a path inside it", given, p.dir)
}

// under returns a path as seen from a folder, and whether it is inside.
func under(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return filepath.ToSlash(rel), err == nil && !lang.Within(filepath.ToSlash(rel), "..")
}

// holds reports whether a path stays in the project when the links among its
// folders are followed. A link to a file is itself a file of the project.
func (p *project) holds(path string) bool {
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			real, err := filepath.EvalSymlinks(dir)
			_, inside := under(p.dir, real)
			return err == nil && inside
		}
	}
	return p.dir == filepath.Dir(p.dir)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func withRealFolder(path string) string {
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(dir, filepath.Base(path))
	}
	return path
}

func (p *project) allInTree(given []string) (paths []string, err error) {
	paths = make([]string, len(given))
	for i := range given {
		if paths[i], err = p.inTree(given[i]); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
