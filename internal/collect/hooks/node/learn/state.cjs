// Finds what one test leaves for the next. It walks all that a file's tests can
// reach, closures included, and notes which work last changed each slot. So a
// cache of any style is seen, and what a hook sets afresh is not held against it.

const { createHash } = require("node:crypto");
const { types } = require("node:util");
const { isOwn, isRunner } = require("./project.cjs");

const { apply, getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
const { hasOwn, is } = Object;
const { toString: sourceOf } = Function.prototype;
const { forEach: eachOfMap } = Map.prototype;
const { forEach: eachOfSet } = Set.prototype;
const { getTime } = Date.prototype;

// A walk that costs more is given up. A slot costs 1.
const MAX_COST = 300_000;
const READ_COST = 100;
// Past this cost, a library's variables are followed only once it runs in a test.
const EAGER_COST = 100_000;
// Reading some of these runs code, and the others never change.
/** @type {Partial<Record<Kind, PropertyKey[]>>} */
const UNREAD = { error: ["stack"], function: ["arguments", "caller", "length", "name"] };
const RUNNERS_GLOBAL = /^(__vitest|Symbol\(.*(jest|vitest|undici|matchers|expect|EVENT_HANDLERS))/i;
const BOOKKEEPING = [
  ["statementMap", "fnMap"],
  ["_handle", "_events"],
  ["_onTimeout", "_idleNext"],
];

/**
 * What is known of an object. Works are given by number, and loading is -1.
 * @typedef {object} Entry
 * @property {number} born The work after which it was first seen.
 * @property {number} walk The last walk that came by.
 * @property {unknown[]} slots Keys and values, in turn.
 * @property {Kind} [kind]
 * @property {boolean} [hides] Only the inspector can read all of it.
 * @property {Map<unknown, number>} [writers] For each slot that has changed, who changed it last.
 */

/**
 * What an object hides. Functions that close over the same variables share one.
 * @typedef {object} Inside
 * @property {object} subject
 * @property {unknown[]} slots
 * @property {Set<string | undefined>} locations Those of the functions that share it.
 * @property {Script} [script]
 * @property {boolean} foreign It is a function of Node or of the runner.
 * @property {boolean} fixed Nothing in it can be replaced.
 * @property {number} read The walk in which it was last read.
 */

/** @typedef {import("./coverage.cjs").Script} Script */

/** @type {(value: unknown) => value is object} */
const isObject = (value) => (typeof value === "object" && value !== null) || typeof value === "function";

/** @type {(a: unknown[], b: unknown[]) => boolean} */
const isSame = (a, b) => a.length === b.length && a.every((value, i) => is(value, b[i]));

/** @type {(object: object, key: PropertyKey) => any} */
const own = (object, key) => getOwnPropertyDescriptor(object, key)?.value;

/** @param {unknown[]} slots */
function toMap(slots) {
  const map = new Map();
  for (let i = 0; i < slots.length; i += 2) map.set(slots[i], slots[i + 1]);
  return map;
}

/** @typedef {"plain" | "function" | "error" | "proxy" | "map" | "set" | "date" | "bytes" | "iterator" | "inert"} Kind */

/**
 * @param {object} object
 * @returns {Kind}
 */
function kindOf(object) {
  if (types.isProxy(object)) return "proxy";
  if (typeof object === "function") return "function";
  if (Array.isArray(object) || types.isModuleNamespaceObject(object)) return "plain";
  if (types.isMap(object)) return "map";
  if (types.isSet(object)) return "set";
  if (types.isDate(object)) return "date";
  if (types.isNativeError(object)) return "error";
  if (ArrayBuffer.isView(object) || types.isAnyArrayBuffer(object)) return "bytes";
  if (types.isGeneratorObject(object) || types.isMapIterator(object) || types.isSetIterator(object)) return "iterator";
  // Coverage counts, and the bookkeeping of Node's servers, sockets and timers, are no test's state.
  return BOOKKEEPING.some((keys) => keys.every((key) => hasOwn(object, key))) ? "inert" : "plain";
}

/** Each method throws if the state is too large or cannot be seen. */
class State {
  /** @type {WeakMap<object, Entry>} */
  entries = new WeakMap();
  /** @type {WeakMap<object, Inside>} */
  insides = new WeakMap();
  /** @type {Map<Script, Inside[]>} */
  closures = new Map();
  /** @type {Map<Script, number>} The last walk before which each script ran. */
  ran = new Map();
  /** @type {Set<Script>} The scripts whose variables are followed. */
  followed = new Set();
  /** @type {WeakMap<object, boolean>} */
  privates = new WeakMap();
  /** @type {Set<number>} */
  writers = new Set();
  /** @type {object[]} */
  queue = [];
  /** @type {object[]} Those that wait for the inspector. */
  unread = [];
  walk = 0;
  work = -1;
  cost = 0;

  /**
   * @param {import("./hidden.cjs").Reader} reader
   * @param {Map<string, Script>} scripts
   * @param {any} global That of the tests, before any code of the project has run.
   */
  constructor(reader, scripts, global) {
    this.reader = reader;
    this.scripts = scripts;
    this.global = global;
    this.process = global.process;
    this.given = new Map(ownKeys(global).map((key) => [key, own(global, key)]));
    /** @type {object[]} */
    this.roots = [global];
  }

  /**
   * Adds the functions of tests and hooks, which the runner may have wrapped.
   * @param {unknown[]} functions
   */
  addRoots(functions) {
    const seen = new Set();
    for (let wave = functions; wave.length > 0; ) {
      const fresh = [...new Set(wave)].filter((value) => typeof value === "function").filter((fn) => !seen.has(fn));
      wave = this.reader.read(fresh, true).flatMap(({ slots, scriptId }, i) => {
        seen.add(fresh[i]);
        if (this.scripts.get(scriptId ?? "")?.foreign !== false) return slots;
        this.roots.push(fresh[i]);
        return [];
      });
    }
  }

  /**
   * Returns the works whose changes are still in place after a work.
   * @param {number} work
   * @param {Set<Script>} ran
   * @param {unknown[]} modules What the project's modules export.
   * @returns {Set<number>}
   */
  look(work, ran, modules) {
    this.walk++;
    this.work = work;
    this.cost = 0;
    this.writers = new Set();
    for (const script of ran) this.ran.set(script, this.walk);
    for (const root of [...this.roots, this.process.env, ...modules]) this.reach(root);
    while (this.queue.length > 0 || this.unread.length > 0) {
      const object = this.queue.pop();
      if (object) this.visit(object);
      else this.readHidden(this.unread.splice(0, 200));
      if (this.cost > MAX_COST) throw new Error("too large");
    }
    this.writers.delete(-1);
    return this.writers;
  }

  /**
   * Reports whether a script's variables were seen before it ran.
   * @param {Script} script
   */
  knows(script) {
    return this.followed.has(script);
  }

  /** @param {unknown} value */
  reach(value) {
    if (!isObject(value) || this.entries.get(value)?.walk === this.walk) return;
    this.entryOf(value).walk = this.walk;
    this.queue.push(value);
  }

  /**
   * @param {object} object
   * @returns {Entry}
   */
  entryOf(object) {
    let entry = this.entries.get(object);
    if (!entry) {
      entry = { born: this.work, walk: 0, slots: [] };
      this.entries.set(object, entry);
    }
    return entry;
  }

  /** @param {object} object */
  visit(object) {
    if (object === this.process || object === process) return;
    const inside = this.insides.get(object);
    const entry = this.entryOf(object);
    entry.kind ??= kindOf(object);
    const { kind } = entry;
    entry.hides ??= kind === "function" || kind === "proxy" || this.hides(object);
    if (entry.hides && (!inside || this.isStale(inside))) {
      this.unread.push(object);
      return;
    }
    if (inside?.foreign) {
      // A mock remembers its calls and what it is to do.
      const mock = /** @type {any} */ (object);
      if (own(mock, "_isMockFunction")) this.note(mock, [0, mock.mock.calls.length, 1, mock.getMockImplementation()]);
      // Fake timers keep their clock here.
      else if (own(object, "clock")) this.note(object, [0, own(object, "clock")]);
      return;
    }
    if (inside && this.follows(inside.script) && this.entryOf(inside).walk !== this.walk) {
      this.entryOf(inside).walk = this.walk;
      this.note(inside, inside.slots);
    }
    if (object === this.global) this.note(object, this.globals());
    else if (kind !== "proxy") this.note(object, this.slotsOf(object, kind));
  }

  /** @param {Script} [script] */
  follows(script) {
    if (!script || this.followed.has(script)) return true;
    const follows = isOwn(script.file) || (this.walk === 1 ? this.cost < EAGER_COST : this.ran.has(script));
    if (follows) this.followed.add(script);
    return follows;
  }

  /** @param {object} object */
  hides(object) {
    return (
      types.isPromise(object) ||
      types.isWeakMap(object) ||
      types.isWeakSet(object) ||
      this.hasPrivates(getPrototypeOf(object))
    );
  }

  /**
   * @param {object | null} prototype
   * @returns {boolean}
   */
  hasPrivates(prototype) {
    if (!prototype || types.isProxy(prototype)) return false;
    let has = this.privates.get(prototype);
    if (has === undefined) {
      const type = own(prototype, "constructor");
      has = typeof type === "function" && /\.#\w/.test(apply(sourceOf, type, []));
      has ||= this.hasPrivates(getPrototypeOf(prototype));
      this.privates.set(prototype, has);
    }
    return has;
  }

  /**
   * Only a script's own code can assign to its variables.
   * @param {Inside} inside
   */
  isStale({ script, read, fixed }) {
    return !fixed && read < (script ? (this.ran.get(script) ?? 0) : this.walk);
  }

  /** @param {object[]} objects */
  readHidden(objects) {
    const subjects = [...new Set(objects.map((object) => this.insides.get(object)?.subject ?? object))].filter(
      (subject) => this.insides.get(subject)?.read !== this.walk,
    );
    this.cost += subjects.length * READ_COST;
    this.reader.read(subjects).forEach((hidden, i) => {
      const inside = this.insides.get(subjects[i]);
      if (inside) Object.assign(inside, { slots: hidden.slots, read: this.walk });
      else this.insides.set(subjects[i], this.insideOf(subjects[i], hidden));
    });
    this.queue.push(...objects);
  }

  /**
   * @param {object} subject
   * @param {import("./hidden.cjs").Hidden} hidden
   * @returns {Inside}
   */
  insideOf(subject, { slots, scriptId, location }) {
    const script = this.scripts.get(scriptId ?? "");
    const foreign = scriptId ? script?.foreign !== false : typeof subject === "function" && this.isBuiltIn(slots);
    // A variable that is undefined may not have been reached yet, and a class may have private fields.
    /** @type {(key: any, i: number) => boolean} */
    const mayChange = (key, i) =>
      i % 2 === 0 &&
      (slots[i + 1] === undefined || key[0] === "#" || script?.source?.mayAssign(key.split(" ")[1]) !== false);
    const fixed =
      foreign || (script ? !slots.some(mayChange) : typeof subject === "function" || types.isProxy(subject));
    const inside = {
      subject,
      slots: foreign ? [] : slots,
      locations: new Set([location]),
      script,
      foreign,
      fixed,
      read: this.walk,
    };
    if (!script || foreign) return inside;
    // Two closures from one place were made by two calls, however alike their variables.
    const known = this.closures.get(script) ?? [];
    const shared = known.find((other) => !other.locations.has(location) && isSame(other.slots, slots));
    if (shared) shared.locations.add(location);
    else this.closures.set(script, [...known.slice(-50), inside]);
    return shared ?? inside;
  }

  /**
   * Reports whether a function with no script is native, or one of the runner's bound to the runner.
   * @param {unknown[]} slots
   */
  isBuiltIn(slots) {
    const at = slots.indexOf("[[TargetFunction]]");
    if (at < 0) return slots.length === 0;
    const [{ scriptId }] = this.reader.read([/** @type {object} */ (slots[at + 1])], true);
    return isRunner(this.scripts.get(scriptId ?? "")?.file ?? "");
  }

  /** @returns {unknown[]} The globals that the project has set. */
  globals() {
    return ownKeys(this.global).flatMap((key) => {
      const value = own(this.global, key);
      if (is(value, this.given.get(key)) || RUNNERS_GLOBAL.test(String(key))) return [];
      // Node makes many of its globals on first use.
      const isLazy = this.given.has(key) && this.given.get(key) === undefined && !own(Object(value), "_isMockFunction");
      return isLazy && this.isPlatforms(value) ? [] : [key, value];
    });
  }

  /** @param {unknown} value */
  isPlatforms(value) {
    if (!isObject(value)) return false;
    const type = typeof value === "function" ? value : own(getPrototypeOf(value) ?? {}, "constructor");
    if (!type || type.name === "Object") return false;
    if (!this.insides.has(type)) this.insides.set(type, this.insideOf(type, this.reader.read([type])[0]));
    return this.insides.get(type)?.foreign;
  }

  /**
   * @param {any} object
   * @param {Kind} kind
   * @returns {unknown[]}
   */
  slotsOf(object, kind) {
    if (kind === "iterator") throw new Error("the position of an iterator cannot be read");
    if (kind === "inert") return [0, own(object, "_events") ?? own(object, "_onTimeout")];
    if (kind === "bytes") {
      this.cost += object.byteLength / 16;
      const bytes = ArrayBuffer.isView(object) ? /** @type {Uint8Array} */ (object) : new Uint8Array(object);
      return this.cost > MAX_COST ? [] : [0, createHash("sha1").update(bytes).digest("hex")];
    }
    /** @type {unknown[]} */
    const slots = [];
    const unread = UNREAD[kind];
    for (const key of ownKeys(object)) {
      const property = unread?.includes(key) ? undefined : getOwnPropertyDescriptor(object, key);
      if (property) slots.push(key, property.get ?? property.value);
      if (property?.set) slots.push(property.set, key);
    }
    /** @type {(value: unknown, key: unknown) => unknown} */
    const add = (value, key) => slots.push(key, value);
    if (kind === "map" || kind === "set") apply(kind === "map" ? eachOfMap : eachOfSet, object, [add]);
    if (kind === "date") slots.push(0, apply(getTime, object, []));
    // A prototype is reached by way of its class, unless that is Node's or the runner's.
    const prototype = getPrototypeOf(object);
    const type = prototype && !types.isProxy(prototype) && own(prototype, "constructor");
    slots.push("[[Prototype]]", typeof type === "function" && own(type, "prototype") === prototype ? type : prototype);
    return slots;
  }

  /**
   * Compares an object's slots with what they were, and goes on to what they hold.
   * @param {object} object
   * @param {unknown[]} slots
   */
  note(object, slots) {
    const entry = this.entryOf(object);
    if (entry.born !== this.work && !isSame(entry.slots, slots)) this.blame(entry, slots);
    entry.slots = slots;
    this.cost += slots.length / 2;
    if (slots.length > 0) this.writers.add(entry.born);
    for (const writer of entry.writers?.values() ?? []) this.writers.add(writer);
    for (const value of slots) this.reach(value);
  }

  /**
   * @param {Entry} entry
   * @param {unknown[]} slots
   */
  blame(entry, slots) {
    const [before, after] = [toMap(entry.slots), toMap(slots)];
    const changed = [...before.keys(), ...after.keys()].filter(
      (key) => before.has(key) !== after.has(key) || !is(before.get(key), after.get(key)),
    );
    entry.writers ??= new Map();
    // The order alone may be new, as in a cache that drops what is least used.
    for (const key of changed.length > 0 ? changed : [entry]) entry.writers.set(key, this.work);
  }
}

module.exports = { State };
