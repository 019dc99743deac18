// These values pass between the page, the judge and the runners. `engine/messages.py` explains
// those that Python reads or writes. Bytes travel as base64.

export interface StopAfter {
  pattern: string;
  count: number;
}

export interface Start {
  stdin: string;
  argv: string[];
  stops: (StopAfter | null)[];
}

export interface Setup {
  hashSeed: number;
  isBuffered: boolean;
  isDriven: boolean;
  imports: string[];
}

export interface Task {
  number: number;
  setup: Setup;
  source: string;
  isHidden: boolean;
  requests: string;
  marker: string;
  mostReplies: number;
  seconds: number;
  memoryMib: number;
  mostOutput: number;
  starts: Start[];
}

export type Limit = "cpu" | "memory" | "output" | "disk";

export interface End {
  status: number;
  seconds: number;
  limit: Limit | null;
}

export interface News {
  task: number;
  start: number;
  stdout?: string;
  stderr?: string;
  end?: End;
}

export type Request =
  | { type: "load"; archive: string }
  | { type: "forget"; call: number }
  | {
      type: "attempt";
      call: number;
      name: string;
      values: Record<string, unknown>;
      files: Record<string, string>;
      news: News[];
    };

export type Answer =
  | { type: "waiting"; tasks: Task[]; unwanted: number[]; awaited: number }
  | { type: "done"; value: unknown }
  | { type: "failed"; message: string }
  /** The judge has started afresh, and knows nothing of the calls that were under way. */
  | { type: "crashed"; message: string };

/** A worker's first message gives it its role, CPython, and the files that it needs. */
export interface Birth {
  role: "judge" | "runner";
  wasm: WebAssembly.Module;
  bundles: Uint8Array[];
}

/** A runner gets a few of a task's starts at a time, so that it can soon turn to another. */
export interface Piece {
  task: Task;
  /** This is the number that the first of `task.starts` has in the whole task. */
  first: number;
}

export type Report =
  { type: "begun" } | { type: "news"; news: News } | { type: "idle"; isWornOut: boolean };

export function toBase64(bytes: Uint8Array): string {
  return btoa(asLatin1(bytes));
}

export function fromBase64(text: string): Uint8Array {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** Return a string with one character for each byte. */
export function asLatin1(bytes: Uint8Array): string {
  const mostArguments = 8192;
  let text = "";
  for (let at = 0; at < bytes.length; at += mostArguments) {
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + mostArguments));
  }
  return text;
}
