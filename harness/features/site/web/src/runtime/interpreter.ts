// This module drives Pyodide's CPython by its C interface. Pyodide's bridge to JavaScript is never
// set up: that saves most of its start, and leaves Python no way to call the browser.

import create, { type CPython } from "pyodide/pyodide.asm.mjs";

/** CPython calls these functions to reach anything outside its own memory. */
export type Imports = Record<string, (...values: number[]) => unknown>;

type Receiver = (instance: WebAssembly.Instance, module: WebAssembly.Module) => void;

export type Config = Record<string, number | string | string[]>;

/** A snapshot is all of an interpreter's memory but its stack, which is empty between calls. */
export interface Snapshot {
  statics: Uint8Array;
  heap: Uint8Array;
}

// Cached bytecode names the time of its source. `runtime.py` gives every source this one.
const FILE_TIME_MS = 1e12;

export class Interpreter {
  private readonly stackTop: number;

  private constructor(readonly c: CPython) {
    this.stackTop = c.stackSave();
  }

  /** Make a CPython that has not been initialised. `amend` may replace what it can call. */
  static create(
    wasm: WebAssembly.Module,
    environment: Record<string, string | undefined>,
    amend: (imports: Imports) => Imports = (imports) => imports,
  ): Promise<Interpreter> {
    // Only the bridge uses these two, but the module cannot be linked without them.
    const unused = { Jsv_GetError_import: () => 0, JsvError_Check: () => 0 };
    return new Promise((resolve, reject) => {
      const settings = {
        API: { config: {}, runtimeEnv: {} },
        noInitialRun: true,
        noExitRuntime: true,
        preRun: [(c: CPython) => Object.assign(c.ENV, environment)],
        instantiateWasm(imports: { env: Imports }, done: Receiver) {
          const env = amend({ ...imports.env, ...unused });
          WebAssembly.instantiate(wasm, { ...imports, env, wasi_snapshot_preview1: env })
            .then((instance) => done(instance, wasm))
            .catch(reject);
          return {};
        },
      };
      create(settings).then((c) => resolve(new Interpreter(c)), reject);
    });
  }

  /** Write a bundle's files under `/lib`. It is a line of JSON, and then the files' bytes. */
  unpack(bundle: Uint8Array): void {
    let start = bundle.indexOf(0x0a) + 1;
    const index: [string, number][] = JSON.parse(
      new TextDecoder().decode(bundle.subarray(0, start)),
    );
    for (const [name, size] of index) {
      const path = `/lib/${name}`;
      this.c.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
      this.c.FS.writeFile(path, bundle.subarray(start, start + size), { canOwn: true });
      this.c.FS.utime(path, FILE_TIME_MS, FILE_TIME_MS);
      start += size;
    }
  }

  /** Initialise CPython with options of `PyInitConfig`, and let it import from `folder` too. */
  initialise(options: Config, folder: string): void {
    const { c } = this;
    const config = c._PyInitConfig_Create();
    const usual = { home: "/", utf8_mode: 1, write_bytecode: 0, pathconfig_warnings: 0 };
    for (const [name, value] of Object.entries({ ...usual, ...options })) {
      if (this.set(config, c.stringToNewUTF8(name), value)) throw new Error(`cannot set ${name}`);
    }
    if (c._Py_InitializeFromInitConfig(config)) throw new Error("Python did not start");
    c._PyRun_SimpleString(c.stringToNewUTF8(`__import__("sys").path.append("${folder}")`));
  }

  /** Return the address of a module's function. It holds in every later snapshot. */
  find(module: string, name: string): number {
    const { c } = this;
    const found = this.checked(c._PyImport_ImportModule(c.stringToNewUTF8(module)));
    return this.checked(c._PyObject_GetAttrString(found, c.stringToNewUTF8(name)));
  }

  /** Call a function with a text as UTF-8 bytes, for its effect. */
  call(callable: number, text: string): void {
    this.c._Py_DecRef(this.resultOf(callable, text));
  }

  /** Call a function that takes and gives UTF-8 bytes. */
  ask(callable: number, text: string): string {
    const { c } = this;
    const result = this.resultOf(callable, text);
    const start = c._PyBytes_AsString(result) >>> 0;
    const answer = new TextDecoder().decode(
      c.HEAPU8.subarray(start, start + c._PyBytes_Size(result)),
    );
    c._Py_DecRef(result);
    return answer;
  }

  snapshot(): Snapshot {
    const { c } = this;
    return {
      statics: c.HEAPU8.slice(0, c._emscripten_stack_get_end()),
      heap: c.HEAPU8.slice(c._emscripten_stack_get_base(), c._sbrk(0)),
    };
  }

  /** Go back to a snapshot, whatever has happened since. Files stay as they are. */
  restore(snapshot: Snapshot): void {
    const { c } = this;
    c.stackRestore(this.stackTop);
    c.HEAPU8.set(snapshot.statics);
    c.HEAPU8.set(snapshot.heap, c._emscripten_stack_get_base());
  }

  private set(config: number, name: number, value: Config[string]): number {
    const { c } = this;
    if (typeof value === "number") return c._PyInitConfig_SetInt(config, name, BigInt(value));
    if (typeof value === "string") {
      return c._PyInitConfig_SetStr(config, name, c.stringToNewUTF8(value));
    }
    const words = value.map((word) => c.stringToNewUTF8(word));
    const items = c._malloc(Int32Array.BYTES_PER_ELEMENT * words.length);
    c.HEAP32.set(words, items / Int32Array.BYTES_PER_ELEMENT);
    return c._PyInitConfig_SetStrList(config, name, words.length, items);
  }

  private resultOf(callable: number, text: string): number {
    const { c } = this;
    const bytes = new TextEncoder().encode(text);
    const argument = this.checked(c._PyBytes_FromStringAndSize(0, bytes.length));
    const start = c._PyBytes_AsString(argument) >>> 0;
    c.HEAPU8.set(bytes, start);
    const result = c._PyObject_CallOneArg(callable, argument);
    c._Py_DecRef(argument);
    return this.checked(result);
  }

  /** Return an object's address. A null one means that Python has raised an exception. */
  private checked(object: number): number {
    if (object) return object;
    this.c._PyErr_Print();
    throw new Error("Python raised an exception");
  }
}
