// Drawing what Python has to say of a run.

import { all, type Child, element, scrollable } from "../dom";
import type { Block, Picture, Report, SideBySide, Span } from "./types";

const SLACK_PIXELS = 24;

export function drawSpans(spans: Span[]): Child[] {
  return spans.map(([text, style]) => (style ? element("span", style, text) : text));
}

export function drawExcerpt(label: string, ...content: Child[]): HTMLElement {
  const text = scrollable(element("pre", "", ...content));
  return element("div", "excerpt", element("span", "label", label), text);
}

/** Draw one or both sides of a difference as a table. The left side is 0. */
function drawSides(block: SideBySide, sides: (0 | 1)[]): HTMLElement {
  const headings = ["line", ...sides.map((side) => block.headings[side])];
  const cells = headings.map((heading) => element("th", "label", heading));
  const rows = block.rows.map(([label, ...texts]) => {
    const lines = sides.map((side) => element("td", "", ...drawSpans(texts[side])));
    return element("tr", "", element("td", "", label), ...lines);
  });
  const head = element("thead", "", element("tr", "", ...cells));
  const table = element("table", "", head, element("tbody", "", ...rows));
  const drawn = scrollable(element("div", "side-by-side", table));
  if (block.rest) drawn.append(element("p", "muted", block.rest));
  return drawn;
}

/** Add a difference to a report, with one side above the other if both are too wide for it. */
function appendDifference(place: HTMLElement, block: SideBySide): void {
  const both = place.appendChild(drawSides(block, [0, 1]));
  if (both.scrollWidth > both.clientWidth) {
    const stacked = element("div", "stacked", drawSides(block, [0]), drawSides(block, [1]));
    both.replaceWith(stacked);
  }
  for (const box of all(".side-by-side", place)) {
    const fault = box.querySelector<HTMLElement>(".wanted, .unwanted");
    if (!fault) continue;
    const mark = fault.getBoundingClientRect();
    const frame = box.getBoundingClientRect();
    if (mark.bottom > frame.bottom) box.scrollTop = mark.top - frame.top - frame.height / 2;
    if (mark.left > frame.right - SLACK_PIXELS) {
      box.scrollLeft = mark.left - frame.left - frame.width / 2;
    }
  }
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

function drawBlock(block: Exclude<Block, SideBySide>): HTMLElement {
  switch (block.type) {
    case "sentence":
      return element("p", "sentence", block.text);
    case "excerpt":
      return drawExcerpt(block.label, ...drawSpans(block.spans));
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
  for (const block of report.blocks) {
    if (block.type === "side-by-side") appendDifference(place, block);
    else place.append(drawBlock(block));
  }
  place.classList.remove("stale");
  if (report.score === null) delete place.dataset.score;
  else place.dataset.score = String(report.score);
  place.dataset.verdict = report.verdict;
}

/** Return a report that the page makes itself, of something that Python did not judge. */
export function notice(verdict: string, summary: string): Report {
  return { verdict, summary, score: null, facts: [], blocks: [] };
}
