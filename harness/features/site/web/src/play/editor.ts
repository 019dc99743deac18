// The editor never adds, drops or changes a byte: it closes no bracket and indents no line.

import {
  deleteCharBackwardStrict,
  history,
  historyKeymap,
  insertNewline,
  standardKeymap,
} from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightSpecialChars,
  highlightWhitespace,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
import { element } from "../dom";
import { highlighter } from "../highlight";
import { signOf } from "./characters";

const UNSEEN = /(?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

function drawUnseen(code: number): HTMLElement {
  const { sign, name } = signOf(code);
  const drawn = element("span", "unseen", sign);
  drawn.title = name;
  return drawn;
}

/** Make Tab type a tab, but let it pass on for someone who is only tabbing through the page. */
function tabKey(): Extension {
  let isAtWork = false;
  return EditorView.domEventHandlers({
    blur() {
      if (document.hasFocus()) isAtWork = false;
    },
    click() {
      isAtWork = true;
    },
    keydown(event, view) {
      if (event.key !== "Tab") {
        if (event.key !== "Shift") isAtWork = event.key !== "Escape";
        return false;
      }
      if (!isAtWork || event.shiftKey || event.ctrlKey || event.altKey) return false;
      view.dispatch(view.state.replaceSelection("\t"), { userEvent: "input.type" });
      return true;
    },
  });
}

/** Paste what was copied here as it was, although a clipboard changes line ends and odd bytes. */
function exactClipboard(): Extension {
  const blurred = (text: string) => text.toWellFormed().replace(/[\r\n\0\ufffd]/g, "");
  let copied: string | null = null;
  return [
    EditorView.clipboardOutputFilter.of((text) => {
      copied = text;
      return text.replaceAll("\0", "\ufffd");
    }),
    EditorView.clipboardInputFilter.of((text) => {
      if (copied && blurred(text) === blurred(copied)) return copied;
      return text;
    }),
    EditorView.domEventHandlers({
      blur() {
        // What is pasted after this may have been copied elsewhere, with other line ends.
        if (copied && !/[\r\0\p{Cs}]/u.test(copied)) copied = null;
      },
    }),
  ];
}

export class Editor {
  private readonly view: EditorView;
  private readonly extensions: Extension;

  constructor(parent: HTMLElement, text: string, onEdit: () => void) {
    this.extensions = [
      EditorState.lineSeparator.of("\n"),
      EditorState.allowMultipleSelections.of(true),
      EditorState.tabSize.of(4),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({
        "aria-label": "Your source",
        "aria-describedby": "keys",
        tabindex: "0",
      }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) onEdit();
      }),
      pythonLanguage,
      syntaxHighlighting(highlighter),
      bracketMatching(),
      drawSelection(),
      highlightSelectionMatches({ minSelectionLength: 2 }),
      highlightSpecialChars({ specialChars: UNSEEN, render: drawUnseen }),
      highlightWhitespace(),
      history(),
      lineNumbers(),
      placeholder(parent.dataset.placeholder ?? ""),
      tabKey(),
      exactClipboard(),
      keymap.of([
        { key: "Enter", run: insertNewline, shift: insertNewline },
        { key: "Backspace", run: deleteCharBackwardStrict, shift: deleteCharBackwardStrict },
        ...standardKeymap.filter(({ key }) => key !== "Enter" && key !== "Backspace"),
        ...historyKeymap,
        ...searchKeymap,
      ]),
    ];
    this.view = new EditorView({ parent, state: this.stateOf(text) });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** The text, with its cursor and its history for undoing. */
  get state(): EditorState {
    return this.view.state;
  }

  set state(state: EditorState) {
    this.view.setState(state);
  }

  stateOf(text: string): EditorState {
    const selection = { anchor: text.length };
    return EditorState.create({ doc: text, selection, extensions: this.extensions });
  }

  /** Replace the whole text, as one step that can be undone. */
  replace(text: string): void {
    this.view.dispatch({ changes: { from: 0, to: this.state.doc.length, insert: text } });
  }

  insert(text: string): void {
    this.view.dispatch(this.state.replaceSelection(text), { scrollIntoView: true });
    this.focus();
  }

  focus(): void {
    this.view.focus();
  }
}
