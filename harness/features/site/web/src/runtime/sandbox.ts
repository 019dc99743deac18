// This module is the world that an entry sees: its streams, its folder, and what it may call.

import type { CPython, Device } from "pyodide/pyodide.asm.mjs";
import type { Imports } from "./interpreter";
import type { Limit } from "./messages";

export const FOLDER = "/entry";
export const ENVIRONMENT = {
  ...{ HOME: FOLDER, LC_ALL: "C.UTF-8", TZ: "UTC", PYTHONUTF8: "1" },
  // Emscripten would make these up.
  ...Object.fromEntries(["USER", "LOGNAME", "PATH", "PWD", "LANG", "_"].map((n) => [n, undefined])),
};

const NOT_PERMITTED = -63;
const READ_ONLY = 0o555;
const USUAL_UMASK = 0o022;
const FIRST_CPU_CLOCK = 2;
const MIB = 1 << 20;

// CPython may call these, which touch only its own memory, its files in memory and the clock.
// Any other call ends the run, so neither `ctypes` nor a library of the entry's reaches the browser.
const HARMLESS = new RegExp(
  "^(__syscall_|fd_|environ_|clock_|random_get|proc_exit|exit$|_abort_js|_m(un)?map_js|_msync_js" +
    "|_gmtime_js|_timegm_js|_Py_|_PyEM_|_try_fcntl64|_maybe_poll_async|__call_sighandler" +
    "|_?emscripten_(date_now|get_now|get_heap_max|get_progname|runtime_keepalive_))",
);
const REFUSED = /^__syscall_(socket|f?chmod|fchown|mknod)/;

// A second guard: without these, even JavaScript could reach neither the network nor the storage.
const WAYS_OUT = [
  ...["fetch", "XMLHttpRequest", "WebSocket", "WebTransport", "EventSource", "importScripts"],
  ...["indexedDB", "caches", "navigator", "BroadcastChannel", "Worker", "eval"],
];

/** Throwing this unwinds CPython's stack, and so ends a run at once. */
export class Halt extends Error {
  constructor(readonly limit: Limit | null) {
    super();
  }
}

export interface Streams {
  stdin: Uint8Array;
  stdout(bytes: Uint8Array): void;
  stderr(bytes: Uint8Array): void;
}

export class Sandbox {
  memoryMib = Number.POSITIVE_INFINITY;
  private c!: CPython;
  private isClosed = false;
  private since = 0;
  private streams: Streams = { stdin: new Uint8Array(), stdout() {}, stderr() {} };

  /** Return what CPython may call, in place of what Emscripten offers it. */
  amend(offered: Imports): Imports {
    const imports = { ...offered };
    for (const [name, original] of Object.entries(offered)) {
      if (typeof original !== "function") continue;
      if (REFUSED.test(name)) {
        imports[name] = () => NOT_PERMITTED;
      } else if (!HARMLESS.test(name)) {
        imports[name] = (...values) => {
          if (this.isClosed) throw new Error(`${name} is not available in a browser`);
          return original(...values);
        };
      }
    }
    imports.emscripten_resize_heap = (size = 0) => {
      const room = this.c._emscripten_stack_get_base() + this.memoryMib * MIB;
      return size >>> 0 <= room && offered.emscripten_resize_heap?.(size);
    };
    imports.__syscall_umask_js = () => USUAL_UMASK;
    // Emscripten's clock of CPU time would count from the start of the worker, not of the run.
    imports.clock_time_get = (clock = 0, precision = 0, address = 0) => {
      if (clock < FIRST_CPU_CLOCK) return offered.clock_time_get?.(clock, precision, address);
      const nanoseconds = BigInt(Math.round((performance.now() - this.since) * 1e6));
      new DataView(this.c.HEAPU8.buffer).setBigInt64(address >>> 0, nanoseconds, true);
      return 0;
    };
    return { ...imports, ...this.timeInUtc(offered) };
  }

  /** Close the sandbox round an interpreter whose files are all in place. */
  close(c: CPython): void {
    this.c = c;
    const { FS } = c;
    this.replaceDevice("/dev/stdin", 0, {
      read: (_, heap, offset, length) => {
        const part = this.streams.stdin.subarray(0, length);
        this.streams.stdin = this.streams.stdin.subarray(length);
        heap.set(part, offset);
        return part.length;
      },
    });
    for (const [number, name] of (["stdout", "stderr"] as const).entries()) {
      this.replaceDevice(`/dev/${name}`, 1 + number, {
        write: (_, heap, offset, length) => {
          this.streams[name](new Uint8Array(heap.buffer, offset, length));
          return length;
        },
      });
    }
    for (const top of ["/lib", "/tmp", "/home", "/dev/shm"]) this.protect(top);
    for (const folder of ["/", "/dev"]) FS.chmod(folder, READ_ONLY);
    for (const name of WAYS_OUT) Object.defineProperty(globalThis, name, { value: undefined });
    this.isClosed = true;
  }

  /** Give the next run an empty folder but for `entry.py`, and its descriptors from 0 up. */
  reset(streams: Streams, entry: Uint8Array, extraFiles: Uint8Array[] = []): void {
    const { FS } = this.c;
    this.streams = streams;
    FS.ignorePermissions = true;
    for (const stream of FS.streams) if (stream) FS.close(stream);
    FS.mkdirTree(FOLDER);
    FS.chdir(FOLDER);
    this.empty(FOLDER);
    FS.writeFile("entry.py", entry);
    FS.open("/dev/stdin", "r");
    FS.open("/dev/stdout", "a");
    FS.open("/dev/stderr", "a");
    for (const data of extraFiles) {
      FS.writeFile("extra", data);
      FS.open("extra", "r");
      FS.unlink("extra");
    }
    FS.ignorePermissions = false;
    this.since = performance.now();
  }

  /** Emscripten knows only the browser's time zone, and an entry runs in UTC. */
  private timeInUtc(offered: Imports): Imports {
    const summerTimeAndOffset = 32; // These are two integers in C's `struct tm`.
    const clear = (address: number, bytes: number) =>
      this.c.HEAPU8.fill(0, address, address + bytes);
    return {
      _mktime_js: (time = 0) => offered._timegm_js?.(time),
      _localtime_js: (seconds = 0, time = 0) => {
        clear(time + summerTimeAndOffset, 8);
        return offered._gmtime_js?.(seconds, time);
      },
      _tzset_js: (offset = 0, hasSummerTime = 0, ...names) => {
        clear(offset, 4);
        clear(hasSummerTime, 4);
        for (const name of names) this.c.HEAPU8.set(new TextEncoder().encode("UTC\0"), name);
      },
    };
  }

  private replaceDevice(path: string, number: number, device: Omit<Device, "open">): void {
    const { FS } = this.c;
    const unusedMajor = 200;
    const id = FS.makedev(unusedMajor, number);
    FS.registerDevice(id, {
      ...device,
      open(stream) {
        stream.seekable = false;
      },
    });
    FS.unlink(path);
    FS.mkdev(path, id);
  }

  private protect(path: string): void {
    this.c.FS.chmod(path, READ_ONLY);
    for (const child of this.within(path)) this.protect(child);
  }

  private empty(folder: string): void {
    const { FS } = this.c;
    for (const child of this.within(folder)) {
      if (FS.isDir(FS.lstat(child).mode)) {
        this.empty(child);
        FS.rmdir(child);
      } else {
        FS.unlink(child);
      }
    }
  }

  private within(path: string): string[] {
    const { FS } = this.c;
    if (!FS.isDir(FS.lstat(path).mode)) return [];
    const names = FS.readdir(path).filter((name) => name !== "." && name !== "..");
    return names.map((name) => `${path}/${name}`);
  }
}
