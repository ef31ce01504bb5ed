//go:build unix

package collect

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"winnow/internal/footprint"
	"winnow/internal/testtools"
)

// eachPython runs a test with a Python that has sys.monitoring, and with one that has not.
// Both borrow the packages of the pinned environment.
func eachPython(t *testing.T, files map[string]string, test func(p pyLearner)) {
	t.Parallel()
	for name, versions := range map[string][]string{"monitoring": {"3.14", "3.13", "3.12"}, "profile": {"3.11"}} {
		t.Run(name, func(t *testing.T) {
			p := pyLearner{newProject(t, files), testtools.BarePython(t, versions...)}
			packages, _ := filepath.Glob(filepath.Join(testtools.Venv(t), "lib", "*", "site-packages"))
			p.Learn, p.env["PYTHONPATH"] = p.Root, strings.Join(append(packages, testtools.PytestPlugins(t)), listSeparator)
			p.env["PYTHONDONTWRITEBYTECODE"] = "1"
			p.write("pytest.ini", "[pytest]\npythonpath = .\nfilterwarnings = error\n")
			test(p)
		})
	}
}

type pyLearner struct {
	*project
	python string
}

// A pyLesson holds the traces of a run by name: a function's, "read:FILE", "listed:FOLDER" or "started:ARGS".
type pyLesson struct {
	result
	did      map[string][]string
	loading  map[string][]string
	shared   []string
	files    []string
	unpassed []string
	notes    string
}

func (p pyLearner) learn(code int, args ...string) pyLesson {
	p.Helper()
	l := pyLesson{result: p.run(append([]string{p.python, "-S", "-m", "pytest"}, args...)...), did: map[string][]string{}, loading: map[string][]string{}}
	if l.ExitCode != code {
		l.failf("exit %d, want %d", l.ExitCode, code)
	}
	for _, trace := range l.session.Traces {
		l.shared, l.notes = append(l.shared, l.deeds(trace, trace.Shared...)...), l.notes+strings.Join(trace.Warnings, "")
		for _, file := range trace.Files {
			l.files = append(l.files, l.short(file))
		}
		for at, work := range trace.Works {
			if work.Loading != "" {
				l.loading[l.short(work.Loading)] = l.deeds(trace, at)
			}
		}
		for _, test := range trace.Tests {
			if test.Passed {
				l.did[test.Name] = l.deeds(trace, test.Works...)
			} else {
				l.unpassed = append(l.unpassed, test.Name)
			}
		}
	}
	slices.Sort(l.unpassed)
	l.unpassed = slices.Compact(l.unpassed)
	return l
}

func (l pyLesson) short(path string) string { return strings.TrimPrefix(path, l.Root+"/") }

func (l pyLesson) deeds(trace *footprint.Trace, works ...int) (names []string) {
	definition := regexp.MustCompile(`def (\w+)`)
	for _, at := range works {
		work := trace.Works[at]
		for _, place := range work.Ran {
			lines := strings.SplitN(l.read(l.short(trace.Files[trace.Places[place][0]])), "\n", trace.Places[place][1])
			if match := definition.FindStringSubmatch(lines[len(lines)-1]); match != nil {
				names = append(names, match[1])
			}
		}
		for _, file := range work.Read {
			names = append(names, "read:"+l.short(file))
		}
		for _, dir := range work.Listed {
			names = append(names, "listed:"+l.short(dir))
		}
		for _, args := range work.Started {
			names = append(names, "started:"+strings.Join(args, ","))
		}
	}
	return names
}

// wantAmong checks for each of some words that it is there or, after a "!", that it is not.
func (l pyLesson) wantAmong(what string, got []string, words string) pyLesson {
	l.Helper()
	for word := range strings.FieldsSeq(words) {
		if name, absent := strings.CutPrefix(word, "!"); slices.Contains(got, name) == absent {
			l.Errorf("%s: want %s in %q", what, word, got)
		}
	}
	return l
}

func (l pyLesson) wantDid(test, words string) pyLesson {
	l.Helper()
	if _, ok := l.did[test]; !ok {
		l.failf("%s has not passed in a trace: %s", test, l.notes)
	}
	return l.wantAmong(test, l.did[test], words)
}

func (l pyLesson) wantShared(words string) pyLesson {
	l.Helper()
	return l.wantAmong("shared", l.shared, words)
}

func (l pyLesson) wantUnpassed(names ...string) pyLesson {
	l.Helper()
	testtools.Equal(l, "not passed", l.unpassed, names)
	return l
}

// pyLeaves returns a module with a function for each name.
func pyLeaves(names string) string {
	return regexp.MustCompile(`(\w+)\s*`).ReplaceAllString(names, "def $1(*args): return 1\n")
}

func TestPytestLearnsCalls(t *testing.T) {
	eachPython(t, map[string]string{
		"leaf.py":                            pyLeaves("one two hot at_load inner_load late_load configured awaited in_thread in_doctest unused"),
		"inner.py":                           "import leaf\nleaf.inner_load()\n",
		"late.py":                            "import leaf\nleaf.late_load()\n",
		"early.py":                           "def before(): pass\n",
		"conftest.py":                        "import leaf\ndef pytest_collection_modifyitems(): leaf.configured()\n",
		"doc.py":                             "import leaf\ndef documented():\n    '''\n    >>> leaf.in_doctest()\n    1\n    '''\n",
		".venv/lib/site-packages/outside.py": "def foreign(): pass\n",
		"test_a.py": `import asyncio, sys, threading, types, leaf, inner
sys.path.append(".venv/lib/site-packages")
import outside
leaf.at_load()
def counter():
    yield 1
    yield 2
numbers = counter()
@types.coroutine
def replaced():
    yield
async def wait():
    await replaced()
    leaf.awaited()
def test_one(): leaf.one(); outside.foreign(); next(numbers)
def test_two(): leaf.two(); next(numbers)
def test_hot(): [leaf.hot() for _ in range(1000)]
def test_hot_again(): leaf.hot()
def test_late(): import late
def test_async(): asyncio.run(wait())
def test_thread():
    thread = threading.Thread(target=leaf.in_thread)
    thread.start(); thread.join()
`}, func(p pyLearner) {
		for _, args := range [][]string{{"-p", "early"}, {"-p", "early", "-n2"}} {
			l := p.learn(0, append(args, "--doctest-modules", "doc.py", "test_a.py")...).wantUnpassed().
				wantDid("test_one", "test_one one configured counter !two !at_load !foreign").wantDid("test_two", "two counter !one").
				wantDid("test_hot", "hot").wantDid("test_hot_again", "hot").wantDid("test_late", "late_load !hot").
				wantDid("test_async", "wait replaced awaited").wantDid("test_thread", "in_thread").wantDid("doc.documented", "in_doctest").
				wantShared("at_load inner_load late_load configured in_thread !hot !awaited !unused")
			l.wantAmong("files", l.files, "leaf.py late.py conftest.py test_a.py !early.py !.venv/lib/site-packages/outside.py").
				wantAmong("loading test_a.py", l.loading["test_a.py"], "at_load !inner_load").
				wantAmong("loading inner.py", l.loading["inner.py"], "inner_load")
		}
	})
}

// Each function whose name starts with "kept" goes into something that outlives its test.
const pyCaches = `import collections, contextvars, functools, os, threading, weakref
import outside
from leaf import *
@functools.lru_cache(maxsize=None)
def lru(): return kept_lru()
def plain(): return kept_assigned()
assigned = functools.cache(plain)
@outside.remember
def third(): return kept_third()
value = None
def lazy_global():
    global value
    if value is None: value = kept_global()
    return value
TABLE, ROWS, GROUPS, LARGE, STACK = {}, [], collections.defaultdict(list), dict.fromkeys(range(500)), []
def table(key):
    if key not in TABLE: TABLE[key] = kept_table()
    return free_tail(TABLE[key])
def aliased():
    add = ROWS.append
    add(kept_alias())
def grouped(): GROUPS["a"].append(kept_nested())
def large(): LARGE[3] = kept_large()
def memoize(function):
    seen = {}
    def wrapper(*args):
        if args not in seen: seen[args] = function(*args)
        return seen[args]
    return wrapper
@memoize
def memoized(): return kept_closure()
def once(function):
    result = None
    def wrapper():
        nonlocal result
        if result is None: result = function()
        return result
    return wrapper
@once
def only_once(): return kept_nonlocal()
def default(cache={}): return cache.setdefault("k", kept_default())
def on_function(): on_function.value = kept_function()
class Cache:
    def __init__(self): self.__data = {}
    def set(self, key, value): self.__data[key] = value
CACHE, OUTSIDE, LOCAL, VARIABLE = Cache(), outside.Store(), threading.local(), contextvars.ContextVar("v")
class Lazy:
    shelf = {}
    def __init__(self, make=None, into=None): self.make, self.into, self._value = make, into, None
    @functools.cached_property
    def cached(self): return self.make()
    @property
    def value(self):
        if self._value is None: self._value = self.make()
        return self._value
    @property
    def rows(self): return ROWS
    def on_class(self): type(self).known = kept_class()
    def on_shelf(self): self.shelf["k"] = kept_shelf()
    def on_given(self): self.into["given"] = kept_given()
    def on_property(self): self.rows.append(kept_property())
class Slots:
    __slots__ = ("value",)
    def fill(self): self.value = kept_slot()
FIRST, SECOND, SLOTS = Lazy(kept_cached), Lazy(kept_lazy), Slots()
made = None
def instance():
    global made
    if made is None: made = Lazy(kept_young)
    return made
@functools.cache
def settings(): return Lazy(kept_result)
class Single(type):
    all = {}
    def __call__(cls):
        if cls not in cls.all: cls.all[cls] = super().__call__()
        return cls.all[cls]
class ByMeta(metaclass=Single):
    def __init__(self): self.value = kept_meta()
class ByNew:
    one = None
    def __new__(cls):
        if cls.one is None: cls.one = super().__new__(cls)
        return cls.one
    def __init__(self):
        if not hasattr(self, "value"): self.value = kept_new()
def enlist(thing): ROWS.append(thing)
class Enlisted:
    def __init__(self):
        enlist(self)
        self.value = kept_after()
def get_table(): return TABLE
def fill(target): target["filled"] = kept_argument()
def on_disk(path):
    if not path.exists(): path.write_text(str(kept_disk()))
    return path.read_text()
def pushed():
    STACK.append(Lazy(free_stack))
    STACK[-1].value
    STACK.pop()
`

func TestPytestSharesWhatOutlivesATest(t *testing.T) {
	tests := `import os, pytest, lib
from lib import *
@pytest.fixture(scope="session")
def wide(): return Lazy(kept_fixture)
def test_0(): free_before(); lru()
def test_wide(wide): wide.value
def test_disk(tmp_path_factory): on_disk(tmp_path_factory.getbasetemp() / "cache")
def test_disk_again(tmp_path_factory): on_disk(tmp_path_factory.getbasetemp() / "cache")
def test_hand_over():
    global handed
    handed = kept_handed()
def test_config(request): request.config.known = kept_config()
def test_patched(monkeypatch): monkeypatch.setattr(lib, "value", free_patched())
`
	for i, line := range []string{
		"assigned()", "third()", "lazy_global(); free_after()", "table(1)", "aliased()", "grouped()", "large()", "memoized()", "only_once()",
		"default()", "on_function()", "CACHE.set('k', kept_setter())", "OUTSIDE.put(kept_outside())", "LOCAL.x = kept_local()",
		"VARIABLE.set(kept_variable())", "os.environ['KEPT'] = str(kept_environ())", "FIRST.cached", "SECOND.value", "SLOTS.fill()",
		"Lazy().on_class()", "Lazy().on_shelf()", "Lazy(into=TABLE).on_given()", "Lazy().on_property()", "instance().value", "settings().value",
		"ByMeta()", "ByNew()", "Enlisted()", "get_table()['x'] = kept_unknown()", "fill(TABLE)", "pushed()",
		"Lazy(free_cached).cached", "Lazy(free_lazy).value", "Cache().set('k', free_setter())",
	} {
		tests += "def test_" + strings.Repeat("i", i+1) + "(): " + line + "\n"
	}
	names := func(prefix string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(prefix+`_\w+`).FindAllString(pyCaches+tests, -1)))), " ")
	}
	eachPython(t, map[string]string{
		"leaf.py": pyLeaves(names("kept") + " " + names("free")), "lib.py": pyCaches, "test_a.py": tests,
		"conftest.py": "import sys\nsys.path.append('site-packages')\n",
		"site-packages/outside.py": `def remember(function):
    kept = []
    return lambda: kept[0] if kept else kept.append(function())
class Store:
    def __init__(self): self.deep = [[]]
    def put(self, value): self.deep[0].append(value)
`}, func(p pyLearner) {
		p.learn(0).wantUnpassed().wantShared(names("kept")).wantShared(strings.ReplaceAll(names("free"), "free", "!free"))
	})
}

func TestPytestLearnsFixtures(t *testing.T) {
	eachPython(t, map[string]string{
		"leaf.py": pyLeaves("up down base asked overridden narrow for_class for_module"),
		"conftest.py": `import pytest, leaf
@pytest.fixture(scope="session")
def bottom(): leaf.base()
@pytest.fixture(scope="session")
def dynamic(): leaf.asked()
@pytest.fixture(scope="session")
def twice(): leaf.overridden()
@pytest.fixture(scope="module")
def wide(bottom, request):
    request.getfixturevalue("dynamic")
    yield leaf.up()
    leaf.down()
@pytest.fixture
def own(): leaf.narrow()
`,
		"test_a.py": `import pytest
@pytest.fixture(scope="module")
def twice(twice): pass
def test_first(wide, own, twice): pass
def test_second(wide, twice): pass
def test_asks(request): request.getfixturevalue("wide")
def test_none(): pass
def test_last(): pass
`,
		"test_b.py": `import unittest, leaf
def setUpModule(): leaf.for_module()
class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls): leaf.for_class()
    def test_1(self): pass
    def test_2(self):
        with self.subTest(): pass
`}, func(p pyLearner) {
		p.learn(0).wantDid("test_first", "narrow").wantDid("test_second", "up down base asked overridden !narrow").
			wantDid("test_asks", "up down base asked").wantDid("test_none", "!up !down !base").wantDid("Case::test_2", "for_class for_module !up").
			wantShared("up down base asked for_class for_module !narrow")
	})
}

func TestPytestLearnsFilesAndChildren(t *testing.T) {
	eachPython(t, map[string]string{
		"data/a.txt": "a", "data/b.txt": "b", "data/c.txt": "c", "pkg/__init__.py": "", "pkg/d.txt": "d", "late.py": "",
		"test_a.py": `import glob, linecache, multiprocessing, os, pathlib, pkgutil, sqlite3, subprocess, pytest
def test_read(monkeypatch):
    import late
    open("data/out.txt", "w").close()
    monkeypatch.chdir("data")
    pathlib.Path("a.txt").read_text()
def test_look(): assert not os.path.exists("absent.ini") and not pathlib.Path("gone.ini").is_file()
def test_list(): glob.glob("data/*.txt")
def test_library(): linecache.getline("data/b.txt", 1)
def test_package(): pkgutil.get_data("pkg", "d.txt")
def test_database(): sqlite3.connect("data/x.db").close()
def test_run(): subprocess.run(["cat", "data/c.txt"]); os.system("true")
def test_server():
    global server
    server = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
def test_client(): server.communicate()
@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_process(method):
    child = multiprocessing.get_context(method).Process(target=int)
    child.start(); child.join()
def test_pool():
    global pool
    pool = multiprocessing.get_context("spawn").Pool(1)
def test_pool_user(): pool.apply(int); pool.terminate(); pool.join()
def test_alone(): pass
`}, func(p pyLearner) {
		p.learn(0).wantDid("test_read", "read:data/a.txt !read:data/out.txt !read:late.py").wantDid("test_look", "read:absent.ini read:gone.ini").
			wantDid("test_list", "listed:data").wantDid("test_package", "read:pkg/d.txt").wantDid("test_database", "read:data/x.db").
			wantShared("read:data/b.txt !read:data/a.txt !listed:data !read:test_a.py !read:pytest.ini").
			wantDid("test_run", "started:cat,data/c.txt started:sh,-c,true").wantDid("test_client", "started:cat").
			wantDid("test_process[fork]", "started:").wantDid("test_process[spawn]", "started:").wantDid("test_process[forkserver]", "started:").
			wantDid("test_pool_user", "started:").wantDid("test_alone", "!started: !started:cat")
	})
}

func TestPytestTrustsOnlyWholePasses(t *testing.T) {
	eachPython(t, map[string]string{"test_a.py": pyHeader + `
@pytest.mark.parametrize("n", [1, 2, 3])
def test_n(n):
    if n == 2 and "CRASH" in os.environ: os._exit(1)
    assert n != 2 or "FAIL" not in os.environ
def test_skip(): pytest.skip()
@pytest.mark.xfail
def test_known(): assert False
@pytest.mark.xfail
def test_fixed(): pass
@pytest.mark.filterwarnings("ignore")
def test_flaky(): assert ran("flaky")
`}, func(p pyLearner) {
		p.learn(0, "--reruns=1").wantUnpassed("test_fixed", "test_flaky", "test_known", "test_skip")
		for _, args := range [][]string{{"test_a.py::test_n[2]"}, {"-k", "test_n and 2"}, {"-k", "test_n and 2", "-n1"}} {
			p.learn(0, args...).wantDid("test_n[2]", "test_n").wantUnpassed("test_n[1]", "test_n[3]")
		}
		p.env["FAIL"] = "1"
		p.learn(1, "-x").wantUnpassed("test_n[2]", "test_n[3]")
		delete(p.env, "FAIL")
		p.learn(0, "--lf").wantUnpassed("test_n[1]", "test_n[3]")
		p.env["CRASH"] = "1"
		l := p.learn(1, "-n1", "--max-worker-restart=0", "-k", "test_n")
		l.wantAmong("not passed", l.unpassed, "test_n[3]")
		testtools.Equal(p, "passed", len(l.did), 0)
	})
}

func TestPytestRecordingIsNotNoticed(t *testing.T) {
	eachPython(t, map[string]string{
		"leaf.py": pyLeaves("mocked profiled nested"), "inner/check.py": "import leaf\ndef test_inner(): leaf.nested()\n",
		"late.py": "SEEN = {}\ndef note(thing): SEEN[1] = thing\ndef forget():\n    global SEEN\n    SEEN = {}\n",
		"test_a.py": `import cProfile, os, sys, weakref, pytest, leaf
from unittest import mock
class Touchy:
    def __getattribute__(self, name):
        assert not Touchy.is_armed
        return object.__getattribute__(self, name)
    is_armed = False
    __hash__ = None
touchy = Touchy()
def poke(thing): thing.value = 1
def test_objects():
    Touchy.is_armed = True
    poke(touchy)
    Touchy.is_armed = False
def test_mocks():
    with mock.patch("builtins.open") as a, mock.patch("os.getcwd") as b, mock.patch("os.readlink") as c, mock.patch.dict(sys.modules):
        import late
        late.note(leaf.mocked())
    assert not (a.called or b.called or c.called)
def test_lifetime():
    import late
    thing = Touchy()
    link = weakref.ref(thing)
    late.note(thing); late.forget()
    del thing
    assert link() is None
def test_nested(): assert pytest.main(["inner/check.py", "-p", "no:terminal", "-p", "no:cov", "-p", "no:rerunfailures"]) == 0
def test_profile(): cProfile.Profile().runcall(leaf.profiled)
`}, func(p pyLearner) {
		p.learn(0, "test_a.py").wantUnpassed().wantDid("test_mocks", "mocked note").wantDid("test_nested", "nested").wantDid("test_profile", "profiled")
		covered := func() string {
			p.learn(0, "test_a.py", "-k", "objects or mocks", "--cov=.", "-Wignore")
			return regexp.MustCompile(`(?s)Stmts.*TOTAL[^\n]*`).FindString(p.output.String())
		}
		for _, p.env["COVERAGE_CORE"] = range []string{"", "sysmon"} {
			p.Learn = ""
			want := covered()
			if p.Learn = p.Root; covered() != want || want == "" {
				p.Errorf("the coverage was\n%s\nand is now\n%s", want, &p.output)
			}
		}
		p.learn(0, "test_a.py", "-k", "mocks", "--cov=.", "-Wignore").wantDid("test_mocks", "mocked note")
	})
}

func TestPytestDisturbedRecording(t *testing.T) {
	eachPython(t, map[string]string{"test_a.py": `import sys
def test_before(): pass
def test_rude():
    if hasattr(sys, "monitoring"): sys.monitoring.free_tool_id(4)
    sys.settrace(lambda *args: None); sys.setprofile(None); sys.settrace(None)
def test_after(): pass
`}, func(p pyLearner) {
		if l := p.learn(0).wantDid("test_before", "test_before").wantUnpassed("test_after", "test_rude"); !strings.Contains(l.notes, "cut off in test_a.py::test_rude") {
			l.failf("the warnings are %q", l.notes)
		}
	})
}

func TestPytestLearnsThroughALink(t *testing.T) {
	eachPython(t, map[string]string{"leaf.py": pyLeaves("one"), "test_a.py": "import leaf\ndef test_a(): leaf.one()\n"}, func(p pyLearner) {
		link := filepath.Join(p.TempDir(), "link")
		if err := os.Symlink(p.Root, link); err != nil {
			p.Fatal(err)
		}
		p.Root, p.Learn = link, link
		p.learn(0).wantDid("test_a", "test_a one")
	})
}
