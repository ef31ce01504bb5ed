// Says whose code a file is: the project's, a library's or the runner's.

const { readFileSync } = require("node:fs");
const { dirname, join, sep } = require("node:path");
const { fileURLToPath } = require("node:url");

const SESSION = dirname(dirname(__dirname));
const ROOT = readFileSync(join(SESSION, "learn"), "utf8");

// The runners, and what they use while a test runs. One that is missing here
// counts as a library, which only makes more work shared.
const RUNNER = new RegExp(
  `[\\\\/]node_modules[\\\\/](?:${[
    "@?vitest|vite-node|vite.dist.node.module-runner.js|tiny(?:pool|spy|rainbow)|chai|loupe|pathe|pathval",
    "deep-eql|type-detect|check-error|get-func-name|assertion-error|expect-type|diff-sequences|picocolors",
    "@?jest|jest-(?:circus|config|diff|each|haste-map|jasmine2|matcher-utils|message-util|mock|resolve|runner)",
    "jest-(?:runtime|snapshot|util|get-type|regex-util|worker|environment-node)|expect|pretty-format|@sinonjs",
    "source-map-support|stack-utils|is-generator-fn|co|dedent|p-limit|yocto-queue|natural-compare|winnow",
    "chalk|ansi-(?:regex|styles)|strip-ansi|supports-color|slash|escape-string-regexp|react-is(?:-\\d+)?",
  ].join("|")})(?:[\\\\/]|$)`,
);

/**
 * Returns the file that a script's address names, or else the address.
 * @param {string} url
 * @returns {string}
 */
function fileOf(url) {
  const plain = url.replace(/^mock:/, "").replace(/\?.*/, "");
  try {
    return plain.startsWith("file:") ? fileURLToPath(plain) : plain.replaceAll("/", sep);
  } catch {
    return plain;
  }
}

/** @param {string} file */
const isOwn = (file) =>
  (file === ROOT || file.startsWith(ROOT + sep)) &&
  !file.includes(`${sep}node_modules`, ROOT.length) &&
  !file.startsWith(SESSION);

/** @param {string} file */
const isRunner = (file) => RUNNER.test(file);

/** @param {string} file */
const isPlatform = (file) => file.startsWith("node:") || file.startsWith(SESSION);

module.exports = { ROOT, SESSION, fileOf, isOwn, isPlatform, isRunner };
