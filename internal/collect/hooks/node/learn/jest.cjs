// Records footprints from the events of jest-circus. Jest's settings stay as they
// are, since they are part of the key of its cache of compiled files.

const { writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { replacing, watchRequire } = require("../record.cjs");
const { Run, writePart, writePartsTo } = require("./parts.cjs");
const { fileOf, isOwn } = require("./project.cjs");

const FROM_RUNNER = /[\\/]jest-runner[\\/]build[\\/]/;

/**
 * @param {any} block
 * @param {any[]} blocks Those around it.
 * @returns {{entry: any, blocks: any[]}[]} It, and all below it.
 */
function entriesOf(block, blocks = []) {
  const children = block.children ?? [];
  return [
    { entry: block, blocks },
    ...children.flatMap((/** @type {any} */ child) => entriesOf(child, [...blocks, block])),
  ];
}

/** @type {(block: any, types: RegExp) => boolean} */
const hasHooks = (block, types) => block.hooks.some((/** @type {any} */ hook) => types.test(hook.type));

/** @type {(block: any) => number} */
const countEachHooks = (block) =>
  block
    ? block.hooks.filter((/** @type {any} */ hook) => hook.type === "beforeEach").length + countEachHooks(block.parent)
    : 0;

/**
 * @param {any} runtime
 * @returns {unknown[]}
 */
function exportsOf(runtime) {
  const modules = [...(runtime._moduleRegistry ?? runtime.registries.moduleRegistry)];
  return modules.filter(([file]) => isOwn(fileOf(file))).map(([, module]) => module.exports);
}

/**
 * Records one test file.
 * @param {any} runtime
 * @param {any} environment
 * @param {string} file
 */
function follow(runtime, environment, file) {
  const { Recording } = require("./recording.cjs");
  const recording = new Recording(file, environment.global, true);
  const started = new Set();
  /** @type {any} */
  let state;
  /** @param {object} test */
  const enterOnce = (test) => {
    if (!started.has(test)) recording.enter(test);
    started.add(test);
  };
  /** @type {Record<string, (event: any) => void>} */
  const listeners = {
    run_start() {
      const entries = entriesOf(state.rootDescribeBlock).flatMap(({ entry }) => entry.hooks ?? [entry]);
      recording.loaded(
        () => entries.map(({ fn }) => fn),
        () => exportsOf(runtime),
      );
    },
    run_describe_start: ({ describeBlock }) => recording.enter(describeBlock, !hasHooks(describeBlock, /All/)),
    run_describe_finish: ({ describeBlock }) =>
      recording.leaveTo(describeBlock.parent, !hasHooks(describeBlock, /All/)),
    // It is not yet known whether the test is skipped.
    test_start: ({ test }) => recording.enter(test, true),
    hook_start: ({ hook }) => hook.type === "beforeEach" && enterOnce(state.currentlyRunningTest),
    test_fn_start({ test }) {
      enterOnce(test);
      // Jest adds a hook of its own.
      recording.enterBody(test, countEachHooks(test.parent) > 1);
    },
    test_done: ({ test }) => recording.leaveTo(test.parent),
    test_skip: ({ test }) => recording.leaveTo(test.parent, true),
    test_todo: ({ test }) => recording.leaveTo(test.parent, true),
  };
  const { handleTestEvent } = environment;
  environment.handleTestEvent = (/** @type {any} */ event, /** @type {unknown} */ current) => {
    state = current;
    recording.guard(() => listeners[event.name]?.(event));
    return handleTestEvent?.call(environment, event, current);
  };

  const cases = () =>
    entriesOf(state.rootDescribeBlock)
      .filter(({ entry }) => entry.type === "test")
      .map(({ entry, blocks }) => ({
        test: entry,
        suites: blocks,
        name: [...blocks.slice(1), entry].map(({ name }) => name).join(" > "),
        passed:
          started.has(entry) &&
          entry.status === "done" &&
          entry.invocations === 1 &&
          !entry.errors.length &&
          !entry.failing,
        // Jest 27 does not mark them.
        concurrent: entry.concurrent ?? /\.concurrent\b/.test(require("node:fs").readFileSync(file, "utf8")),
      }));
  const { teardown } = runtime;
  runtime.teardown = () => {
    runtime.teardown = teardown;
    // The environment, the transformers and all that they require are outside the sandbox.
    const unseen = Object.keys(require.cache).filter(isOwn);
    recording.finish(() => ({ cases: state ? cases() : [], shuffled: Boolean(state?.randomize), unseen }));
    return runtime.teardown();
  };
}

/**
 * Returns why a project cannot be recorded, if it cannot.
 * @param {any} config
 * @param {any} coverage
 * @returns {string | undefined}
 */
function obstacle(config, coverage) {
  if ((coverage?.collectCoverage && coverage.coverageProvider === "v8") || process.env.NODE_V8_COVERAGE) {
    return "while V8 measures coverage; run it with --coverage=false, or with --coverageProvider=babel";
  }
  if (!config.testRunner.includes("jest-circus")) return "with this `testRunner`; use jest-circus";
  // The recorder holds on to the environment.
  return config.detectLeaks ? "with --detectLeaks; run it without" : undefined;
}

/**
 * Records the test files that this process runs.
 * @param {string} folder
 */
exports.watch = (folder) => {
  writePartsTo(folder);
  watchRequire((request, exports, parent) => {
    if (request !== "jest-runtime" || !FROM_RUNNER.test(parent)) return undefined;
    class Runtime extends (exports.default ?? exports) {
      /** @param {any[]} args */
      constructor(...args) {
        super(...args);
        const [config, environment, , , , coverage, file] = args;
        const why = obstacle(config, coverage);
        if (why) writePart({ warnings: [`jest recorded no footprints ${why}`] });
        else follow(this, environment, file);
      }
    }
    return replacing(exports, { default: Runtime, __esModule: true });
  });
};

/**
 * Runs in the main process, before Jest is loaded.
 * @param {string[]} ran Gets each test file that ends.
 * @returns {() => void} Writes the traces.
 */
exports.learn = (ran) => {
  const run = new Run("jest");
  exports.watch(run.folder);
  watchRequire((request, exports, parent) => {
    if (request !== "jest-worker" || !FROM_RUNNER.test(parent)) return undefined;
    class Worker extends exports.Worker {
      /**
       * @param {string} path
       * @param {unknown} options
       */
      constructor(path, options) {
        const [self, folder, worker] = [__filename, run.folder, path].map((text) => JSON.stringify(text));
        const entry = join(run.folder, "worker.cjs");
        try {
          writeFileSync(entry, `require(${self}).watch(${folder});\nmodule.exports = require(${worker});\n`);
          path = entry;
        } catch (error) {
          run.refuse(`in its workers (${error}); check that TMPDIR has room`);
        }
        super(path, options);
      }
    }
    return replacing(exports, { Worker });
  });
  return () => run.finish(ran);
};
