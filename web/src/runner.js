// The queue of requests for the worker.
import { emptyReply } from "./engine.js";

/** @typedef {import("./engine.js").Request} Request */
/** @typedef {import("./engine.js").Reply} Reply */
/** @typedef {{lane: string, request: Request, settle: (reply: Reply | null) => void}} Job */

/** Work that a newer request has replaced gets this long to end, since a restart costs more. */
const GRACE_MS = 250;

export class Runner {
  /** @type {(task: string, share: number) => void} */
  onProgress = () => {};
  #module;
  #files;
  #script;
  /** @type {Worker | null} */
  #worker = null;
  #filesSent = false;
  /** @type {Job[]} the first is running */
  #jobs = [];

  /**
   * @param {WebAssembly.Module} module
   * @param {import("./engine.js").Files} files
   * @param {string} source of worker.js
   */
  constructor(module, files, source) {
    this.#module = module;
    this.#files = files;
    this.#script = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  }

  #sendFirst() {
    if (!this.#jobs.length) return;
    if (!this.#worker) {
      this.#worker = new Worker(this.#script);
      this.#worker.onmessage = ({ data }) => (data.reply ? this.#finish(data.reply) : this.onProgress(data.task, data.share));
      this.#worker.onerror = () => this.#stop({ ...emptyReply(), error: "the browser stopped the calculation" });
    }
    this.#worker.postMessage({ module: this.#module, files: this.#filesSent ? null : this.#files, request: this.#jobs[0].request });
    this.#filesSent = true;
  }

  /** @param {Reply | null} reply */
  #finish(reply) {
    this.#jobs.shift()?.settle(reply);
    this.#sendFirst();
  }

  /** @param {Reply | null} reply */
  #stop(reply) {
    this.#worker?.terminate();
    this.#worker = null;
    this.#filesSent = false;
    this.#finish(reply);
  }

  filesChanged() {
    this.#filesSent = false;
  }

  /**
   * Drops a lane's requests, and ends its running one unless that is over within `grace`.
   * @param {string} lane
   */
  cancel(lane, grace = 0) {
    const [running, ...waiting] = this.#jobs;
    for (const job of waiting.filter((each) => each.lane === lane)) {
      this.#jobs.splice(this.#jobs.indexOf(job), 1);
      job.settle(null);
    }
    if (running?.lane === lane) setTimeout(() => this.#jobs[0] === running && this.#stop(null), grace);
  }

  /**
   * A request replaces the earlier ones of its lane.
   * @param {string} lane
   * @param {Request} request
   * @returns {Promise<Reply | null>} null if it was replaced or cancelled
   */
  run(lane, request) {
    this.cancel(lane, GRACE_MS);
    return new Promise((settle) => {
      if (this.#jobs.push({ lane, request, settle }) === 1) this.#sendFirst();
    });
  }
}
