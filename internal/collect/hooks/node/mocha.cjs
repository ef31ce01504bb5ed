// Mocha has one reporter, which is the user's, so this listens to its runner.

const { Recorder, describe, quietly, watchRequire } = require("./record.cjs");

/**
 * @param {any} test
 * @returns {string}
 */
const nameOf = (test) => test.titlePath().join(" > ");

/**
 * Removes the tests that the plan leaves out. Where more tests have a name than
 * the plan knows of, all of them stay.
 * @param {any} root
 * @param {Record<string, string[]>} leave
 */
function prune(root, leave) {
  /** @type {Map<string, number>} */
  const unknown = new Map();
  const count = (/** @type {string} */ key, /** @type {number} */ n) => unknown.set(key, (unknown.get(key) ?? 0) + n);
  const keyOf = (/** @type {any} */ test) => `${test.file}\n${nameOf(test)}`;
  root.eachTest((/** @type {any} */ test) => count(keyOf(test), 1));
  for (const [file, names] of Object.entries(leave)) for (const name of names) count(`${file}\n${name}`, -1);
  const stays = (/** @type {any} */ test) => (unknown.get(keyOf(test)) ?? 0) > 0;
  const visit = (/** @type {any} */ suite) => {
    suite.tests = suite.tests.filter(stays);
    suite.suites.forEach(visit);
  };
  visit(root);
}

class MochaRun {
  /** @param {import("./record.cjs").Recorder} recorder */
  constructor(recorder) {
    this.recorder = recorder;
    /** @type {Record<string, any>[]} */
    this.cases = [];
    /** @type {Map<string, Record<string, any>>} The last case of each name. */
    this.last = new Map();
    /** @type {Map<string, object>} The first failure of each test that Mocha retries. */
    this.retried = new Map();
    this.written = 0;
    this.ended = false;
    this.stopped = false;
    this.filtered = false;
  }

  /** @param {any} mocha */
  prepare(mocha) {
    const { plan } = this.recorder;
    const { options } = mocha;
    this.filtered = Boolean(options.grep || mocha.suite.hasOnly?.());
    if (plan) {
      options.failZero = false;
      if (options.parallel)
        mocha.files = mocha.files.filter((/** @type {string} */ file) => !plan.done?.includes(file));
      else prune(mocha.suite, plan.leave ?? {});
    }
  }

  /**
   * @param {any} runner
   * @param {any} options
   */
  listen(runner, options) {
    const on = (/** @type {string} */ event, /** @type {(...args: any[]) => unknown} */ listener) =>
      runner.on(event, quietly(listener));
    on("pass", (test) => this.add(test, { status: "passed" }));
    on("pending", (test) => this.add(test, { status: "skipped" }));
    on("retry", (test, error) => {
      if (!this.retried.has(nameOf(test))) this.retried.set(nameOf(test), describe(error));
    });
    on("fail", (failed, error) => {
      // After a hook fails, Mocha passes over the rest of its suite.
      this.stopped ||= Boolean(options.bail) || failed.type !== "test";
      this.fail(failed, error);
    });
    on("end", () => {
      this.ended = true;
      // From here on Mocha throws any error again, and Node dies with no exit event.
      this.write();
      const crashed = (/** @type {unknown} */ error) => {
        this.recorder.add("problem", describe(error));
        this.recorder.flush();
      };
      process.once("uncaughtExceptionMonitor", quietly(crashed));
    });
  }

  /**
   * @param {any} test
   * @param {Record<string, unknown>} fields
   */
  add(test, fields) {
    const name = nameOf(test);
    const retries = Math.max(test.currentRetry?.() ?? 0, 0);
    const result = {
      file: test.file,
      name,
      ms: test.duration,
      retries,
      ...(retries && this.retried.get(name)),
      ...fields,
    };
    this.cases.push(result);
    this.last.set(`${test.file}\n${name}`, { result, test });
  }

  /**
   * @param {any} failed A test, a hook, or a stand-in for an uncaught error.
   * @param {unknown} error
   */
  fail(failed, error) {
    const test = failed.type === "hook" ? failed.ctx?.currentTest : failed;
    if (test?.type !== "test" || this.ended) {
      this.recorder.add("problem", { scope: failed.file, ...describe(error) });
      return;
    }
    // A hook or a late error may fail a test that has already ended.
    const earlier = this.last.get(`${test.file}\n${nameOf(test)}`);
    const fields = { status: "failed", ...describe(error) };
    if (!earlier || earlier.test !== test) this.add(test, fields);
    else if (earlier.result.status !== "failed") Object.assign(earlier.result, fields);
    else earlier.result.also = [...(earlier.result.also ?? []), describe(error)];
  }

  write() {
    for (const result of this.cases.slice(this.written)) this.recorder.add("case", result);
    this.written = this.cases.length;
    this.recorder.flush();
  }

  /** @returns {Record<string, unknown> | undefined} */
  finish() {
    this.write();
    if (!this.ended) return undefined;
    const { stopped, filtered } = this;
    // Mocha sets its exit code in a later listener.
    const code = this.cases.some((result) => result.status === "failed") ? 1 : 0;
    return { code, stopped, filtered, done: stopped ? [] : [...new Set(this.cases.map((result) => result.file))] };
  }
}

/**
 * @param {string} loader
 * @param {any} Mocha
 */
function patch(loader, Mocha) {
  const recorder = new Recorder("mocha", loader);
  const { run, loadFilesAsync } = Mocha.prototype;
  Mocha.prototype.loadFilesAsync = function (/** @type {unknown[]} */ ...args) {
    Mocha.prototype.loadFilesAsync = loadFilesAsync;
    const loading = loadFilesAsync.apply(this, args);
    const failed = (/** @type {unknown} */ error) => {
      recorder.start();
      recorder.add("problem", describe(error));
      recorder.add("end", { code: 1, stopped: true });
      recorder.flush();
    };
    loading.catch(quietly(failed));
    return loading;
  };
  Mocha.prototype.run = function (/** @type {unknown[]} */ ...args) {
    // Tests may run a Mocha of their own.
    Mocha.prototype.run = run;
    if (this.options.dryRun || this.options.watch) return run.apply(this, args);
    const results = new MochaRun(recorder);
    quietly(() => results.prepare(this))();
    const runner = run.apply(this, args);
    quietly(() => {
      recorder.start();
      recorder.atExit(() => results.finish());
      results.listen(runner, this.options);
    })();
    return runner;
  };
}

/** @param {string} loader */
exports.attach = (loader) => {
  /** @type {any} */
  let Mocha;
  // The program may only start another with flags for Node, so this waits for the
  // step at which Mocha begins to load the project's code.
  const stop = watchRequire((request, exports, parent) => {
    if (!/mocha[\\/]lib[\\/]cli[\\/]run\.c?js$/.test(parent)) return;
    if (/^\.\.\/mocha(\.c?js)?$/.test(request)) Mocha = exports;
    if (!request.startsWith("./run-helpers")) return;
    const { handleRequires } = exports;
    exports.handleRequires = (/** @type {unknown[]} */ ...args) => {
      stop();
      quietly(patch)(loader, Mocha);
      return handleRequires(...args);
    };
  });
};
