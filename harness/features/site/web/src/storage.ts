// All Pages of one owner share an origin, so each key starts with the repository's identity.

import { toast } from "./dom";

const prefix = `golf:${document.documentElement.dataset.site}:`;

/** This holds what the browser refused to store, until the page is left. */
const unsaved = new Map<string, string>();

export function recall<T>(key: string, otherwise: T): T {
  try {
    const stored = unsaved.get(key) ?? localStorage.getItem(prefix + key);
    return stored === null ? otherwise : (JSON.parse(stored) as T);
  } catch {
    return otherwise;
  }
}

export function remember(key: string, value: unknown): void {
  const text = JSON.stringify(value);
  try {
    localStorage.setItem(prefix + key, text);
    unsaved.delete(key);
  } catch {
    if (unsaved.size === 0) {
      toast("This browser's storage is full or switched off. Download your work before you leave.");
    }
    unsaved.set(key, text);
  }
}

export function hasUnsavedWork(): boolean {
  return [...unsaved.keys()].some((key) => key.startsWith("draft:"));
}

/** A version of the golfer's that passed. */
export interface Pass {
  text: string;
  score: number;
  /** The digest of the cases and rules under which it passed. */
  suite: string;
}

/** Return a puzzle's passing versions, the newest first. */
export function passesOf(puzzle: string): Pass[] {
  return recall<Pass[]>(`passes:${puzzle}`, []);
}
