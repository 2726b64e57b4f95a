// Taking an answer away: the question as a link, a command or Python, and the answer as a file.
import { printSheet } from "./answer.js";
import { announce, button, download, fill, h } from "./dom.js";
import { addText } from "./files.js";
import { runner } from "./library.js";
import { addressOf } from "./question.js";

/** @typedef {import("./question.js").Question} Question */

/** @type {Record<string, (question: Question) => string>} */
const SPELLINGS = {
  Command: (question) => `roofcalc ${question.line}`,
  Python: (question) => question.python,
  Link: (question) => location.href.split("#")[0] + addressOf(question.line),
};

let spelling = "Command";

/** @param {HTMLElement} code */
async function copy(code) {
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
    return "Copied";
  } catch (_) {
    getSelection()?.selectAllChildren(code);
    return "Selected";
  }
}

/** @param {string} svg */
async function pictureOf(svg) {
  const image = h("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = h("canvas", { width: String(2 * image.width), height: String(2 * image.height) });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done));
}

/** @typedef {[label: string, ending: string, format: string, key?: boolean]} Download */

/** @type {Download[]} */
const CHART_DOWNLOADS = [["Chart as SVG", ".svg", "svg"], ["Chart as PNG", ".png", "svg"]];
/** @type {Download[]} */
const ANSWER_DOWNLOADS = [["HTML", ".html", "html"], ["Markdown", ".md", "markdown"], ["CSV", ".csv", "csv"], ["JSON", ".json", "json"]];
/** @type {Download[]} */
const SHEET_DOWNLOADS = [["Sheets", ".html", "html", false], ["Key for marking", "-key.csv", "csv", true],
  ["Solutions", "-solutions.html", "html", true], ["Moodle quiz", ".gift", "gift", true], ["JSON", ".json", "json"]];

/** @param {Question} question whose title, if it has one, keeps one week's sheets and key apart from another's */
const stemOf = (question) => question.values("title")[0]?.match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 60) ?? question.command.name;

/**
 * @param {Question} question
 * @param {Download} wanted
 * @returns {Promise<string | null>} why it failed
 */
async function save(question, [label, ending, format, key]) {
  const { words } = key === undefined ? question : question.copy().set("key", key ? [""] : []);
  const reply = await runner.run(`download ${label}`, { words, formats: [format], reuse: true });
  const text = reply?.texts[format];
  if (text) download(stemOf(question) + ending, ending === ".png" ? await pictureOf(text) : text);
  return reply?.error ?? null;
}

/**
 * A device that is saved can be picked on this page too.
 * @param {string} path
 * @param {string} text
 */
function keepFile(path, text) {
  addText(path, text);
  download(path, text);
}

/** @param {Question} question which goes on changing; call `refresh` when it has */
export function keepPanel(question) {
  const code = h("code");
  const downloads = h("div", { class: "actions" });
  const trouble = h("p", { class: "error", role: "alert" });
  const copier = button("Copy", async () => {
    copier.textContent = await copy(code);
    announce(copier.textContent);
  });
  const tabs = Object.keys(SPELLINGS).map((name) => button(name, () => {
    spelling = name;
    refresh();
  }));
  function refresh() {
    code.textContent = SPELLINGS[spelling](question);
    copier.textContent = "Copy";
    for (const tab of tabs) tab.setAttribute("aria-pressed", String(tab.textContent === spelling));
  }
  /** @param {import("./engine.js").Reply | null} reply */
  function offer(reply) {
    const html = reply?.texts.html ?? "";
    const isSheet = question.command.name === "worksheet";
    const offered = !html ? [] : isSheet ? SHEET_DOWNLOADS : [...(html.includes("<figure>") ? CHART_DOWNLOADS : []), ...ANSWER_DOWNLOADS];
    const buttons = [
      ...(reply?.files ?? []).map(([path, text]) => button(path, () => keepFile(path, text), "primary")),
      ...offered.map((wanted) => button(wanted[0], async () => fill(trouble, await save(question, wanted)))),
    ];
    fill(downloads, buttons.length > 0 && h("span", {}, "Download"), ...buttons,
      isSheet && html && button("Print", printSheet));
    fill(trouble);
  }
  const element = h("section", { class: "card keep", "aria-label": "Share and keep" },
    h("div", { class: "actions apart" }, h("div", { class: "switch", role: "group", "aria-label": "Show the question as" }, ...tabs), copier),
    h("pre", {}, code), downloads, trouble);
  function reveal() {
    tabs[0].focus({ preventScroll: true });
    element.scrollIntoView({ behavior: "smooth", block: "center" });
  }
  return { element, refresh, offer, reveal };
}
