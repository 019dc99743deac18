// All text reaches the page through these functions, as text nodes. Nothing is parsed as HTML.

export type Child = Node | string;

/** Return the element with this id, which the page's template must have. */
export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found as T;
}

export function all<T extends HTMLElement = HTMLElement>(
  selector: string,
  within: ParentNode = document,
): T[] {
  return [...within.querySelectorAll<T>(selector)];
}

export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(label: string, onClick: () => void): HTMLButtonElement {
  const made = element("button", "button small", label);
  made.type = "button";
  made.addEventListener("click", onClick);
  return made;
}

export function onClick(id: string, handle: () => void): void {
  byId(id).addEventListener("click", handle);
}

/** Let the keyboard reach an element that may scroll. */
export function scrollable<T extends HTMLElement>(made: T): T {
  made.tabIndex = 0;
  return made;
}

/** Return what the builder has left in the page for its script. */
export function pageData<T>(): T {
  return JSON.parse(byId("data").textContent ?? "") as T;
}

let toastTimer: number | undefined;

/** Show a sentence for a few seconds. */
export function toast(sentence: string): void {
  const shown = byId("toast");
  shown.textContent = sentence;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => shown.replaceChildren(), 5000);
}
