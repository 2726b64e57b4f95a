// A command's form: its main fields, the folded rest, and messages beside the field at fault.
import { capitalized, fill, h, marked } from "./dom.js";
import { optionField, textField } from "./fields.js";
import { OPERANDS, joinWords, splitLine } from "./question.js";

/** These are for scripts, or say how to deliver an answer, which the page does with its own buttons. */
const DELIVERY = ["format", "json", "output", "plot", "brief", "require", "accept-assumptions", "help", "version"];

/** @param {import("./fields.js").Form} form */
function tailField(form) {
  return textField("tail", { label: "Other words", code: true }, joinWords(form.question.tail), (typed) => {
    form.question.tail = splitLine(typed);
    form.edited("tail");
  });
}

/**
 * An option that has a value is never folded away, so the form shows the whole question.
 * @param {import("./fields.js").Form} form
 * @param {import("./screens.js").Screen} screen
 * @param {boolean} unfolded
 */
export function formFields(form, screen, unfolded) {
  const { question } = form;
  const isGiven = (/** @type {string} */ key) => question.values(key).length > 0;
  const others = question.command.options
    .filter(({ name, common, letter_only }) => !letter_only && !(name in screen.fields) && !screen.covers?.includes(name)
      && (isGiven(name) || !(common && DELIVERY.includes(name))));
  const chosen = Object.keys(screen.fields).filter((key) => key === OPERANDS || question.option(key));
  const main = [];
  const more = [];
  for (const key of [...chosen, ...others.map(({ name }) => name)]) {
    const look = screen.fields[key] ?? { folded: true };
    const made = look.own?.(form) ?? { main: [optionField(form, key, look)] };
    if ((look.folded || (look.unlessFile && isGiven(OPERANDS))) && !isGiven(key)) more[key === "explain" ? "unshift" : "push"](...made.main);
    else if (look.folded && key === OPERANDS) main.unshift(...made.main);
    else main.push(...made.main);
    more.push(...(made.more ?? []));
  }
  if (question.tail.length) main.push(tailField(form));
  return [h("p", { class: "error" }), ...main,
    h("details", { class: "more", open: unfolded }, h("summary", {}, "More options"), h("div", { class: "fields" }, ...more))];
}

/**
 * @param {HTMLElement[]} fields
 * @param {string} message
 * @param {string | null} edited
 */
function fieldAtFault(fields, message, edited) {
  const keyed = (/** @type {string | null | undefined} */ key) => fields.find((each) => each.dataset.key === key);
  const valuesOf = (/** @type {HTMLElement} */ each) => [...each.querySelectorAll("input:not([type]), textarea, li[title]")]
    .flatMap((control) => (control.getAttribute("title") ?? /** @type {HTMLInputElement} */ (control).value).split("\n"));
  const quoted = fields.find((each) => valuesOf(each).some((value) => value && (message.includes(`'${value}'`) || message.startsWith(value) && /^[: ]/.test(message.slice(value.length)))));
  const named = [...message.matchAll(/--([a-z\d-]+)/g)].map(([, name]) => name);
  const isInView = (/** @type {string} */ name) => !keyed(name)?.closest("details:not([open])");
  return keyed(/^--([a-z\d-]+):/.exec(message)?.[1]) ?? quoted ?? (named.includes(edited ?? "") ? keyed(edited) : undefined)
    ?? keyed(named.find(isInView)) ?? keyed(edited) ?? keyed(named[0]);
}

/** Code, quotes and excerpts; or an option, with the value that follows it if that is plainly one. */
const MENTION = /`[^`]*`|(?<!\w)'[^']*'|\n.*|(?<![\w-])(?:--([a-z][a-z\d-]*)|-D\b)(?: ('[^']*'|\w+=[\w.]*\w|[a-z_]*\d\w*))?/g;

/**
 * Calls options by the labels of their fields, except in code and in what the user typed.
 * @param {string} message
 * @param {HTMLElement[]} fields
 */
const withLabels = (message, fields) => capitalized(message.replace(MENTION, (all, name, value) => {
  const label = all[0] === "-" && fields.find((each) => each.dataset.key === (name ?? "define"))?.querySelector("label")?.textContent;
  return !label ? all : value ? `${value} under “${label}”` : `“${label}”`;
}));

/**
 * @param {HTMLElement} element the form
 * @param {string | null} message null clears the last one
 * @param {string | null} edited the field that changed last
 * @returns {string | null} the message, in the form's words
 */
export function showError(element, message, edited) {
  for (const old of element.querySelectorAll(".error")) fill(old);
  for (const old of element.querySelectorAll("[aria-invalid]")) old.removeAttribute("aria-invalid");
  if (!message) return null;
  const fields = [.../** @type {NodeListOf<HTMLElement>} */ (element.querySelectorAll(".field"))];
  const culprit = fieldAtFault(fields, message, edited);
  const text = culprit ? message.replace(`--${culprit.dataset.key}: `, "") : message;
  const [sentence, ...excerpt] = withLabels(text, fields).split("\n");
  fill(/** @type {Element} */ ((culprit ?? element).querySelector(".error")), ...marked(sentence),
    excerpt.length > 0 && h("samp", {}, excerpt.join("\n")));
  culprit?.querySelector("input, textarea, select")?.setAttribute("aria-invalid", "true");
  culprit?.closest("details")?.setAttribute("open", "");
  return withLabels(message, fields);
}
