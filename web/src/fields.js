// A control for each kind of option. Their names, help and choices come from the library.
import { button, capitalized, h, marked, removeButton } from "./dom.js";
import { fileButton, fileRows, isOwn, takesSeveral } from "./files.js";
import { engine, files, lists, lookUp } from "./library.js";
import { picker } from "./picker.js";
import { OPERANDS } from "./question.js";

/**
 * @typedef {object} Form
 * @property {import("./question.js").Question} question
 * @property {(key: string) => void} edited asks again, after a change in that field
 * @property {(key: string, focus?: string) => void} reshape the same, with the form built anew
 */

/**
 * How a field looks, where that is more than the library says.
 * @typedef {object} Look
 * @property {string} [label]
 * @property {string} [help]
 * @property {string} [placeholder]
 * @property {string[]} [stops] the values of a slider
 * @property {string} [list] which of the library's lists it chooses from
 * @property {boolean} [code]
 */

/** @param {string} key */
export const fieldId = (key) => `field-${key || "operands"}`;

/** @param {string} key */
const controlAttributes = (key) => ({ id: fieldId(key), "aria-describedby": `${fieldId(key)}-error ${fieldId(key)}-help` });

const AS_TYPED = { autocomplete: "off", autocapitalize: "off", spellcheck: "false" };

/**
 * @param {string} key
 * @param {Look} look
 * @param {import("./dom.js").Child[]} controls
 */
export function field(key, look, ...controls) {
  return h("div", { class: look.stops ? "field sliding" : "field", "data-key": key },
    h("label", { for: fieldId(key) }, look.label), ...controls,
    h("p", { class: "error", id: `${fieldId(key)}-error` }),
    h("p", { class: "help", id: `${fieldId(key)}-help` }, ...marked(capitalized(look.help ?? ""))));
}

/**
 * @param {HTMLInputElement} input
 * @param {Look} look
 */
function sliderFor(input, { label, stops = [] }) {
  const amounts = stops.map((stop) => engine.amount(stop));
  const slider = h("input", { type: "range", min: "0", max: String(stops.length - 1), "aria-label": `${label} slider` });
  const follow = () => {
    const amount = engine.amount((input.value || input.placeholder).split(/\.\.|,/)[0]) || 0;
    const gaps = amounts.map((stop) => Math.abs(stop - amount));
    slider.value = String(gaps.indexOf(Math.min(...gaps)));
    slider.style.setProperty("--share", `${(100 * Number(slider.value)) / (stops.length - 1)}%`);
    slider.setAttribute("aria-valuetext", input.value || "not set");
  };
  slider.addEventListener("input", () => {
    input.value = stops[Number(slider.value)];
    input.dispatchEvent(new Event("input"));
  });
  input.addEventListener("input", follow);
  follow();
  return slider;
}

/**
 * @param {string} key
 * @param {Look} look
 * @param {string} value
 * @param {(typed: string) => void} store
 */
export function textField(key, look, value, store) {
  /** @type {HTMLInputElement} */
  const input = h("input", { ...controlAttributes(key), ...AS_TYPED, value, class: look.code && "code",
    placeholder: look.placeholder, oninput: () => store(input.value.trim()) });
  return field(key, look, input, look.stops && sliderFor(input, look));
}

/**
 * @param {string} key
 * @param {Look} look
 * @param {string} shown
 * @param {() => import("./picker.js").Choice[]} choices
 * @param {(value: string) => void} pick
 */
export const pickerField = (key, look, shown, choices, pick) =>
  field(key, look, picker({ ...controlAttributes(key), placeholder: look.placeholder }, shown, choices, pick));

/** @typedef {(form: Form, key: string, look: Look) => HTMLElement} FieldMaker */

/** @type {(form: Form, key: string, values: string[]) => void} */
function change(form, key, values) {
  form.question.set(key, values.filter(Boolean));
  form.edited(key);
}

/** @type {FieldMaker} */
const lineField = (form, key, look) =>
  textField(key, look, form.question.values(key)[0] ?? "", (typed) => change(form, key, [typed]));

/** @type {FieldMaker} */
function linesField(form, key, look) {
  /** @type {HTMLTextAreaElement} */
  const area = h("textarea", { ...controlAttributes(key), ...AS_TYPED, class: "code", rows: "1", placeholder: look.placeholder,
    oninput: () => change(form, key, area.value.split("\n").map((line) => line.trim())) },
  form.question.values(key).map((value) => value.replaceAll("\n", " ")).join("\n"));
  return field(key, { ...look, help: `${look.help} (one on each line)` }, area);
}

/** @type {FieldMaker} */
function choiceField(form, key, look) {
  const choices = lists[look.list ?? key] ?? form.question.option(key)?.choices.map((choice) => [choice, choice]) ?? [];
  const [value = ""] = form.question.values(key);
  const usual = /(\w+) \(default\)|\(default:? (\w+)\)/.exec(look.help ?? "")?.slice(1).join("");
  const usualLabel = choices.find(([name]) => name === usual)?.[1];
  const all = [["", usualLabel ? `${usualLabel} (default)` : "Default"], ...choices, ...(value && !choices.some(([name]) => name === value) ? [[value, value]] : [])];
  /** @type {HTMLSelectElement} */
  const select = h("select", { ...controlAttributes(key), onchange: () => change(form, key, [select.value]) },
    ...all.map(([name, label]) => h("option", { value: name, selected: name === value }, label)));
  return field(key, lists[key] ? { ...look, help: "" } : look, select);
}

/** @type {FieldMaker} */
function severalField(form, key, look) {
  const chosen = form.question.values(key).join().split(",");
  const boxes = lists[look.list ?? ""].map(([value, label]) =>
    h("label", {}, h("input", { type: "checkbox", value, checked: chosen.includes(value) || chosen.includes("all") }), label));
  /** @type {HTMLElement} */
  const group = h("div", { ...controlAttributes(key), class: "several", role: "group", "aria-label": look.label,
    onchange: () => change(form, key, [[...group.querySelectorAll("input")].flatMap((box) => (box.checked ? box.value : [])).join()]) },
  ...boxes);
  return field(key, look, group);
}

/** @type {FieldMaker} */
function flagField(form, key, look) {
  const box = h("input", { ...controlAttributes(key), type: "checkbox", checked: form.question.values(key).length > 0, onchange() {
    form.question.set(key, box.checked ? [""] : []);
    form.edited(key);
  } });
  const made = field(key, look, box);
  made.classList.add("flag");
  return made;
}

/** @type {FieldMaker} */
function filesField(form, key, look) {
  const paths = form.question.values(key);
  const several = key === OPERANDS ? takesSeveral(form.question.command) : form.question.option(key)?.repeats;
  /** @param {string[]} chosen */
  const store = (chosen) => {
    form.question.set(key, [...new Set(chosen)]);
    form.reshape(key);
  };
  const own = paths.filter(isOwn);
  const label = !paths.length ? "Choose a file" : !own.length ? "Use your own" : several ? "Add a file" : "Choose another file";
  return field(key, look, fileRows(paths, store),
    fileButton(label, controlAttributes(key), (added) => store(several ? [...own, ...added] : added.slice(0, 1))));
}

const deviceChoices = () => [
  ...[...files.keys()].filter((path) => isOwn(path) && /\.ya?ml$/.test(path)).map((path) => ({ value: path, label: path, detail: "Your own" })),
  ...lookUp("devices").map((device) => ({
    value: device.name.toLowerCase().replaceAll(" ", "-"),
    label: device.name,
    detail: [device.architecture, device.sms && `${device.sms} SMs`].filter(Boolean).join(" · "),
  })),
];

/**
 * Several devices are one value with commas, unless they are operands.
 * @type {FieldMaker}
 */
export function devicesField(form, key, look) {
  const names = form.question.values(key).flatMap((value) => value.split(",")).filter(Boolean);
  /** @type {(index: number, ...name: string[]) => void} */
  const replace = (index, ...name) => {
    const focus = name.length && index ? `${fieldId(key)}-${index}` : fieldId(key);
    names.splice(index, 1, ...name);
    form.question.set(key, key === OPERANDS || !names.length ? names : [names.join()]);
    form.reshape(key, focus);
  };
  /** @type {(name: string, index: number) => HTMLElement} */
  const row = (name, index) => h("div", { class: "row" },
    picker({ ...controlAttributes(key), ...(index ? { id: `${fieldId(key)}-${index}`, "aria-label": `Device ${index + 1}` } : {}),
      placeholder: look.placeholder ?? "Search the GPUs" },
    (name && lookUp("devices", name)[0]?.name) || name, deviceChoices, (picked) => replace(index, picked)),
    name && (names.length > 1 || (look.placeholder && form.question.values(OPERANDS).length > 0)) && removeButton(name, () => replace(index)));
  const compare = button("+ Compare with another", () => {
    const added = row("", names.length);
    compare.replaceWith(added);
    added.querySelector("input")?.focus();
    added.querySelector("input")?.click();
  }, "link");
  return field(key, { label: "GPU", ...look, help: "" }, ...(names.length ? names : [""]).map(row),
    names.length > 0 && look.list !== "one" && compare);
}

/** @type {Record<string, FieldMaker>} */
const BY_KIND = { flag: flagField, choice: choiceField, device: devicesField };

/** @type {Record<string, string>} for options whose names make poor labels */
const LABELS = { device: "GPU", explain: "Show the working", "peak-flops": "Peak FLOP rate", "other-shared": "Other shared memory",
  "no-opt-in": "No opt-in", dram: "DRAM throughput" };

/** @type {FieldMaker} */
export function optionField(form, key, look) {
  const option = form.question.option(key);
  if (!option) return (look.code ? linesField : filesField)(form, key, { label: "Files", ...look });
  const whole = { label: LABELS[key] ?? capitalized(key.replaceAll("-", " ")), help: option.help.replace(/; -o .*/, ""),
    placeholder: /\(default:? ([^ )]+)\)/.exec(option.help)?.[1], ...look };
  // An empty field shows its default, so the help need not.
  if (whole.placeholder && option.kind !== "choice" && !lists[key]) whole.help = whole.help.replace(/ \(default[^)]*\)/, "");
  if (BY_KIND[option.kind]) return BY_KIND[option.kind](form, key, whole);
  if (look.list) return severalField(form, key, whole);
  if (lists[key]) return choiceField(form, key, whole);
  // A path to save to is a name for a download, not a file to read.
  if (option.kind === "file" && !option.common && key !== "save") return filesField(form, key, whole);
  return (option.repeats ? linesField : lineField)(form, key, whole);
}
