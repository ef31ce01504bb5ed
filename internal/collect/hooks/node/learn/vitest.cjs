// Records footprints through a subclass of Vitest's test runner, which its
// settings may name. That changes no hook of the project and no stack trace.

const { mkdirSync, readFileSync, writeFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { Run, writePartsTo } = require("./parts.cjs");
const { fileOf, isOwn } = require("./project.cjs");

const ENVIRONMENTS = ["node", "jsdom", "happy-dom", "edge-runtime"];

/**
 * Returns why a project cannot be recorded, if it cannot.
 * @param {any} config
 * @param {any} coverage
 * @returns {string | undefined}
 */
function obstacle(config, coverage) {
  const { pool, poolOptions } = config;
  if (config.browser?.enabled) return "in browser mode; the graph decides for those tests";
  if (config.runner) return "with a custom `runner`; the graph decides for those tests";
  if (!/^(forks|threads|vmForks|vmThreads)$/.test(pool)) return "in a custom pool; run it with --pool=forks";
  if ((coverage?.enabled && coverage.provider !== "istanbul") || process.env.NODE_V8_COVERAGE) {
    return "while V8 measures coverage; run it with --coverage.enabled=false, or use the istanbul provider";
  }
  if (!pool.startsWith("vm") && (poolOptions?.[pool]?.isolate ?? config.isolate) === false) {
    return "since its test files share their modules; run it with --isolate";
  }
  return undefined;
}

/**
 * Writes the module that the workers load.
 * @param {string} dist Vitest's.
 * @param {string} folder
 * @returns {string}
 */
function writeRunner(dist, folder) {
  const quote = JSON.stringify;
  const url = (/** @type {string} */ file) => quote(pathToFileURL(file).href);
  const runners = join(dist, "runners.js");
  // Newer versions warn of that file, or lack it.
  const isOld = require("node:fs").existsSync(runners) && !readFileSync(runners, "utf8").includes("deprecated");
  // In node_modules, Vite leaves a file to Node.
  const dir = join(folder, "node_modules", "winnow");
  mkdirSync(dir, { recursive: true });
  writeFileSync(
    join(dir, "runner.mjs"),
    `import module from "node:module";
import { ${isOld ? "VitestTestRunner" : "TestRunner"} as Base } from ${url(isOld ? runners : join(dist, "index.js"))};
import * as tasks from ${url(createRequire(runners).resolve("@vitest/runner"))};
// A vm pool has a require of its own, which would load the recorder anew for each file.
const load = (process.getBuiltinModule?.("module") ?? module).createRequire(${quote(__filename)});
const recorder = (process[Symbol.for("winnow")] ??= load(${quote(__filename)}));
export default recorder.extend(Base, tasks, globalThis, ${quote(folder)});
`,
  );
  return join(dir, "runner.mjs").replaceAll("\\", "/");
}

/**
 * Runs in the main process, before any test.
 * @param {any} vitest
 * @param {string} dist
 * @returns {() => void} Writes the traces.
 */
exports.learn = (vitest, dist) => {
  const run = new Run("vitest");
  const runner = writeRunner(dist, run.folder);
  for (const { config } of vitest.projects) {
    const why = obstacle(config, vitest.config.coverage);
    if (why) run.refuse(why);
    else config.runner = runner;
  }
  const servers = [vitest, ...vitest.projects].map((holder) => holder.vite ?? holder.server);
  const configs = servers.flatMap((server) => server?.config.configFileDependencies ?? []);
  return () => {
    const files = vitest.state.getFiles().filter((/** @type {any} */ file) => !file.meta?.typecheck);
    run.finish(
      files.map((/** @type {any} */ file) => file.filepath),
      configs.map(fileOf),
    );
  };
};

/**
 * @param {any} suite
 * @param {any[]} suites Those around it.
 * @returns {{task: any, suites: any[]}[]} All below it.
 */
function tasksOf(suite, suites = []) {
  const path = [...suites, suite];
  return suite.tasks.flatMap((/** @type {any} */ task) => [
    { task, suites: path },
    ...(task.tasks ? tasksOf(task, path) : []),
  ]);
}

/**
 * @param {any} file
 * @returns {import("./recording.cjs").Case[]}
 */
function casesOf(file) {
  return tasksOf(file)
    .filter(({ task }) => !task.tasks)
    .map(({ task, suites }) => ({
      test: task,
      suites,
      name: [...suites.slice(1), task].map(({ name }) => name).join(" > "),
      passed: task.result?.state === "pass" && !task.result.retryCount && !task.fails,
      concurrent: [task, ...suites].some(({ concurrent }) => concurrent),
    }));
}

/**
 * @param {any} worker Vitest's state.
 * @returns {[string, any][]} The project's modules, by id.
 */
const modulesOf = (worker) =>
  [...(worker.moduleCache ?? worker.evaluatedModules.idToModuleMap)].filter(([id]) => isOwn(fileOf(id)));

/**
 * Runs in a worker.
 * @param {any} Base
 * @param {any} tasks The exports of @vitest/runner.
 * @param {any} global
 * @param {string} folder
 */
exports.extend = (Base, { getFn, getHooks, setFn }, global, folder) => {
  const { Recording } = require("./recording.cjs");
  const worker = global.__vitest_worker__;
  // A custom environment has loaded its own copies of the project's files.
  const unseen = ENVIRONMENTS.includes(worker.environment?.name) ? [] : require("./coverage.cjs").loadedFiles();
  writePartsTo(folder);
  /** @type {InstanceType<typeof Recording>} */
  let recording;
  /** @type {Map<unknown, object | undefined>} */
  let parents;

  // Where Vite inlines all packages, getHooks is of another copy and knows no suite.
  /** @type {(suite: any, kinds: RegExp) => boolean} */
  const hasHooks = (suite, kinds) =>
    !getHooks(suite) || Object.entries(getHooks(suite)).some(([kind, hooks]) => kinds.test(kind) && hooks.length > 0);

  /** @param {any} file */
  function prepare(file) {
    const all = [{ task: file, suites: [] }, ...tasksOf(file)];
    parents = new Map(all.map(({ task, suites }) => [task, suites.at(-1)]));
    const functionsOf = (/** @type {any} */ task) =>
      task.tasks ? Object.values(getHooks(task) ?? {}).flat() : [getFn(task)];
    recording.loaded(
      () => (getHooks(file) ? all.flatMap(({ task }) => functionsOf(task)) : undefined),
      () => modulesOf(worker).map(([, module]) => module.exports),
    );
    for (const { task, suites } of all) {
      const fn = !task.tasks && getFn(task);
      if (!fn) continue;
      setFn(task, () => {
        recording.enterBody(
          task,
          suites.some((suite) => hasHooks(suite, /(before|around)Each/)),
        );
        // Called so, it has no frame of this function in its stack.
        return Promise.resolve().then(fn);
      });
    }
  }

  return class extends Base {
    /** @param {string[]} paths */
    onBeforeCollect(paths) {
      recording = new Recording(paths[0], global, false);
      return super.onBeforeCollect?.(paths);
    }

    /** @param {any[]} files */
    onBeforeRunFiles(files) {
      recording.guard(() => prepare(files[0]));
      return super.onBeforeRunFiles?.(files);
    }

    /** @param {any} suite */
    onBeforeRunSuite(suite) {
      if (suite.mode === "run") recording.enter(suite, !hasHooks(suite, /All/));
      return super.onBeforeRunSuite?.(suite);
    }

    /** @param {any} test */
    onBeforeRunTask(test) {
      if (test.mode === "run") recording.enter(test);
      return super.onBeforeRunTask?.(test);
    }

    /** @param {any} test */
    onAfterRunTask(test) {
      recording.leaveTo(parents?.get(test));
      return super.onAfterRunTask?.(test);
    }

    /** @param {any} suite */
    onAfterRunSuite(suite) {
      recording.leaveTo(parents?.get(suite), !hasHooks(suite, /All/));
      return super.onAfterRunSuite?.(suite);
    }

    /** @param {any[]} files */
    onAfterRunFiles(files) {
      const shuffled = tasksOf(files[0]).some(({ task }) => task.shuffle) || Boolean(this.config.sequence?.shuffle);
      // With a query such as ?raw, a file is data.
      const queried = () => modulesOf(worker).flatMap(([id]) => (id.includes("?") ? fileOf(id) : []));
      recording.finish(() => ({ cases: casesOf(files[0]), shuffled, unseen: [...unseen, ...queried()] }));
      return super.onAfterRunFiles?.(files);
    }
  };
};
