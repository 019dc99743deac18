// These mirror the structs of the Python that the page calls, and the data in its HTML.

export interface PlayData {
  puzzle: string;
  /** The digest of the puzzle's cases and rules. */
  suite: string;
  /** The address of the zip that the judge reads, from the page. */
  archive: string;
  par: number | null;
  record: number | null;
  mostFileBytes: number;
  tooLarge: string;
  /** The titles of the languages that the page cannot run, by their extensions. */
  otherLanguages: Record<string, string>;
  repository: string | null;
  /** The key to seal to, while the puzzle is in an open round. */
  publicKey: string | null;
}

export interface Measure {
  score: number;
  unit: string;
  receipt: string[];
  place: number | null;
  standing: string;
  warnings: string[];
}

/** A piece of text, and the class that styles it. */
export type Span = [text: string, style: string];

export interface Excerpt {
  type: "excerpt";
  label: string;
  spans: Span[];
}

export interface Sentence {
  type: "sentence";
  text: string;
}

export interface SideBySide {
  type: "side-by-side";
  headings: [string, string];
  rows: [label: string, left: Span[], right: Span[]][];
  rest: string;
}

export interface Picture {
  heading: string;
  rows: [label: string, differs: boolean][][];
}

export interface Pictures {
  type: "pictures";
  pictures: Picture[];
  note: string;
}

export type Block = Excerpt | Sentence | SideBySide | Pictures;

export interface Report {
  verdict: string;
  score: number | null;
  summary: string;
  facts: [label: string, text: string, isWarning: boolean][];
  blocks: Block[];
}

export interface Suggestion {
  saving: number;
  place: string;
  why: string;
  isProven: boolean;
  spans: Span[];
}

export interface ShownHints {
  hints: Suggestion[];
  tips: Suggestion[];
  note: string;
  /** The source with every proven hint followed, in base64. */
  tidied: string | null;
  saving: string;
  /** What a packed source holds. */
  inner: string | null;
}
