// Playwright adds the reporter that PW_TEST_REPORTER names to the user's.

const { Recorder, firstAndOthers, quietly } = require("./record.cjs");

/** @type {import("./record.cjs").Recorder} */
let recorder;

/** @type {Record<string, string>} */
const STATUSES = { expected: "passed", flaky: "passed", unexpected: "failed", skipped: "skipped" };

/**
 * @param {any} error
 * @returns {{message?: string, detail?: string}}
 */
const describe = (error) => ({ message: error?.message ?? error?.value, detail: error?.stack });

class Reporter {
  constructor() {
    delete process.env.PW_TEST_REPORTER;
    /** @type {any} */
    this.suite = undefined;
    this.onError = quietly((/** @type {any} */ error) => {
      // Playwright also tells of --max-failures in an error.
      if (/Testing stopped early/.test(error.message)) return;
      recorder.add("problem", { scope: error.location?.file, ...describe(error) });
    });
    this.onEnd = quietly((/** @type {any} */ result) => this.finish(result.status));
    quietly(() => recorder.start({ unfilterable: true }))();
  }

  /** @returns {boolean} */
  printsToStdio() {
    return false;
  }

  /**
   * @param {unknown} _config
   * @param {unknown} suite
   */
  onBegin(_config, suite) {
    this.suite = suite;
  }

  /** @param {string} status */
  finish(status) {
    let stopped = false;
    for (const test of this.suite?.allTests() ?? []) {
      const last = test.results.at(-1);
      if (test.outcome() === "skipped" && test.expectedStatus !== "skipped") {
        stopped = true;
        continue;
      }
      const [, variant, , ...titles] = test.titlePath();
      const failure = test.outcome() === "flaky" ? test.results[0] : last;
      recorder.add("case", {
        file: test.location.file,
        line: test.location.line,
        name: titles.filter(Boolean).join(" > "),
        variant,
        status: STATUSES[test.outcome()],
        ms: last?.duration,
        retries: last?.retry,
        ...(test.outcome() !== "expected" && firstAndOthers((failure?.errors ?? []).map(describe))),
      });
    }
    // Projects and tags narrow a run in too many ways to call any file whole.
    const filtered = process.argv.some((arg) => /^(-g|-G|--grep|--last-failed)|:\d+$/.test(arg));
    recorder.add("end", { code: status === "passed" ? 0 : 1, stopped, filtered });
    recorder.flush();
  }
}

/** @param {string} loader */
function attach(loader) {
  const { argv, env } = process;
  if (argv[2] !== "test" || env.PW_TEST_REPORTER || argv.some((arg) => /^--(list|ui)/.test(arg))) return;
  recorder = new Recorder("playwright", loader);
  env.PW_TEST_REPORTER = __filename;
}

// Playwright takes this module for the reporter's class.
module.exports = Object.assign(Reporter, { attach });
