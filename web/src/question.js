// A question as its fields, as words, as a line for a shell, and as Python.
import { commandNamed, commands } from "./library.js";

/** @typedef {import("./library.js").Command} Command */

/** The name under which operands are kept, beside the options. */
export const OPERANDS = "";

/** @param {string} line split as a POSIX shell would, but with nothing expanded */
export function splitLine(line) {
  const words = line.replaceAll("\\\n", " ").match(/(?:'[^']*'?|"(?:\\.|[^"\\])*"?|\\.|[^\s'"\\])+/gs) ?? [];
  return words.map((word) =>
    word.replace(/'([^']*)'?|"((?:\\.|[^"\\])*)"?|\\(.)/gs, (_, single, double, escaped) =>
      single ?? escaped ?? double.replace(/\\(["\\$`])/g, "$1")));
}

/** @param {string[]} words */
export const joinWords = (words) => words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");

/** @param {string} word */
const looksLikeOption = (word) => /^-[-a-zA-Z]/.test(word);

/**
 * @param {Command} command
 * @param {string} word
 */
function optionSpelt(command, word) {
  const name = word.slice(2).split("=")[0].replaceAll("_", "-");
  return command.options.find((option) =>
    word[1] === "-" ? !option.letter_only && [option.name, option.alias].includes(name) : option.letter === word[1]);
}

/** @param {string[]} words */
function commandIndex(words) {
  for (let i = 0; i < words.length; i++) {
    if (!looksLikeOption(words[i])) return commandNamed(words[i]) ? i : -1;
    if (optionSpelt(commands[0], words[i])?.value && /^(--[^=]+|-.)$/.test(words[i])) i++;
  }
  return -1;
}

const PYTHON_KEYWORDS = ["for", "from", "if", "import"];

/** @param {string} value */
const pythonValue = (value) => (/^(0|[1-9]\d{0,14})$/.test(value) ? value : JSON.stringify(value));

/** Checks nothing: whatever is wrong in it reaches the library, which says so. */
export class Question {
  /** @type {[string, string][]} each option's name and value, in order; a flag's value is "" */
  given = [];
  /** @type {string[]} unknown options, and all from "--" on */
  tail = [];

  /** @param {string} line which may start with the program's name */
  constructor(line) {
    const words = splitLine(line.replace(/^\s*roofcalc(\s|$)/, ""));
    const index = commandIndex(words);
    this.command = (index >= 0 && commandNamed(words.splice(index, 1)[0])) || commands[0];
    for (let word = words.shift(); word !== undefined; word = words.shift()) {
      const option = looksLikeOption(word) ? optionSpelt(this.command, word) : undefined;
      if (word === "--") this.tail.push(word, ...words.splice(0));
      else if (!looksLikeOption(word)) this.given.push([OPERANDS, word]);
      else if (!option || option.letter_only) this.tail.push(word, ...words.splice(0, words[0]?.startsWith("-") ? 0 : 1));
      else this.given.push([option.name, /^(?:--[^=]*=|-[^-]=?(?=.))(.*)$/s.exec(word)?.[1] ?? (option.value ? words.shift() ?? "" : "")]);
    }
  }

  /** @param {string} name */
  option(name) {
    return this.command.options.find((option) => option.name === name && !option.letter_only);
  }

  /** @param {string} name */
  values(name) {
    return this.given.filter(([key]) => key === name).map(([, value]) => value);
  }

  /**
   * Replaces an option's values, where they stood.
   * @param {string} name
   * @param {string[]} values
   */
  set(name, values) {
    const first = this.given.findIndex(([key]) => key === name);
    this.given = this.given.filter(([key]) => key !== name);
    const at = first >= 0 ? first : name === OPERANDS ? 0 : this.given.length;
    this.given.splice(at, 0, ...values.map((value) => /** @type {[string, string]} */ ([name, value])));
    return this;
  }

  copy() {
    return new Question(this.line);
  }

  get words() {
    const words = this.given.flatMap(([name, value]) => {
      const option = this.option(name);
      if (!option) return [value];
      if (value.startsWith("--")) return [`--${name}=${value}`];
      return [option.letter ? `-${option.letter}` : `--${name}`, ...(option.value ? [value] : [])];
    });
    return [this.command.name, ...words, ...this.tail];
  }

  get line() {
    return joinWords(this.words);
  }

  get python() {
    const names = new Set(this.given.map(([name]) => name).filter((name) => name !== OPERANDS));
    const keywords = [...names].map((name) => {
      const values = this.values(name).map(pythonValue);
      const value = !this.option(name)?.value ? "True" : values.length > 1 ? `[${values.join(", ")}]` : values[0];
      return `${name.replaceAll("-", "_")}${PYTHON_KEYWORDS.includes(name) ? "_" : ""}=${value}`;
    });
    const passedOn = this.tail[0] === "--" ? [`passed_on=${JSON.stringify(this.tail.slice(1))}`] : [];
    const parts = [...this.values(OPERANDS).map((operand) => JSON.stringify(operand)), ...keywords, ...passedOn];
    const inside = parts.join(", ").length < 56 ? parts.join(", ") : `\n    ${parts.join(",\n    ")},\n`;
    return `import roofcalc\n\nanswer = roofcalc.${this.command.name}(${inside})\nprint(answer)`;
  }
}

/** @param {string} line */
export const addressOf = (line) => `#${encodeURIComponent(line.replace(/^\s*roofcalc\s+/, ""))}`;
