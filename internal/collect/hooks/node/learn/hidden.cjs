// Reads what the language hides: the variables that a function closes over,
// private fields, and the insides of promises, proxies and weak maps.

const GROUP = "winnow";
const KEY = "winnow holder";
const INSIDES = /^\[\[(Scopes|Entries|PromiseResult|Target|Handler|TargetFunction|BoundThis|BoundArgs)]]$/;

/**
 * @typedef {object} Hidden
 * @property {unknown[]} slots Names and values, in turn.
 * @property {string} [scriptId] That of a function.
 * @property {string} [location]
 */

class Reader {
  /** @param {import("./coverage.cjs").Inspector} inspector */
  constructor(inspector) {
    this.inspector = inspector;
    /** @type {unknown[]} Carries values to the inspector and back. */
    this.holder = [];
    Reflect.set(globalThis, KEY, this.holder);
    /** @type {string} */
    this.id = inspector.ask("Runtime.evaluate", {
      expression: `this["${KEY}"] //# sourceURL=node:winnow`,
    }).result.objectId;
    Reflect.deleteProperty(globalThis, KEY);
  }

  /**
   * @param {object[]} objects
   * @param {boolean} [shallow] Leaves out the variables of a function's module.
   * @returns {Hidden[]}
   */
  read(objects, shallow) {
    const { inspector, holder } = this;
    holder.push(...objects);
    // A function call puts the handles in a group, which can be released.
    const list = this.call("function () { return this; }", []).result.objectId;
    const handles = inspector.ask("Runtime.getProperties", { objectId: list, ownProperties: true }).result;
    const answers = objects.map((_, i) => {
      const { objectId } = handles[i].value;
      const answer = inspector.ask("Runtime.getProperties", {
        objectId,
        ownProperties: true,
        nonIndexedPropertiesOnly: true,
      });
      /** @type {any[]} */
      const internal = answer.internalProperties ?? [];
      const parts = [...internal.filter(({ name }) => INSIDES.test(name)), ...(answer.privateProperties ?? [])];
      const location = internal.find(({ name }) => name === "[[FunctionLocation]]")?.value.value;
      return { parts: parts.filter((part) => part.value), location };
    });
    const wanted = answers.flatMap(({ parts }) => parts.map(({ value }) => value));
    holder.length = 0;
    this.call(
      "function (...values) { this.push(...values); }",
      wanted.map(({ objectId, value, unserializableValue }) =>
        objectId ? { objectId } : { value, unserializableValue },
      ),
    );
    const values = holder.splice(0).values();
    inspector.ask("Runtime.releaseObjectGroup", { objectGroup: GROUP });
    return answers.map(({ parts, location }) => ({
      slots: parts.flatMap(({ name }) => slotsOf(name, values.next().value, shallow)),
      scriptId: location?.scriptId,
      location: location && `${location.lineNumber}:${location.columnNumber}`,
    }));
  }

  /**
   * @param {string} code
   * @param {object[]} args
   */
  call(code, args) {
    // With no name, it would pass for code that a test has evaluated.
    const functionDeclaration = `${code}\n//# sourceURL=node:winnow\n`;
    const params = { objectId: this.id, functionDeclaration, arguments: args, objectGroup: GROUP };
    return this.inspector.ask("Runtime.callFunctionOn", params);
  }
}

/**
 * The inspector makes its lists anew each time, so only what they hold is kept.
 * @param {string} name
 * @param {any} value
 * @param {boolean} [shallow]
 * @returns {unknown[]}
 */
function slotsOf(name, value, shallow) {
  if (!["[[Scopes]]", "[[Entries]]", "[[BoundArgs]]"].includes(name)) return [name, value];
  // They have no prototype.
  /** @type {any[]} */
  const items = Array.from(value);
  if (name === "[[BoundArgs]]") return items.flatMap((item, i) => [i, item]);
  if (name === "[[Entries]]") return items.flatMap((entry) => [entry.key ?? entry.value, entry.value]);
  const scopes = items.filter(({ description }) => description !== "Global" && description !== "Script");
  const slots = [];
  for (const [depth, { object }] of scopes.reverse().entries()) {
    if (!shallow || depth > 0) for (const key in object) slots.push(`${depth} ${key}`, object[key]);
  }
  return slots;
}

module.exports = { Reader };
