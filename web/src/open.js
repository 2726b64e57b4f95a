// The screen that takes files and pasted text.
import { button, capitalized, fill, h, marked } from "./dom.js";
import { addPasted, fileButton, isOwn, lastDevice, lastPasted, questionFor, takesSeveral } from "./files.js";
import { commandNamed } from "./library.js";
import { OPERANDS, Question, addressOf } from "./question.js";
import { SCREENS } from "./screens.js";

const SAMPLES = [
  ["A timeline", "From Nsight Systems: where a run's time goes.", SCREENS.timeline.start],
  ["A PyTorch trace", "From torch.profiler: each operator against its roof.", "timeline examples/timeline/head.json.gz"],
  ["A kernel's profile", "From Nsight Compute: the leading fault, and what its fix can gain.", SCREENS.diagnose.start],
  ["PTX", "From nvcc or Triton: a likely time and findings, with no GPU.", SCREENS.predict.start],
  ["A compiler's log or a binary", "The occupancy of every kernel in it.", "occupancy examples/ptxas.log --block 256"],
  ["A table of kernels", "FLOPs, bytes and times as CSV, on one roofline.", "roofline examples/kernels.csv -d h100"],
];

const trouble = h("div", { class: "trouble", role: "alert" });

/**
 * @param {string} why
 * @param {string[]} paths
 */
function offerReaders(why, paths) {
  const readers = Object.keys(SCREENS).filter((name) => /FILE|csv|json/i.test(commandNamed(name)?.operands ?? ""));
  const addressFor = (/** @type {string} */ name) => addressOf(new Question(name).set(OPERANDS, paths).set("device", [lastDevice()]).line);
  fill(trouble, h("p", { class: "error" }, ...marked(capitalized(why))),
    h("p", { class: "actions" }, "Give it to one of these anyway:", ...readers.map((name) => h("a", { href: addressFor(name) }, SCREENS[name].tab))));
}

/**
 * @param {string[]} paths
 * @param {(line: string) => void} go
 * @param {Question} [shown] if it is about the user's own files, it takes those that no reader claims
 */
export async function openFiles(paths, go, shown) {
  document.body.classList.add("reading");
  const found = await questionFor(paths);
  document.body.classList.remove("reading");
  const own = shown?.values(OPERANDS).filter((path) => isOwn(path) && !paths.includes(path)) ?? [];
  const joins = typeof found === "string" && own.length && takesSeveral(shown?.command);
  const question = joins && shown ? shown.set(OPERANDS, [...own, ...paths]) : found;
  go(typeof question === "string" ? "open" : question.line);
  if (typeof question === "string") offerReaders(question, paths);
}

/** @param {(line: string) => void} go */
export function openScreen(go) {
  /** @type {HTMLTextAreaElement} */
  const area = h("textarea", { id: "pasted", class: "code", rows: "7", spellcheck: "false", oninput: () => addPasted(area.value),
    placeholder: "Such as the output of ncu or ptxas" }, lastPasted());
  return h("div", { class: "page" },
    h("h1", { tabindex: "-1" }, "Open a file"),
    h("p", { class: "lead" }, "It is read here in your browser, and sent nowhere."),
    h("div", { class: "intake" },
      h("div", { class: "dropzone" }, h("strong", {}, "Drop files anywhere on this page"),
        h("span", {}, "Profiles, timelines, PTX, binaries, compiler logs, tables, or a model's config.json"),
        fileButton("Choose files", { id: "chosen" }, (paths) => openFiles(paths, go))),
      h("div", { class: "card field" }, h("label", { for: "pasted" }, "Or paste text"), area,
        button("Read it", () => openFiles([addPasted(area.value)], go), "primary"))),
    fill(trouble),
    h("h2", {}, "Or try an example"),
    h("div", { class: "tiles" }, ...SAMPLES.map(([title, text, line]) =>
      h("a", { class: "card", href: addressOf(line) }, h("strong", {}, title), h("span", {}, text)))));
}
