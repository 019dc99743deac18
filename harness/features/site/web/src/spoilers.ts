import { all } from "./dom";

/** Colour the sources in each fold when it opens, since most folds never do. */
export function colourSpoilers(): void {
  for (const fold of all("details.spoiler")) {
    const colourAll = async () => {
      const { colour } = await import("./highlight");
      for (const code of all("code.python", fold)) colour(code);
    };
    fold.addEventListener("toggle", colourAll, { once: true });
  }
}
