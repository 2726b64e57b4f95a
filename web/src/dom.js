// Small tools for building the page. Text goes in as text, never as markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | boolean | undefined | ((event: any) => unknown)>} attributes
 *   "onclick" and the like are listeners, and what is false or undefined is left out
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children in place of those that it has
 */
export function fill(parent, ...children) {
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return parent;
}

/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 */
export const button = (label, onclick, kind = "") => h("button", { type: "button", class: kind || false, onclick }, label);

/**
 * @param {string} what
 * @param {() => unknown} onclick
 */
export const removeButton = (what, onclick) => h("button", { type: "button", class: "remove", "aria-label": `Remove ${what}`, onclick }, "×");

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} text */
export const capitalized = (text) => text.replace(/^[a-z]+(?![\w./[(]|\S*\.\w)/, (word) => word[0].toUpperCase() + word.slice(1));

/** @param {string} text in which backticks mark code */
export const marked = (text) => text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));

/**
 * @param {string} name
 * @param {string | Blob} content
 */
export function download(name, content) {
  const address = URL.createObjectURL(content instanceof Blob ? content : new Blob([content]));
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** @param {string} text for a screen reader */
export function announce(text) {
  byId("announcer").textContent = text;
}

/** @type {Map<string, unknown>} */
const remembered = new Map();

/**
 * Keeps a value in the browser where that is allowed, and otherwise until the page is left.
 * @param {string} key
 * @param {unknown} value
 * @param {"localStorage" | "sessionStorage"} [store]
 */
export function remember(key, value, store = "localStorage") {
  remembered.set(key, value);
  try {
    window[store].setItem(`roofcalc-${key}`, JSON.stringify(value));
  } catch (_) {
    // It stays in `remembered`.
  }
}

/**
 * @param {string} key
 * @param {"localStorage" | "sessionStorage"} [store]
 * @returns {any}
 */
export function recall(key, store = "localStorage") {
  try {
    return remembered.get(key) ?? JSON.parse(window[store].getItem(`roofcalc-${key}`) ?? "null");
  } catch (_) {
    return null;
  }
}
