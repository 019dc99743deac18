// Drawing the hints and tips of `golf count`.

import { button, element } from "../dom";
import { drawExcerpt, drawSpans } from "./report";
import type { ShownHints, Suggestion } from "./types";

function drawSuggestion(suggestion: Suggestion): HTMLElement {
  const words = element("p", "", suggestion.why, " ", element("span", "muted", suggestion.place));
  if (!suggestion.isProven) words.append(" ", element("span", "tag", "not proven"));
  const code = element("code", "", ...drawSpans(suggestion.spans));
  const saving = element("span", "saving", `−${suggestion.saving}`);
  return element("li", "", saving, element("div", "", words, code));
}

function drawList(title: string, suggestions: Suggestion[]): HTMLElement[] {
  if (suggestions.length === 0) return [];
  const list = element("ul", "suggestions", ...suggestions.map(drawSuggestion));
  return [element("h3", "label", title), list];
}

export function drawAdvice(advice: ShownHints, tidy: (base64: string) => void): HTMLElement[] {
  const parts = drawList("Layout", advice.hints);
  const tidied = advice.tidied;
  if (tidied !== null) parts.push(button(`Take the ${advice.saving}`, () => tidy(tidied)));
  parts.push(...drawList("Tips", advice.tips));
  if (advice.inner !== null) parts.push(drawExcerpt("packed inside it", advice.inner));
  if (advice.note) parts.push(element("p", "muted", advice.note));
  return parts;
}
