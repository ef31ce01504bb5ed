// Each test file's recording is a part. The runner's main process makes traces of
// the parts when it exits, since only it knows what a global set-up has done.

const { mkdirSync, readFileSync, readdirSync, renameSync, writeFileSync } = require("node:fs");
const { randomUUID } = require("node:crypto");
const { join } = require("node:path");
const { SESSION } = require("./project.cjs");

const { parse, stringify } = JSON;

/**
 * Some of a trace, as trace.go gives it.
 * @typedef {object} Part
 * @property {string} [file] The test file.
 * @property {boolean} [evaluates] It ran code made from text, and all that it ran was seen.
 * @property {string[]} [files]
 * @property {[number, number][]} [places]
 * @property {{ran?: number[], read?: string[]}[]} [works]
 * @property {number[]} [shared]
 * @property {object[]} [tests]
 * @property {string[]} [warnings]
 */

/** Where this run's parts go. Several runs may share a session. */
let folder = "";

/** @param {string} path */
function writePartsTo(path) {
  folder = path;
}

/**
 * @param {string} dir
 * @param {object} value
 */
function write(dir, value) {
  const name = join(dir, randomUUID());
  try {
    writeFileSync(name, stringify(value));
    renameSync(name, `${name}.json`);
  } catch {
    // The tests then have no footprints.
  }
}

/** @param {Part} part */
const writePart = (part) => write(folder, part);

/** A Run is the main process's side of a recording. */
class Run {
  /** @param {string} runner */
  constructor(runner) {
    this.runner = runner;
    this.folder = join(SESSION, `parts-${randomUUID()}`);
    /** @type {Set<string>} */
    this.warnings = new Set();
    mkdirSync(this.folder);
    writePartsTo(this.folder);
    this.watcher = require("./effects.cjs").watcher();
  }

  /** @param {string} why It ends with what to do. */
  refuse(why) {
    this.warnings.add(`${this.runner} recorded no footprints ${why}`);
  }

  /**
   * @param {string[]} ran Each test file, once for each project in which it ran.
   * @param {string[]} [configs] Files that the settings import.
   */
  finish(ran, configs = []) {
    const names = readdirSync(this.folder).filter((name) => name.endsWith(".json"));
    /** @type {Part[]} */
    const parts = names.map((name) => parse(readFileSync(join(this.folder, name), "utf8")));
    /** @type {Map<string | undefined, number>} */
    const missing = new Map();
    for (const file of ran) missing.set(file, (missing.get(file) ?? 0) + 1);
    for (const { file } of parts) missing.set(file, (missing.get(file) ?? 0) - 1);
    const head = { runner: this.runner, interpreter: `node ${process.versions.node}` };
    const unseen = new Set([...require("./coverage.cjs").loadedFiles(), ...configs]);
    const watched = new Set(parts.flatMap((part) => part.files ?? []));
    const { outside } = this.watcher;
    for (const { file, evaluates, ...part } of parts) {
      for (const warning of part.warnings ?? []) this.warnings.add(warning);
      // What one project recorded must not stand for another.
      if (!file || missing.get(file) !== 0) continue;
      // To the graph such code may reach any file. It did not reach those that were never loaded.
      if (evaluates && outside.started.length === 0) part.files = [...new Set([...(part.files ?? []), ...watched])];
      const works = [...(part.works ?? []), outside.toJSON()];
      write(join(SESSION, "traces"), { ...head, ...without(unseen, { ...part, works }), shared: [works.length - 1] });
    }
    if (this.warnings.size > 0) write(join(SESSION, "traces"), { ...head, warnings: [...this.warnings] });
  }
}

/**
 * @param {Set<string>} unseen
 * @param {Part} part
 * @returns {Part}
 */
function without(unseen, part) {
  const { files = [], places = [], works = [] } = part;
  const kept = files.filter((file) => !unseen.has(file));
  if (kept.length === files.length) return part;
  /** @type {[number, number][]} */
  const left = [];
  const moved = places.map(([file, line]) =>
    unseen.has(files[file]) ? -1 : left.push([kept.indexOf(files[file]), line]) - 1,
  );
  const ranOf = (/** @type {number[]} */ ran = []) => ran.map((place) => moved[place]).filter((place) => place >= 0);
  return { ...part, files: kept, places: left, works: works.map((work) => ({ ...work, ran: ranOf(work.ran) })) };
}

module.exports = { Run, writePart, writePartsTo };
