import { all, byId } from "../dom";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

/** The tabs under the editor. A tab `tab-x` shows the panel `panel-x`. */
export class Tabs {
  current = "result";
  private readonly tabs = all("[role=tab]");

  constructor(private readonly onSelect: (name: string) => void) {
    this.tabs.forEach((tab, position) => {
      tab.addEventListener("click", () => this.select(tab.id.replace("tab-", "")));
      tab.addEventListener("keydown", (event) => {
        const step = STEPS[event.key];
        if (!step) return;
        const next = this.tabs.at((position + step) % this.tabs.length);
        next?.focus();
        next?.click();
      });
    });
  }

  select(name: string): void {
    this.current = name;
    for (const tab of this.tabs) {
      const isChosen = tab.id === `tab-${name}`;
      tab.setAttribute("aria-selected", String(isChosen));
      tab.tabIndex = isChosen ? 0 : -1;
      byId(tab.id.replace("tab-", "panel-")).hidden = !isChosen;
    }
    this.onSelect(name);
  }
}
