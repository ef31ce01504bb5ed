// Asks V8 which functions have run. It changes no code.

const { Session } = require("node:inspector");
const { syncBuiltinESMExports } = require("node:module");
const vm = require("node:vm");
const { fileOf, isOwn, isPlatform, isRunner } = require("./project.cjs");
const { Source } = require("./source.cjs");
const { tap } = require("./tap.cjs");

const { post } = Session.prototype;
const CODE = /\.[cm]?[jt]sx?$/;
const ENUM_END = /^\)\((?:[\w$.]+ = )?[\w$.]+ \|\| [({]/;
const WRAPPER = /^\(\{"Object\.<anonymous>":function\([^)]*\)\{/;

/**
 * A function of the project that has run.
 * @typedef {object} Call
 * @property {Source} source
 * @property {number} start
 * @property {number} end
 * @property {[number, number][]} inner The functions within it.
 * @property {boolean} scattered It may hold the initialisers of a class's fields.
 * @property {boolean} resumed It went on after an await or yield, and did not start.
 */

/**
 * @typedef {object} Script
 * @property {string} file
 * @property {boolean} foreign It is Node's or the runner's.
 * @property {Source} [source]
 */

/** An Inspector calls V8, which answers at once within a thread. */
class Inspector {
  constructor() {
    this.session = new Session();
    this.session.connect();
  }

  /**
   * @param {string} method
   * @param {object} [params]
   * @returns {any}
   */
  ask(method, params) {
    /** @type {unknown[]} */
    let answer = [];
    Reflect.apply(post, this.session, [method, params, (/** @type {unknown[]} */ ...args) => (answer = args)]);
    if (answer[0]) throw answer[0];
    return answer[1];
  }
}

/** @returns {string[]} The project's files that this thread has loaded, outside any sandbox. */
function loadedFiles() {
  const files = Object.keys(require.cache);
  const inspector = new Inspector();
  inspector.session.on("Debugger.scriptParsed", ({ params }) => {
    if (/** @type {any} */ (params.executionContextAuxData)?.isDefault) files.push(fileOf(params.url));
  });
  inspector.ask("Debugger.enable");
  inspector.session.disconnect();
  return files.filter(isOwn);
}

/** A thread has one Coverage, which must be older than the code that it watches. */
class Coverage extends Inspector {
  constructor() {
    super();
    /** @type {Map<string, Script>} */
    this.scripts = new Map();
    /** @type {Map<string, Source[]>} What the runner has compiled for this test file. */
    this.sources = new Map();
    /** @type {Set<string>} Files of which a copy runs that cannot be followed. */
    this.unseen = new Set();
    /** @type {Set<string> | undefined} If tests have a sandbox, what was compiled for it. All else is the runner's. */
    this.sandboxed = undefined;
    /** Set once other code has asked for coverage: V8 has one count for all. */
    this.disturbed = false;
    this.ask("Profiler.enable");
    // Only blocks are counted again after an await, and only with them does V8 go on optimising.
    this.ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
    tap(Session.prototype, "post", ([method]) => {
      this.disturbed ||= /^Profiler\..*Coverage$/.test(method);
    });
    const optionsAt = { runInThisContext: 1, runInContext: 2, compileFunction: 2, Script: 1, SourceTextModule: 1 };
    for (const [name, at] of Object.entries(optionsAt)) tap(vm, name, (args) => this.add(args[0], args[at]));
    syncBuiltinESMExports();
  }

  /**
   * Begins another test file.
   * @param {boolean} sandboxed The runner compiles all that tests load.
   */
  reset(sandboxed) {
    if (sandboxed) this.sandboxed ??= new Set();
    this.take();
    this.sources.clear();
    this.unseen.clear();
  }

  /**
   * @param {string} code
   * @param {{filename?: string, identifier?: string, columnOffset?: number}} [options]
   */
  add(code, options) {
    const file = fileOf(options?.filename ?? options?.identifier ?? "");
    this.sandboxed?.add(file);
    if (!isOwn(file) || !CODE.test(file)) return;
    const known = this.sources.get(file) ?? [];
    if (known.some((source) => source.code === code)) return;
    // A script is told from another of its file by its length alone.
    if (known.some((source) => source.code.length === code.length)) this.unseen.add(file);
    const start = WRAPPER.exec(code)?.[0].length ?? Math.max(-(options?.columnOffset ?? 0), 0);
    this.sources.set(file, [...known, new Source(file, code, start)]);
  }

  /** @returns {{calls: Call[], ran: Set<Script>, loaded: boolean}} What has run since the last time. */
  take() {
    const taken = { calls: /** @type {Call[]} */ ([]), ran: new Set(), loaded: false };
    for (const { scriptId, url, functions } of this.ask("Profiler.takePreciseCoverage").result) {
      let script = this.scripts.get(scriptId);
      if (!script) {
        const file = fileOf(url);
        // The runner wraps functions of Node's with graceful-fs.
        const isOutside = this.sandboxed?.has(file) === false && file !== "" && !isOwn(file);
        script = { file, foreign: isOutside || isPlatform(file) || isRunner(file) || file.includes("graceful-fs") };
        this.scripts.set(scriptId, script);
      }
      if (script.foreign) continue;
      taken.ran.add(script);
      if (!isOwn(script.file) || !CODE.test(script.file)) continue;
      const { startOffset, endOffset } = functions[0].ranges[0];
      const known = this.sources.get(script.file) ?? [];
      const whole = known.find(({ code }) => startOffset === 0 && endOffset === code.length);
      script.source = whole ?? script.source;
      const { source } = script;
      taken.loaded ||= Boolean(whole);
      // Code from before the count began has no counters of its own.
      if (!source || (whole && !functions[0].isBlockCoverage)) {
        this.unseen.add(script.file);
        continue;
      }
      // A runner may keep a compiled script for the next test file.
      if (!known.includes(source)) this.sources.set(script.file, [...known, source]);
      source.ran = true;
      addCalls(taken.calls, source, functions);
    }
    return taken;
  }
}

/**
 * @param {Call[]} calls
 * @param {Source} source
 * @param {import("node:inspector").Profiler.FunctionCoverage[]} functions In order, each before those within it.
 */
function addCalls(calls, source, functions) {
  functions.forEach(({ functionName, ranges }, i) => {
    const { startOffset: start, endOffset: end, count } = ranges[0];
    const isTopLevel = start <= source.start && end >= source.code.length - "});".length;
    // Static fields are set by the code that defines their class, and Istanbul's counter is in no source.
    if (
      isTopLevel ||
      /^(<static_initializer>|cov_[a-z\d]{8,})$/.test(functionName) ||
      !ranges.some((range) => range.count > 0)
    )
      return;
    // The function that TypeScript makes of an enum or namespace is none in the source.
    if (/\.[cm]?tsx?$/.test(source.file) && ENUM_END.test(source.code.slice(end, end + 200))) return;
    /** @type {[number, number][]} */
    const inner = [];
    for (let j = i + 1; functions[j]?.ranges[0].startOffset < end; j++) {
      inner.push([functions[j].ranges[0].startOffset, functions[j].ranges[0].endOffset]);
    }
    const scattered = functionName.startsWith("<") || source.code.startsWith("constructor", start);
    calls.push({
      source,
      start,
      end,
      inner,
      scattered,
      resumed: ranges.some((range) => count === 0 && range.count > 0),
    });
  });
}

module.exports = { Coverage, Inspector, loadedFiles };
