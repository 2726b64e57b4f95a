// The library as the page sees it: what it says of itself, and the two places where it runs.
import { Engine } from "./engine.js";
import { Runner } from "./runner.js";

/**
 * A row of `roofcalc help --json`.
 * @typedef {object} Option
 * @property {string} name
 * @property {string} kind
 * @property {string | null} value
 * @property {string[]} choices
 * @property {string} help
 * @property {string | null} alias
 * @property {string | null} letter
 * @property {boolean} repeats
 * @property {boolean} common
 * @property {boolean} letter_only
 */

/**
 * @typedef {object} Command
 * @property {string} name
 * @property {string} summary
 * @property {string} description
 * @property {string | null} operands
 * @property {boolean} runs_program
 * @property {Option[]} options
 * @property {{command: string, purpose: string}[]} examples
 */

/** @param {string} letters each of which stands for a byte */
function bytesOf(letters) {
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

/** @param {string} id of an element that holds gzipped bytes in base 64 */
function unpack(id) {
  // @ts-ignore older type libraries lack DecompressionStream
  const { readable, writable } = new DecompressionStream("gzip");
  const writer = writable.getWriter();
  writer.write(bytesOf(atob(document.getElementById(id)?.textContent ?? "")));
  writer.close();
  return new Response(readable).arrayBuffer();
}

const module = new WebAssembly.Module(await unpack("library"));

/** @type {Record<string, string>} */
const exampleTexts = JSON.parse(new TextDecoder().decode(await unpack("examples")));

/** @type {import("./engine.js").Files} the examples, and what the user has added */
export const files = new Map(Object.entries(exampleTexts).map(([path, text]) => [path, bytesOf(text)]));

/** For short work that the page waits for. It cannot read the user's files. */
export const engine = new Engine(module);
engine.files = files;

export const runner = new Runner(module, files, document.getElementById("worker")?.textContent ?? "");

/** @type {Map<string, any[]>} */
const lookups = new Map();

/**
 * The results of a command whose answer never changes; none if it is refused.
 * @param {string[]} words
 * @returns {any[]}
 */
export function lookUp(...words) {
  const key = words.join("\0");
  if (!lookups.has(key)) lookups.set(key, JSON.parse(engine.run({ words, formats: ["json"] }).texts.json ?? "{}").results ?? []);
  return lookups.get(key) ?? [];
}

/** @type {Command[]} */
export const commands = lookUp("help");

export const lists = engine.run({}).lists;

/** @param {string} name */
export const commandNamed = (name) => commands.find((command) => command.name === name);
