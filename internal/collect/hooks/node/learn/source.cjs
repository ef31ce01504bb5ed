// Leads from a place in the code that runs to a line of the file on disk.

const { readFileSync } = require("node:fs");
const { dirname, resolve } = require("node:path");
const { fileOf } = require("./project.cjs");

const { parse } = JSON;
const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const INLINE_MAP = /\/\/# sourceMappingURL=data:application\/json[^,]*;base64,([\w+/=]+)/g;
// Tools disagree on whether these end a line.
const ODD_BREAK = /\r(?!\n)|[\u2028\u2029]/;
const NAME = "[\\p{ID_Continue}$]+";
// A name with an operator that assigns, or as the variable of a loop.
const ASSIGNED = new RegExp(
  `(?<![\\p{ID_Continue}$]|[^.]\\.|\\b(?:const|let) )(${NAME})[\\s)]*(?:(?:[-+*/%&|^?]|\\*\\*|&&|\\|\\||\\?\\?|<<|>>>?)?=(?![=>])|\\+\\+|--|\\s(?:of|in)\\s)|(?:\\+\\+|--)[\\s(]*(${NAME})`,
  "gu",
);
const PATTERN_END = /[\]}]\s*(?:=(?![=>])|of\b|in\b)/g;

/** @param {string} text */
const plain = (text) => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

/**
 * Returns the offset of each line.
 * @param {string} code
 * @param {number} first
 * @returns {number[]}
 */
function lineStarts(code, first) {
  const starts = [first];
  for (let at = code.indexOf("\n", first); at >= 0; at = code.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts;
}

/**
 * Visits each segment that has an original. All numbers count from 0.
 * @param {string} mappings
 * @param {(row: number, column: number, line: number, originalColumn: number) => void} visit
 */
function eachSegment(mappings, visit) {
  const fields = [0, 0, 0, 0, 0];
  let [row, field, value, shift] = [0, 0, 0, 0];
  for (const char of `${mappings};`) {
    if (char === "," || char === ";") {
      if (field >= 4) visit(row, fields[0], fields[2], fields[3]);
      field = 0;
      if (char === ";") [row, fields[0]] = [row + 1, 0];
      continue;
    }
    const digit = DIGITS.indexOf(char);
    value |= (digit & 31) << shift;
    shift += 5;
    if (digit & 32) continue;
    fields[field++] += value & 1 ? -(value >>> 1) : value >>> 1;
    value = shift = 0;
  }
}

/**
 * Returns the text in the brackets that close at an offset, unless it declares its names.
 * @param {string} code
 * @param {number} end
 * @returns {string}
 */
function patternBefore(code, end) {
  let start = end;
  for (let depth = 1; depth > 0 && start > 0; ) {
    const char = code[--start];
    depth += Number("]}".includes(char)) - Number("[{".includes(char));
  }
  return /\b(const|let) $/.test(code.slice(Math.max(start - 7, 0), start)) ? "" : code.slice(start, end);
}

/** A Source is one file as the runner compiled it. Offsets count UTF-16 units, as V8's do. */
class Source {
  /**
   * @param {string} file
   * @param {string} code
   * @param {number} start Where the runner's wrapper ends.
   */
  constructor(file, code, start) {
    this.file = file;
    this.code = code;
    this.start = start;
    /** Coverage has shown it, so its calls will show too. */
    this.ran = false;
    /** @type {number[]} */
    this.offsets = [];
    /** @type {number[]} The line of each offset, from 1. */
    this.lines = [];
    /** @type {string[]} The files that this one was built from. */
    this.origins = [];
    /** @type {boolean | undefined} */
    this.exact = undefined;
    /** @type {Set<string> | undefined} */
    this.assigned = undefined;
  }

  /**
   * Reports whether a variable may get another value after its first. It errs towards yes.
   * @param {string} name
   */
  mayAssign(name) {
    if (!this.assigned) {
      const code = this.code.replace(INLINE_MAP, "");
      this.assigned = new Set([...code.matchAll(ASSIGNED)].map((match) => match[1] ?? match[2]));
      for (const { index } of code.matchAll(PATTERN_END)) {
        for (const word of patternBefore(code, index).match(new RegExp(NAME, "gu")) ?? []) this.assigned.add(word);
      }
    }
    return this.assigned.has(name);
  }

  /** @returns {boolean} Whether every line can be told for certain. */
  isExact() {
    try {
      this.exact ??= this.align(readFileSync(this.file, "utf8"));
    } catch {
      this.exact = false;
    }
    return this.exact;
  }

  /**
   * @param {string} text
   * @returns {boolean}
   */
  align(text) {
    if (ODD_BREAK.test(text) || ODD_BREAK.test(this.code)) return false;
    const rows = lineStarts(this.code, this.start);
    const encoded = [...this.code.matchAll(INLINE_MAP)].at(-1)?.[1];
    if (!encoded) {
      this.offsets = rows.map((row) => row + this.code.slice(row, row + 200).search(/[^ \t]|$/));
      this.lines = rows.map((_, row) => row + 1);
      return plain(this.code.slice(this.start)).includes(plain(text).replace(/^#!.*/, "")) && this.isAsLong(text);
    }
    const map = parse(Buffer.from(encoded, "base64").toString());
    const named = map.sources.map((/** @type {string} */ name) => resolve(dirname(this.file), fileOf(name)));
    // Some transformers give only the last part of the name.
    if (named.length !== 1 || !(named[0] === this.file || this.file.endsWith(fileOf(`/${map.sources[0]}`)))) {
      this.origins = named;
      return false;
    }
    if (plain(map.sourcesContent?.[0] ?? text) !== plain(text)) return false;
    // A plugin that moves code and gives no map leaves one that points at other words.
    const original = plain(text).split("\n");
    const [words, same] = [new Set(), new Set()];
    eachSegment(map.mappings, (row, column, line, originalColumn) => {
      // Babel marks its helpers with places of their own source.
      if (line >= original.length) return;
      const offset = rows[row] + column;
      this.offsets.push(offset);
      this.lines.push(line + 1);
      if (!/[a-z]/i.test(this.code[offset] ?? "")) return;
      words.add(`${line} ${originalColumn}`);
      if (this.code[offset] === original[line][originalColumn]) same.add(`${line} ${originalColumn}`);
    });
    return words.size > 0 && same.size * 3 >= words.size;
  }

  /**
   * @param {string} text
   * @returns {boolean} Whether the code has no line that the text lacks, but for the wrapper's last.
   */
  isAsLong(text) {
    const code = this.start ? this.code.slice(0, this.code.lastIndexOf("\n")) : this.code;
    return lineStarts(code, 0).length === lineStarts(text, 0).length;
  }

  /**
   * Returns lines of a function, and none for a helper that a compiler added.
   * @param {import("./coverage.cjs").Call} call
   * @returns {number[]}
   */
  linesOf({ start, end, inner, scattered }) {
    const { offsets, code } = this;
    let at = 0;
    for (let high = offsets.length; at < high; ) {
      const middle = (at + high) >> 1;
      if (offsets[middle] < start) at = middle + 1;
      else high = middle;
    }
    const lines = [];
    // A start may still bear the mark of what came before it, so one more is taken.
    for (let i = at; offsets[i] < end && (scattered || lines.length < 2); i++) {
      const offset = offsets[i];
      const isInner = inner.some(([from, to]) => from <= offset && offset < to);
      if (!isInner && !(scattered && this.isBetweenMembers(offset))) lines.push(this.lines[i]);
    }
    // Some maps mark only the start of each line.
    const unmarked = offsets[at] !== start && at > 0 && code.lastIndexOf("\n", start) < offsets[at - 1];
    if (unmarked && (lines.length > 0 || !this.isExportGetter(start))) lines.push(this.lines[at - 1]);
    return lines;
  }

  /**
   * The initialisers of a class span its methods, whose lines have marks on more than the functions.
   * @param {number} offset
   */
  isBetweenMembers(offset) {
    const before = this.code.slice(Math.max(offset - 200, 0), offset);
    return /^(\s|}|;|\/[/*]|static )/.test(this.code.slice(offset, offset + 7)) || /\/\/.*$|\/$/.test(before);
  }

  /** @param {number} start */
  isExportGetter(start) {
    return /__vite_ssr_export\w+\W+[^()]*$/.test(this.code.slice(Math.max(start - 200, 0), start));
  }
}

module.exports = { Source };
