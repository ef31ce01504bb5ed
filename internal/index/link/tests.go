package link

import (
	"maps"
	"path"
	"slices"
	"strings"

	"winnow/internal/lang"
)

// A testList maps titles to what those tests run. The empty title is the file.
type testList map[string][]Key

// suite adds the nodes of a file that a runner collects.
func (l *Linker) suite() {
	f := l.file
	suite := f.Place.Suite
	tests := testList{}
	for at := range f.Symbols {
		switch symbol := &f.Symbols[at]; {
		case symbol.Flags&lang.Test != 0:
			tests[symbol.Title] = append(tests[symbol.Title], f.symbolKey(int32(at)))
		case symbol.Name == lang.DoctestName && suite.Doctests:
			tests[""] = append(tests[""], f.symbolKey(int32(at)))
		}
	}
	uncertain := len(suite.Functions)+len(suite.Classes) > 0 && !l.collect(tests)
	if uncertain || f.Flags&lang.Broken != 0 || len(tests) == 0 && !f.Language.Compiled {
		tests[""] = append(tests[""], FixtureKey("*"), l.members.key(Pattern, "tes*"))
		if len(suite.Functions) > 0 {
			whole := Demand{File: f.Path}
			l.Demands, tests[""] = append(l.Demands, whole), append(tests[""], whole.Key())
		}
	}

	l.edge(f.symbolKey(lang.LoadSymbol))
	l.edge(sessionKey(f.Place.Project))
	l.loadSetup(suite.Loads)
	for _, target := range suite.Uses {
		l.target(target.File, target.Path, false)
	}
	if suite.Remote {
		l.edge(RemoteKey())
	}
	if suite.TypeChecked {
		l.edge(TypesKey(f.Path))
	}
	l.emitTests(tests)
}

// emitTests completes the file's set-up with the edges added since the last node, and adds its tests.
func (l *Linker) emitTests(tests testList) {
	f, setup := l.file, SetupKey(l.file.Path)
	l.emit(Node{Key: setup, Hash: hashOf(f.Place.Suite.Runner, f.Place.Suite.Dir, f.Place.Suite.Config)})
	for _, title := range slices.Sorted(maps.Keys(tests)) {
		l.edge(setup)
		for _, key := range tests[title] {
			l.edge(key)
		}
		l.emit(Node{Key: f.scope.key(Test, title), Label: title})
	}
}

// fits reports whether a name fits one of pytest's patterns.
func fits(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched || strings.HasPrefix(name, pattern)
	})
}

// collect finds tests among the names of a module, as pytest does. It reports
// false if there may be more than it can list.
func (l *Linker) collect(tests testList) (complete bool) {
	f := l.file
	names := map[string]bool{}
	complete = l.globals(f, names, map[*File]bool{}, 0)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		var defs []definition
		l.trace(f, lang.Ref{Kind: lang.Scoped, Name: name}, func(def definition) bool {
			if def.file != nil && def.rest == "" {
				defs = append(defs, def)
			}
			return true
		})
		complete = complete && !l.tooFar
		for _, def := range defs {
			l.collectName(tests, name, def)
		}
	}
	return complete
}

// globals gathers a module's names, and reports whether those are all.
func (l *Linker) globals(f *File, names map[string]bool, seen map[*File]bool, hops int) (complete bool) {
	if hops > maxHops {
		return false
	}
	seen[f] = true
	complete = f != l.file || f.bindings[lang.Fallback] == nil
	for name := range f.bindings {
		names[name] = true
	}
	for _, star := range f.bindings[lang.Star] {
		resolved := f.Resolved(star.Index)
		complete = complete && !resolved.Unknown && resolved.Package == ""
		for _, target := range resolved.Targets {
			if target.Under != "" || !l.world.IsCode(target.File) {
				continue
			}
			if other := l.consult(target.File); !seen[other] {
				complete = l.globals(other, names, seen, hops+1) && complete
			}
		}
	}
	delete(names, lang.Star)
	delete(names, lang.Fallback)
	return complete
}

func (l *Linker) collectName(tests testList, name string, def definition) {
	suite, symbol := l.file.Place.Suite, &def.file.Symbols[def.symbol]
	key := def.file.symbolKey(def.symbol)
	switch {
	case symbol.Kind == lang.Type:
		l.collectClass(tests, name, name, def)
	case symbol.Flags&lang.Fixture != 0:
	case symbol.Kind == lang.Function && fits(suite.Functions, name):
		tests[name] = append(tests[name], key)
	case symbol.Flags&lang.Computed != 0 && (fits(suite.Functions, name) || fits(suite.Classes, name)):
		// It may be a test or not, and naming one that is not is an error.
		tests[""] = append(tests[""], key, FixtureKey("*"), l.members.key(Pattern, "tes*"))
	}
}

func (l *Linker) collectClass(tests testList, title, name string, class definition) {
	suite := l.file.Place.Suite
	family := l.lineage(class.file, class.symbol)
	// unittest's classes go by their base, whatever their own name.
	isCase := slices.ContainsFunc(family.outside, func(base string) bool {
		return base == "" || strings.Contains(base, "Test") || strings.Contains(base, "Case")
	})
	switchAt, off := testSwitch(family)
	named := fits(suite.Classes, name) || switchAt >= 0 && !off
	if !named && !isCase || off && switchAt == 0 && !family.registers || strings.Count(title, "::") > maxPath {
		return
	}
	shared := []Key{class.file.symbolKey(class.symbol)}
	// hidden holds the tests that the class itself surely defines.
	hidden := map[string]bool{}
	refused := off
	found, computed := testList{}, false
	for i, ancestor := range family.classes {
		owner := &ancestor.file.Symbols[ancestor.symbol]
		computed = computed || owner.Flags&(lang.Computed|lang.Registers) != 0
		for _, at := range ancestor.file.members[owner.Name] {
			member := &ancestor.file.Symbols[at]
			short := member.Name[len(owner.Name)+1:]
			switch {
			case member.Kind == lang.Type:
				l.collectClass(found, title+"::"+short, short, definition{file: ancestor.file, symbol: at})
			case member.Flags&lang.Fixture != 0, hidden[short]:
			case !isCase && (short == "__init__" || short == "__new__"):
				refused = true
			case isCase && isCaseHook(short):
				shared = append(shared, ancestor.file.symbolKey(at))
			case fits(suite.Functions, short), isCase && (strings.HasPrefix(short, "test") || short == "runTest"):
				found[title+"::"+short] = append(found[title+"::"+short], ancestor.file.symbolKey(at))
				hidden[short] = i == 0 && member.Flags&lang.Computed == 0
			}
		}
	}
	// A base from outside may bring tests of its own.
	inherits := slices.ContainsFunc(family.outside, func(base string) bool { return !strings.HasSuffix(base, "TestCase") })
	if (computed || inherits) && (named && class.file == l.file || len(found) > 0 || slices.ContainsFunc(family.outside, isTestBase)) {
		all := slices.Concat(shared, []Key{FixtureKey("*")})
		for _, keys := range found {
			all = append(all, keys...)
		}
		found, shared = testList{title: all}, nil
	}
	for inner, keys := range found {
		if refused {
			inner = "" // pytest may pass the class over, and naming its tests is then an error
		}
		tests[inner] = append(append(tests[inner], keys...), shared...)
	}
}

// testSwitch returns the position in a lineage of the nearest class that sets
// __test__, or -1, and whether that turns collection off.
func testSwitch(family lineage) (at int, off bool) {
	for i, class := range family.classes {
		owner := class.file.Symbols[class.symbol].Name
		for _, member := range class.file.members[owner] {
			if symbol := &class.file.Symbols[member]; symbol.Name[len(owner):] == ".__test__" {
				return i, symbol.Flags&lang.Private != 0
			}
		}
	}
	return -1, false
}

var isCaseMethod = lang.Words(`_addSkip _baseAssertEqual _feedErrorsToResult _formatMessage _getAssertEqualityFunc
	_setupAsyncioRunner _tearDownAsyncioRunner addAsyncCleanup addClassCleanup addCleanup addTypeEqualityFunc
	assertDictEqual assertEqual assertIsInstance assertListEqual assertMultiLineEqual assertSequenceEqual assertSetEqual
	assertTupleEqual countTestCases debug defaultTestResult doClassCleanups doCleanups fail failureException id
	loop_factory run shortDescription skipTest subTest`)

// isCaseHook reports whether unittest itself may call a TestCase's method.
func isCaseHook(name string) bool { return isCaseMethod(name) || strings.HasPrefix(name, "_call") }

func isTestBase(name string) bool {
	return strings.Contains(name, "Test") && name != "TestClient"
}
