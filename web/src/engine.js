// The library, compiled to WebAssembly. wasm/entry.c is the other side of these calls.

/** @typedef {Map<string, Uint8Array | Blob>} Files a Blob can be read only in a worker */

/**
 * @typedef {object} Request
 * @property {string[]} [words] a command line, without the program's name
 * @property {string[]} [formats] what to render its report as
 * @property {boolean} [reuse] whether the last report may serve, if it had the same words
 * @property {string} [identify] in place of words: a file whose reader is wanted
 */

/**
 * @typedef {object} Reply
 * @property {string | null} error
 * @property {Record<string, string>} texts by format
 * @property {string[]} remarks
 * @property {[string, string][]} files the path and text of each one written
 * @property {Record<string, [string, string][]>} lists each word with its label
 */

/** @returns {Reply} */
export const emptyReply = () => ({ error: null, texts: {}, remarks: [], files: [], lists: {} });

const ABANDONED = Symbol("abandoned");
const WASI_BAD_FILE = 8;

export class Engine {
  /** @type {Files} */
  files = new Map();
  /** @type {(task: string, share: number) => void} */
  onProgress = () => {};
  #module;
  /** @type {any} */
  #exports = null;
  #reply = emptyReply();
  #answered = "";

  /** @param {WebAssembly.Module} module */
  constructor(module) {
    this.#module = module;
  }

  /** @param {number} address */
  #text(address) {
    const bytes = new Uint8Array(this.#exports.memory.buffer, address >>> 0);
    return address ? new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0))) : "";
  }

  /** @type {(channel: string, name: string, text: string) => void} */
  #receive(channel, name, text) {
    const reply = this.#reply;
    if (channel === "error") reply.error = text;
    else if (channel === "text") reply.texts[name] = text;
    else if (channel === "remark") reply.remarks.push(text);
    else if (channel === "file") reply.files.push([name, text]);
    else reply.lists[channel] = [...(reply.lists[channel] ?? []), [name, text]];
  }

  /** @type {(file: Uint8Array | Blob, address: number) => boolean} */
  #read(file, address) {
    try {
      // @ts-expect-error only workers have FileReaderSync
      const bytes = file instanceof Blob ? new Uint8Array(new FileReaderSync().readAsArrayBuffer(file)) : file;
      new Uint8Array(this.#exports.memory.buffer).set(bytes, address >>> 0);
      return true;
    } catch (_) {
      return false;
    }
  }

  #start() {
    const numbered = (/** @type {number} */ number) => [...this.files.values()][number - 1];
    /** @type {Record<string, (...numbers: number[]) => unknown>} */
    const host = {
      put: (channel, name, text) => this.#receive(this.#text(channel), this.#text(name), this.#text(text)),
      find: (path) => [...this.files.keys()].indexOf(this.#text(path).replace(/^\.\//, "")) + 1,
      size(number) {
        const file = numbered(number);
        return file instanceof Blob ? file.size : file.length;
      },
      read: (number, address) => this.#read(numbered(number), address),
      progress: (task, share) => this.onProgress(this.#text(task), share),
      random: () => crypto.getRandomValues(new Uint32Array(1))[0],
      attempt: (_, work, context) => {
        try {
          return this.#exports.__indirect_function_table.get(work)(context);
        } catch (thrown) {
          if (thrown !== ABANDONED) throw thrown;
          return false;
        }
      },
      abandon() {
        throw ABANDONED;
      },
    };
    // The C library is given no files, clock or environment.
    const system = new Proxy({}, { get: () => () => WASI_BAD_FILE });
    this.#exports = new WebAssembly.Instance(this.#module, { host, wasi_snapshot_preview1: system }).exports;
    this.#exports._initialize();
  }

  /**
   * @param {string} name of an exported function
   * @param {string} text its first argument
   * @param {(number | boolean)[]} rest
   * @returns {number}
   */
  #call(name, text, ...rest) {
    if (!this.#exports) this.#start();
    const bytes = new TextEncoder().encode(`${text}\0`);
    const address = this.#exports.allocate(bytes.length);
    this.#read(bytes, address);
    const result = this.#exports[name](address, ...rest);
    this.#exports.release(address);
    return result;
  }

  /** @param {Request} request */
  #ask({ words = [], formats = [], reuse }) {
    const line = words.map((word) => word.replaceAll("\0", "")).join("\0");
    if (!reuse || line !== this.#answered) this.#answered = this.#call("ask", line, words.length) ? line : "";
    for (const format of this.#answered ? formats : [])
      this.#call("render", format, words.includes("--explain"), words.includes("--brief"));
  }

  /**
   * With neither words nor a file, gives the lists.
   * @param {Request} request
   */
  run(request) {
    this.#reply = emptyReply();
    try {
      if (request.words) this.#ask(request);
      else if (request.identify) this.#call("identify", request.identify);
      else this.#call("lists", "");
    } catch (fault) {
      this.#exports = null;
      this.#answered = "";
      this.#reply.error = `the browser could not finish this (${fault}); the command line may`;
    }
    return this.#reply;
  }

  /** @param {string} text such as "8GB" or "32x8" */
  amount(text) {
    return this.#call("amount", text);
  }
}
