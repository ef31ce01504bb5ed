//go:build unix

package collect

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"winnow/internal/footprint"
	"winnow/internal/report"
)

// A nodeRecorder is how to write the modules of a runner that has a recorder.
type nodeRecorder struct {
	name, command string
}

var nodeRecorders = []nodeRecorder{{"jest", "jest -i"}, {"vitest", "vitest run --globals"}}

// project takes modules with lines like `import { a } from "./a";` and `export { a };`.
func (n nodeRecorder) project(t *testing.T, files map[string]string) *project {
	p := newProject(t, map[string]string{"package.json": "{}"}).withNode()
	p.Learn = p.Root
	for name, content := range files {
		if n.name == "jest" {
			content = regexp.MustCompile(`(?m)^import (.*) from (.*);`).ReplaceAllString(content, "const $1 = require($2);")
			content = strings.NewReplacer("export {", "module.exports = {", "vi.", "jest.", "await import(", "require(").Replace(content)
		}
		p.write(name, content)
	}
	return p
}

func eachNodeRecorder(t *testing.T, test func(*testing.T, nodeRecorder)) {
	t.Parallel()
	for _, n := range nodeRecorders {
		t.Run(n.name, func(t *testing.T) { test(t, n) })
	}
}

// nodeTraces is a run with its traces.
type nodeTraces struct{ result }

func (p *project) learnNode(command string) nodeTraces {
	p.Helper()
	r := nodeTraces{p.run("sh", "-c", command)}
	if r.ExitCode != 0 {
		r.failf("exit %d", r.ExitCode)
	}
	return r
}

func (r nodeTraces) find(name string) (*footprint.Trace, footprint.TraceTest) {
	r.Helper()
	for _, trace := range r.session.Traces {
		for _, test := range trace.Tests {
			if test.Name == name {
				return trace, test
			}
		}
	}
	r.failf("no trace has %q; their warnings are %q", name, r.traceWarnings())
	return nil, footprint.TraceTest{}
}

func (r nodeTraces) traceWarnings() (warnings string) {
	for _, trace := range r.session.Traces {
		warnings += strings.Join(trace.Warnings, "\n")
	}
	return warnings
}

// deeds names what some works did. A line is known by the word after "// " on it.
func (r nodeTraces) deeds(trace *footprint.Trace, works []int) string {
	var deeds []string
	for _, at := range works {
		work := trace.Works[at]
		for _, place := range work.Ran {
			file, _ := filepath.Rel(r.Root, trace.Files[trace.Places[place][0]])
			if _, label, ok := strings.Cut(strings.Split(r.read(file), "\n")[trace.Places[place][1]-1], "// "); ok {
				deeds = append(deeds, strings.TrimSpace(label))
			}
		}
		for _, file := range work.Read {
			deeds = append(deeds, "read:"+filepath.Base(file))
		}
		for _, dir := range work.Listed {
			deeds = append(deeds, "listed:"+filepath.Base(dir))
		}
		for _, args := range work.Started {
			deeds = append(deeds, "started:"+strings.Join(args, ","))
		}
	}
	slices.Sort(deeds)
	return strings.Join(slices.Compact(deeds), " ")
}

// did checks all that a test's works did, and that the results have it under the same name.
func (r nodeTraces) did(name, want string) nodeTraces {
	r.Helper()
	trace, test := r.find(name)
	if got, c := r.deeds(trace, test.Works), r.named(name); got != want || !test.Passed || c.File != test.File || c.Status != report.Passed {
		r.Errorf("%s in %s did %q, passed %v; want %q", name, test.File, got, test.Passed, want)
	}
	return r
}

func (r nodeTraces) shared(name string) string {
	r.Helper()
	trace, test := r.find(name)
	return r.deeds(trace, slices.Concat(trace.Shared, test.Shared))
}

func (r nodeTraces) shares(name, want string) nodeTraces {
	r.Helper()
	if got := r.shared(name); got != want {
		r.Errorf("%s shares %q; want %q", name, got, want)
	}
	return r
}

func (r nodeTraces) watches(name, file string) bool {
	r.Helper()
	trace, _ := r.find(name)
	return slices.Contains(trace.Files, filepath.Join(r.Root, file))
}

const nodeShapes = `const wide = "😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀😀";
function square(n) { return n * n; } // square
const double = (n) => 2 * n; // double
function atLoad() { return wide; } // atLoad
function once() {} // once
function each() {} // each
function last() {} // last
class Box {
  size = 1; // size
  open() { return this.size; } // open
  shut() {} // shut
}
const run = (name) => ({ square, double })[name](3); // run
export { run, atLoad, once, each, last, Box };
`

const nodeShapesTest = `import { run, atLoad, once, each, last, Box } from "./shapes";
it("squares", () => expect(run("square")).toBe(9));
it("doubles", () => expect(run("double")).toBe(6));
describe("box", () => {
  let box;
  atLoad();
  beforeAll(() => once());
  beforeEach(() => { each(); box = new Box(); });
  afterAll(() => last());
  it("opens", () => { box.size = 2; expect(box.open()).toBe(2); });
  it("is there", () => expect(box.size).toBe(1));
});
`

func TestNodeFootprintsArePerTest(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{
		"jest in band":       "jest -i",
		"jest in workers":    "jest -w2 --no-cache",
		"jest with babel":    "jest -i --coverage",
		"jest untransformed": "jest -i --transform={}",
		"vitest projects":    "vitest run --config=projects.js",
		"vitest forks":       "vitest run --globals",
		"vitest threads":     "vitest run --globals --pool=threads",
		"vitest vmThreads":   "vitest run --globals --pool=vmThreads --no-file-parallelism",
	} {
		t.Run(name, func(t *testing.T) {
			n := nodeRecorder{name: strings.Fields(name)[0]}
			n.project(t, map[string]string{
				"shapes.js":   "\uFEFF" + strings.ReplaceAll(nodeShapes, "\n", "\r\n"),
				"a.test.js":   nodeShapesTest,
				"projects.js": `export default { test: { projects: ["a", "b"].map((name) => ({ test: { name, globals: true, include: [name + ".test.js"] } })) } };`,
				"b.test.js":   `import { run } from "./shapes";` + "\n" + `it("other", () => { run("double"); expect(JSON.stringify([process.env, process.execArgv])).not.toMatch(/winnow-/); });`,
			}).learnNode(command).
				did("squares", "atLoad run square").did("doubles", "atLoad double run").did("other", "double run").
				did("box > opens", "atLoad each last once open size").did("box > is there", "atLoad each last once size").
				shares("doubles", "").shares("box > is there", "")
		})
	}
}

func TestVitestMapsTypeScript(t *testing.T) {
	nodeRecorders[1].project(t, map[string]string{
		"vitest.config.js": `export default { esbuild: { jsxFactory: "h" } };`,
		"view.tsx": `interface Props {
  title: string;
}
enum Size { Small, Large } // enum
function h(tag: string): string { return tag; } // h
export function Title(props: Props): string; // overload
export function Title(props: Props) { // Title
  return <h1>{props.title}</h1>;
}
export class Page<T> {
  private size: Size = Size.Large; // size
  constructor(private body: T) {} // constructor
  get text(): T { return this.body; } // text
  static blank() {} // blank
}
export default async function* unused() {} // unused
`,
		"a.test.ts": `import { Page, Title } from "./view";
it("title", () => expect(Title({ title: "a" })).toBe("h1"));
it("page", () => expect(new Page(1).text).toBe(1));`,
	}).learnNode("vitest run --globals").did("title", "Title h").did("page", "constructor size text")
}

func TestNodeStateIsShared(t *testing.T) {
	// Each of these defines get, which calls make only the first time.
	caches := map[string]string{
		"variable":  `let v; const get = () => (v ??= make());`,
		"unpacked":  `let v = 0; const get = () => { if (!v) [v] = [make()]; return v; };`,
		"map":       `const m = new Map(); const fill = (into) => into.get(1) ?? into.set(1, make()).get(1); const get = () => fill(m);`,
		"weak map":  `const m = new WeakMap(); const get = () => m.get(make) ?? m.set(make, make()).get(make);`,
		"closure":   `const once = (f) => { let v = null; return () => (v ||= f()); }; const idle = once(make), get = once(make);`,
		"private":   `class C { #v; get v() { return (this.#v ??= make()); } } const c = new C(); const get = () => c.v;`,
		"static":    `class C { static #v = 0; static v() { return (C.#v ||= make()); } } const get = () => C.v();`,
		"getter":    `const o = { get v() { return Object.defineProperty(this, "v", { value: make() }).v; } }; const get = () => o.v;`,
		"property":  `const get = () => (get.v ??= make());`,
		"global":    `const get = () => (globalThis.kept ??= make());`,
		"env":       `const get = () => Number((process.env.KEPT ??= make()));`,
		"promise":   `const p = Promise.resolve({}); const get = async () => ((await p).v ??= make());`,
		"proxy":     `const p = new Proxy({}, {}); const get = () => (p.v ??= make());`,
		"bound":     `const get = function () { return (this.v ??= make()); }.bind({});`,
		"bytes":     `const b = new Uint8Array(1); const get = () => (b[0] ||= make());`,
		"generator": `const g = (function* () { const v = make(); for (;;) yield v; })(); const get = () => g.next().value;`,
		"library":   `import { cached } from "memo";` + "\n" + `const get = () => cached("key", make);`,
		"disk":      `import fs from "fs";` + "\n" + `const get = () => { if (!fs.existsSync("kept")) fs.writeFileSync("kept", String(make())); return 7; };`,
	}
	eachNodeRecorder(t, func(t *testing.T, n nodeRecorder) {
		files := map[string]string{"node_modules/memo/package.json": "{}", "node_modules/memo/index.js": `const all = {}; exports.cached = (key, f) => (all[key] ??= f());`}
		for name, code := range caches {
			files[name+".js"] = "function make() { return 7; } // make\n" + code + "\nexport { get };"
			files[name+".test.js"] = `import { get } from "./` + name + `";
for (const title of ["first", "second"]) it("` + name + ` " + title, async () => expect(await get()).toBe(7));`
		}
		files["late.js"] = "function make() { return 7; } // make\nconst v = make();\nexport { v };"
		files["late.test.js"] = `for (const title of ["first", "second"]) it("late " + title, async () => expect((await import("./late")).v).toBe(7));`
		caches := append(slices.Collect(maps.Keys(caches)), "late")
		r := n.project(t, files).learnNode(n.command)
		for _, name := range caches {
			if _, second := r.find(name + " second"); !strings.Contains(r.shared(name+" second"), "make") || !slices.Equal(second.Needs, []int{0}) {
				t.Errorf("%s: the second test shares %q, and needs %v", name, r.shared(name+" second"), second.Needs)
			}
		}
	})
}

func TestNodeStateBetweenTests(t *testing.T) {
	eachNodeRecorder(t, func(t *testing.T, n nodeRecorder) {
		n.project(t, map[string]string{
			"lib.js": `function a() { return 1; } // a
function b() { return 2; } // b
function c() { return 3; } // c
async function wait(gate) { // wait
  await gate;
  return 4;
}
export { a, b, c, wait };`,
			"chain.test.js": `import { a, b, c } from "./lib";
describe("chain", () => {
  let value = 0;
  it("looks", () => { c(); });
  it("sets", () => { value = a(); });
  it("adds", () => { value += b(); });
  it("finds", () => expect(value).toBe(3));
});`,
			"reset.test.js": `import { a, b } from "./lib";
const list = [];
beforeEach(() => { list.length = 0; vi.useFakeTimers(); });
afterEach(() => { vi.useRealTimers(); });
it("fills", () => { list.push(a()); });
it("fills anew", () => { list.push(b()); expect(list).toEqual([2]); });`,
			"undo.test.js": `import { a, b } from "./lib";
let level = 0;
it("raises", () => { level += b(); });
it("lowers", () => { level -= 2 * a(); });
it("is level", () => expect(level).toBe(0));`,
			"mock.test.js": `import { a } from "./lib";
const mock = vi.fn();
it("teaches", () => { mock.mockReturnValue(a()); });
it("asks", () => expect(mock()).toBe(1));`,
			"async.test.js": `import { wait } from "./lib";
let open;
const result = wait(new Promise((resolve) => { open = resolve; }));
let later, release;
it("starts", () => { later = wait(new Promise((resolve) => { release = resolve; })); });
it("ends", async () => { open(); release(); expect(await later).toBe(await result); });`,
			"timer.test.js": `import { c } from "./lib";
it("leaves a timer", () => { setTimeout(c, 500); });
it("outlasts it", () => new Promise((resolve) => setTimeout(resolve, 500)));`,
			"concurrent.test.js": `import { a, b } from "./lib";
it.concurrent("left", async () => { await new Promise((resolve) => setTimeout(resolve, 20)); a(); });
it.concurrent("right", async () => { b(); });`,
		}).learnNode(n.command).
			shares("chain > sets", "").shares("chain > finds", "a b").shares("fills anew", "").shares("is level", "a b").shares("asks", "a").
			did("ends", "wait").did("left", "a b").did("right", "a b").wantSomewhere("leaves a timer", "c")
	})
}

// wantSomewhere checks that a test did or shares something.
func (r nodeTraces) wantSomewhere(name, deed string) {
	r.Helper()
	trace, test := r.find(name)
	if got := r.deeds(trace, slices.Concat(test.Works, test.Shared)); got != deed {
		r.Errorf("%s did and shares %q; want %q", name, got, deed)
	}
}

func TestNodeFilesAndPrograms(t *testing.T) {
	eachNodeRecorder(t, func(t *testing.T, n nodeRecorder) {
		n.project(t, map[string]string{
			"data/a.txt": "a", "data/b.txt": "b", "data/c.txt": "c", "data/d.txt": "d",
			"node_modules/reader/package.json": "{}",
			"node_modules/reader/index.js":     `let text; exports.read = (file) => (text ??= require("fs").readFileSync(file, "utf8"));`,
			"a.test.js": `import fs from "fs";
import { readFile } from "fs/promises";
import { execSync, spawn } from "child_process";
import { Worker } from "worker_threads";
import { read } from "reader";
it("reads", () => { fs.readFileSync("data/a.txt"); fs.existsSync("data/absent"); });
it("awaits", () => readFile("data/b.txt"));
it("streams", () => new Promise((resolve) => fs.createReadStream("data/c.txt").on("close", resolve).resume()));
it("lists", () => { fs.readdirSync("data"); });
it("spies", () => {
  const spy = vi.spyOn(fs, "readFileSync").mockReturnValue("x");
  expect(fs.readFileSync("data/a.txt")).toBe("x");
  spy.mockRestore();
});
it("asks a library", () => { read("data/d.txt"); });
it("asks it again", () => { read("data/d.txt"); });
it("runs", () => { execSync("echo a"); });
it("spawns", () => new Promise((resolve) => spawn("echo", ["b"]).on("close", resolve)));
it("threads", () => new Promise((resolve) => new Worker("", { eval: true }).on("exit", resolve)));`,
			"b.test.js": `import fs from "fs";
import cp from "child_process";
vi.mock("fs");
vi.mock("child_process");
it("mocks", () => { fs.readFileSync("data/a.txt"); cp.execSync("echo c"); expect(fs.readFileSync).toHaveBeenCalledTimes(1); });`,
		}).learnNode(n.command).
			did("reads", "read:a.txt read:absent").did("awaits", "read:b.txt").did("streams", "read:c.txt").did("lists", "listed:data").
			did("spies", "").did("mocks", "").did("asks a library", "read:d.txt").did("asks it again", "").
			did("runs", "started:sh,-c,echo a").did("spawns", "started:echo,b").did("threads", "started:").
			shares("awaits", "").shares("asks it again", "read:d.txt")
	})
}

func TestNodeCasesThatDidNotPass(t *testing.T) {
	eachNodeRecorder(t, func(t *testing.T, n nodeRecorder) {
		retry, fails := "", "fails"
		if n.name == "jest" {
			retry, fails = "jest.retryTimes(1);", "failing"
		} else {
			n.command += " --retry=1"
		}
		r := nodeTraces{n.project(t, map[string]string{"a.test.js": retry + `let tries = 0;
it("good", () => {});
it.skip("skipped", () => {});
it.todo("todo");
it("left out", () => {});
it("retried", () => expect(++tries).toBe(2));
it.` + fails + `("expected", () => expect(1).toBe(2));
it("bad", () => expect(1).toBe(2));`}).run("sh", "-c", n.command+` -t '^(?!.*left out)'`)}
		for _, name := range []string{"skipped", "todo", "left out", "retried", "expected", "bad"} {
			if _, test := r.did("good", "").find(name); test.Passed {
				t.Errorf("%s counts as passed", name)
			}
		}
		if detail := r.named("bad").Detail; strings.Contains(detail, "winnow-") {
			t.Errorf("the recorder shows in a failure: %s", detail)
		}
	})
}

func TestNodeGlobalSetUp(t *testing.T) {
	eachNodeRecorder(t, func(t *testing.T, n nodeRecorder) {
		files := map[string]string{
			"port.js": "const port = () => 1;\nexport { port };", "sum.js": "const sum = () => 2;\nexport { sum };", "seed.txt": "",
			"start.js": `import { port } from "./port";
import fs from "fs";
import { execSync } from "child_process";
function setup() { process.env.PORT = port(); fs.readFileSync("seed.txt"); execSync("echo a"); }
export { setup };`,
			"a.test.js":        "import { port } from \"./port\";\nimport { sum } from \"./sum\";\n" + `it("has a port", () => expect(process.env.PORT).toBe("1"));`,
			"vitest.config.js": `export default { test: { globalSetup: "./start.js" } };`,
		}
		if n.name == "jest" {
			files["start.js"] += "\nmodule.exports = setup;"
			n.command += " --globalSetup=./start.js"
		}
		r := n.project(t, files).learnNode(n.command).shares("has a port", "read:seed.txt started:sh,-c,echo a")
		if r.watches("has a port", "port.js") || !r.watches("has a port", "sum.js") {
			t.Error("want sum.js watched, and not port.js, which the set-up runs unseen")
		}
	})
}

func TestNodeWatchesWhatEvaluatedCodeDidNotLoad(t *testing.T) {
	eachNodeRecorder(t, func(t *testing.T, n nodeRecorder) {
		r := n.project(t, map[string]string{
			"sum.js":    "const sum = () => 2;\nexport { sum };",
			"a.test.js": "import { sum } from \"./sum\";\n" + `it("loads", () => { sum(); });`,
			"b.test.js": `it("evaluates", () => { new Function("return 1")(); });`,
			"c.test.js": `it("does neither", () => {});`,
		}).learnNode(n.command)
		if !r.watches("evaluates", "sum.js") || r.watches("does neither", "sum.js") {
			t.Error("want sum.js watched only where it is loaded, or code is evaluated")
		}
	})
}

func TestVitestLeavesOutWhatItCannotMap(t *testing.T) {
	r := nodeRecorders[1].project(t, map[string]string{
		"vitest.config.js": `export default { plugins: [{ name: "shift", transform: (code, id) => id.endsWith("moved.ts") ? "\n\n" + code : null }] };`,
		"moved.ts":         "export function one() {\n  return 1;\n}\nexport function two() {\n  return 2;\n}\n",
		"native.cjs":       "exports.three = () => 3;",
		"text.js":          "export const four = () => 4;",
		"plain.js":         "export const five = () => 5;",
		"a.test.js": `import { one } from "./moved";
import { five } from "./plain";
import text from "./text.js?raw";
it("runs", () => expect(one() + require("./native.cjs").three() + five() + text).toMatch(/^9.*4/));`,
	}).learnNode("vitest run --globals")
	for file, want := range map[string]bool{"moved.ts": false, "native.cjs": false, "text.js": false, "plain.js": true} {
		if r.watches("runs", file) != want {
			t.Errorf("%s: want watched to be %v", file, want)
		}
	}
}

func TestNodeRecordersSayWhyNot(t *testing.T) {
	t.Parallel()
	for command, why := range map[string]string{
		"vitest run --globals --no-isolate":        "run it with --isolate",
		"NODE_V8_COVERAGE=v8 vitest run --globals": "while V8 measures coverage",
		"jest -i --coverage --coverageProvider=v8": "while V8 measures coverage",
	} {
		// A repeated name would get a "#", which Vite cannot have in the temporary folder's path.
		t.Run(strings.Fields(command)[0], func(t *testing.T) {
			r := nodeRecorder{}.project(t, map[string]string{"a.test.js": `it("a", () => {});`}).learnNode(command)
			if traces := r.session.Traces; len(traces) != 1 || len(traces[0].Tests) > 0 || !strings.Contains(r.traceWarnings(), why) {
				r.failf("%d traces, with the warnings %q", len(traces), r.traceWarnings())
			}
		})
	}
}
