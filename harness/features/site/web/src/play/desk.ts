// The desk decides what is in the editor: the golfer's draft, or a guest. A guest is a source from
// a link or a spoiler. The draft waits behind it, with its cursor and its history.

import type { EditorState } from "@codemirror/state";
import { button, byId, element, onClick } from "../dom";
import { toText } from "./bytes";
import { Editor } from "./editor";
import type { PlayData } from "./types";
import { Versions } from "./versions";

const MOST_PREVIEWED = 120;

interface Guest {
  name: string;
  waitingDraft: EditorState;
  /** This is the guest as last edited, and is missing until it is edited. */
  edited?: string;
}

export class Desk {
  readonly editor: Editor;
  readonly versions: Versions;
  private guest: Guest | null = null;

  constructor(
    private readonly data: PlayData,
    private readonly onChange: () => void,
  ) {
    this.versions = new Versions(data.puzzle, data.suite, () => this.listVersions());
    this.editor = new Editor(byId("editor"), this.versions.draft, () => this.saveEdit());
    this.listVersions();
    onClick("leave-guest", () => {
      this.showDraft();
      this.editor.focus();
    });
    onClick("adopt-guest", () => {
      this.replaceDraft(this.editor.text);
      this.editor.focus();
    });
  }

  get hasGuest(): boolean {
    return this.guest !== null;
  }

  showGuest(source: Uint8Array, name: string): void {
    this.guest = { name, waitingDraft: this.guest?.waitingDraft ?? this.editor.state };
    this.editor.state = this.editor.stateOf(toText(source));
    byId("guest-name").textContent = name;
    byId("guest").hidden = false;
    this.onChange();
  }

  replaceDraft(text: string): void {
    this.showDraft();
    if (text === this.editor.text) return;
    this.versions.putAside(this.editor.text, "An earlier draft");
    this.editor.replace(text);
  }

  private showDraft(): void {
    if (!this.guest) return;
    this.editor.state = this.guest.waitingDraft;
    this.guest = null;
    byId("guest").hidden = true;
    history.replaceState(null, "", location.pathname + location.search);
    this.onChange();
  }

  private saveEdit(): void {
    const text = this.editor.text;
    if (this.guest) {
      this.versions.putAside(text, `Your edit of ${this.guest.name}`, this.guest.edited);
      this.guest.edited = text;
    } else {
      this.versions.saveDraft(text);
    }
    this.onChange();
  }

  private listVersions(): void {
    const passes = this.versions.passes.map((pass, position) => {
      let label = `${pass.score}, passed`;
      if (pass.suite !== this.data.suite) label += " before the puzzle changed";
      else if (position === 0) label = `${pass.score}, your shortest pass`;
      return this.versionRow(label, pass.text);
    });
    const others = this.versions.setAside.map((each) => this.versionRow(each.label, each.text));
    byId("versions").replaceChildren(...passes, ...others);
    byId("no-versions").hidden = passes.length + others.length > 0;
    const best = this.versions.passes[0];
    byId("own-best").textContent = best ? String(best.score) : "–";
  }

  private versionRow(label: string, text: string): HTMLElement {
    const preview = text.slice(0, MOST_PREVIEWED).replaceAll("\n", "↵").toWellFormed();
    const restore = button("Restore", () => {
      this.replaceDraft(text);
      this.editor.focus();
    });
    const words = element("div", "", element("strong", "", label), element("code", "", preview));
    return element("li", "", words, restore);
  }
}
