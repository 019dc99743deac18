// Writes what a function returned as JSON: the value itself, or the text that its shape means.
// JSON.stringify knows no BigInt and no size limit, and quietly turns much into null or {}.
"use strict";

// These are taken now, because the entry shares these globals and may overwrite them.
const { stringify } = JSON;
const { Array, BigInt, Buffer, Number, Object, Set, String, Symbol, Uint8Array } = globalThis;

const MOST_NESTING = 200;
const MOST_SHOWN = 300;

// The result is no answer.
class Unusable extends Error {}
// The result is past the output limit, and may be endless.
class TooLarge extends Error {}

const isNumber = (value) => typeof value === "number" || typeof value === "bigint";
const isIterable = (value) => typeof value?.[Symbol.iterator] === "function";

function typeOf(value) {
  if (typeof value !== "object") return typeof value;
  if (value === null) return "null";
  return value.constructor?.name || value[Symbol.toStringTag] || "object";
}

function shown(value, most = MOST_SHOWN) {
  if (typeof value === "string") return stringify(value);
  if (typeof value !== "object") return String(value);
  const options = { breakLength: Infinity, compact: true, customInspect: false };
  const text = require("util").inspect(value, { ...options, maxStringLength: most });
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

// With `lazy`, an iterator stands for an array.
function asJson(result, most, lazy) {
  const open = new Set();
  let text = "";
  function write(value) {
    if (typeof value?.toJSON === "function") value = value.toJSON();
    if (typeof value === "bigint" || Number.isInteger(value)) {
      text += Number.isSafeInteger(value) ? value : BigInt(value); // A BigInt has every digit.
    } else if (value === null || Number.isFinite(value) || ["string", "boolean"].includes(typeof value)) {
      text += stringify(value);
    } else if (typeof value === "number") {
      throw new Unusable(`${value} has no JSON form`);
    } else if (typeof value !== "object") {
      throw new Unusable(`${typeof value} has no JSON form`);
    } else {
      if (open.has(value)) throw new Unusable("it holds itself");
      if (open.size > MOST_NESTING) throw new Unusable("it is nested too deeply");
      open.add(value);
      if (Array.isArray(value) || (lazy && isIterable(value) && value.next)) writeArray(value);
      else writeObject(value);
      open.delete(value);
    }
    if (text.length > most) throw new TooLarge();
  }
  function writeArray(items) {
    let comma = "";
    text += "[";
    for (const item of items) {
      text += comma;
      write(item);
      comma = ",";
    }
    text += "]";
  }
  function writeObject(value) {
    if (![null, Object.prototype].includes(Object.getPrototypeOf(value))) {
      throw new Unusable(`${typeOf(value)} has no JSON form`);
    }
    let comma = "";
    text += "{";
    for (const key of Object.keys(value)) {
      text += `${comma}${stringify(key)}:`;
      write(value[key]);
      comma = ",";
    }
    text += "}";
  }
  write(result);
  return text;
}

const holding = (whole, part) => new Unusable(`${typeOf(whole)} holding ${shown(part, 40)}`);

function* lines(result) {
  for (const line of result) {
    if (!isNumber(line) && (typeof line !== "string" || line.includes("\n"))) throw holding(result, line);
    yield `${line}\n`;
  }
}

function* cells(result) {
  for (const row of result) {
    if (!isIterable(row)) throw holding(result, row);
    for (const cell of row) {
      if (!(isNumber(cell) || typeof cell === "string") || !/^[^\n]$/u.test(cell)) throw holding(result, cell);
      yield `${cell}`;
    }
    yield "\n";
  }
}

// Cuts a sequence that may be endless to its first items. Any other value stays as it is.
function leading(result, count) {
  if (Array.isArray(result)) return result.slice(0, count);
  if (isIterable(result) && result.next) return firstItems(result, count);
  return result;
}

function* firstItems(iterator, count) {
  for (let taken = 0; taken < count; taken++) {
    const { done, value } = iterator.next();
    if (done) return;
    yield value;
  }
}

// Writes the JSON string that a result of this shape stands for. No shape means a string.
function asText(result, shape, most) {
  if (!shape && typeof result === "string") return stringify(result);
  if (!shape && result === undefined) throw new Unusable("");
  if (shape === "number" && isNumber(result)) return stringify(String(result));
  if (shape === "bytes" && result instanceof Uint8Array) {
    if (!require("buffer").isUtf8(result)) throw new Unusable("bytes that are not UTF-8");
    return stringify(Buffer.from(result).toString());
  }
  const pieces = { lines, grid: cells }[shape];
  if (!pieces || typeof result === "string" || !isIterable(result)) {
    throw new Unusable(typeOf(result));
  }
  let text = "";
  for (const piece of pieces(result)) {
    text += piece;
    if (text.length > most + 1) throw new TooLarge(); // The last newline is free.
  }
  return stringify(text);
}

module.exports = { asJson, asText, leading, shown, TooLarge, Unusable };
