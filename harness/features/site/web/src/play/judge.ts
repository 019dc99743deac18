// The page's way to the harness's own Python, and the display of its loading.

import { byId, onClick } from "../dom";
import { Python } from "../runtime/python";
import type { Measure, Report, ShownHints } from "./types";

export { Stopped } from "../runtime/python";

export class Judge {
  isReady = false;
  private python!: Python;
  private isPythonSound = false;
  private loaded!: Promise<void>;

  constructor(
    private readonly archive: URL,
    private readonly onReady: () => void,
  ) {
    this.load();
    onClick("retry", () => this.load());
  }

  /** This settles once Python and the puzzle have loaded, or have failed to. */
  get ready(): Promise<void> {
    return this.loaded;
  }

  measure(source: Uint8Array, golfer: string): Promise<Measure> {
    return this.call("measure", { source, golfer });
  }

  judge(source: Uint8Array, thorough: boolean): Promise<Report> {
    return this.call("judge", { source, thorough });
  }

  tryInput(source: Uint8Array, typed: string): Promise<Report> {
    return this.call("try_input", { source, typed: typed.toWellFormed() });
  }

  advise(source: Uint8Array): Promise<ShownHints> {
    return this.call("advise", { source });
  }

  stop(): void {
    this.python.stop();
  }

  private async call<T>(name: string, args: Record<string, unknown>): Promise<T> {
    await this.loaded;
    return this.python.call<T>(name, args);
  }

  private load(): void {
    byId("loading").hidden = false;
    byId("load-failure").hidden = true;
    this.loaded = this.start();
    this.loaded.then(
      () => {
        byId("loading").hidden = true;
        this.isReady = true;
        this.onReady();
      },
      (error: unknown) => {
        byId("loading").hidden = true;
        byId("load-failure").hidden = false;
        byId("load-cause").textContent = causeOf(error);
      },
    );
  }

  private async start(): Promise<void> {
    // If only the puzzle failed to load, a second Python would leave the first one's workers idle.
    if (!this.isPythonSound) this.startPython();
    await Promise.all([this.python.ready, this.python.load(this.archive)]);
  }

  private startPython(): void {
    const bar = byId<HTMLProgressElement>("progress");
    this.python = new Python(new URL("../../python/", location.href), (fraction) => {
      bar.value = fraction;
    });
    this.isPythonSound = true;
    this.python.ready.catch(() => {
      this.isPythonSound = false;
    });
  }
}

/** Return the last line of an error's message, which for a traceback is the cause. */
export function causeOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.trim().split("\n").at(-1) ?? "";
}
