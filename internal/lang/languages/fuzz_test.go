package languages

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"winnow/internal/lang"
	"winnow/internal/lang/codec"
	"winnow/internal/lang/filetree"
	"winnow/internal/testtools"
	"winnow/internal/text"
)

// traps returns the files of each trap before its change.
func traps(t testing.TB) (projects []map[string]string) {
	for _, file := range testtools.Must(filepath.Glob("../../acceptance/testdata/traps/*.txtar")) {
		project := map[string]string{}
		for _, part := range testtools.Must(txtar.ParseFile(file)).Files {
			if name, ok := strings.CutPrefix(part.Name, "before/"); ok {
				project[name] = string(part.Data)
			}
		}
		projects = append(projects, project)
	}
	if len(projects) == 0 {
		t.Fatal("found no traps")
	}
	return projects
}

func TestEverySavedFormOfSourceHasTheSameFacts(t *testing.T) {
	for _, project := range traps(t) {
		for name, src := range project {
			language, claim := For(name)
			if claim == lang.NotMine {
				continue
			}
			forms := map[string]string{"a mark and CRLF": "\ufeff" + strings.ReplaceAll(src, "\n", "\r\n")}
			if !language.KeepsCR {
				forms["CR"] = strings.ReplaceAll(src, "\n", "\r")
			}
			want := Extract(name, []byte(src), true)
			for form, saved := range forms {
				got := Extract(name, []byte(saved), true)
				if codec.Encode(got) != codec.Encode(want) || !slices.EqualFunc(got.Symbols, want.Symbols, func(a, b lang.Symbol) bool { return a.Hash == b.Hash }) {
					t.Errorf("%s has other facts with %s", name, form)
				}
			}
		}
	}
}

func TestALoneCRCountsWhereAStringKeepsIt(t *testing.T) {
	for name, src := range map[string]string{
		"a.php": "<?php // A remark.\rfunction f() { return \"a\rb\"; }", "A.cs": "// A remark.\rclass A { string F() { return @\"a\rb\"; } }",
	} {
		kept, fed := Extract(name, []byte(src), true), Extract(name, []byte(strings.Replace(src, "a\rb", "a\nb", 1)), true)
		if slices.EqualFunc(kept.Symbols, fed.Symbols, func(a, b lang.Symbol) bool { return a.Hash == b.Hash }) {
			t.Errorf("%s has the same hashes with a line feed in its string", name)
		}
	}
}

// FuzzProject replaces one file of a trap, be it source or a manifest, and has every
// extractor and resolver read the project. Unlike Extract, it lets a panic through.
func FuzzProject(f *testing.F) {
	projects, seen := traps(f), map[string]int{}
	for i, project := range projects {
		for at, name := range filetree.Of(project).Paths() {
			kind := path.Base(name)
			if IsSource(name) {
				kind = path.Ext(name)
			}
			if seen[kind]++; seen[kind] <= 12 {
				f.Add(uint(i), uint(at), project[name])
			}
		}
	}
	f.Fuzz(func(t *testing.T, trap, file uint, content string) {
		project := projects[trap%uint(len(projects))]
		paths := filetree.Of(project).Paths()
		fuzzed := paths[file%uint(len(paths))]
		tree := filetree.New(paths, nil, func(name string) ([]byte, error) {
			if name == fuzzed {
				return text.Typed([]byte(content)), nil
			}
			return []byte(project[name]), nil
		})
		for _, language := range All {
			resolver := language.NewResolver(tree)
			resolver.Role(fuzzed)
			for _, name := range paths {
				if src, _ := tree.Read(name); language.Claim(name) != lang.NotMine {
					facts := language.Extract(name, src, true)
					if back := codec.Decode(codec.Encode(facts)); len(back.Symbols) != len(facts.Symbols) {
						t.Fatalf("%s has %d symbols, and %d once stored", name, len(facts.Symbols), len(back.Symbols))
					}
					if place := resolver.Resolve(name, &facts.Head); len(place.Imports) != len(facts.Imports) {
						t.Fatalf("%s has %d imports, and %d resolutions", name, len(facts.Imports), len(place.Imports))
					}
				}
			}
		}
	})
}
