// A practice question, drawn by `worksheet` and marked by `grade`.
import { button, fill, h, recall, remember } from "./dom.js";
import { engine, lists } from "./library.js";
import { addressOf } from "./question.js";

/** @typedef {{seed: number, typed: string, outcome: string, feedback: string}} Attempt */

/** @type {(topic: string) => Attempt} */
const attemptAt = (topic) => recall(`practice-${topic}`) ?? { seed: 1, typed: "", outcome: "", feedback: "" };

/** @param {string} topic */
export const isSolved = (topic) => attemptAt(topic).outcome === "correct";

/**
 * @param {string} key a sheet of one question, as CSV
 * @param {string} typed
 * @returns {{outcome: string, feedback: string}}
 */
function markOf(key, typed) {
  const kept = engine.files;
  const answers = `student,variant,number,answer\nyou,1,1,"${typed.replaceAll('"', '""')}"\n`;
  engine.files = new Map([["key.csv", new TextEncoder().encode(key)], ["answers.csv", new TextEncoder().encode(answers)]]);
  const reply = engine.run({ words: ["grade", "key.csv", "answers.csv"], formats: ["json"] });
  engine.files = kept;
  return reply.error ? { outcome: "unreadable", feedback: reply.error } : JSON.parse(reply.texts.json).results[0];
}

/** @param {string} text in which indented lines are code, and lines such as "(a) ..." are choices */
const prose = (text) => (text.replace(/^\([a-z]\) .*$/gm, "").match(/(^ .*\n?)+|^\S.*/gm) ?? [])
  .map((part) => (part[0] === " " ? h("pre", {}, part.replace(/^ {4}/gm, "").trimEnd()) : h("p", {}, part)));

/**
 * @param {any} question
 * @param {string} typed
 */
function entryFor({ choices, asked_unit: unit }, typed) {
  if (!choices.length)
    return h("label", { class: "entry" }, "Answer", h("input", { name: "answer", value: typed, autocomplete: "off", inputmode: "decimal" }), unit);
  return h("div", { class: "choices", role: "radiogroup", "aria-label": "Choices" }, ...choices.map((/** @type {string} */ choice, /** @type {number} */ index) => {
    const letter = String.fromCharCode(97 + index);
    return h("label", {}, h("input", { type: "radio", name: "answer", value: letter, checked: letter === typed }), choice);
  }));
}

/**
 * @param {string} topic
 * @param {() => void} marked is told when a mark comes or goes
 * @returns {HTMLElement}
 */
export function practiceCard(topic, marked) {
  const attempt = attemptAt(topic);
  const words = ["worksheet", "--key", "--questions", "1", "--topics", topic, "--seed", String(attempt.seed)];
  const { texts } = engine.run({ words, formats: ["json", "csv", "text"] });
  const { results: [question], summary } = JSON.parse(texts.json);
  const output = h("output", { "aria-live": "polite" });
  /** @param {Partial<Attempt>} changes */
  const update = (changes) => {
    remember(`practice-${topic}`, Object.assign(attempt, changes));
    fill(output, attempt.feedback).className = attempt.outcome;
    marked();
  };
  const typed = () => String(new FormData(card).get("answer") ?? "").trim();
  const another = () => {
    update({ seed: attempt.seed + 1, typed: "", outcome: "", feedback: "" });
    const next = practiceCard(topic, marked);
    card.replaceWith(next);
    next.querySelector("input")?.focus();
  };
  /** @type {HTMLFormElement} */
  const card = h("form", { class: "card practice", "data-topic": topic,
    oninput: () => update({ typed: typed(), outcome: "", feedback: "" }),
    onsubmit(event) {
      event.preventDefault();
      // The unit beside the field is part of the answer.
      const { outcome, feedback } = markOf(texts.csv, /\d$/.test(typed()) ? `${typed()} ${question.asked_unit}` : typed());
      update({ outcome, feedback: outcome === "wrong" && !question.choices.length ? "Not yet. Try again, or open the solution." : feedback });
    } },
  h("h3", {}, lists.topic.find(([name]) => name === topic)?.[1]), ...prose(question.question),
  summary.facts?.length > 0 && h("div", { class: "facts" }, h("b", {}, summary.device), ...summary.facts.map((/** @type {string} */ fact) => h("p", {}, fact))),
  entryFor(question, attempt.typed), output,
  h("div", { class: "actions" }, h("button", { class: "primary" }, "Check"), button("Another question", another),
    question.command && h("a", { href: addressOf(question.command) }, "Open in the calculator")),
  h("details", {}, h("summary", {}, "Solution"), h("p", {}, h("b", {}, /^Answer: .*/m.exec(texts.text)?.[0])),
    h("ol", {}, ...question.steps.map((/** @type {string} */ step) => h("li", {}, step)))));
  fill(output, attempt.feedback).className = attempt.outcome;
  return card;
}
