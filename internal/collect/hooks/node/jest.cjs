// Jest takes reporters only in place of the user's, so this listens to the
// functions that its core calls instead.

const { Recorder, anyOf, describe, firstAndOthers, quietly, replacing, watchRequire } = require("./record.cjs");

/** @type {Record<string, string>} */
const STATUSES = { passed: "passed", failed: "failed" };

/**
 * Splits Jest's text of an error where the stack begins.
 * @param {string[]} texts
 * @returns {Record<string, unknown>}
 */
function describeTexts(texts) {
  return firstAndOthers(texts.map((text) => ({ message: text.split(/\n\s+at /)[0].trim(), detail: text })));
}

class JestRun {
  /** @param {import("./record.cjs").Recorder} recorder */
  constructor(recorder) {
    this.recorder = recorder;
    /** @type {any} */
    this.config = undefined;
    /** @type {any} */
    this.totals = undefined;
    /** @type {string[]} */
    this.done = [];
  }

  /**
   * @param {any} configs What readConfigs returned.
   * @returns {any}
   */
  configure(configs) {
    const { plan } = this.recorder;
    const config = configs.globalConfig;
    if (config.watch || config.watchAll || config.listTests || config.collectTests) return configs;
    this.config = config;
    if (!plan) return configs;
    // Part of the tests would miss any threshold, and replace the report.
    this.config = { ...config, collectCoverage: false, passWithNoTests: true };
    if (plan.only) this.config.testNamePattern = anyOf(plan.only);
    return { ...configs, globalConfig: Object.freeze(this.config) };
  }

  /** @param {any} totals Jest adds each file's results to these. */
  begin(totals) {
    if (!this.config || this.totals) return;
    this.totals = totals;
    this.recorder.start();
  }

  /** @param {any} result One file's. */
  addFile(result) {
    if (!this.totals) return;
    const file = result.testFilePath;
    const pattern = this.config.testNamePattern && new RegExp(this.config.testNamePattern, "i");
    for (const test of result.testResults) {
      const status = STATUSES[test.status] ?? "skipped";
      if (status === "skipped" && pattern && !pattern.test(test.fullName)) continue;
      this.recorder.add("case", {
        id: test.fullName,
        file,
        name: [...test.ancestorTitles, test.title].join(" > "),
        variant: result.displayName?.name,
        line: test.location?.line,
        status,
        ms: test.duration,
        retries: Math.max((test.invocations ?? 1) - 1, 0),
        ...describeTexts(status === "failed" ? test.failureMessages : (test.retryReasons ?? [])),
      });
    }
    if (result.testExecError) {
      const { message, detail } = describe(result.testExecError);
      this.recorder.add("problem", { scope: file, message, detail: result.failureMessage || detail });
    }
    this.done.push(file);
    this.recorder.flush();
  }

  /** @returns {Record<string, unknown> | undefined} */
  finish() {
    if (!this.totals) return undefined;
    const { bail, testNamePattern } = this.config;
    const stopped = this.done.length < this.totals.numTotalTestSuites;
    const bailed = bail > 0 && this.totals.numFailedTests >= bail;
    if (stopped && !bailed) return undefined;
    // One file may run in several projects.
    return { stopped, filtered: Boolean(testNamePattern), done: stopped && this.hasProjects() ? [] : this.done };
  }

  /** @returns {boolean} */
  hasProjects() {
    return this.config.projects?.length > 1;
  }
}

/**
 * @param {any} SearchSource
 * @param {string[]} files
 */
function leaveOutFiles(SearchSource, files) {
  const done = new Set(files);
  const { getTestPaths } = SearchSource.prototype;
  SearchSource.prototype.getTestPaths = async function (/** @type {unknown[]} */ ...args) {
    const found = await getTestPaths.apply(this, args);
    return { ...found, tests: found.tests.filter((/** @type {any} */ test) => !done.has(test.path)) };
  };
}

/** @param {string} loader */
exports.attach = (loader) => {
  const recorder = new Recorder("jest", loader);
  const run = new JestRun(recorder);
  recorder.atExit(() => run.finish());
  recorder.learn(() => require("./learn/jest.cjs").learn(run.done));
  /** @type {WeakSet<object>} */
  const patched = new WeakSet();
  const first = (/** @type {object} */ exports) => !patched.has(exports) && patched.add(exports);

  watchRequire((request, exports, parent) => {
    if (request === "@jest/core" && recorder.plan?.done && first(exports)) {
      leaveOutFiles(exports.SearchSource, recorder.plan.done);
    }
    if (!/[\\/]@jest[\\/]core[\\/]/.test(parent)) return undefined;
    if (request === "jest-config") {
      const readConfigs = async (/** @type {unknown[]} */ ...args) => run.configure(await exports.readConfigs(...args));
      return replacing(exports, { readConfigs });
    }
    if (request === "@jest/test-result") {
      const addResult = (/** @type {unknown} */ totals, /** @type {unknown} */ result) => {
        quietly(() => run.addFile(result))();
        return exports.addResult(totals, result);
      };
      const makeEmptyAggregatedTestResult = () => {
        const totals = exports.makeEmptyAggregatedTestResult();
        quietly(() => run.begin(totals))();
        return totals;
      };
      return replacing(exports, { addResult, makeEmptyAggregatedTestResult });
    }
    if (request === "@jest/reporters" && first(exports)) {
      // The coverage reporter tells of a missed threshold this way.
      const { prototype } = exports.BaseReporter;
      const setError = prototype._setError;
      prototype._setError = function (/** @type {Error} */ error) {
        quietly(() => recorder.add("problem", { message: error.message }))();
        return setError.call(this, error);
      };
    }
    return undefined;
  });
};
