// A runner runs entries. Each start gets a fresh copy of an interpreter that has just been
// initialised, which then does what `python entry.py` does, up to its own shutdown.

import { Interpreter, type Snapshot } from "./interpreter";
import type { Birth, End, Piece, Report, Setup, Start, Task } from "./messages";
import { fromBase64 } from "./messages";
import { Output } from "./output";
import { ENVIRONMENT, Halt, Sandbox } from "./sandbox";

// A snapshot takes about 7 MiB.
const MOST_SNAPSHOTS = 16;
// WebAssembly's memory never shrinks, so a runner that has needed much is replaced.
const WORN_OUT_BYTES = 128 << 20;
// Ending in a crash is fair golf, and CPython would import these anew to report it in every case.
const CRASH_IMPORTS = ["traceback", "ast", "linecache", "tokenize"];

interface Ready {
  snapshot: Snapshot;
  /** This is the address of `boot.begin`. */
  begin: number;
}

export class Runner {
  private readonly blank: Snapshot;
  private readonly ready = new Map<string, Ready>();
  private crashingSource: string | null = null;

  private constructor(
    private readonly python: Interpreter,
    private readonly sandbox: Sandbox,
    private readonly report: (report: Report) => void,
  ) {
    this.blank = python.snapshot();
  }

  static async create(birth: Birth, report: (report: Report) => void): Promise<Runner> {
    const sandbox = new Sandbox();
    const python = await Interpreter.create(birth.wasm, ENVIRONMENT, (all) => sandbox.amend(all));
    for (const bundle of birth.bundles) python.unpack(bundle);
    sandbox.close(python.c);
    return new Runner(python, sandbox, report);
  }

  perform({ task, first }: Piece): void {
    for (const [offset, start] of task.starts.entries()) {
      const ready = this.readyFor(this.setupOf(task));
      this.report({ type: "begun" });
      const output = new Output(task, start, (news) => {
        this.report({ type: "news", news: { ...news, task: task.number, start: first + offset } });
      });
      this.prepare(task, start, output);
      this.python.restore(ready.snapshot);
      const end = this.run(task, start, output, ready);
      if (output.hasTraceback) this.crashingSource = task.source;
      output.flush(end);
    }
    this.report({ type: "idle", isWornOut: this.python.c.HEAPU8.length > WORN_OUT_BYTES });
  }

  private setupOf({ setup, source }: Task): Setup {
    if (setup.isDriven || source !== this.crashingSource) return setup;
    return { ...setup, imports: [...setup.imports, ...CRASH_IMPORTS] };
  }

  private prepare(task: Task, start: Start, output: Output): void {
    const source = fromBase64(task.source);
    const streams = {
      stdin: fromBase64(start.stdin),
      stdout: (bytes: Uint8Array) => output.print(bytes),
      stderr: (bytes: Uint8Array) => output.complain(bytes),
    };
    this.sandbox.memoryMib = task.memoryMib;
    if (task.isHidden) {
      this.sandbox.reset(streams, new Uint8Array(), [fromBase64(task.requests), source]);
    } else if (task.setup.isDriven) {
      this.sandbox.reset(streams, source, [fromBase64(task.requests), source]);
    } else {
      this.sandbox.reset(streams, source);
    }
  }

  private run(task: Task, start: Start, output: Output, ready: Ready): End {
    const { c } = this.python;
    const end: End = { status: 1, seconds: 0, limit: null };
    const since = performance.now();
    try {
      this.python.call(ready.begin, [nameOf(task), ...start.argv].join("\0"));
      end.status = c._Py_RunMain();
    } catch (error) {
      if (error instanceof c.ExitStatus) {
        end.status = error.status;
      } else if (error instanceof Halt) {
        end.limit = error.limit;
      } else {
        output.complain(new TextEncoder().encode(`Python crashed: ${error}\n`));
      }
    }
    end.seconds = (performance.now() - since) / 1000;
    return end;
  }

  private readyFor(setup: Setup): Ready {
    const key = JSON.stringify(setup);
    const ready = this.ready.get(key) ?? this.makeReady(setup);
    // A map keeps the order of insertion, so its first key is the least recently used.
    this.ready.delete(key);
    this.ready.set(key, ready);
    const [oldest] = this.ready.keys();
    if (oldest && this.ready.size > MOST_SNAPSHOTS) this.ready.delete(oldest);
    return ready;
  }

  private makeReady(setup: Setup): Ready {
    const { python } = this;
    const bare = { ...setup, isDriven: false, imports: [] };
    this.sandbox.memoryMib = Number.POSITIVE_INFINITY;
    this.sandbox.reset({ stdin: new Uint8Array(), stdout() {}, stderr() {} }, new Uint8Array());
    if (setup.isDriven || setup.imports.length) {
      python.restore(this.readyFor(bare).snapshot);
    } else {
      python.restore(this.blank);
      python.initialise(configOf(setup), "/lib/runner");
    }
    const role = setup.isDriven ? "driver" : "program";
    python.call(python.find("boot", "warm_up"), [role, setup.hashSeed, ...setup.imports].join(" "));
    const begin = python.find("boot", "begin");
    return { begin, snapshot: python.snapshot() };
  }
}

function configOf(setup: Setup) {
  return {
    argv: ["python", "entry.py"],
    parse_argv: 1,
    isolated: 0,
    safe_path: 0,
    install_signal_handlers: 1,
    use_hash_seed: 1,
    hash_seed: setup.hashSeed,
    buffered_stdio: Number(setup.isBuffered),
  };
}

/** Name the task as `harness.run.inside` does. */
function nameOf(task: Task): string {
  const form = task.setup.isDriven ? "function" : "program";
  return task.isHidden ? `hidden ${form}` : form;
}
