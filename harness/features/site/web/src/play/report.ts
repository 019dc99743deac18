// Drawing what Python has to say of a run.

import { type Child, element, scrollable } from "../dom";
import type { Block, Picture, Report, SideBySide, Span } from "./types";

export function drawSpans(spans: Span[]): Child[] {
  return spans.map(([text, style]) => (style ? element("span", style, text) : text));
}

export function drawExcerpt(label: string, ...content: Child[]): HTMLElement {
  const text = scrollable(element("pre", "", ...content));
  return element("div", "excerpt", element("span", "label", label), text);
}

function drawSideBySide(block: SideBySide): HTMLElement {
  const headings = ["line", ...block.headings].map((heading) => element("th", "label", heading));
  const rows = block.rows.map(([label, left, right]) =>
    element(
      "tr",
      "",
      element("td", "line-number", label),
      element("td", "", ...drawSpans(left)),
      element("td", "", ...drawSpans(right)),
    ),
  );
  const head = element("thead", "", element("tr", "", ...headings));
  const table = element("table", "", head, element("tbody", "", ...rows));
  const drawn = scrollable(element("div", "side-by-side", table));
  if (block.rest) drawn.append(element("p", "muted", block.rest));
  return drawn;
}

function drawPicture(picture: Picture): HTMLElement {
  const rows = picture.rows.map((row) => {
    const cells = row.map(([label, differs]) => {
      const cell = element("span", differs ? "differs" : "");
      cell.dataset.cell = label;
      return cell;
    });
    return element("div", "", ...cells);
  });
  const grid = element("div", "cells", ...rows);
  const inWords = picture.rows.map((row) => row.map(([label]) => label).join(" "));
  grid.role = "img";
  grid.ariaLabel = inWords.join("; ");
  return element("div", "", element("span", "label", picture.heading), grid);
}

function drawBlock(block: Block): HTMLElement {
  switch (block.type) {
    case "sentence":
      return element("p", "sentence", block.text);
    case "excerpt":
      return drawExcerpt(block.label, ...drawSpans(block.spans));
    case "side-by-side":
      return drawSideBySide(block);
    case "pictures": {
      const row = scrollable(element("div", "pictures", ...block.pictures.map(drawPicture)));
      return element("div", "", row, element("p", "muted", block.note));
    }
  }
}

/** Fill an element with a report. Its `data-verdict` and `data-score` are for scripts too. */
export function showReport(place: HTMLElement, report: Report): void {
  const badge = element("span", "verdict", report.verdict);
  const facts = report.facts.map(([label, text, isWarning]) => {
    const fact = element("div", "", element("dt", "label", label), element("dd", "", text));
    fact.classList.toggle("warning", isWarning);
    return fact;
  });
  place.replaceChildren(element("p", "headline", badge, " ", element("span", "", report.summary)));
  if (facts.length) place.append(element("dl", "facts", ...facts));
  place.append(...report.blocks.map(drawBlock));
  place.classList.remove("stale");
  if (report.score === null) delete place.dataset.score;
  else place.dataset.score = String(report.score);
  place.dataset.verdict = report.verdict;
}

/** Return a report that the page makes itself, of something that Python did not judge. */
export function notice(verdict: string, summary: string): Report {
  return { verdict, summary, score: null, facts: [], blocks: [] };
}
