// The field for the golfer's GitHub name, which every page has.

import { all, byId } from "./dom";
import { recall, remember } from "./storage";

const field = byId<HTMLInputElement>("golfer");
const GITHUB_NAME = /^[a-z\d][\w-]{0,38}$/i;

function typed(): string {
  return field.value.trim().replace(/^@/, "");
}

/** Return the golfer's name, or nothing while the field holds none that GitHub allows. */
export function golfer(): string {
  return GITHUB_NAME.test(typed()) ? typed() : "";
}

export function onGolfer(handle: () => void): void {
  field.addEventListener("input", handle);
}

function markOwnRows(): void {
  field.setAttribute("aria-invalid", String(typed() !== golfer()));
  const owner = golfer().toLowerCase();
  for (const row of all("[data-owner]")) row.classList.toggle("you", row.dataset.owner === owner);
}

field.value ||= recall("golfer", "");
markOwnRows();
onGolfer(() => {
  remember("golfer", field.value);
  markOwnRows();
});
for (const link of all("[data-asks-name]")) link.addEventListener("click", () => field.focus());
