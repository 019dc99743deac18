// What the browser keeps of a golfer's work on one puzzle. Nothing that they wrote is overwritten
// without being set aside first.

import { type Pass, passesOf, recall, remember } from "../storage";

const MOST_KEPT = 20;

export interface SetAside {
  text: string;
  label: string;
}

export class Versions {
  /** This is the draft as this tab last saw it. */
  private known: string;

  constructor(
    private readonly puzzle: string,
    private readonly suite: string,
    private readonly onChange: () => void,
  ) {
    this.known = this.draft;
  }

  get draft(): string {
    return recall(`draft:${this.puzzle}`, "");
  }

  get passes(): Pass[] {
    return passesOf(this.puzzle);
  }

  get setAside(): SetAside[] {
    return recall<SetAside[]>(`aside:${this.puzzle}`, []);
  }

  saveDraft(text: string): void {
    if (this.draft !== this.known) this.putAside(this.draft, "A draft from another tab");
    this.known = text;
    remember(`draft:${this.puzzle}`, text);
  }

  /** Keep a passing version if it is the shortest yet, and return the one that it beats. */
  savePass(text: string, score: number): Pass | undefined {
    const best = this.passes.find((pass) => pass.suite === this.suite);
    if (best && best.score <= score) return undefined;
    const others = this.passes.filter((pass) => pass.text !== text);
    const passes = [{ text, score, suite: this.suite }, ...others];
    remember(`passes:${this.puzzle}`, passes.slice(0, MOST_KEPT));
    this.onChange();
    return best;
  }

  /** Keep a text, in place of the earlier state of it that is named. */
  putAside(text: string, label: string, earlier?: string): void {
    if (!text || this.passes.some((pass) => pass.text === text)) return;
    const others = this.setAside.filter((each) => each.text !== text && each.text !== earlier);
    remember(`aside:${this.puzzle}`, [{ text, label }, ...others].slice(0, MOST_KEPT));
    this.onChange();
  }
}
