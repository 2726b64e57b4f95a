// The address, the menus and the theme. What follows "#" is a command line, "open" or "learn".
import { printSheet } from "./answer.js";
import { byId, capitalized, fill, h, recall, remember } from "./dom.js";
import { addFiles, addPasted } from "./files.js";
import { learnScreen } from "./learn.js";
import { commandNamed, files, runner } from "./library.js";
import { openFiles, openScreen } from "./open.js";
import { randomSeed } from "./operands.js";
import { pointAt } from "./pointing.js";
import { Question, addressOf, splitLine } from "./question.js";
import { SCREENS } from "./screens.js";
import { Workbench } from "./workbench.js";

const SECTIONS = { calculate: "Calculate", open: "Open a file", learn: "Learn", teach: "Teach" };

/** Edits of one field with no longer pause than this are one step of the history. */
const EDIT_PAUSE_MS = 1500;
/** Browsers refuse a page that rewrites its address many times a second. */
const ADDRESS_DELAY_MS = 300;

/** @type {Record<string, string>} the last line of each tab, and of each section's menu entry */
const lastLines = { calculate: SCREENS.roofline.start, teach: SCREENS.worksheet.start };
let lastEdit = { key: "", time: Number.NEGATIVE_INFINITY };
let pendingAddress = 0;
/** @type {string | null} */
let place = null;

function lineInAddress() {
  try {
    return decodeURIComponent(location.hash.slice(1)).trim();
  } catch (_) {
    return location.hash.slice(1).replaceAll("%20", " ");
  }
}

/**
 * @param {string} section
 * @param {string} tab
 */
function drawMenus(section, tab) {
  /** @type {(label: string, line: string, current: boolean) => HTMLElement} */
  const link = (label, line, current) => h("a", { href: addressOf(line), "aria-current": current && "page" }, label);
  const tabs = Object.entries(SCREENS).filter(([name, screen]) => screen.section === section && commandNamed(name));
  fill(byId("sections"), ...Object.entries(SECTIONS).map(([name, label]) => link(label, lastLines[name] ?? name, name === section)));
  fill(byId("tabs"), section === "open" && link("Your files", "open", tab === "open"),
    ...tabs.map(([name, screen]) => link(screen.tab, lastLines[name] ?? screen.start, name === tab)));
}

/**
 * @param {Question} question
 * @returns {import("./screens.js").Screen}
 */
const screenOf = ({ command }) =>
  SCREENS[command.name] ?? { section: "calculate", tab: command.name, title: capitalized(command.summary), start: command.name, fields: {} };

/** @param {Question} question */
function noteQuestion(question) {
  const { section } = screenOf(question);
  lastLines[question.command.name] = question.line;
  if (section !== "open") lastLines[section] = question.line;
  drawMenus(section, question.command.name);
}

/** @type {(line: string, key: string) => void} */
function recordEdit(line, key) {
  const now = performance.now();
  clearTimeout(pendingAddress);
  if (key !== lastEdit.key || now - lastEdit.time > EDIT_PAUSE_MS) {
    if (lastLines.edited) history.replaceState(null, "", addressOf(lastLines.edited));
    history.pushState(null, "", addressOf(line));
  } else {
    pendingAddress = setTimeout(() => history.replaceState(null, "", addressOf(line)), ADDRESS_DELAY_MS);
  }
  lastEdit = { key, time: now };
  lastLines.edited = line;
  noteQuestion(new Question(line));
}

/** @param {string} line */
function showQuestion(line) {
  const question = new Question(line);
  let words = splitLine(line.replace(/^roofcalc\s/, ""));
  if (question.command.name === "worksheet" && !question.values("seed").length) {
    words = question.set("seed", [randomSeed()]).words;
    history.replaceState(null, "", addressOf(question.line));
  }
  const workbench = new Workbench(question, screenOf(question), recordEdit);
  fill(byId("screen"), workbench.element);
  noteQuestion(question);
  const isLong = question.command.name === "worksheet" || words.includes("--for") || words.some((word) => files.has(word));
  if (place === null && !isLong) workbench.askAtOnce(words);
  else workbench.ask(words);
  return question.command.name;
}

function route() {
  clearTimeout(pendingAddress);
  lastEdit.time = Number.NEGATIVE_INFINITY;
  lastLines.edited = "";
  pointAt(null);
  const typed = lineInAddress() || "roofline";
  const line = Object.hasOwn(SCREENS, typed) && !SCREENS[typed].answersBare ? SCREENS[typed].start : typed;
  const [first, second] = splitLine(line);
  const focusWasInside = byId("screen").contains(document.activeElement);
  let arrived = line;
  if (first === "learn" || first === "open") {
    runner.cancel("answer");
    if (first === "learn") lastLines.learn = line;
    fill(byId("screen"), first === "learn" ? learnScreen(second) : openScreen(go));
    drawMenus(first, first);
    document.title = `${SECTIONS[first]} · roofcalc`;
  } else {
    arrived = showQuestion(line);
  }
  if (place !== null && arrived !== place) {
    scrollTo(0, 0);
    document.querySelector("h1")?.focus({ preventScroll: true });
  } else if (focusWasInside) {
    document.getElementById("answer")?.focus({ preventScroll: true });
  }
  place = arrived;
}

/** @param {string} line */
function go(line) {
  if (line !== lineInAddress()) history.pushState(null, "", addressOf(line));
  route();
}

function watchForFiles() {
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dragging"));
  addEventListener("drop", (event) => {
    document.body.classList.remove("dragging");
    if (event.defaultPrevented || !event.dataTransfer?.files.length) return;
    event.preventDefault();
    openFiles(addFiles(event.dataTransfer.files), go, new Question(lineInAddress()));
  });
  addEventListener("paste", (event) => {
    const { clipboardData: pasted } = /** @type {ClipboardEvent} */ (event);
    if (!pasted || /** @type {Element} */ (event.target).closest("input, textarea")) return;
    const text = pasted.getData("text/plain");
    if (/^\s*roofcalc /.test(text)) go(text.trim().replace(/^roofcalc /, ""));
    else if (pasted.files.length || text) openFiles(pasted.files.length ? addFiles(pasted.files) : [addPasted(text)], go);
  });
}

function watchTheme() {
  const root = document.documentElement;
  root.style.colorScheme = recall("theme") ?? "";
  byId("theme").addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const other = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
    root.style.colorScheme = other === system ? "" : other;
    remember("theme", root.style.colorScheme);
  });
}

watchTheme();
watchForFiles();
byId("skip").addEventListener("click", () => (document.getElementById("answer") ?? document.querySelector("h1"))?.focus());
addEventListener("keydown", (event) => {
  // A sheet scrolls in its frame, of which the browser would print only what shows.
  if (event.key === "p" && (event.ctrlKey || event.metaKey) && printSheet()) event.preventDefault();
});
addEventListener("popstate", route);
route();
requestAnimationFrame(() => setTimeout(() => performance.mark("first screen")));
// Starts the worker, so that the first edit finds it ready.
runner.run("start", { words: splitLine(SCREENS.roofline.start), formats: ["html"] });
