// Runs in each process that `node --test` starts for a file. A reporter would
// replace the user's, so this listens to the stream that feeds them all.

const { resolve } = require("node:path");
const { Readable } = require("node:stream");
const { Recorder, describe, quietly } = require("./record.cjs");

class NodeRun {
  /** @param {import("./record.cjs").Recorder} recorder */
  constructor(recorder) {
    this.recorder = recorder;
    // A helper may declare the tests, but they belong to the file that ran.
    this.file = process.env.NODE_TEST_CONTEXT ? resolve(process.argv[1]) : undefined;
    /** @type {string[]} */
    this.titles = [];
    this.heard = false;
    this.ended = false;
  }

  /**
   * @param {string} event
   * @param {any} data
   */
  hear(event, data) {
    this.heard = true;
    if (event === "test:start") {
      this.titles[data.nesting] = data.name;
    } else if (event === "test:pass" || event === "test:fail") {
      this.add(data, event === "test:fail" && !data.todo);
    } else if (event === "test:plan" && data.nesting === 0) {
      this.ended = true;
    } else if (event === "test:diagnostic" && /^Error: .*after the test ended/s.test(data.message)) {
      this.recorder.add("problem", { scope: this.file, message: data.message });
    }
  }

  /**
   * @param {any} test
   * @param {boolean} failed
   */
  add(test, failed) {
    const { error, type, duration_ms: ms } = test.details;
    const file = this.file ?? test.file;
    const failure = failed ? describe(error?.cause ?? error) : undefined;
    if (type === "suite") {
      if (failed && error?.failureType !== "subtestsFailed") this.recorder.add("problem", { scope: file, ...failure });
    } else if (test.skip !== "test name does not match pattern") {
      this.recorder.add("case", {
        file,
        name: [...this.titles.slice(0, test.nesting), test.name].join(" > "),
        line: test.file === file ? test.line : undefined,
        status: failed ? "failed" : test.skip || test.todo ? "skipped" : "passed",
        ms,
        ...failure,
      });
    }
  }

  /** @returns {Record<string, unknown> | undefined} */
  finish() {
    // A file without tests passes or fails by its exit code.
    if (this.heard && !this.ended) return undefined;
    const filtered = process.execArgv.some((arg) => /^--test-(name-pattern|skip-pattern|only)/.test(arg));
    return { filtered, done: this.file ? [this.file] : [] };
  }
}

/** @param {string} loader */
exports.attach = (loader) => {
  const recorder = new Recorder("node", loader);
  const run = new NodeRun(recorder);
  recorder.start();
  recorder.atExit(() => run.finish());
  // Some versions give no plan in time if a filter leaves no test.
  process.once("beforeExit", () => {
    run.ended = true;
  });
  const uncaught = (/** @type {unknown} */ error) => {
    // Once there are tests, node:test gives such an error to one of them.
    if (!run.heard) recorder.add("problem", { scope: run.file, ...describe(error) });
  };
  process.on("uncaughtExceptionMonitor", quietly(uncaught));

  const hear = quietly((/** @type {string} */ event, /** @type {unknown} */ data) => run.hear(event, data));
  const prototype = /** @type {any} */ (Readable.prototype);
  const { emit } = prototype;
  prototype.emit = function (/** @type {any} */ event, /** @type {unknown[]} */ ...args) {
    if (typeof event === "string" && event.startsWith("test:") && this.constructor.name === "TestsStream") {
      delete prototype.emit;
      for (const name of ["test:start", "test:pass", "test:fail", "test:plan", "test:diagnostic"]) {
        this.on(name, (/** @type {unknown} */ data) => hear(name, data));
      }
      run.heard = true;
    }
    return emit.call(this, event, ...args);
  };
};
