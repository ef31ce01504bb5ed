// Writes results in the form that record.go gives.

const { existsSync, openSync, readFileSync, writeSync } = require("node:fs");
const Module = require("node:module");
const { delimiter, dirname, join } = require("node:path");

const SESSION = dirname(__dirname);
// Tests that run in this process may replace the original.
const { stringify } = JSON;

/**
 * What to run after an earlier attempt. Tests are given by file and id.
 * @typedef {object} Plan
 * @property {boolean} [nothing] No test is left to run.
 * @property {string[]} [done] Files in which no test is left to run.
 * @property {Record<string, string[]>} [leave] Tests to leave out.
 * @property {string[]} [only] All the tests that are left, if they are known.
 * @property {Record<string, string[]>} [excused] Failed tests that are left out.
 */

/**
 * Wraps a function so that no error of winnow's reaches the runner.
 * @template {unknown[]} A
 * @param {(...args: A) => unknown} action
 * @returns {(...args: A) => void}
 */
function quietly(action) {
  return (...args) => {
    try {
      action(...args);
    } catch {
      // The run then lacks its end, and winnow says so.
    }
  };
}

/**
 * Keeps the programs that tests start from being recorded.
 * @param {string} loader
 */
function cleanEnvironment(loader) {
  const { env } = process;
  const flag = `--require "${loader.replace(/["\\]/g, "\\$&")}"`;
  const rest = (env.NODE_OPTIONS || "").replace(` ${flag}`, "").replace(flag, "");
  if (rest) env.NODE_OPTIONS = rest;
  else delete env.NODE_OPTIONS;
  for (const name of ["PATH", "PYTHONPATH"]) {
    const entries = env[name]?.split(delimiter) ?? [];
    const kept = entries.filter((entry) => dirname(entry) !== env.WINNOW_COLLECT);
    if (kept.some(Boolean)) env[name] = kept.join(delimiter);
    else if (kept.length < entries.length) delete env[name];
  }
  delete env.WINNOW_COLLECT;
}

/**
 * Returns the same text for this process in every attempt.
 * @returns {string}
 */
function fingerprint() {
  // winnow's own flags name temporary folders.
  const text = stringify([process.cwd(), process.execArgv, process.argv]).replace(/winnow-\d+/g, "");
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) >>> 0;
  return hash.toString(16);
}

class Recorder {
  /**
   * Claims this process's file, and exits if its plan leaves nothing to run.
   * @param {string} runner
   * @param {string} loader
   */
  constructor(runner, loader) {
    cleanEnvironment(loader);
    this.runner = runner;
    this.unwritten = "";
    this.descriptor = -1;
    /** @type {Plan | undefined} */
    this.plan = undefined;
    const key = fingerprint();
    for (let number = 0; this.descriptor < 0; number++) {
      const name = `${runner}-${key}-${number}`;
      try {
        this.descriptor = openSync(join(SESSION, "results", name), "wx");
        this.plan = JSON.parse(readFileSync(join(SESSION, "plans", name), "utf8"));
      } catch (error) {
        if (this.descriptor < 0 && /** @type {NodeJS.ErrnoException} */ (error).code !== "EEXIST") throw error;
      }
    }
    if (this.plan?.nothing) process.exit(0);
  }

  /**
   * @param {"start" | "case" | "problem" | "end"} kind
   * @param {Record<string, unknown>} fields
   */
  add(kind, fields) {
    this.unwritten += `${stringify({ kind, ...fields })}\n`;
  }

  flush() {
    writeSync(this.descriptor, this.unwritten);
    this.unwritten = "";
  }

  /** @param {{measured?: boolean, unfilterable?: boolean}} [fields] */
  start(fields = {}) {
    const measured = Boolean(fields.measured || process.env.NODE_V8_COVERAGE || process.env.NYC_CONFIG);
    this.add("start", { runner: this.runner, ...fields, measured });
    this.flush();
  }

  /**
   * Ends the file when the process exits.
   * @param {() => Record<string, unknown> | undefined} finish Returns nothing if the run was cut off.
   */
  atExit(finish) {
    const listener = (/** @type {number} */ code) => {
      const fields = finish();
      if (fields) this.add("end", { code: Number(process.exitCode ?? code), ...fields });
      this.flush();
    };
    process.on("exit", quietly(listener));
  }

  /**
   * Records footprints, if they are wanted.
   * @param {() => () => void} begin Returns what writes the traces.
   */
  learn(begin) {
    if (existsSync(join(SESSION, "learn"))) quietly(() => process.on("exit", quietly(begin())))();
  }
}

/**
 * Returns the message and the detail of whatever was thrown.
 * @param {any} error
 * @returns {{message: string, detail: string}}
 */
function describe(error) {
  if (typeof error?.message !== "string") {
    return { message: typeof error === "string" ? error : require("node:util").inspect(error), detail: "" };
  }
  // An error from another process may keep its type only in its stack.
  const name = error.name ?? /^\w*Error\b/.exec(error.stack)?.[0];
  const named = typeof name === "string" && !error.message.startsWith(name);
  const detail = [error.stack, error.diff, error.cause?.stack && `Caused by: ${error.cause.stack}`];
  return {
    message: named ? `${name}: ${error.message}` : error.message,
    detail: detail.filter((part) => typeof part === "string" && part).join("\n"),
  };
}

/**
 * Returns the members of a record that hold a test's errors.
 * @param {{message?: string, detail?: string}[]} errors
 * @returns {Record<string, unknown>}
 */
function firstAndOthers(errors) {
  return errors.length > 1 ? { ...errors[0], also: errors.slice(1) } : { ...errors[0] };
}

/**
 * Returns a regular expression that matches just these names.
 * @param {string[]} names
 * @returns {string}
 */
function anyOf(names) {
  return `^\\s*(?:${names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})$`;
}

/**
 * Returns a module's exports with some replaced. Jest's own cannot be assigned to.
 * @param {object} exports
 * @param {Record<string, unknown>} replaced
 * @returns {object}
 */
function replacing(exports, replaced) {
  const fields = Object.entries(replaced).map(([name, value]) => [name, { value }]);
  return Object.create(exports, Object.fromEntries(fields));
}

/**
 * Lets a function see, or replace, what each call of require returns.
 * @param {(request: string, exports: any, parent: string) => unknown} visit
 * @returns {() => void} Ends the watch.
 */
function watchRequire(visit) {
  const internals = /** @type {any} */ (Module);
  const load = internals._load;
  /**
   * @this {unknown}
   * @param {[string, NodeJS.Module | undefined]} args
   */
  function watched(...args) {
    const exports = load.apply(this, args);
    try {
      return visit(args[0], exports, args[1]?.filename ?? "") ?? exports;
    } catch {
      return exports;
    }
  }
  internals._load = watched;
  return () => {
    if (internals._load === watched) internals._load = load;
  };
}

module.exports = { Recorder, anyOf, describe, firstAndOthers, quietly, replacing, watchRequire };
