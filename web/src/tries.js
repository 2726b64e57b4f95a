// Turns each fix that an answer proposes into the question with that fix made.
import { OPERANDS, Question } from "./question.js";

/** @typedef {(question: Question, results: any[]) => [string, Question][]} Tries each with its label */

/** @type {Tries} */
export function occupancyTries(question, [result, ...others]) {
  if (others.length || question.values(OPERANDS).length) return [];
  const shared = result.dynamic_shared ? "dynamic-shared" : "static-shared";
  /** @type {[number | null, string, string][]} */
  const changes = [
    [result.registers_to_gain, "registers", "registers"],
    [result.static_shared && result.dynamic_shared ? null : result.shared_to_gain, shared, "bytes of shared memory"],
    [result.best_occupancy > result.occupancy ? result.best_block_size : null, "block", "threads per block"],
  ];
  return changes.filter(([amount]) => typeof amount === "number")
    .map(([amount, name, noun]) => [`${amount?.toLocaleString("en")} ${noun}`, question.copy().set(name, [String(amount)])]);
}

/**
 * @param {Question} question
 * @param {Map<string, string>} replacements
 */
function rewritten(question, replacements) {
  const escaped = [...replacements.keys()].map((text) => text.replace(/[^\w\s]/g, "\\$&"));
  const pattern = new RegExp(`(?<!\\w)(${escaped.join("|")})`, "g");
  const copy = question.copy();
  copy.given = copy.given.map(([name, value]) => [name, name === "array" ? value : value.replace(pattern, (old) => replacements.get(old) ?? old)]);
  return copy;
}

/** @param {string} text an access or a declaration */
const arrayOf = (text) => /(\w+)\s*\[/.exec(text.replace(/\{.*\}/s, ""))?.[1];

/**
 * @param {Question} question
 * @param {[string, Question][]} tries
 */
const distinct = (question, tries) => [...new Map(tries.filter(([, fixed]) => fixed.line !== question.line))];

/** @type {Tries} */
export const coalesceTries = (question, results) => distinct(question, results.flatMap((result) =>
  result.fixes.filter((/** @type {any} */ fix) => fix.expression).map((/** @type {any} */ fix) => {
    const fixed = rewritten(question, new Map([[result.expression, fix.expression]]));
    return [`${fix.expression}${fix.block ? ` in blocks of ${fix.block}` : ""}`, fix.block ? fixed.set("block", [fix.block]) : fixed];
  })));

/** @type {Tries} */
export function banksTries(question, results) {
  if (!question.values("fix").length)
    return question.values("array").length && results.some((result) => result.ways > 1) ? [["a search for a fix", question.copy().set("fix", [""])]] : [];
  const ofOneDevice = results.filter((result) => result.device === results[0].device);
  return distinct(question, ofOneDevice.flatMap((result) => result.fixes.map((/** @type {any} */ fix) => {
    const array = arrayOf(fix.declaration ?? "");
    const accesses = ofOneDevice.filter((other) => arrayOf(other.expression) === array);
    const fixed = rewritten(question, new Map(accesses.map((access, index) => [access.expression, fix.accesses[index]?.expression])));
    fixed.set("array", question.values("array").map((declared) => (arrayOf(declared) === array ? fix.declaration : declared)));
    return [`${fix.id}: ${fix.expression === result.expression ? fix.declaration : fix.expression}`, accesses.length ? fixed : question];
  })));
}

/**
 * Advice names the options that make its fix in brackets, or at its end.
 * @type {Tries}
 */
export function advisedTries(question, [result, ...others]) {
  const advice = others.length ? [] : (result.findings ?? []).map((/** @type {any} */ finding) => finding.advice);
  return distinct(question, [...advice.join("\n").matchAll(/\((--[^)]+)\)|((?: --[a-z-]+(?: \d+)?)+)\.?$/gm)].map(([, bracketed, last]) => {
    const { given } = new Question(`${question.command.name} ${bracketed ?? last}`);
    return [given.map((setting) => setting.filter(Boolean).join(" = ")).join(", "), given.reduce((fixed, [name, value]) => fixed.set(name, [value]), question.copy())];
  }));
}
