// Runs in a Node process that is no runner, such as npm or cross-env, and keeps
// the hook for a program that it starts with NODE_OPTIONS set anew.

const { ChildProcess } = require("node:child_process");
const { existsSync } = require("node:fs");
const { delimiter, dirname, join } = require("node:path");

// restore.go writes this folder.
const STAND_INS = join(dirname(__dirname), "node-bin");

/**
 * @param {{args: string[], envPairs: string[]}} options
 * @param {string} flag
 */
function restore({ args, envPairs }, flag) {
  if (!envPairs.includes(`WINNOW_COLLECT=${process.env.WINNOW_COLLECT}`)) return;
  const wanted = args.some((arg) => arg.includes("NODE_OPTIONS=")) || existsSync(join(STAND_INS, ".wanted"));
  envPairs.forEach((pair, i) => {
    if (/^NODE_OPTIONS=./.test(pair) && !pair.includes(flag)) envPairs[i] = `${pair} ${flag}`;
    // Yarn and version managers put a node of their own first.
    if (pair.startsWith("PATH=") && wanted && existsSync(join(STAND_INS, "node"))) {
      envPairs[i] = `PATH=${STAND_INS}${delimiter}${pair.slice("PATH=".length)}`;
    }
  });
}

/** @param {string} loader */
exports.attach = (loader) => {
  const prototype = /** @type {any} */ (ChildProcess.prototype);
  const { spawn } = prototype;
  prototype.spawn = function (/** @type {any} */ options) {
    try {
      restore(options, `--require "${loader.replace(/["\\]/g, "\\$&")}"`);
    } catch {
      // The program starts all the same.
    }
    return spawn.call(this, options);
  };
};
