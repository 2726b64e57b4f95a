// The screen of one command: its form beside its answer.
import { reportView, sheetView } from "./answer.js";
import { announce, button, capitalized, fill, h, marked, remember } from "./dom.js";
import { fieldId } from "./fields.js";
import { formFields, showError } from "./form.js";
import { keepPanel } from "./keep.js";
import { engine, files, runner } from "./library.js";
import { pointAt } from "./pointing.js";
import { Question, addressOf, joinWords, splitLine } from "./question.js";

/** Work that ends sooner shows no progress bar, which would only flicker. */
const PATIENCE_MS = 200;

const OPENING = ".headline:not(.report > :not(.headline, :first-child) ~ *)";

/** @param {string} word in which "*" is expanded over the page's files, as a shell would */
function expanded(word) {
  const [start, end] = word.split("*");
  const paths = [...files.keys()].filter((path) => end !== undefined && path.startsWith(start) && path.endsWith(end));
  return start.includes("/") && paths.length ? paths : [word];
}

/** @param {import("./library.js").Command} command of whose examples those that need no other files are offered */
function examplesOf(command) {
  const isHere = (/** @type {string} */ word) => files.has(word) || !/^(-o|--plot|--|\||<)$|\.[a-z]{2,}[\w-]*$/.test(word);
  const usable = command.examples.map(({ command: line, purpose }) => ({ words: splitLine(line).flatMap(expanded), purpose }))
    .filter(({ words }) => words.every(isHere));
  return usable.length > 0 && h("nav", { class: "examples", "aria-label": "Examples" }, h("h2", {}, "More examples"),
    ...usable.map(({ words, purpose }) => h("a", { href: addressOf(joinWords(words)) }, capitalized(purpose.replace(/\.$/, "")))));
}

export class Workbench {
  #screen;
  #record;
  #keep;
  #form = h("form", { class: "card fields", "aria-label": "Question", onsubmit: (event) => event.preventDefault() });
  #result = h("div", { class: "result" });
  #status = h("div", { class: "status" });
  #glance = h("button", { type: "button", class: "glance", onclick: () => this.#answer.scrollIntoView({ behavior: "smooth" }) });
  #answer = h("section", { class: "card answer", id: "answer", tabindex: "-1", "aria-label": "Answer" }, this.#status, this.#result);
  #view = { chart: 0 };
  /** @type {string | null} */
  #edited = null;
  #asked = 0;

  /**
   * @param {Question} question
   * @param {import("./screens.js").Screen} screen
   * @param {(line: string, key: string) => void} record puts an edit in the address
   */
  constructor(question, screen, record) {
    this.question = question;
    this.#screen = screen;
    this.#record = record;
    this.#keep = keepPanel(question);
    this.#buildForm();
    this.element = h("div", { class: `workbench ${question.command.name}` },
      h("div", { class: "heading actions apart" }, h("h1", { tabindex: "-1" }, screen.title), button("Share or download", this.#keep.reveal)),
      this.#form, h("div", { class: "outcome" }, this.#answer, this.#keep.element),
      h("aside", {}, examplesOf(question.command), h("details", {}, h("summary", {}, "What this does"), h("p", {}, ...marked(question.command.description)))),
      this.#glance);
    new IntersectionObserver((entries) => this.#glance.classList.toggle("needed", entries[0].boundingClientRect.top > 0 && !entries[0].isIntersecting),
      { rootMargin: "0px 0px -160px 0px" }).observe(this.#answer);
    // The status is at the top of the answer, and the margin takes in all that is further down the page.
    new IntersectionObserver((entries) => this.#glance.classList.toggle("passed", !entries[entries.length - 1].isIntersecting),
      { rootMargin: "60px 0px 100000px 0px" }).observe(this.#status);
  }

  #buildForm() {
    fill(this.#form, ...formFields(this, this.#screen, this.#form.querySelector(".more[open]") !== null));
  }

  /** @param {string} key */
  #dropExampleFor(key) {
    const example = new Question(this.#screen.start);
    for (const name of (this.question.values(key).length && this.#screen.fields[key]?.replaces) || []) {
      if (joinWords(this.question.values(name)) !== joinWords(example.values(name))) continue;
      this.question.set(name, []);
      // In place, since a form that is built anew would interrupt typing or dragging.
      const control = /** @type {HTMLInputElement | null} */ (document.getElementById(fieldId(name)));
      if (control) Object.assign(control, { value: "", checked: false });
      control?.closest(".field")?.querySelector(".files")?.remove();
    }
  }

  /** @param {string} key */
  edited(key) {
    this.#dropExampleFor(key);
    this.#edited = key;
    this.#view.chart = this.#screen.fields[key]?.chart ?? this.#view.chart;
    this.#record(this.question.line, key);
    this.ask();
  }

  /** @param {string} key */
  reshape(key, focus = fieldId(key)) {
    this.#dropExampleFor(key);
    this.#buildForm();
    document.getElementById(focus)?.focus();
    this.edited(key);
  }

  /** @param {string[]} words */
  #request(words) {
    this.#keep.refresh();
    return { words, formats: this.#screen.tries || this.#screen.instead ? ["html", "json"] : ["html"] };
  }

  /**
   * Answers on this thread, so that a page's first answer need not wait for the worker to start.
   * @param {string[]} words
   */
  askAtOnce(words) {
    if (!this.#showLack()) this.#show(engine.run(this.#request(words)));
  }

  #showLack() {
    const lack = this.#screen.lacks?.(this.question);
    this.#keep.element.hidden = Boolean(lack);
    if (!lack) return false;
    showError(this.#form, null, null);
    fill(this.#result);
    this.#showStopped(lack);
    return true;
  }

  async ask(words = this.question.words) {
    const asked = ++this.#asked;
    if (this.#showLack()) return;
    const timer = setTimeout(() => asked === this.#asked && this.#showProgress(), PATIENCE_MS);
    this.#answer.setAttribute("aria-busy", "true");
    const reply = await runner.run("answer", this.#request(words));
    clearTimeout(timer);
    if (!this.element.isConnected || this.#screen.lacks?.(this.question)) return;
    if (reply) this.#show(reply, asked === this.#asked);
    else if (asked === this.#asked) this.#showStopped("Cancelled.", button("Start again", () => this.ask()));
  }

  #showProgress() {
    const bar = h("progress", { "aria-label": "Progress" });
    const task = h("span", {}, "Working…");
    runner.onProgress = (name, share) => {
      task.textContent = `${capitalized(name)}…`;
      if (Number.isNaN(share)) bar.removeAttribute("value");
      else bar.value = share;
    };
    this.#result.classList.add("stale");
    fill(this.#status, task, bar, button("Cancel", () => runner.cancel("answer")));
    fill(this.#glance, "Working…");
  }

  /**
   * @param {string} why
   * @param {HTMLElement} [remedy]
   */
  #showStopped(why, remedy) {
    this.#answer.removeAttribute("aria-busy");
    this.#result.classList.add("stale");
    this.#keep.offer(null);
    fill(this.#status, h("span", {}, ...marked(why)), remedy);
    fill(this.#glance, ...marked(why));
    announce(why);
  }

  /** @param {import("./engine.js").Reply} reply */
  #show(reply, isLatest = true) {
    if (reply.error && !isLatest) return;
    const message = showError(this.#form, reply.error, this.#edited);
    if (message) {
      this.#showStopped(this.#result.firstChild ? "This answer is out of date. See the message in the form." : message);
      announce(message);
      return;
    }
    pointAt(null);
    fill(this.#result, ...reply.remarks.map((remark) => h("p", { class: "remark-line" }, ...marked(capitalized(remark)))), this.#viewOf(reply));
    this.#result.classList.remove("stale");
    fill(this.#status);
    this.#keep.offer(reply);
    if (isLatest) this.#answer.removeAttribute("aria-busy");
    const headline = [...this.#result.querySelectorAll(OPENING)].map((line) => line.textContent).join(" ");
    document.title = `${this.#result.querySelector("h2")?.textContent ?? this.#screen.tab} · roofcalc`;
    fill(this.#glance, headline);
    announce(headline);
    const [device] = this.question.values("device");
    if (device && this.#edited === "device") remember("device", device.split(",")[0]);
  }

  /** @param {import("./engine.js").Reply} reply */
  #viewOf({ texts: { html, json } }) {
    if (!html) return null;
    if (this.question.command.name === "worksheet") return sheetView(html);
    const results = json ? JSON.parse(json).results : [];
    return this.#screen.instead?.(this.question, results)
      ?? reportView(html, (results.length && this.#screen.tries?.(this.question, results)) || [], this.#screen.findingsFirst ? null : this.#view);
  }
}
