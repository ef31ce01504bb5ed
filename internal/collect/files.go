package collect

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"winnow/internal/report"
)

// reportFiles is what the report files of one command hold.
type reportFiles struct {
	paths []string
	// results leaves out the files that repeat a hook's results, or another's.
	results  []*report.Report
	coverage *report.Coverage
	problems []report.Problem
}

func (a *attempt) readReports(j *job, launches []*launch, runs []*run) *reportFiles {
	files := &reportFiles{}
	if len(launches) == 0 {
		return files
	}
	var coverage []*report.Report
	known := &knownTests{runs: runs}
	for _, file := range a.findReports(launches, runs) {
		r, err := a.opts.Keep.ReadReport(file.path)
		if err != nil {
			if file.guessed && errors.Is(err, report.ErrUnknown) {
				continue
			}
			a.opts.Warn(err.Error())
			if errors.Is(err, report.ErrCutOff) {
				files.problems = append(files.problems, report.Problem{Scope: file.path, Message: err.Error()})
			}
			continue
		}
		files.paths = append(files.paths, file.path)
		if r.Coverage != nil {
			coverage = append(coverage, &report.Report{Coverage: r.Coverage})
		}
		switch {
		case len(r.Cases) == 0 && len(r.Problems) == 0, slices.Contains(j.repeats, file.path):
		case known.add(r, r.Framework+filepath.Ext(file.path)):
			files.results = append(files.results, r)
		default:
			// In a later attempt it has too few results to tell by.
			j.repeats = append(j.repeats, file.path)
		}
	}
	files.coverage = combine(coverage...).Coverage
	return files
}

type reportFile struct {
	path string
	// guessed is set for a path on the command line, which may be anything.
	guessed bool
}

// findReports returns the files to read, the richer formats first.
func (a *attempt) findReports(launches []*launch, runs []*run) []reportFile {
	var found []reportFile
	seen := map[string]bool{}
	add := func(path string, since time.Time, guessed bool) {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || !since.IsZero() && !isFresh(info, since) || guessed && info.Size() == 0 {
			return
		}
		if target, err := filepath.EvalSymlinks(path); err == nil && !seen[target] {
			seen[target], found = true, append(found, reportFile{path, guessed})
		}
	}
	began := launches[0].began
	for _, given := range a.opts.Reports {
		paths, plain := a.expand(given)
		// A file from before the run is read once, after the last command.
		anyAge := plain && a.purpose == first && len(a.waiting) == 0
		for _, path := range paths {
			if add(path, began, false); anyAge && !a.hasRead(path) {
				add(path, time.Time{}, false)
			}
		}
		if len(paths) == 0 && a.purpose == first && len(a.waiting) == 0 {
			a.opts.Warn("found no report file at " + given + "; check the path, and that the runner writes its report there")
		}
	}
	for _, path := range a.tree.reports() {
		add(path, began, false)
	}
	for _, r := range runs {
		for _, path := range r.wrote {
			add(path, began, true)
		}
	}
	for _, l := range launches {
		for _, path := range namedReports(slices.Concat(l.argv, l.asked)) {
			if !filepath.IsAbs(path) {
				path = filepath.Join(l.dir, path)
			}
			add(path, began, true)
		}
	}
	slices.SortFunc(found, func(a, b reportFile) int {
		return cmp.Or(cmp.Compare(filepath.Ext(a.path), filepath.Ext(b.path)), cmp.Compare(a.path, b.path))
	})
	return found
}

func (s *Session) hasRead(path string) bool {
	return slices.ContainsFunc(s.jobs, func(j *job) bool { return slices.Contains(j.files, path) })
}

// expand returns the files that the user means by a path or a glob.
func (s *Session) expand(given string) (paths []string, plain bool) {
	for _, dir := range []string{s.opts.Root, s.opts.Project} {
		base, pattern := dir, filepath.ToSlash(filepath.Clean(given))
		full := filepath.Join(dir, given)
		if filepath.IsAbs(given) {
			base, full = "", given
		}
		full, _ = filepath.Abs(full)
		if info, err := os.Stat(full); err == nil && !info.IsDir() {
			return []string{full}, true
		} else if err == nil {
			pattern += "/**/*.{xml,json,trx}"
		}
		// The folder's own name is no pattern.
		fixed, pattern := doublestar.SplitPattern(pattern)
		base, _ = filepath.Abs(filepath.Join(base, fixed))
		matches, _ := doublestar.Glob(os.DirFS(base), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
		for _, match := range matches {
			paths = append(paths, filepath.Join(base, match))
		}
		if len(paths) > 0 {
			break
		}
	}
	return paths, false
}

// namedReports returns the words of a command that may be paths of reports, as
// in --junitxml=X, --cov-report=xml:X or a shell's "> X".
func namedReports(argv []string) (paths []string) {
	for _, arg := range argv[1:] {
		_, value, _ := strings.Cut(arg, "=")
		words := strings.FieldsFunc(arg, func(r rune) bool { return strings.ContainsRune(" \t\n=:;,>&|'\"", r) })
		for _, word := range append(words, arg, value) {
			if report.MayBeOne(word) {
				paths = append(paths, word)
			}
		}
	}
	return paths
}

// keepReports returns a function that puts back the user's report files, which a
// check would replace with those of hardly any tests.
func (s *Session) keepReports() (restore func()) {
	kept := map[string][]byte{}
	for _, j := range s.jobs {
		for _, path := range j.files {
			if data, err := os.ReadFile(path); err == nil {
				kept[path] = data
			}
		}
	}
	return func() {
		for path, data := range kept {
			if now, err := os.ReadFile(path); err != nil || !slices.Equal(now, data) {
				_ = os.WriteFile(path, data, 0o666)
			}
		}
	}
}
