// The link to the entry form, and the file for a pull request. In an open round both hold only
// the seal.

import { all, byId, onClick } from "../dom";
import { type Bytes, toBase64 } from "./bytes";
import { copy, download } from "./sharing";
import type { PlayData } from "./types";

/** GitHub refuses a longer address, and has to fit it into that of its sign-in page. */
const MOST_LINK_CHARACTERS = 4200;
/** The body of an issue holds 65,536 characters, with the form's headings. */
const MOST_FORM_CHARACTERS = 65_000;

/** Each of these names the note, in the page's template, that is shown for it. */
type State = "empty" | "nameless" | "sealing" | "unsealed" | "ready" | "long" | "huge" | "nowhere";

export class Entrance {
  private file: { name: string; bytes: Bytes } | null = null;
  private turn = 0;
  private readonly link = byId<HTMLAnchorElement>("enter");

  constructor(private readonly data: PlayData) {
    onClick("download-entry", () => {
      if (this.file) download(this.file.name, this.file.bytes);
    });
    onClick("copy-entry", () => {
      if (this.file) void copy(toBase64(this.file.bytes), "Copied. Paste it into the form.");
    });
  }

  /** Withdraw what was offered at once, and offer this source as soon as it is sealed. */
  async offer(source: Bytes, golfer: string): Promise<void> {
    const turn = ++this.turn;
    const { puzzle, publicKey } = this.data;
    const name = `${golfer || "you"}.py${publicKey ? ".age" : ""}`;
    for (const slot of all("[data-file-name]")) slot.textContent = name;
    this.file = null;
    if (source.length === 0) return this.show("empty");
    if (!publicKey) return this.offerFile(name, source);
    if (!golfer) return this.show("nameless");
    this.show("sealing");
    try {
      const { seal } = await import("./seal");
      const sealed = await seal(puzzle, golfer, source, publicKey);
      if (turn === this.turn) this.offerFile(name, sealed);
    } catch {
      if (turn === this.turn) this.show("unsealed");
    }
  }

  private offerFile(name: string, bytes: Bytes): void {
    this.file = { name, bytes };
    const { puzzle, repository } = this.data;
    const encoded = toBase64(bytes);
    const title = encodeURIComponent(`Entry: ${puzzle}`);
    const fields = `template=entry.yml&title=${title}&puzzle=${encodeURIComponent(puzzle)}`;
    const form = `${repository}/issues/new?${fields}`;
    const filledIn = `${form}&entry=${encodeURIComponent(encoded)}`;
    if (!repository) this.show("nowhere");
    else if (encoded.length > MOST_FORM_CHARACTERS) this.show("huge");
    else if (filledIn.length > MOST_LINK_CHARACTERS) this.show("long", form);
    else this.show("ready", filledIn);
  }

  private show(state: State, address?: string): void {
    if (address) this.link.href = address;
    else this.link.removeAttribute("href");
    this.link.setAttribute("aria-disabled", String(!address));
    byId<HTMLButtonElement>("download-entry").disabled = this.file === null;
    for (const note of all("[data-when]")) note.hidden = note.dataset.when !== state;
  }
}
