// The user's files: choosing, dropping and pasting them, and finding the command that reads them.
import { h, recall, remember, removeButton } from "./dom.js";
import { files, runner } from "./library.js";
import { OPERANDS, Question } from "./question.js";

const PASTED = "pasted.txt";

/**
 * @param {string} path
 * @param {string} text
 */
export function addText(path, text) {
  files.set(path, new TextEncoder().encode(text));
  runner.filesChanged();
}

/** @param {string} text which then lasts as long as the tab */
export function addPasted(text) {
  addText(PASTED, text.endsWith("\n") ? text : `${text}\n`);
  remember("pasted", text, "sessionStorage");
  return PASTED;
}

/** @returns {string} */
export const lastPasted = () => recall("pasted", "sessionStorage") ?? "";

if (lastPasted()) addPasted(lastPasted());

/**
 * A file replaces an earlier one of the same name, unless that one is to be kept.
 * @param {FileList | null | undefined} chosen
 * @param {string[]} [keep] paths that must go on meaning what they do
 * @returns {string[]} their paths
 */
export function addFiles(chosen, keep = []) {
  const taken = new Set(keep.filter((path) => files.has(path)));
  runner.filesChanged();
  return [...(chosen ?? [])].map((file) => {
    let path = file.name.replace(/^-/, "_");
    for (let copy = 2; taken.has(path); copy++) path = `${copy}/${file.name}`;
    taken.add(path);
    files.set(path, file);
    return path;
  });
}

/** @param {string} path */
export const isOwn = (path) => files.has(path) && !path.startsWith("examples/");

/** @param {import("./library.js").Command | undefined} command */
export const takesSeveral = (command) => /FILE\.\.\.|\.csv \w+\.csv/.test(command?.operands ?? "");

/** The files that the form lists. */
function pathsInUse() {
  return [...document.querySelectorAll(".files li")].map((row) => row.getAttribute("title") ?? "");
}

/**
 * @param {string} label
 * @param {Record<string, string>} attributes of the input
 * @param {(paths: string[]) => void} take
 */
export function fileButton(label, attributes, take) {
  /** @type {HTMLInputElement} */
  const input = h("input", { ...attributes, type: "file", multiple: true, class: "unseen",
    onchange: () => input.files?.length && take(addFiles(input.files, pathsInUse())) });
  return h("label", { class: "button", ondrop(/** @type {DragEvent} */ event) {
    event.preventDefault();
    take(addFiles(event.dataTransfer?.files, pathsInUse()));
  } }, input, label);
}

/**
 * @param {string[]} paths
 * @param {(kept: string[]) => void} store
 */
export const fileRows = (paths, store) => paths.length > 0 && h("ul", { class: "files" }, ...paths.map((path) =>
  h("li", { title: path, class: !files.has(path) && "missing" }, h("span", {}, path.replace(/^examples\/(.*\/)?/, "")),
    removeButton(path, () => store(paths.filter((other) => other !== path))))));

/** Of files that go together, the one whose reader takes the others too comes first. */
const LEADING = ["timeline", "grade", "predict"];
const NEEDS_DEVICE = ["roofline", "predict", "model"];

/** @returns {string} the last GPU that was asked about */
export const lastDevice = () => recall("device") ?? "h100";

/**
 * @param {string[]} paths
 * @returns {Promise<Question | string>} or why there is none
 */
export async function questionFor(paths) {
  const found = [];
  for (const path of paths) {
    const refusal = (await runner.run("identify", { identify: path }))?.error ?? "";
    found.push({ path, refusal, reader: /`roofcalc ([a-z -]+)`$/.exec(refusal)?.[1], isSource: /\.cuh?$/.test(path) });
  }
  const rank = (/** @type {string | undefined} */ reader) => (reader ? [...LEADING, reader].indexOf(reader) : LEADING.length + 1);
  found.sort((a, b) => rank(a.reader) - rank(b.reader) || Number(a.isSource) - Number(b.isSource));
  const devices = found.filter(({ reader }) => reader === "--device").map(({ path }) => path);
  const [first, ...others] = found.filter(({ reader }) => reader !== "--device");
  if (!first) return new Question("devices").set(OPERANDS, devices);
  if (!first.reader) return first.refusal;
  const [name, option] = first.reader.split(" --");
  const question = new Question(name);
  const source = question.option("source") && others.find(({ isSource }) => isSource);
  question.set(option ?? OPERANDS, [first, ...others].filter((file) => file !== source).map(({ path }) => path));
  if (source) question.set("source", [source.path]);
  // A binary or a compiler's log names its architecture, but a table of launches does not.
  const needsDevice = NEEDS_DEVICE.includes(name) || first.refusal.includes("a table of launches");
  return devices.length || needsDevice ? question.set("device", [devices.join() || lastDevice()]) : question;
}
