// Marks answers as scheme.c and reading.c do, with two differences: of arithmetic it reads only a
// fraction, and a bare number is in the unit that stands beside its field.
"use strict";

/**
 * Numbers are in base units, and a choice is its letter.
 * @typedef {object} Scheme
 * @property {string} unit
 * @property {string} asked the unit of a number that has none
 * @property {number} tolerance a share of the answer
 * @property {number | string} answer
 * @property {[number | string, string][]} slips each with its feedback
 */

/** @typedef {{outcome: "correct" | "slip" | "wrong" | "blank" | "unreadable", feedback?: string}} Marking */

/** @type {[RegExp, number][]} */
const TIMES = [
  [/^n(s|sec)$/, 1e-9],
  [/^[uµμ](s|sec)$/, 1e-6],
  [/^m(s|sec)$/, 1e-3],
  [/^(s|sec)$/, 1],
];

/**
 * The units that take a prefix of thousands.
 * @type {Record<string, RegExp>}
 */
const SPELLINGS = {
  "B": /^(b|bytes?)?$/,
  "B/s": /^((b|bytes?)(\/(s|sec)|ps)?)?$/,
  "FLOP/s": /^((flops?|ops?)(\/(s|sec))?)?$/,
  "FLOP/B": /^((flops?|ops?|f)\/(b|byte))?$/,
};

/** What questions count. A bank conflict's ways are its wavefronts. */
const COUNTABLES = /^(block|warp|thread|register|wavefront|wave|sector|line|way|byte|bank|sm)s?$/;

/**
 * @param {string} word in lower case
 * @param {string} unit
 * @returns {boolean} whether `word` names something countable other than `unit`
 */
function countsOther(word, unit) {
  const [typed, asked] = [word, unit].map((name) => COUNTABLES.exec(name)?.[1].replace("wavefront", "way"));
  return Boolean(typed && asked && typed !== asked);
}

/**
 * @param {string} suffix in lower case
 * @param {string} unit
 * @returns {number} the base units in one of `suffix`, or NaN if it is not of that kind
 */
function scaleOf(suffix, unit) {
  if (!suffix) return 1;
  if (unit === "s") return TIMES.find(([spelling]) => spelling.test(suffix))?.[1] ?? Number.NaN;
  if (unit === "share") return /^(%|percent)$/.test(suffix) ? 0.01 : Number.NaN;
  const spelling = SPELLINGS[unit];
  if (!spelling) return /^[a-z]/.test(suffix) ? 1 : Number.NaN;
  if (spelling.test(suffix)) return 1;
  const prefixed = /^([kmgtp])(i?)(.*)$/.exec(suffix);
  if (!prefixed || !spelling.test(prefixed[3])) return Number.NaN;
  return (prefixed[2] ? 1024 : 1000) ** ("kmgtp".indexOf(prefixed[1]) + 1);
}

/**
 * @param {string} text
 * @param {string} mark the decimal mark; the other one, or a space, may group thousands
 * @returns {number} NaN if it is no number
 */
function numberOf(text, mark) {
  const [whole, ...fraction] = text.split(mark);
  const grouped = /^[1-9]\d{0,2}([., ]\d{3})+$/.test(whole);
  const plain = [grouped ? whole.replace(/[., ]/g, "") : whole, ...fraction].join(".");
  return whole.includes(".") && !grouped ? Number.NaN : Number(plain);
}

/**
 * @param {string} tail what follows a number, in lower case
 * @returns {string[]} its first word, its first two joined, and so on
 */
function suffixesOf(tail) {
  const plain = tail.replace(/per cent|％/, "%").replace(" per ", "/").replace(/\/ ?bytes/, "/b")
    .replace(/kilo|mega|giga|tera|milli|nano/, (prefix) => prefix[0]).replace("micro", "u")
    .replace(/sec(onds?|s)/, "s").replace("×", "x");
  const words = plain.split(/[\s()[\]"$!;,.‑-]+/).filter(Boolean);
  return words.map((_, last) => words.slice(0, last + 1).join(""));
}

/**
 * @param {string} typed
 * @param {Scheme} scheme
 * @returns {number[]} what it could mean, the likeliest first
 */
function readingsOf(typed, scheme) {
  let text = typed.toLowerCase();
  if (!text.includes(" or ")) text = text.replace(/.*[=≈]/, "");
  text = text.replace(/^(['"$~x×\s]|about|approximately|approx\.?|around|roughly|ca\.|at least|at most)+/, "")
    .replace(/\s*[x×*]\s*10\^/, "e");
  if (scheme.unit === "ways" && /^(none|no (bank )?conflicts?|conflict[ -]free)$/.test(text)) return [1];
  const parts = /^([.,]?\d(?:[.,]?\d| \d{3})*(?:e[+-]?\d+)?)(?:\s*\/\s*(\d(?:[.,]?\d)*))?(\D*)$/.exec(text);
  if (!parts) return [];
  const suffixes = suffixesOf(parts[3]);
  if (countsOther(/^(bankconflicts?|threadblocks?)$/.test(suffixes[1] ?? "") ? "" : suffixes[0] ?? "", scheme.unit)) return [];
  const scales = suffixes.map((suffix) => scaleOf(suffix, scheme.unit));
  const bare = [scaleOf(scheme.asked.toLowerCase(), scheme.unit), ...(scheme.unit === "share" ? [1] : [])];
  return (scales.length ? scales.filter(Number.isFinite).slice(-1) : bare)
    .flatMap((scale) => [".", ","].map((mark) => numberOf(parts[1], mark) / numberOf(parts[2] ?? "1", mark) * scale))
    .filter(Number.isFinite);
}

/**
 * @param {number} reading
 * @param {number} number
 * @returns {boolean} whether `reading` is `number` to two significant digits
 */
function isRounding(reading, number) {
  const step = 10 ** (Math.floor(Math.log10(number)) - 1);
  const steps = reading / step;
  return Math.abs(steps - Math.round(steps)) < 1e-7 && Math.abs(steps - number / step) <= 0.5 + 1e-9;
}

/**
 * @param {string} typed
 * @param {Scheme} scheme
 * @returns {Marking}
 */
function markNumber(typed, scheme) {
  const readings = readingsOf(typed, scheme);
  const right = Number(scheme.answer);
  /** @type {(reading: number, number: number) => boolean} */
  const near = (reading, number) => Math.abs(reading - number) <= (scheme.tolerance + 1e-9) * number;
  if (!readings.length) return { outcome: "unreadable" };
  if (readings.some((reading) => near(reading, right) || (scheme.tolerance > 0 && isRounding(reading, right))))
    return { outcome: "correct" };
  for (const reading of readings) {
    const slip = scheme.slips.find(([answer]) => near(reading, Number(answer)));
    if (slip) return { outcome: "slip", feedback: slip[1] };
  }
  if (near(readings[0] * 1000, right) || near(readings[0] / 1000, right))
    return { outcome: "slip", feedback: "That is off by a factor of 1000, so check the prefixes of the units." };
  return { outcome: "wrong" };
}

/**
 * @param {string} typed
 * @param {Scheme} scheme
 * @returns {Marking}
 */
function mark(typed, scheme) {
  if (!typed) return { outcome: "blank" };
  if (scheme.unit !== "choice") return markNumber(typed, scheme);
  if (typed === scheme.answer) return { outcome: "correct" };
  return { outcome: "wrong", feedback: scheme.slips.find(([letter]) => letter === typed)?.[1] };
}

/**
 * @param {Marking} marking
 * @param {Scheme} scheme
 * @returns {string}
 */
function wordsFor({ outcome, feedback }, scheme) {
  if (outcome === "correct") return "Correct.";
  if (outcome === "blank") return "Give an answer first.";
  if (outcome === "unreadable") return `This question asks for one number, in ${scheme.asked}.`;
  return `Not yet. ${feedback ?? "Try again, or open the solution."}`;
}

const forms = [...document.forms];

/** Sheets with the same questions share their saved answers, wherever the file is moved. */
const STORAGE_KEY = `roofcalc-sheet-${[...forms.map((form) => form.dataset.scheme).join()]
  .reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 2 ** 40, 0)}`;

/** @param {HTMLFormElement} form */
const typedIn = (form) => String(new FormData(form).get("answer") ?? "").trim();

/** @param {HTMLFormElement} form */
const outputOf = (form) => /** @type {HTMLOutputElement} */ (form.querySelector("output"));

/**
 * @param {HTMLFormElement} form
 * @param {boolean} checked whether to show the answer's mark, or take it away
 */
function show(form, checked) {
  /** @type {Scheme} */
  const scheme = JSON.parse(form.dataset.scheme ?? "");
  const marking = checked ? mark(typedIn(form), scheme) : null;
  outputOf(form).className = marking?.outcome ?? "";
  outputOf(form).textContent = marking ? wordsFor(marking, scheme) : "";
  form.classList.toggle("answered", typedIn(form) !== "");
  const sheet = /** @type {HTMLElement} */ (form.closest("article"));
  const correct = sheet.querySelectorAll("output.correct").length;
  /** @type {HTMLElement} */ (sheet.querySelector(".score")).textContent =
    sheet.querySelector(".answered") ? `${correct} of ${sheet.querySelectorAll("form").length} correct` : "";
}

// Where a browser refuses storage, the history entry still carries answers over a reload or Back.
function save() {
  const answers = forms.map((form) => [typedIn(form), outputOf(form).className !== ""]);
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(answers));
  } catch (_) {
    history.replaceState(answers, "");
  }
}

/** @returns {[string, boolean][]} what was typed in each form, and whether it was checked */
function saved() {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "[]");
  } catch (_) {
    return history.state ?? [];
  }
}

saved().forEach(([typed, checked], index) => {
  if (!typed) return;
  /** @type {HTMLInputElement} */ (forms[index].elements.namedItem("answer")).value = typed;
  show(forms[index], checked);
});

for (const form of forms) {
  form.addEventListener("input", () => {
    show(form, false);
    save();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    show(form, true);
    save();
    outputOf(form).scrollIntoView({ block: "nearest" });
  });
}

for (const sheet of document.querySelectorAll("article")) {
  sheet.querySelector("footer button")?.addEventListener("click", () => {
    for (const form of sheet.querySelectorAll("form")) {
      form.reset();
      show(form, false);
    }
    save();
  });
}

// A printed key shows every solution, and the page is then left as it was.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("details")].filter((details) => !details.open);
  for (const details of closed) details.open = true;
  addEventListener("afterprint", () => {
    for (const details of closed) details.open = false;
  }, { once: true });
});
