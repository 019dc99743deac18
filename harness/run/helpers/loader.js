// Runs a JavaScript entry's top level in sloppy mode, and finds the function that its golfer
// meant: the last bare one, or else the last one bound, unless that is only a helper.
"use strict";

const fs = require("fs");
const vm = require("vm");

const BARE = "__bare_function__";
const brackets = (depth) => `\\((?:[^()]${depth ? `|${brackets(depth - 1)}` : ""})*\\)`;
const STARTS_A_FUNCTION = new RegExp(
  String.raw`(?<=^|[;}\n]|\*/)[ \t]*(?=(?:[\p{ID_Continue}$]+|${brackets(6)})\s*=>|function\s*\()`,
  "gu",
);
const NAME_BEING_BOUND = /[\p{ID_Start}$_][\p{ID_Continue}$]*(?=\s*[=(])/gu;
const NAME = /(?<![\p{ID_Continue}$]|[^.]\.)[\p{ID_Start}$_][\p{ID_Continue}$]*/gu;
const NO_PARAMETERS = /^(function[^(]*)?\(\s*\)/;
const ENDS_IN_A_NAME = /[;\n][ \t]*[\p{ID_Start}$_][\p{ID_Continue}$]*;?$/u;
const MOST_TRIED = 300;

function compiles(source) {
  try {
    return Boolean(new vm.Script(source));
  } catch {
    return false;
  }
}

// A function starts a top-level statement exactly when all before it is a whole script.
function keepingBareFunctions(source) {
  let tried = 0;
  let kept = "";
  let copied = 0;
  for (const { index } of source.matchAll(STARTS_A_FUNCTION)) {
    if (++tried > MOST_TRIED) break;
    if (compiles(kept + source.slice(copied, index))) {
      kept += `${source.slice(copied, index)}${BARE}=`;
      copied = index;
    }
  }
  return kept + source.slice(copied);
}

// It evaluates the name, since `let` and `const` leave no property on the global object.
function functionNamed(name) {
  try {
    const value = vm.runInThisContext(name);
    return typeof value === "function" ? value : undefined;
  } catch {
    return undefined;
  }
}

// Lists, in source order, each name that is bound to a function, with the names in that function.
function boundFunctions(source, builtIn, lastValue) {
  const names = new Set([...Object.keys(globalThis), ...(source.match(NAME_BEING_BOUND) ?? [])]);
  const squeezed = (text) => text.replace(/\s/g, "");
  const whole = squeezed(source);
  const found = [];
  for (const name of names) {
    const value = !builtIn.has(name) && functionNamed(name);
    if (!value) continue;
    const text = Function.prototype.toString.call(value);
    const isOwn = !/^class\b|\[native code\] }$/.test(text);
    // Look for it with its name first, since a helper's text can recur inside a later function.
    let place = whole.lastIndexOf(`${name}=${isOwn ? squeezed(text) : ""}`);
    if (place < 0) place = whole.lastIndexOf(squeezed(text));
    // Another function may have made it, from text far off.
    if (value === lastValue && !value.name) place = whole.length;
    let mentioning = "";
    if (isOwn) mentioning = text;
    // `bind` leaves no text, but names its result after the function.
    else if (String(value.name).startsWith("bound ")) mentioning = value.name;
    found.push({ name, value, isOwn, place, uses: mentioning.match(NAME) ?? [] });
  }
  return found.sort((one, other) => one.place - other.place);
}

// Lists one function and all that use it, directly or not, with the latest first.
function withItsUsers(one, functions) {
  const users = new Map(functions.map(({ name }) => [name, []]));
  for (const each of functions) for (const name of each.uses) users.get(name)?.push(each);
  const found = new Set(one ? [one] : []);
  for (const { name } of found) for (const user of users.get(name)) found.add(user);
  return functions.filter((each) => found.has(each)).reverse();
}

// Lists the function to call, then any others that the golfer may have meant.
function ranked(source, functions, lastValue, takesArguments) {
  const mentions = new Map();
  for (const name of source.match(NAME) ?? []) mentions.set(name, (mentions.get(name) ?? 0) + 1);
  for (const { uses, name } of functions) {
    for (const used of uses) if (used === name) mentions.set(name, mentions.get(name) - 1);
  }
  const usesOf = ({ name, uses }) => uses.filter((used) => used !== name);
  const usedInText = new Set(functions.flatMap(usesOf));
  const isUnused = ({ name }) => !(mentions.get(name) > 1) && !usedInText.has(name);
  // A caller without parameters is a way to try the function out.
  const isTrial = ({ value, isOwn }) => takesArguments && isOwn && NO_PARAMETERS.test(value);
  const helpers = new Set(functions.filter((each) => !isTrial(each)).flatMap(usesOf));
  const isFree = ({ name }) => !helpers.has(name);
  const written = functions.filter(({ isOwn }) => isOwn);
  const fitting = written.filter((each) => !isTrial(each));
  const last = fitting.at(-1) ?? written.at(-1);
  const callers = withItsUsers(last, functions).filter((each) => !isTrial(each));
  const heads = callers.filter(isUnused);
  const own = heads.length ? heads : callers;
  if (last && !own.includes(last)) own.splice(1, 0, last); // What uses it may be only a test of it.
  const add = (each) => {
    if (each && !own.includes(each)) own.push(each);
  };
  if (!heads.length) add(fitting.findLast(isFree));
  add(written.at(-1)); // It may seem to have no parameters, and read `arguments`.
  const borrowed = functions.filter((each) => !each.isOwn && isUnused(each) && !own.includes(each));
  const all = [...own, ...borrowed.slice(-1)];
  // The entry may be a bare expression such as `Math.max`, or what a packed source evaluates to.
  const isBare = !all.length || ENDS_IN_A_NAME.test(source) || !functions.some(({ value }) => value === lastValue);
  if (typeof lastValue === "function" && isBare) return [{ value: lastValue }, ...all];
  return all;
}

exports.BARE = BARE;
exports.load = (file, name, takesArguments) => {
  const source = fs.readFileSync(file, "utf8");
  const own = { exports: {} };
  Object.assign(globalThis, { require, module: own, exports: own.exports, __filename: file });
  globalThis[BARE] = undefined; // Strict mode assigns only to what exists.
  const builtIn = new Set(Object.getOwnPropertyNames(globalThis));
  const lastValue = vm.runInThisContext(keepingBareFunctions(source), file);
  if (name) return [functionNamed(name)];
  if (globalThis[BARE]) return [globalThis[BARE]];
  const functions = boundFunctions(source, builtIn, lastValue);
  return ranked(source, functions, lastValue, takesArguments).map(({ value }) => value);
};
