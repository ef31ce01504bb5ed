// Runs in every Node process, and records only in that of a test runner.

/** @type {[RegExp, string][]} */
const RUNNERS = [
  [/\/(jest|jest-cli)\/bin\/jest\.js$|\/react-scripts\/scripts\/test\.js$/, "jest"],
  [/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/, "vitest"],
  [/\/mocha\/(bin\/_?mocha(\.js)?|lib\/cli\/cli\.js)$/, "mocha"],
  [/\/(playwright|@playwright\/test)\/cli\.js$/, "playwright"],
];

/** @param {string} loader The file that NODE_OPTIONS names. */
module.exports = (loader) => {
  const isolated = !process.execArgv.some((arg) => /test-isolation=none$/.test(arg));
  if (process.execArgv.includes("--test") && isolated) return;
  const context = process.env.NODE_TEST_CONTEXT;
  if (context || !isolated) return require("./nodetest.cjs").attach(loader);

  const main = require("node:fs").realpathSync(process.argv[1]);
  const runner = RUNNERS.find(([pattern]) => pattern.test(main.replace(/\\/g, "/")));
  require(`./${runner?.[1] ?? "spawn"}.cjs`).attach(loader, main);
};
