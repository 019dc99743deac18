// Characters that a keyboard lacks: how they are drawn, and the dialog that types them.

import { all, button, byId, onClick } from "../dom";
import { charOfByte, strayByte } from "./bytes";

const CONTROL_NAMES = (
  "NUL SOH STX ETX EOT ENQ ACK BEL BS TAB LF VT FF CR SO SI " +
  "DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC FS GS RS US"
).split(" ");
const DELETE = 0x7f;

function hex(code: number, digits: number): string {
  return code.toString(16).toUpperCase().padStart(digits, "0");
}

/** Return the short sign that is drawn for a character, and its full name. */
export function signOf(code: number): { sign: string; name: string } {
  const byte = strayByte(String.fromCodePoint(code));
  // Without its x, the byte 0xFF would look like a form feed.
  if (byte !== null) return { sign: `x${hex(byte, 2)}`, name: `the byte 0x${hex(byte, 2)}` };
  const name = `U+${hex(code, 4)}`;
  if (code === DELETE) return { sign: "DEL", name };
  return { sign: CONTROL_NAMES[code] ?? name, name };
}

/** Read `\xE9` as that one byte, and `U+2015` or `2015` as that character. */
function charOfCode(typed: string): string | null {
  const byte = /^\\x([\da-f]{2})$/i.exec(typed)?.[1];
  if (byte) return charOfByte(Number.parseInt(byte, 16));
  const digits = /^(?:u\+|\\u|0x)?([\da-f]{1,8})$/i.exec(typed)?.[1];
  if (!digits) return null;
  const code = Number.parseInt(digits, 16);
  const isSurrogate = code >= 0xd800 && code <= 0xdfff;
  if (isSurrogate || code > 0x10ffff) return null;
  return String.fromCodePoint(code);
}

export function setUpCharacters(insert: (text: string) => void): void {
  const dialog = byId<HTMLDialogElement>("characters");
  const field = byId<HTMLInputElement>("code");
  const choose = (char: string) => {
    dialog.close();
    insert(char);
  };
  const open = () => {
    field.value = "";
    dialog.showModal();
    field.focus();
  };

  for (const key of all("[data-char]")) {
    key.addEventListener("click", () => insert(key.dataset.char ?? ""));
  }
  for (const code of [...CONTROL_NAMES.keys(), DELETE]) {
    const { sign, name } = signOf(code);
    const key = button(sign, () => choose(String.fromCharCode(code)));
    key.title = name;
    byId("controls").append(key);
  }
  onClick("insert", open);
  onClick("close-characters", () => dialog.close());
  byId("editor").addEventListener("keydown", (event) => {
    if (event.key === "i" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      open();
    }
  });
  field.addEventListener("input", () => field.setCustomValidity(""));
  byId("code-form").addEventListener("submit", (event) => {
    event.preventDefault();
    const char = charOfCode(field.value.trim());
    if (char !== null) return choose(char);
    field.setCustomValidity("Write a code in hexadecimal, such as 1F, U+2015 or \\xE9.");
    field.reportValidity();
  });
}
