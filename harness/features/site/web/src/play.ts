// The script of a puzzle's page. It joins the parts in play/.

import { startCountdowns } from "./countdown";
import { all, byId, element, onClick, pageData, toast } from "./dom";
import { golfer, onGolfer } from "./golfer";
import { drawAdvice } from "./play/advice";
import { type Bytes, fromBase64, toBytes, toText } from "./play/bytes";
import { setUpCharacters } from "./play/characters";
import { Desk } from "./play/desk";
import { Entrance } from "./play/enter";
import { causeOf, Judge } from "./play/judge";
import { notice } from "./play/report";
import { Runs, type Work } from "./play/runs";
import { Scoreboard } from "./play/score";
import { copy, download, linkTo, sharedSource } from "./play/sharing";
import { Tabs } from "./play/tabs";
import type { PlayData, Report } from "./play/types";
import { colourSpoilers } from "./spoilers";
import { hasUnsavedWork } from "./storage";

const data = pageData<PlayData>();
const result = byId("result");
const sample = byId("sample");
const judge = new Judge(new URL(data.archive, location.href), () => void recount());
const runs = new Runs(judge);
const scoreboard = new Scoreboard(data);
const entrance = new Entrance(data);
const desk = new Desk(data, onChange);
const tabs = new Tabs((name) => {
  if (name === "hints") void showAdvice();
});

let isCounting = false;
let offered: Promise<void> = Promise.resolve();
/** This is the text that the last verdict is about. */
let judged: { text: string; verdict: string } | null = null;
/** This is the text that was last tried on the golfer's own input. */
let tried: string | null = null;

function source(): Bytes {
  return toBytes(desk.editor.text);
}

function onChange(): void {
  offered = entrance.offer(source(), golfer());
  markVerdict();
  void recount();
}

/** Let the page show whether each report is about what is in the editor now. */
function markVerdict(): void {
  const isCurrent = judged?.text === desk.editor.text;
  result.classList.toggle("stale", judged !== null && !isCurrent);
  sample.classList.toggle("stale", tried !== null && tried !== desk.editor.text);
  byId("bench").dataset.state = isCurrent ? judged?.verdict : "untried";
}

/** Count until the count is that of the latest key, with one call at a time. */
async function recount(): Promise<void> {
  if (!judge.isReady) return scoreboard.showSize(source().length);
  if (isCounting) return;
  isCounting = true;
  try {
    let [text, name] = ["", ""];
    do {
      [text, name] = [desk.editor.text, golfer()];
      scoreboard.show(await judge.measure(toBytes(text), name), text === "");
    } while (text !== desk.editor.text || name !== golfer());
  } catch (error) {
    scoreboard.showSize(source().length);
    toast(`This source could not be counted: ${causeOf(error)}`);
  } finally {
    isCounting = false;
  }
}

async function judgeEditor(ready: () => Promise<void>, thorough = false): Promise<Report> {
  const text = desk.editor.text;
  const isOwn = !desk.hasGuest;
  byId("run-all").hidden = thorough;
  await ready();
  const report = await judge.judge(toBytes(text), thorough);
  if (report.verdict === "pass" && report.score !== null && isOwn) {
    const beaten = desk.versions.savePass(text, report.score);
    if (beaten) report.facts.unshift(["new best", `down from ${beaten.score}`, false]);
  }
  await offered;
  judged = { text, verdict: report.verdict };
  return report;
}

async function run(work: Work = judgeEditor): Promise<void> {
  tabs.select("result");
  judged = null;
  markVerdict();
  await runs.start(result, work);
  markVerdict();
}

function openFile(file: File): Promise<void> {
  return run(async (ready) => {
    const language = data.otherLanguages[/\.[^.]*$/.exec(file.name.toLowerCase())?.[0] ?? ""];
    if (language) return notice("skipped", `This page runs Python only, and that is ${language}.`);
    if (file.size > data.mostFileBytes) return notice("invalid", data.tooLarge);
    desk.replaceDraft(toText(new Uint8Array(await file.arrayBuffer())));
    return judgeEditor(ready);
  });
}

async function tryInput(): Promise<void> {
  const text = desk.editor.text;
  const typed = byId<HTMLTextAreaElement>("input").value;
  tried = text;
  await runs.start(sample, async (ready) => {
    await ready();
    return judge.tryInput(toBytes(text), typed);
  });
  markVerdict();
}

async function showAdvice(): Promise<void> {
  const place = byId("advice");
  const text = desk.editor.text;
  const tidy = (base64: string) => {
    // An edit since then would be lost, so the hints are only renewed.
    if (text === desk.editor.text) desk.editor.replace(toText(fromBase64(base64)));
    desk.editor.focus();
    void showAdvice();
  };
  place.replaceChildren(element("p", "muted", "Looking…"));
  try {
    place.replaceChildren(...drawAdvice(await judge.advise(toBytes(text)), tidy));
  } catch (error) {
    place.replaceChildren(element("p", "muted", `There are no hints: ${causeOf(error)}`));
  }
}

function showGuest(guest: Uint8Array, name: string): void {
  if (guest.length > data.mostFileBytes) {
    toast(`It was not opened: ${data.tooLarge}.`);
    return;
  }
  desk.showGuest(guest, name);
  byId("card").scrollIntoView({ block: "nearest" });
}

function openLink(): void {
  const shared = sharedSource();
  if (shared) showGuest(shared, "a source from a link");
  if (location.hash === "#answers") document.querySelector("#answers")?.setAttribute("open", "");
}

async function openAnswer(address: string, name: string): Promise<void> {
  try {
    const response = await fetch(address);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    showGuest(new Uint8Array(await response.arrayBuffer()), name);
    desk.editor.focus();
  } catch (error) {
    toast(`That source did not load: ${causeOf(error)}. Reload the page and try again.`);
  }
}

function listenToKeys(event: KeyboardEvent): void {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.target === byId("input") || event.shiftKey) {
    tabs.select("input");
    void tryInput();
  } else {
    void run();
  }
}

const picker = byId<HTMLInputElement>("file");
picker.addEventListener("change", () => {
  const file = picker.files?.[0];
  if (file) void openFile(file);
  picker.value = ""; // Otherwise the same file could not be opened again.
});
// These come before the editor's own handlers, which would read a dropped file as text.
addEventListener("keydown", listenToKeys, { capture: true });
addEventListener("dragover", (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
});
addEventListener(
  "drop",
  (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    event.stopPropagation();
    void openFile(file);
  },
  { capture: true },
);
addEventListener("hashchange", openLink);
addEventListener("beforeunload", (event) => {
  if (hasUnsavedWork()) event.preventDefault();
});
onClick("run", () => void run());
onClick("run-all", () => {
  byId("tab-result").focus();
  void run((ready) => judgeEditor(ready, true));
});
onClick("try", () => void tryInput());
onClick("renew-advice", () => void showAdvice());
onClick("download", () => download(`${golfer() || "you"}.py`, source()));
onClick("share", () => void copy(linkTo(source()), "Copied a link that opens this source."));
for (const opener of all("[data-opens]")) {
  const { opens = "", name = "" } = opener.dataset;
  opener.addEventListener("click", () => void openAnswer(opens, name));
}
setUpCharacters((text) => desk.editor.insert(text));
onGolfer(onChange);
onChange();
openLink();
startCountdowns();
colourSpoilers();
