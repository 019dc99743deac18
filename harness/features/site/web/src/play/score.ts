// The score above the editor. Python counts; this file only draws.

import { byId, element } from "../dom";
import type { Measure, PlayData } from "./types";

/** The flag stands at this share of the fairway, so that a record can roll past it. */
const FLAG_AT = 0.92;

export class Scoreboard {
  /** This is the score at which the flag stands. */
  private readonly goal: number | null;

  constructor(data: PlayData) {
    const marks = [data.record, data.par].filter((mark) => mark !== null);
    this.goal = marks.length ? Math.min(...marks) : null;
    byId("fairway").hidden = this.goal === null;
    this.put("flag", data.record);
    this.put("par-mark", data.par);
  }

  /** Show the size of the file, which is all that is known until Python has loaded. */
  showSize(bytes: number): void {
    byId("score").textContent = bytes.toLocaleString("en");
    byId("unit").textContent = bytes === 1 ? "byte in the file" : "bytes in the file";
  }

  show(measure: Measure, isEmpty: boolean): void {
    byId("card").classList.remove("uncounted");
    byId("card").classList.toggle("placed", measure.place !== null);
    byId("score").textContent = measure.score.toLocaleString("en");
    byId("unit").textContent = measure.unit;
    byId("place").textContent = String(measure.place ?? "–");
    byId("standing").textContent = measure.standing;
    byId("receipt").textContent = measure.receipt.join(" · ");
    const warnings = measure.warnings.map((warning) => element("li", "", warning));
    // A screen reader would otherwise read the same warnings out at every key.
    if (byId("warnings").textContent !== measure.warnings.join("")) {
      byId("warnings").replaceChildren(...warnings);
    }
    this.put("ball", isEmpty ? Number.POSITIVE_INFINITY : measure.score);
  }

  private put(id: string, score: number | null): void {
    const mark = byId(id);
    mark.hidden = score === null;
    if (score === null || this.goal === null) return;
    const share = Math.min(1, (FLAG_AT * (this.goal + 1)) / (score + 1));
    mark.style.left = `${100 * share}%`;
  }
}
