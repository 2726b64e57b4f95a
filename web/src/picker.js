// A text field with a searchable list, after the ARIA combobox pattern.
import { fill, h } from "./dom.js";

/** @typedef {{value: string, label: string, detail?: string}} Choice */

/** @param {string} text */
const searchable = (text) => text.toLowerCase().replace(/[^\p{L}\d.]/gu, "");

/**
 * @param {Choice[]} choices
 * @param {string} typed
 */
function matching(choices, typed) {
  const words = typed.split(/\s+/).map(searchable);
  const holds = (/** @type {string} */ text) => words.every((word) => searchable(text).includes(word));
  const named = choices.filter((choice) => holds(choice.label));
  return [...named, ...choices.filter((choice) => !named.includes(choice) && holds(`${choice.label} ${choice.detail}`))];
}

/**
 * Text that matches no choice is picked as it is.
 * @param {Record<string, string | undefined>} attributes of the field; `id` is needed
 * @param {string} shown
 * @param {() => Choice[]} choices
 * @param {(value: string) => void} pick
 */
export function picker(attributes, shown, choices, pick) {
  const list = h("ul", { id: `${attributes.id}-list`, role: "listbox", "aria-label": "Choices", tabindex: "-1", hidden: true });
  const input = h("input", { ...attributes, role: "combobox", value: shown, autocomplete: "off", spellcheck: "false",
    "aria-controls": list.id, "aria-autocomplete": "list", "aria-expanded": "false" });
  /** @type {Choice[]} */
  let found = [];
  let active = 0;

  /** @param {number} index */
  function activate(index) {
    active = Math.max(0, Math.min(index, found.length - 1));
    [...list.children].forEach((item, at) => item.setAttribute("aria-selected", String(at === active)));
    input.setAttribute("aria-activedescendant", `${list.id}-${active}`);
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function close() {
    list.hidden = true;
    input.setAttribute("aria-expanded", "false");
    input.removeAttribute("aria-activedescendant");
  }

  /** @param {string} typed */
  function open(typed) {
    found = matching(choices(), typed);
    if (!found.length) found = [{ value: typed.trim(), label: typed.trim(), detail: "Not in the list; use it as typed" }];
    fill(list, ...found.map((choice, index) => h("li", { id: `${list.id}-${index}`, role: "option", onclick: () => pick(choice.value) },
      choice.label, choice.detail && h("small", {}, choice.detail))));
    list.hidden = false;
    input.setAttribute("aria-expanded", "true");
    activate(found.findIndex((choice) => choice.label === input.value));
  }

  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowDown: () => (list.hidden ? open("") : activate(active + 1)),
    ArrowUp: () => (list.hidden ? open("") : activate(active - 1)),
    Enter: () => (list.hidden ? open("") : pick(found[active].value)),
    Escape() {
      input.value = shown;
      close();
    },
  };
  input.addEventListener("keydown", (event) => {
    if (!keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
  });
  input.addEventListener("focus", () => input.select());
  input.addEventListener("click", () => {
    input.select();
    open("");
  });
  input.addEventListener("input", () => open(input.value));
  input.addEventListener("blur", keys.Escape);
  // The field keeps the focus while the list is clicked.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  return h("div", { class: "picker" }, input, list);
}
