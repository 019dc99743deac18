// Calls a JavaScript entry's function. harness/run/calls.py describes the talk with the harness.
"use strict";

const fs = require("fs");
const { BARE, load } = require("./loader.js");
const { asJson, asText, leading, shown, TooLarge, Unusable } = require("./results.js");

// These are taken now, because the entry shares these globals and may overwrite them.
const { parse, stringify } = JSON;
const { BigInt, Boolean, Buffer, process, Number, String, TypeError } = globalThis;
const { readFileSync, writeSync } = fs;

const MOST_FRAMES_SHOWN = 8;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[-\d][-+.\deE]*/g;
const TAKES = {
  lines: (text) => text.split("\n"),
  grid: (text) => text.split("\n").map((line) => [...line]),
  bytes: (text) => Buffer.from(text),
};

const [headerLine, ...requests] = readFileSync(3, "utf8").split("\n");
fs.closeSync(3);
const header = parse(headerLine);
process.argv.splice(1, 1); // The entry takes this file's place.
const file = fs.realpathSync(process.argv[1]);

let cpuBefore = 0;

function send(fd, text) {
  const bytes = Buffer.from(text);
  for (let sent = 0; sent < bytes.length; ) sent += writeSync(fd, bytes, sent);
}

function reply(kind, json) {
  const usage = process.resourceUsage();
  const cpu = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  send(2, header.marker);
  send(1, `${header.marker}${kind} ${(cpu - cpuBefore).toFixed(6)} ${usage.maxRSS} ${json}\n`);
  cpuBefore = cpu;
}

function unreadInput() {
  try {
    return readFileSync(0).length;
  } catch {
    return 0;
  }
}

// Writes a trace as Python does: the entry's frames, outermost first, and then the error's own line.
function traceOf(error) {
  let stack = "";
  let summary;
  try {
    stack = typeof error?.stack === "string" ? error.stack : "";
    summary = stack ? String(error) : `Uncaught ${shown(error)}`;
  } catch {
    summary = "Uncaught exception";
  }
  const isEntrys = (line) => /^ +at /.test(line) && !line.includes(__dirname) && !line.includes("node:");
  const frames = stack.split("\n").filter(isEntrys).slice(0, MOST_FRAMES_SHOWN).reverse();
  const lines = frames.map((frame) => frame.replace(BARE, "<anonymous>"));
  return [...lines, summary.slice(0, 1000).toWellFormed(), ""].join("\n");
}

// An integer that a number cannot hold exactly comes as a BigInt.
function exactArguments(request) {
  const isHuge = (token) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  const marked = request.replace(TOKEN, (token) => (isHuge(token) ? `"${header.marker}${token}"` : token));
  const isMarked = (value) => typeof value === "string" && value.startsWith(header.marker);
  return parse(marked, (_, value) => (isMarked(value) ? BigInt(value.slice(header.marker.length)) : value));
}

function call(entry, request) {
  if (header.task === "call" && /\d{16}/.test(request)) {
    try {
      return entry(...exactArguments(request));
    } catch (error) {
      // Then it was written for numbers. It may be right even with rounded ones.
      if (!(error instanceof TypeError && /BigInt/.test(error.message))) throw error;
    }
  }
  const args = parse(request);
  return entry(...(header.takes ? args.map(TAKES[header.takes]) : args));
}

// Returns the kind of the reply to one call, and its JSON.
function answer(entry, position) {
  const gives = header.gives[position];
  const mostItems = header.most_items[position];
  let result;
  try {
    result = call(entry, requests[position]);
    let wanted = result;
    if (gives && mostItems !== null) wanted = leading(result, mostItems);
    if (header.task === "text") return ["value", asText(wanted, gives, header.most_output)];
    if (gives === "truthy") return ["value", stringify(Boolean(result))];
    return ["value", asJson(wanted, header.most_output, gives === "iterator")];
  } catch (error) {
    if (error instanceof Unusable) return ["other", stringify([error.message, shown(result)])];
    if (error instanceof TooLarge) return ["large", "null"];
    return ["crash", stringify(traceOf(error))];
  }
}

function serve(functions, crash) {
  const entry = functions[header.alternative % functions.length];
  const alternatives = functions.slice(1).length;
  const read_input = unreadInput() < header.stdin_bytes;
  reply("loaded", stringify({ has_function: Boolean(entry), read_input, crash, alternatives }));
  if (entry) {
    for (const position of requests.keys()) reply(...answer(entry, position));
  }
  process.reallyExit(0);
}

try {
  const functions = load(file, header.function, header.arguments > 0);
  // A program may read its input in a callback, so all that the top level began must end first.
  process.once("beforeExit", () => serve(functions, ""));
} catch (error) {
  // It may yet work as a program, which is a module and not a script.
  serve([], traceOf(error));
}
