// Vitest takes reporters only in place of the user's, so this finds its main
// object and reads the results from that.

const { existsSync, readdirSync } = require("node:fs");
const { basename, dirname, join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { Recorder, anyOf, describe, firstAndOthers, quietly } = require("./record.cjs");

/** @type {Record<string, string>} */
const STATUSES = { pass: "passed", fail: "failed" };

/**
 * Newer versions join the titles of a name with " > ".
 * @param {string[]} ids
 * @returns {string}
 */
const anyName = (ids) => anyOf(ids).replace(/ /g, "(?: | > )");

class VitestRun {
  /**
   * @param {import("./record.cjs").Recorder} recorder
   * @param {any} vitest
   */
  constructor(recorder, vitest) {
    this.recorder = recorder;
    this.vitest = vitest;
    this.ended = false;
    this.unrun = 0;
  }

  begin() {
    const { recorder, vitest } = this;
    // Vitest checks its thresholds only once no test fails.
    recorder.start({ measured: vitest.config.coverage?.enabled });
    recorder.atExit(() => this.finish());
    if (recorder.plan) this.follow(recorder.plan);

    const { report } = vitest;
    vitest.report = (/** @type {string} */ event, /** @type {unknown[]} */ ...args) => {
      this.ended ||= event === "onFinished" || event === "onTestRunEnd";
      return report.call(vitest, event, ...args);
    };
  }

  /** @param {import("./record.cjs").Plan} plan */
  follow(plan) {
    const { vitest } = this;
    const excused = Object.values(plan.excused ?? {}).flat();
    vitest.config.passWithNoTests = true;
    if (plan.only) {
      vitest.configOverride.testNamePattern = new RegExp(anyName(plan.only));
    } else if (excused.length) {
      this.given = this.pattern();
      const also = this.given ? `[^]*?(?:${this.given.source})` : "";
      vitest.configOverride.testNamePattern = new RegExp(`^(?!${anyName(excused)})${also}`, this.given?.flags);
    }
    const done = new Set(plan.done);
    const { runFiles } = vitest;
    vitest.runFiles = (/** @type {any[]} */ files, /** @type {unknown[]} */ ...rest) => {
      const left = files.filter((file) => !done.has(file.moduleId ?? file[1]));
      return runFiles.call(vitest, left, ...rest);
    };
  }

  /** @returns {RegExp | undefined} */
  pattern() {
    return this.vitest.configOverride?.testNamePattern ?? this.vitest.config.testNamePattern;
  }

  /**
   * @param {any} file
   * @param {any} suite
   * @param {string[]} titles
   */
  addSuite(file, suite, titles) {
    for (const error of suite.result?.errors ?? []) {
      this.recorder.add("problem", { scope: file.filepath, ...describe(error) });
    }
    for (const task of suite.tasks) {
      if (task.type === "suite") this.addSuite(file, task, [...titles, task.name]);
      else this.addTest(file, task, [...titles, task.name]);
    }
  }

  /**
   * @param {any} file
   * @param {any} test
   * @param {string[]} titles
   */
  addTest(file, test, titles) {
    const id = titles.join(" ");
    const { result } = test;
    const status = STATUSES[result?.state] ?? "skipped";
    if (status === "skipped") {
      const { excused } = this.recorder.plan ?? {};
      // A pattern holds for all files, and may have caught another's test.
      if (excused && !excused[file.filepath]?.includes(id) && Object.values(excused).some((ids) => ids.includes(id))) {
        this.recorder.add("problem", {
          scope: file.filepath,
          message: `"${id}" did not run: a failed test has its name`,
        });
      }
      const pattern = this.pattern();
      if (pattern && !pattern.test(id) && !pattern.test(titles.join(" > "))) return;
      // A test that was cancelled looks like one that its author skips.
      if (this.bailed || result?.state === "run" || (!result && test.mode === "run")) {
        this.unrun++;
        return;
      }
    }
    const errors = (result?.errors ?? []).map(describe);
    this.recorder.add("case", {
      id,
      file: file.filepath,
      name: titles.join(" > "),
      variant: this.vitest.projects?.length > 1 ? file.projectName : undefined,
      line: test.location?.line,
      status,
      ms: result?.duration,
      retries: result?.retryCount,
      ...firstAndOthers(errors),
    });
  }

  /** @returns {Record<string, unknown> | undefined} */
  finish() {
    const { state, config } = this.vitest;
    const files = state.getFiles();
    this.bailed = config.bail > 0 && files.some((/** @type {any} */ file) => file.result?.state === "fail");
    const done = new Set(files.map((/** @type {any} */ file) => file.filepath));
    for (const file of files) {
      const before = this.unrun;
      this.addSuite(file, file, []);
      if (this.unrun > before || !file.tasks.length) done.delete(file.filepath);
    }
    for (const error of state.getUnhandledErrors()) {
      if (!config.dangerouslyIgnoreUnhandledErrors) {
        this.recorder.add("problem", { scope: error?.VITEST_TEST_PATH, ...describe(error) });
      }
    }
    if (!this.ended) return undefined;
    const stopped = Boolean(this.bailed || this.unrun > 0);
    return { stopped, filtered: Boolean(this.pattern()), done: [...done] };
  }
}

/**
 * Calls a function before each call of a class's method, if it has that.
 * @param {any} type
 * @param {string} method
 * @param {(self: any, first: any) => void} action
 * @returns {boolean}
 */
function before(type, method, action) {
  const original = type?.prototype?.[method];
  if (typeof original !== "function") return false;
  type.prototype[method] = function (/** @type {unknown[]} */ ...args) {
    quietly(action)(this, args[0]);
    return original.apply(this, args);
  };
  return true;
}

/**
 * Loads modules that Vitest is about to load, well before it has read its settings.
 * @param {string} dist
 * @param {(vitest: any) => void} found
 */
async function findVitest(dist, found) {
  const load = async (/** @type {string} */ file) => Object.values(await import(pathToFileURL(file).href));
  const chunks = join(dist, "chunks");
  for (const name of existsSync(chunks) ? readdirSync(chunks) : []) {
    if (!name.startsWith("cli-api.")) continue;
    const type = (await load(join(chunks, name))).find((value) => value?.prototype?.runFiles);
    if (before(type, "start", found)) return;
  }
  // Older versions show the object only to reporters.
  for (const type of await load(join(dist, "reporters.js"))) before(type, "onInit", (_, vitest) => found(vitest));
}

/**
 * @param {string} loader
 * @param {string} main
 */
exports.attach = (loader, main) => {
  if (["bench", "list", "init"].includes(process.argv[2])) return;
  const recorder = new Recorder("vitest", loader);
  const dist = basename(dirname(main)) === "dist" ? dirname(main) : join(dirname(main), "dist");
  let found = false;
  findVitest(dist, (vitest) => {
    if (found) return;
    found = true;
    new VitestRun(recorder, vitest).begin();
    recorder.learn(() => require("./learn/vitest.cjs").learn(vitest, dist));
  }).catch(() => {});
};
