// Listens to calls of a function, which keeps its name and properties.

const { apply, construct } = Reflect;

/**
 * @param {any} holder
 * @param {string} name Nothing happens if the holder lacks it.
 * @param {(args: any[], self: any) => void} before
 * @param {(result: any) => void} [after]
 */
function tap(holder, name, before, after) {
  const original = holder[name];
  if (typeof original !== "function") return;
  /**
   * @param {((...args: any[]) => void) | undefined} listener
   * @param {unknown[]} args
   */
  const tell = (listener, ...args) => {
    try {
      listener?.(...args);
    } catch {
      // The arguments are wrong, and the call itself says so.
    }
  };
  holder[name] = new Proxy(original, {
    apply(target, self, args) {
      tell(before, args, self);
      const result = apply(target, self, args);
      tell(after, result);
      return result;
    },
    construct(target, args, type) {
      tell(before, args);
      return construct(target, args, type);
    },
  });
}

module.exports = { tap };
