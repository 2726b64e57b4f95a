// The library's HTML, set into the page with its chart first.
import { button, capitalized, h } from "./dom.js";
import { commandNamed } from "./library.js";
import { makePointable } from "./pointing.js";
import { Question, addressOf } from "./question.js";
import { SCREENS } from "./screens.js";

/** @param {Element} report in which a whole command becomes a link to its answer, and a bare one to its screen */
function linkCommands(report) {
  for (const code of report.querySelectorAll("code, pre")) {
    const line = code.textContent?.trim() ?? "";
    const name = /^roofcalc (\S+)[^\n<>|]*$/.exec(line)?.[1];
    if (!name || !(commandNamed(name) || name === "-d") || /\b[A-Z]{4,}\b/.test(line)) continue;
    const { command, given } = new Question(line);
    const target = given.some(([, value]) => value) ? line : SCREENS[command.name]?.start;
    if (target && !command.runs_program) code.replaceChildren(h("a", { href: addressOf(target) }, line));
  }
}

/** @param {Element} headline in which no line then ends between a number and its unit */
function keepUnitsTogether(headline) {
  for (const text of [...headline.childNodes].filter((node) => node instanceof Text)) {
    const parts = (text.textContent ?? "").split(/(\d[\d.,]* (?:[nµm]?s|[kKMGTP]?i?(?:B|FLOP)(?:\/[sB])?)\b)/);
    text.replaceWith(...parts.map((part, index) => (index % 2 ? h("span", { class: "quantity" }, part) : part)));
  }
}

/**
 * One figure at a time, with a button for each.
 * @param {HTMLElement[]} figures
 * @param {{chart: number}} view which is shown
 */
function gallery(figures, view) {
  const titles = figures.map((figure) => figure.dataset.title ?? "");
  const words = titles.map((title) => title.split(" "));
  const alike = words[0].findIndex((word, at) => words.some((other) => other[at] !== word));
  const short = words.map((title) => capitalized(title.slice(Math.max(alike, 0)).join(" ").split(/ (?:on|at|of) |,/)[0]));
  const labels = new Set(short).size === short.length && short.every(Boolean) ? short : titles;
  const tabs = labels.map((label, index) => button(label, () => show(index)));
  /** @param {number} index */
  function show(index) {
    view.chart = Math.min(index, figures.length - 1);
    figures.forEach((figure, at) => {
      figure.hidden = at !== view.chart;
      tabs[at].setAttribute("aria-pressed", String(at === view.chart));
    });
  }
  show(view.chart);
  return h("div", { class: "gallery" }, figures.length > 1 && h("div", { class: "switch", role: "group", "aria-label": "Charts" }, ...tabs), ...figures);
}

const MOST_IN_GALLERY = 4;

/**
 * @param {string} html a whole page, whose texts the library has escaped
 * @param {[string, Question][]} tries
 * @param {{chart: number} | null} view null leaves the figures in their places
 */
export function reportView(html, tries, view) {
  const parsed = new DOMParser().parseFromString(html.slice(html.indexOf("<main")), "text/html");
  parsed.querySelector("footer")?.remove();
  const report = h("div", { class: "report" }, ...(parsed.querySelector("main")?.children ?? []));
  const figures = [...report.querySelectorAll("figure")];
  figures.forEach(makePointable);
  linkCommands(report);
  report.querySelectorAll(".headline").forEach(keepUnitsTogether);
  for (const table of report.querySelectorAll(".scroll:has(.wide)")) table.setAttribute("tabindex", "0");
  const opening = [...report.children].find((child) => !child.matches("h2:first-child, .headline, .warning"));
  const rest = h("div");
  report.insertBefore(rest, opening ?? null);
  rest.replaceWith(
    tries.length ? h("div", { class: "tries" }, ...tries.map(([label, fixed]) => h("a", { href: addressOf(fixed.line) }, h("b", {}, "Try"), ` ${label}`))) : "",
    view && figures.length && figures.length <= MOST_IN_GALLERY ? gallery(figures, view) : "");
  return report;
}

/** @param {string} html a worksheet, which has a look and a script of its own */
export const sheetView = (html) => h("div", {}, h("iframe", { class: "sheet", title: "The worksheet", srcdoc: html }),
  h("p", { class: "in-print" }, "To print the sheets, use the Print button on the page."));

/** @returns {boolean} whether there was one */
export function printSheet() {
  const sheet = document.querySelector("iframe")?.contentWindow;
  sheet?.print();
  return Boolean(sheet);
}
