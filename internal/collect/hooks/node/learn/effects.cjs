// Sees what code does beyond its own thread: files, programs and connections.

const childProcess = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const net = require("node:net");
const { resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const threads = require("node:worker_threads");
const { fileOf, isOwn, isPlatform, isRunner } = require("./project.cjs");
const { tap } = require("./tap.cjs");

const { cwd } = process;
const { readdirSync } = fs;
const FORMATTER = "/node_modules/source-map-support";
const READS = "access copyFile cp createReadStream exists lstat open openAsBlob readFile readlink realpath stat";
const WRITES = "appendFile copyFile cp createWriteStream link mkdir rename rm rmdir symlink truncate unlink writeFile";

/** The Effects of one stretch of execution. */
class Effects {
  /** @type {Set<string>} */
  read = new Set();
  /** @type {Set<string>} */
  listed = new Set();
  /** @type {string[][]} */
  started = [];
  /** It may have left something that later tests use: a file, or a library's copy of one. */
  lasting = false;
  /** It has reached something that keeps state out of sight, such as a database. */
  opaque = false;

  toJSON() {
    return { read: [...this.read], listed: [...this.listed], started: this.started };
  }
}

/**
 * Returns the files on the stack, innermost first.
 * @param {number} limit
 * @returns {string[]}
 */
function callers(limit) {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.stackTraceLimit = limit;
    Error.prepareStackTrace = (_, sites) => sites.map((site) => fileOf(site.getFileName() ?? ""));
    const { stack } = new Error();
    // It is text only while another stack is being formatted, which reads source maps.
    return Array.isArray(stack) ? stack : [FORMATTER];
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

/**
 * Says on whose behalf the current call is made.
 * @returns {"runner" | "project" | "library for project" | "library" | "Node"}
 */
function asker() {
  let library = false;
  for (const file of callers(100)) {
    if (isRunner(file) || /^node:internal.modules/.test(file)) return "runner";
    if (isOwn(file)) return library ? "library for project" : "project";
    library ||= file !== "" && !isPlatform(file);
  }
  return library ? "library" : "Node";
}

/**
 * @param {any} path
 * @returns {string} Nothing for a descriptor.
 */
function absolute(path) {
  if (typeof path === "number" || typeof path?.fd === "number") return "";
  return resolve(cwd(), path.href ? fileURLToPath(path.href) : path.toString());
}

/** A thread has one Watcher. */
class Watcher {
  /** @type {Effects | undefined} Those of the test file that is running. */
  current = undefined;
  /** What the project's code did at other times, as in a global set-up. */
  outside = new Effects();
  /** Set once a native addon is loaded, whose state cannot be seen. */
  addons = false;
  /** @type {Set<net.Server>} */
  servers = new Set();

  constructor() {
    this.watchFiles();
    this.watchPrograms();
    this.watchConnections();
    tap(process, "dlopen", ([, file]) => {
      this.addons ||= Boolean(this.current) && !/rollup|rolldown|swc|unrs|oxc|fsevents/.test(file);
    });
    syncBuiltinESMExports();
  }

  /** @returns {Effects | undefined} Nothing if the current call is of no concern. */
  effects() {
    const who = asker();
    if (who === "runner") return undefined;
    if (!this.current) return who.endsWith("project") ? this.outside : undefined;
    this.current.lasting ||= who.startsWith("library");
    return this.current;
  }

  watchFiles() {
    /** @type {(names: string, listener: (args: any[]) => void) => void} */
    const watch = (names, listener) => {
      for (const name of names.split(" ")) {
        tap(fs, name, listener);
        tap(fs, `${name}Sync`, listener);
        tap(fs.promises, name, listener);
      }
    };
    const wrote = () => {
      const effects = this.current && !this.current.lasting && this.effects();
      if (effects) effects.lasting = true;
    };
    watch(READS, ([path]) => isOwn(absolute(path)) && this.effects()?.read.add(absolute(path)));
    watch("readdir opendir", ([path, options]) => this.list(absolute(path), options?.recursive));
    watch("cp", ([path]) => this.list(absolute(path), true));
    watch("glob", ([, options]) => this.list(absolute(options?.cwd ?? "."), true));
    watch(WRITES, wrote);
    watch("open", ([, flags]) => (typeof flags === "number" ? flags & 3 : /^[wa]|^rs?\+/.test(flags)) && wrote());
  }

  /**
   * @param {string} folder
   * @param {boolean} [deep]
   */
  list(folder, deep) {
    const effects = isOwn(folder) && this.effects();
    if (!effects) return;
    const add = (/** @type {string} */ path) => {
      effects.listed.add(path);
      for (const entry of deep ? readdirSync(path, { withFileTypes: true }) : []) {
        const below = resolve(path, entry.name);
        if (entry.isDirectory() && entry.name !== ".git" && isOwn(below)) add(below);
      }
    };
    add(folder);
  }

  watchPrograms() {
    /** @type {(args: any[]) => void} */
    const run = ([file, args, options]) => {
      const words = [file, ...(Array.isArray(args) ? args : [])];
      this.start((options ?? args)?.shell ? ["sh", "-c", words.join(" ")] : words, false);
    };
    tap(childProcess, "spawnSync", run);
    tap(childProcess, "execFileSync", run);
    tap(childProcess, "execSync", ([command]) => this.start(["sh", "-c", command], false));
    tap(childProcess.ChildProcess.prototype, "spawn", ([{ file, args }]) => this.start([file, ...args.slice(1)], true));
    tap(threads, "Worker", () => this.start([], true));
  }

  /**
   * @param {unknown[]} args
   * @param {boolean} stays Later tests may talk to it.
   */
  start(args, stays) {
    const effects = this.effects();
    if (!effects) return;
    effects.started.push(args.map(String));
    effects.lasting = true;
    effects.opaque ||= stays;
  }

  watchConnections() {
    tap(net.Server.prototype, "listen", (_, server) => this.servers.add(server));
    tap(net.Socket.prototype, "connect", (args) => {
      const [first] = args.flat();
      const port = Number(first?.port ?? first);
      for (const server of this.servers) if (!server.listening) this.servers.delete(server);
      const isHere = [...this.servers].some((server) => /** @type {any} */ (server.address())?.port === port);
      if (this.current && !isHere) this.current.opaque = true;
    });
  }
}

/** @type {Watcher | undefined} */
let only;
const watcher = () => (only ??= new Watcher());

module.exports = { Effects, callers, watcher };
