package learn

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"winnow/internal/footprint"
	"winnow/internal/index/link"
	"winnow/internal/lang"
	"winnow/internal/lang/languages"
	"winnow/internal/triage"
)

// A translator puts one trace in the terms of the index: paths of the work tree,
// and symbols in place of lines.
type translator struct {
	*triage.Workspace
	builder *footprint.Builder
	trace   *footprint.Trace
	// files has an entry for each of the trace's, which is nil if the index cannot answer for it.
	files []*link.File
	// marks and ids hold what is known so far of the trace's places and works.
	marks map[int][]footprint.Mark
	ids   map[int]footprint.WorkID
	data  map[string]string
	group func() int32
}

func newTranslator(w *triage.Workspace, b *footprint.Builder, trace *footprint.Trace) *translator {
	t := &translator{Workspace: w, builder: b, trace: trace, marks: map[int][]footprint.Mark{}, ids: map[int]footprint.WorkID{}, data: map[string]string{}}
	var watched []footprint.Mark
	for _, abs := range trace.Files {
		f := t.source(abs)
		if t.files = append(t.files, f); f != nil {
			watched = append(watched, footprint.Watched(f.Path))
		}
	}
	t.group = sync.OnceValue(func() int32 {
		group := footprint.Group{Watch: b.Work(footprint.Deed{}, watched), Shared: t.works(trace.Shared)}
		for at, work := range trace.Works {
			if work.Loading != "" {
				group.Loads = append(group.Loads, t.works([]int{at})...)
			}
		}
		return b.Group(group)
	})
	return t
}

// inTree returns the work tree's name for an absolute path, or "".
func (t *translator) inTree(abs string) string {
	if rel, err := filepath.Rel(t.Root, abs); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(abs)); err == nil && filepath.IsAbs(abs) && dir != filepath.Dir(abs) {
		return t.inTree(filepath.Join(dir, filepath.Base(abs)))
	}
	return ""
}

func (t *translator) source(abs string) *link.File {
	file := t.Index.Tree().Real(t.inTree(abs))
	if f := t.Index.Facts(file); f != nil && languages.IsSource(file) && f.Flags&lang.Broken == 0 {
		return f
	}
	return nil
}

// works returns the ids of some of the trace's works.
func (t *translator) works(positions []int) (ids []footprint.WorkID) {
	for _, at := range positions {
		id, ok := t.ids[at]
		if !ok && 0 <= at && at < len(t.trace.Works) {
			id = t.work(&t.trace.Works[at])
		} else if !ok {
			id = t.builder.Work(footprint.Deed{Child: footprint.AnyCode}, nil)
		}
		t.ids[at], ids = id, append(ids, id)
	}
	return ids
}

func (t *translator) work(work *footprint.Work) footprint.WorkID {
	var deed footprint.Deed
	var marks []footprint.Mark
	for _, place := range work.Ran {
		marks = append(marks, t.ran(place)...)
	}
	ran := slices.Clip(marks)
	for _, abs := range work.Read {
		if file := t.input(abs); file != "" {
			marks = append(marks, footprint.Read(file), footprint.Read(t.Index.Tree().Real(file)))
		}
	}
	for _, abs := range work.Listed {
		if dir := t.input(abs); dir != "" {
			marks = append(marks, footprint.Listed(dir), footprint.Listed(t.Index.Tree().Real(dir)))
		}
	}
	for _, words := range work.Started {
		child, more := t.child(words)
		deed.Child, marks = max(deed.Child, child), append(marks, more...)
	}
	if deed.Child != footprint.NoChild {
		deed.Starters = t.starters(ran)
	}
	if f := t.source(work.Loading); f != nil {
		deed.Loading = strings.Clone(f.Path)
	}
	return t.builder.Work(deed, marks)
}

// ran returns a mark for each symbol whose lines hold a place.
func (t *translator) ran(place int) []footprint.Mark {
	marks, ok := t.marks[place]
	if ok || place < 0 || place >= len(t.trace.Places) {
		return marks
	}
	if at, line := t.trace.Places[place][0], t.trace.Places[place][1]; 0 <= at && at < len(t.files) && t.files[at] != nil {
		for _, symbol := range t.files[at].Symbols[1:] {
			if symbol.Line <= line && line <= symbol.EndLine && !symbol.IsTitled() {
				marks = append(marks, footprint.Ran(t.files[at].Path, symbol.Name))
			}
		}
	}
	t.marks[place] = marks
	return marks
}

// input returns the work tree's name for a path that a change could touch, or "".
// One that is not there may be added, and one that git ignores is in no change.
func (t *translator) input(abs string) string {
	file, ok := t.data[abs]
	if !ok {
		file = t.inTree(abs)
		tree := t.Index.Tree()
		if real := tree.Real(file); file != "" && file != "." && !tree.IsFile(real) && !tree.IsDir(real) {
			if _, err := os.Lstat(abs); err == nil || strings.Contains(file, "node_modules/") {
				file = ""
			}
		}
		t.data[abs] = file
	}
	return file
}

// child says what a process may have run, and marks the files that its arguments name.
func (t *translator) child(words []string) (child footprint.Child, marks []footprint.Mark) {
	for _, word := range words[min(1, len(words)):] {
		for _, file := range t.named(word) {
			marks = append(marks, footprint.Read(file))
		}
	}
	launch := lang.LaunchOf(words)
	var scripts []string
	switch module := strings.ReplaceAll(launch.Module, ".", "/"); {
	case launch.Plain:
		return footprint.NoChild, marks
	case launch.Script != "":
		scripts = t.named(launch.Script)
	case launch.Module != "":
		scripts = append(t.named(module+".py"), t.named(module+"/__main__.py")...)
	case !launch.Anything && len(words) > 0 && strings.Contains(words[0], "/") && len(t.named(words[0])) > 0:
		// A program of the project's own may do anything.
		return footprint.AnyCode, append(marks, footprint.Read(t.named(words[0])[0]))
	case !launch.Anything:
		return footprint.SomeCode, marks
	}
	if len(scripts) == 0 {
		return footprint.AnyCode, marks
	}
	for _, script := range scripts {
		marks = append(marks, footprint.Runs(script))
	}
	return footprint.SomeCode, marks
}

// named returns the files that an argument may stand for. The folder in which the
// process started is not known.
func (t *translator) named(word string) []string {
	tree := t.Index.Tree()
	if filepath.IsAbs(word) {
		return slices.DeleteFunc([]string{t.inTree(word)}, func(file string) bool { return !tree.IsFile(file) })
	}
	tail := path.Clean("/" + filepath.ToSlash(word))
	return slices.DeleteFunc(slices.Clone(tree.Named(path.Base(tail))), func(file string) bool { return !strings.HasSuffix("/"+file, tail) })
}

// starters returns those of some functions that start a process or, if none is known to, all.
func (t *translator) starters(ran []footprint.Mark) (starters []footprint.Mark) {
	ran = slices.Compact(slices.Sorted(slices.Values(ran)))
	for _, mark := range ran {
		file, name := mark.Symbol()
		f := t.Index.Facts(file)
		symbol := f.Symbols[slices.IndexFunc(f.Symbols, func(symbol lang.Symbol) bool { return symbol.Name == name })]
		if slices.ContainsFunc(symbol.Refs, func(ref lang.Ref) bool {
			return ref.Kind == lang.Anything || ref.Kind == lang.Loads && f.Imports[ref.Index].Kind == lang.Program
		}) {
			starters = append(starters, mark)
		}
	}
	if starters == nil {
		return ran
	}
	return starters
}
