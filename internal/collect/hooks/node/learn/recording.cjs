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
// A test names only its latest needs, which have named the earlier ones.
const MAX_NEEDS = 100;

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
  /** No code ran in it but the runner's. */
  idle = false;
  /** It holds a test's hooks, and the next work its function. */
  prepares = false;

  /** @param {object} [owner] Its test or suite. With none, it is the whole file's. */
  constructor(owner) {
    super();
    this.owner = owner;
  }
}

/** @type {{coverage: Coverage, reader: Reader}} The first recording of a thread makes them. */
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
  /** Code has run that was made from text. */
  evaluates = false;
  error = "";

  /**
   * It must be made before any of the file's code is compiled.
   * @param {string} file
   * @param {any} global
   * @param {boolean} sandboxed The runner compiles even the libraries that tests load.
   */
  constructor(file, global, sandboxed) {
    this.file = file;
    this.global = global;
    this.guard(() => {
      if (!tools) {
        const coverage = new Coverage();
        tools = { coverage, reader: new Reader(coverage) };
      }
      tools.coverage.reset(sandboxed);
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
    const { calls, ran, loaded } = tools.coverage.take();
    this.noteEvals(ran);
    work.calls = calls;
    work.idle = ran.size === 0;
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
      work.writers = (work.idle && this.works[at - 1]?.writers) || state.look(at === 0 ? -1 : at, ran, this.modules());
    } catch {
      this.state = undefined;
    }
  }

  /** @param {Set<import("./coverage.cjs").Script>} ran */
  noteEvals(ran) {
    this.evaluates ||= [...ran].some(({ file }) => file === "");
  }

  /**
   * Ends the loading of the file.
   * @param {() => unknown[] | undefined} functions Returns those of all tests and hooks, if they are known.
   * @param {() => unknown[]} modules Returns what the project's modules export.
   */
  loaded(functions, modules) {
    this.guard(() => {
      const { coverage } = tools;
      // This tells whose each script is.
      const first = coverage.take();
      this.noteEvals(first.ran);
      const sources = [...coverage.sources.values()].flat();
      const hasSQLite = /** @type {any} */ (process).moduleLoadList.includes("NativeModule sqlite");
      if (hasSQLite || "document" in this.global || sources.some(({ code }) => WIDE_FIXTURE.test(code))) {
        this.state = undefined;
      }
      this.modules = modules;
      try {
        const roots = this.state && functions();
        if (roots) this.state?.addRoots(roots);
        else this.state = undefined;
      } catch {
        this.state = undefined;
      }
      this.cut(undefined);
      this.works[0].calls = [...first.calls, ...this.works[0].calls];
      this.work.gap = true;
    });
  }

  /**
   * @param {object} owner A test or suite that starts, with its hooks.
   * @param {boolean} [idle] It has nothing to run yet, which saves a cut.
   */
  enter(owner, idle = false) {
    this.guard(() => {
      if (!this.work.gap) this.cut(owner);
      Object.assign(this.work, { owner, gap: idle });
    });
  }

  /**
   * @param {object} test One whose function starts.
   * @param {boolean} prepared Hooks have run, which may have overwritten what earlier tests left.
   */
  enterBody(test, prepared) {
    this.guard(() => {
      if (prepared && this.state) {
        this.work.prepares = true;
        this.cut(test);
      }
    });
  }

  /**
   * @param {object | undefined} suite That of the test or suite that has ended.
   * @param {boolean} [idle] That had no hook to run at its end.
   */
  leaveTo(suite, idle = false) {
    this.guard(() => {
      if (!idle || !this.work.gap) this.cut(suite);
      Object.assign(this.work, { owner: suite, gap: true });
    });
  }

  /** @param {object} [owner] */
  cut(owner) {
    this.close();
    this.open(owner);
  }

  /** @param {() => {cases: Case[], shuffled: boolean, unseen: string[]}} describe Unseen lists files with a hidden copy. */
  finish(describe) {
    this.guard(() => {
      this.state = undefined;
      if (this.work.gap) this.work.owner = undefined;
      this.close();
      const { coverage } = tools;
      if (coverage.disturbed) throw new Error("other code asks V8 for coverage");
      const { cases: all, shuffled, unseen } = describe();
      for (const file of unseen) coverage.unseen.add(file);
      const overlap = all.some((one) => one.concurrent);
      const positions = new Map(all.map(({ test }, i) => [test, i]));
      const tests = all.map((one) => {
        const { name, passed, concurrent } = one;
        if (!passed) return { file: this.file, name };
        const { works, before, after } = this.worksOf(one, overlap || shuffled);
        const givers = shuffled || concurrent ? [] : before.filter((i) => !this.works[i].prepares);
        const needs = new Set(givers.flatMap((i) => positions.get(this.works[i].owner ?? {}) ?? []));
        return {
          file: this.file,
          name,
          passed,
          works,
          shared: [...before, ...after],
          needs: [...needs].sort((a, b) => a - b).slice(-MAX_NEEDS),
        };
      });
      const trace = placed(this.works, coverage);
      const isSealed = coverage.unseen.size === 0 && !this.works.some((work) => work.opaque || work.started.length > 0);
      writePart({ file: this.file, ...trace, tests, evaluates: this.evaluates && isSealed });
    });
    if (active === this) watcher().current = active = undefined;
    if (this.error)
      writePart({ warnings: [`${this.file} was not recorded (${this.error}); the graph decides for its tests`] });
  }

  /**
   * Returns a test's works, and the earlier and later ones that it shares.
   * @param {Case} one
   * @param {boolean} unordered Any test may come before it next time.
   * @returns {{works: number[], before: number[], after: number[]}}
   */
  worksOf({ test, suites, concurrent }, unordered) {
    const { works } = this;
    const all = [...works.keys()];
    const mine = all.filter((i) => works[i].owner === test);
    const own = all.filter((i) => concurrent || [undefined, test, ...suites].includes(works[i].owner));
    const last = mine[mine.length - 1];
    const shared = new Set(all.filter((i) => unordered || (i < last && works[i].lasting)));
    // The hooks at the end of its suites build on all tests, but it does not build on them.
    for (const i of own) if (i <= last) shared.add(i);
    // A set visits what is added to it on the way.
    let floor = 0;
    for (const i of shared) {
      const found = this.reliedOn(i);
      for (const j of found ?? []) shared.add(j);
      while (!found && floor < i) shared.add(floor++);
    }
    // What a test started and did not wait for is still its own doing.
    for (const i of all) if (mine.some((j) => works[i].continues.has(j))) shared.add(i);
    for (const i of own) shared.delete(i);
    return { works: own, before: [...shared].filter((i) => i < last), after: [...shared].filter((i) => !(i < last)) };
  }

  /**
   * Returns the works that a work may have built on, or nothing if any earlier one may be.
   * @param {number} at
   * @returns {number[] | undefined}
   */
  reliedOn(at) {
    const { prepares, idle, continues, writers } = this.works[at];
    const previous = this.works[at - 1];
    if (!previous || (idle && !previous.prepares)) return [];
    // What a test's hooks overwrite is taken not to matter to them.
    const found = prepares ? writers : previous.writers;
    return found && [...found, ...continues, ...(previous.prepares ? [at - 1] : [])];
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
    if (timer?._destroyed === false && callers(7).some(isOwn))
      active?.timers.push({ timer, work: active.works.length - 1 });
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
  for (const source of [...sources.values()].flat()) if (!source.ran) unseen.add(source.file);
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
  return {
    files,
    places,
    works: works.map((work) => ({ ...work.toJSON(), ran: [...new Set(work.calls.flatMap(placesOf))] })),
  };
}

module.exports = { Recording };
