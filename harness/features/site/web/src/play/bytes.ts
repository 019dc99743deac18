// The editor holds any file as text, and gives every byte back. As in Python, a byte that is not
// UTF-8 stands in the text as a lone surrogate, from U+DC80 to U+DCFF.

export type Bytes = Uint8Array<ArrayBuffer>;

const ESCAPE_BASE = 0xdc00;
const STRAY_BYTE = /([\udc80-\udcff])/u;

/** This matches one well-formed character of several bytes, or else one byte over 127. */
const HIGH_BYTES =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[\x80-\xff]/g;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const encoder = new TextEncoder();

function toBinary(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
}

function fromBinary(binary: string): Bytes {
  return Uint8Array.from(binary, (char) => char.charCodeAt(0));
}

/** Return the character that stands for one byte on its own. */
export function charOfByte(byte: number): string {
  return String.fromCharCode(byte < 0x80 ? byte : ESCAPE_BASE + byte);
}

/** Return the byte that a character stands for, if it stands for one that is not UTF-8. */
export function strayByte(char: string): number | null {
  return STRAY_BYTE.test(char) ? char.charCodeAt(0) - ESCAPE_BASE : null;
}

export function toText(bytes: Uint8Array): string {
  return toBinary(bytes).replace(HIGH_BYTES, (found) => {
    if (found.length === 1) return charOfByte(found.charCodeAt(0));
    return decoder.decode(fromBinary(found));
  });
}

export function toBytes(text: string): Bytes {
  const pieces = text.split(STRAY_BYTE).map((piece) => {
    const byte = strayByte(piece);
    return byte === null ? toBinary(encoder.encode(piece)) : String.fromCharCode(byte);
  });
  return fromBinary(pieces.join(""));
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(toBinary(bytes));
}

/** Decode base64, and throw if it is damaged. */
export function fromBase64(text: string): Bytes {
  return fromBinary(atob(text));
}
