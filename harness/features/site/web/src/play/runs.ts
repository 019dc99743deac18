// One run at a time: a new one, or Stop, ends the one before.

import { byId, onClick } from "../dom";
import { causeOf, type Judge, Stopped } from "./judge";
import { notice, showReport } from "./report";
import type { Report } from "./types";

/** `ready` waits for Python, and throws if the run was stopped meanwhile. */
export type Work = (ready: () => Promise<void>) => Promise<Report>;

export class Runs {
  private current: { place: HTMLElement } | null = null;

  constructor(private readonly judge: Judge) {
    onClick("stop", () => {
      this.stop();
      byId("run").focus();
    });
  }

  /** Show in `place` that something runs, and then its report. */
  async start(place: HTMLElement, work: Work): Promise<void> {
    this.stop();
    const run = { place };
    this.setCurrent(run);
    // The page would jump if the last report's room were given up until the next one comes.
    place.style.minHeight = `${place.offsetHeight}px`;
    showReport(place, notice("running", this.judge.isReady ? "" : "as soon as Python has loaded"));
    const ready = async () => {
      await this.judge.ready;
      if (this.current !== run) throw new Stopped();
    };
    let report: Report;
    try {
      report = await work(ready);
    } catch (error) {
      report = notice("unjudged", `The page could not judge this: ${causeOf(error)}`);
    }
    if (this.current !== run) return;
    this.setCurrent(null);
    showReport(place, report);
  }

  private stop(): void {
    if (!this.current) return;
    showReport(this.current.place, notice("stopped", "You stopped this run."));
    this.setCurrent(null);
    this.judge.stop();
  }

  private setCurrent(run: { place: HTMLElement } | null): void {
    this.current?.place.style.removeProperty("min-height");
    this.current = run;
    if (!run && document.activeElement === byId("stop")) byId("run").focus();
    byId<HTMLButtonElement>("stop").disabled = run === null;
  }
}
