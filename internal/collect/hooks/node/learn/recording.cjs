// Cuts the run of one test file into works, and says which of them each test needs.

const { Coverage } = require("./coverage.cjs");
const { Effects, callers, watcher } = require("./effects.cjs");
const { Reader } = require("./hidden.cjs");
const { writePart } = require("./parts.cjs");
const { isOwn } = require("./project.cjs");
const { State } = require("./state.cjs");
const { tap } = require("./tap.cjs");

// Such a fixture is set up by its first test, and kept where only the runner sees it.
const WIDE_FIXTURE = /\bscope:\s*["'](file|worker)["']/;

/**
 * A test as its runner tells of it. Tests and suites are known by the runner's objects.
 * @typedef {object} Case
 * @property {object} test
 * @property {object[]} suites Those around it.
 * @property {string} name
 * @property {boolean} passed
 * @property {boolean} concurrent
 */

/** A Work is a stretch of the run. */
class Work extends Effects {
  /** @type {import("./coverage.cjs").Call[]} */
  calls = [];
  /** @type {Set<number> | undefined} The works whose changes were in place at its end, if that is known. */
  writers = undefined;
  /** @type {Set<number>} The works whose timers or async functions went on in this one. */
  continues = new Set();
  /** It lies between two tests, and is part of what comes next. */
  gap = false;
  /** It is a test's own function, and not what prepares for that. */
  body = false;

  /** @param {object} [owner] Its test or suite. With none, it is the whole file's. */
  constructor(owner) {
    super();
    this.owner = owner;
  }
}

/** @type {{coverage: Coverage, reader: Reader} | undefined} */
let tools;
/** @type {Recording | undefined} */
let active;
/** @type {WeakSet<object>} */
const timed = new WeakSet();

/** No method throws: after an error, the file has only a warning. */
class Recording {
  /** @type {Work[]} */
  works = [];
  /** @type {{timer: any, work: number}[]} */
  timers = [];
  /** @type {State | undefined} Without it, each test shares all that came before. */
  state = undefined;
  /** @type {() => unknown[]} */
  modules = () => [];
  error = "";

  /**
   * It must be made before any of the file's code is compiled.
   * @param {string} file
   * @param {any} global
   */
  constructor(file, global) {
    this.file = file;
    this.global = global;
    this.guard(() => {
      if (!tools) {
        const coverage = new Coverage();
        tools = { coverage, reader: new Reader(coverage) };
      }
      tools.coverage.sources.clear();
      tools.coverage.take();
      active = this;
      watchTimers(global);
      this.state = new State(tools.reader, tools.coverage.scripts, global);
      this.open(undefined);
    });
  }

  /** @param {() => void} action */
  guard(action) {
    try {
      if (!this.error) action();
    } catch (error) {
      this.error = String(error);
    }
  }

  get work() {
    return this.works[this.works.length - 1];
  }

  /** @param {object} [owner] */
  open(owner) {
    this.works.push(new Work(owner));
    watcher().current = this.work;
    for (const { work } of this.timers) this.work.continues.add(work);
  }

  close() {
    const { work, state } = this;
    const at = this.works.length - 1;
    const { calls, ran, loaded } = /** @type {Coverage} */ (tools?.coverage).take();
    work.calls = calls;
    work.lasting ||= loaded;
    this.timers = this.timers.filter(({ timer }) => !timer._destroyed);
    for (const { source, start } of calls.filter((call) => call.resumed)) {
      this.works.forEach((earlier, i) => {
        if (earlier.calls.some((call) => call.source === source && call.start === start)) work.continues.add(i);
      });
    }
    if (work.opaque || watcher().addons) this.state = undefined;
    if (!state || !this.state) return;
    try {
      work.lasting ||= [...ran].some((script) => script.file !== "" && !state.knows(script));
      const idle = ran.size === 0 && this.works[at - 1]?.writers;
      work.writers = idle || state.look(at === 0 ? -1 : at, ran, this.modules());
    } catch {
      this.state = undefined;
    }
  }

  /**
   * Ends the loading of the file.
   * @param {() => unknown[]} functions Returns those of all tests and hooks.
   * @param {() => unknown[]} modules Returns what the project's modules export.
   */
  loaded(functions, modules) {
    this.guard(() => {
      const { coverage } = /** @type {NonNullable<typeof tools>} */ (tools);
      const first = coverage.take();
      const sources = [...coverage.sources.values()].flat();
      const hasSQLite = /** @type {any} */ (process).moduleLoadList.includes("NativeModule sqlite");
      if (hasSQLite || "document" in this.global || sources.some(({ code }) => WIDE_FIXTURE.test(code))) {
        this.state = undefined;
      }
      this.modules = modules;
      try {
        this.state?.addRoots(functions());
      } catch {
        this.state = undefined;
      }
      this.close();
      this.work.calls.push(...first.calls);
      this.open(undefined);
      this.work.gap = true;
    });
  }

  /** @param {object} owner A test or suite that starts, with its hooks. */
  enter(owner) {
    this.guard(() => {
      if (!this.work.gap) {
        this.close();
        this.open(owner);
      }
      Object.assign(this.work, { owner, gap: false });
    });
  }

  /** @param {object} test One whose hooks have run. */
  enterBody(test) {
    this.guard(() => {
      this.close();
      this.open(test);
      this.work.body = true;
    });
  }

  /** @param {object} [suite] That of the test or suite that has ended. */
  leaveTo(suite) {
    this.guard(() => {
      this.close();
      this.open(suite);
      this.work.gap = true;
    });
  }

  /**
   * @param {() => Case[]} cases
   * @param {{shuffled: boolean, unseen: string[]}} run Unseen lists files of which another copy is loaded.
   */
  finish(cases, { shuffled, unseen }) {
    this.guard(() => {
      this.state = undefined;
      this.close();
      const { coverage } = /** @type {NonNullable<typeof tools>} */ (tools);
      if (coverage.disturbed) throw new Error("other code asks V8 for coverage");
      for (const file of unseen) coverage.unseen.add(file);
      const all = cases();
      const overlap = all.some((one) => one.concurrent);
      const tests = all.map((one) => ({ file: this.file, name: one.name, passed: one.passed, ...this.needs(one, overlap, shuffled) }));
      writePart({ file: this.file, ...placed(this.works, coverage), tests });
    });
    if (active === this) watcher().current = active = undefined;
    if (this.error) writePart({ warnings: [`${this.file} was not recorded (${this.error}); the graph decides for its tests`] });
  }

  /**
   * @param {Case} one
   * @param {boolean} overlap Some tests of the file are concurrent.
   * @param {boolean} shuffled Any test may come first next time.
   * @returns {{works?: number[], shared?: number[]}}
   */
  needs({ test, suites, passed, concurrent }, overlap, shuffled) {
    if (!passed) return {};
    const { works } = this;
    const all = [...works.keys()];
    const own = all.filter((i) => concurrent || !works[i].owner || [test, ...suites].includes(works[i].owner));
    const mine = all.filter((i) => works[i].owner === test);
    const shared = new Set(overlap || shuffled ? all : []);
    for (const i of mine) shared.add(i);
    for (const i of all) {
      if (i < mine[0] && works[i].lasting) shared.add(i);
      // What a test started and did not wait for is still its own doing.
      if (mine.some((j) => works[i].continues.has(j))) shared.add(i);
    }
    for (const i of own) shared.add(i);
    // A set visits what is added to it on the way.
    for (const i of shared) for (const j of this.reliedOn(i)) shared.add(j);
    for (const i of own) shared.delete(i);
    return { works: own, shared: [...shared] };
  }

  /**
   * Returns the works that a work may have built on.
   * @param {number} at
   * @returns {Iterable<number>}
   */
  reliedOn(at) {
    const { works } = this;
    const { body, calls, continues, writers } = works[at];
    if (at === 0 || (!body && calls.length === 0)) return [];
    // What a test's hooks overwrite is taken not to matter to them.
    const found = works[at + 1]?.body ? writers : works[at - 1].writers;
    if (!found) return Array(at).keys();
    return [...found, ...continues, ...(body ? [at - 1] : [])];
  }
}

/**
 * Notes the timers that the project's code sets, which may go off in a later test.
 * @param {any} global
 */
function watchTimers(global) {
  if (timed.has(global)) return;
  timed.add(global);
  const note = (/** @type {any} */ timer) => {
    if (timer?._destroyed === false && callers(7).some(isOwn)) active?.timers.push({ timer, work: active.works.length - 1 });
  };
  for (const name of ["setTimeout", "setInterval", "setImmediate"]) tap(global, name, () => {}, note);
}

/**
 * Turns calls into places, in the files whose lines are certain.
 * @param {Work[]} works
 * @param {Coverage} coverage
 */
function placed(works, { sources, unseen }) {
  for (const { source } of works.flatMap((work) => work.calls)) {
    if (!source.isExact()) for (const file of [source.file, ...source.origins]) unseen.add(file);
  }
  const files = [...sources.keys()].filter((file) => !unseen.has(file));
  const positions = new Map(files.map((file, i) => [file, i]));
  /** @type {Map<string, number>} */
  const numbers = new Map();
  /** @type {[number, number][]} */
  const places = [];
  /** @param {import("./coverage.cjs").Call} call */
  const placesOf = (call) => {
    const file = positions.get(call.source.file);
    if (file === undefined) return [];
    return call.source.linesOf(call).map((line) => {
      if (!numbers.has(`${file} ${line}`)) numbers.set(`${file} ${line}`, places.push([file, line]) - 1);
      return /** @type {number} */ (numbers.get(`${file} ${line}`));
    });
  };
  return { files, places, works: works.map((work) => ({ ...work.toJSON(), ran: [...new Set(work.calls.flatMap(placesOf))] })) };
}

module.exports = { Recording };
