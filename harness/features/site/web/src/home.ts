// The script of the board, which is whole without it. It adds what is personal.

import { startCountdowns } from "./countdown";
import { all, byId, element, pageData } from "./dom";
import { golfer, onGolfer } from "./golfer";
import { colourSpoilers } from "./spoilers";
import { passesOf } from "./storage";

interface Gain {
  title: string;
  href: string;
  points: string;
  detail: string;
}

interface Data {
  /** Each golfer's name, in lower case, with their best chances. */
  gains: [string, Gain[]][];
  newcomer: Gain[];
}

const data = pageData<Data>();
const gainsByOwner = new Map(data.gains);

function gainCard(gain: Gain): HTMLElement {
  const link = element(
    "a",
    "gain",
    element("span", "gain-points", gain.points),
    element("strong", "", gain.title),
    element("span", "muted", gain.detail),
  );
  link.href = gain.href;
  return element("li", "", link);
}

function showGains(): void {
  const name = golfer();
  const gains = gainsByOwner.get(name.toLowerCase()) ?? data.newcomer;
  byId("gains").hidden = !name;
  byId("ask-name").hidden = Boolean(name);
  byId("gains-name").textContent = name;
  byId("gains-list").replaceChildren(...gains.map(gainCard));
  byId("gains-none").hidden = gains.length > 0;
}

function showOwnBests(): void {
  for (const slot of all("[data-best-of]")) {
    const best = passesOf(slot.dataset.bestOf ?? "")[0];
    if (best) slot.textContent = `✓ ${best.score}`;
    slot.hidden = !best;
  }
}

showGains();
onGolfer(showGains);
// A page that the Back button restores does not run its script again.
addEventListener("pageshow", showOwnBests);
startCountdowns();
colourSpoilers();
