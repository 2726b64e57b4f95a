// Answers requests off the page's thread.
import { Engine } from "./engine.js";

const PROGRESS_INTERVAL_MS = 50;

/** @type {Engine} */
let engine;
let reported = 0;

addEventListener("message", ({ data: { module, files, request } }) => {
  engine ??= new Engine(module);
  engine.files = files ?? engine.files;
  engine.onProgress = (task, share) => {
    if (performance.now() - reported < PROGRESS_INTERVAL_MS) return;
    reported = performance.now();
    postMessage({ task, share });
  };
  postMessage({ reply: engine.run(request) });
});
