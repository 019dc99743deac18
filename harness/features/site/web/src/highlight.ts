// Colours for Python, in the editor and in others' answers.

import { highlightCode, tagHighlighter, tags } from "@lezer/highlight";
import { parser } from "@lezer/python";
import { element } from "./dom";

export const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.bool, tags.null], class: "keyword" },
  { tag: tags.string, class: "string" },
  { tag: [tags.number, tags.escape], class: "number" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], class: "call" },
  { tag: tags.comment, class: "comment" },
]);

/** Colour an element that holds nothing but source. */
export function colour(code: HTMLElement): void {
  const text = code.textContent ?? "";
  code.replaceChildren();
  highlightCode(
    text,
    parser.parse(text),
    highlighter,
    (piece, classes) => code.append(element("span", classes, piece)),
    () => code.append("\n"),
  );
}
