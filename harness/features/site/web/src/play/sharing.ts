// The ways out of the page: a file, the clipboard, and a link. A link has its source after the #,
// which a browser sends to no server.

import { element, toast } from "../dom";
import { type Bytes, fromBase64, toBase64 } from "./bytes";

const SHARED = "#source=";

export function download(name: string, bytes: Bytes): void {
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function copy(text: string, done: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    toast(done);
  } catch {
    // A page that is served without TLS has no clipboard.
    prompt("Copy this:", text);
  }
}

export function linkTo(source: Uint8Array): string {
  const encoded = toBase64(source).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return new URL(SHARED + encoded, location.href).href;
}

/** Return the source in the page's address, if there is one. */
export function sharedSource(): Bytes | null {
  if (!location.hash.startsWith(SHARED)) return null;
  try {
    return fromBase64(location.hash.slice(SHARED.length).replaceAll("-", "+").replaceAll("_", "/"));
  } catch {
    toast("The source in this link is damaged. Ask for the link again.");
    return null;
  }
}
