// What each command's screen opens on, and which of its options come first. The rest are folded away.
import { devicesField } from "./fields.js";
import { gradeFields, gradeLacks, launchFields, launchLacks, launchPrompt, modelFields, operatorFields, seedFields } from "./operands.js";
import { OPERANDS } from "./question.js";
import { advisedTries, banksTries, coalesceTries, occupancyTries } from "./tries.js";

/**
 * @typedef {object} Placing
 * @property {import("./operands.js").Fields} [own] makes the fields for this option, and for those that the screen `covers`
 * @property {number} [chart] the one to show when it is edited
 * @property {boolean} [folded]
 * @property {string[]} [replaces] the options whose values from the worked example go when this one is given
 * @property {boolean} [unlessFile] it is folded away when a file is given
 */

/**
 * @typedef {object} Screen
 * @property {string} section
 * @property {string} tab
 * @property {string} title
 * @property {string} start the worked example
 * @property {Record<string, import("./fields.js").Look & Placing>} fields
 * @property {string[]} [covers]
 * @property {boolean} [answersBare] its name alone is a question, and so does not stand for the worked example
 * @property {(question: import("./question.js").Question) => string | null} [lacks] what to ask for before there can be an answer
 * @property {boolean} [findingsFirst] rather than the chart
 * @property {import("./tries.js").Tries} [tries]
 * @property {typeof launchPrompt} [instead] a view that takes the place of some answers
 */

/** @type {(first: number, last: number, step: number, unit?: string) => string[]} */
const evenly = (first, last, step, unit = "") => Array.from({ length: (last - first) / step + 1 }, (_, i) => `${first + i * step}${unit}`);

/** @type {(first: number, last: number) => string[]} */
const doubling = (first, last) => evenly(Math.log2(first), Math.log2(last), 1).map((power) => String(2 ** Number(power)));

/** @param {string[]} units each a thousand times the last */
const decades = (...units) => units.flatMap((unit) => [1, 10, 100].flatMap((ten) => [1, 1.5, 2, 3, 4, 6, 8].map((digit) => `${digit * ten}${unit}`)));

const ACCESS = { label: "Access", code: true, help: "Write it as the kernel does; tx and ty are short for threadIdx.x and .y" };
const BLOCK = { label: "Block", placeholder: "32" };
const NAMES = { label: "Definitions", help: "The names that the access uses, such as n=4096 or row=by*32+ty" };
const DECLARATION = { label: "Declaration", help: "The array as the kernel declares it, such as float t[32][33]" };
const INSTEAD_OF_INDEX = { folded: true, replaces: [OPERANDS, "array", "define", "block", "fix"] };
/** The folded fields that coalescing and banks share. */
const PATTERN = {
  stride: { stops: evenly(0, 33, 1), ...INSTEAD_OF_INDEX }, offset: { stops: evenly(0, 32, 1), ...INSTEAD_OF_INDEX }, addresses: INSTEAD_OF_INDEX,
  access: { label: "Kind of access", folded: true }, for: { label: "Loops", folded: true }, if: { label: "Conditions", folded: true },
};
const FROM_FILE = { placeholder: "As the file says" };

/** @type {Record<string, Screen>} */
export const SCREENS = {
  roofline: {
    section: "calculate", tab: "Roofline", title: "Is it bound by memory or by arithmetic?",
    start: "roofline -d h100 --flops 20G --bytes 4GB",
    fields: {
      device: {},
      flops: { label: "FLOPs", stops: decades("M", "G", "T"), unlessFile: true },
      bytes: { label: "Bytes moved", stops: decades("MB", "GB"), unlessFile: true },
      precision: {},
      time: { label: "Measured time", placeholder: "Optional, such as 2ms", help: "Shows how near your kernel is to the roof", unlessFile: true },
      [OPERANDS]: { label: "A table of kernels", help: "A CSV file with the columns flops and bytes", folded: true, replaces: ["flops", "bytes"] },
    },
  },
  op: {
    section: "calculate", tab: "Operators", title: "How long should this operator take?",
    start: "op gemm m=128 n=8192 k=8192 -d h100 --precision bf16", answersBare: true,
    fields: { device: {}, [OPERANDS]: { own: operatorFields }, precision: {} },
  },
  occupancy: {
    section: "calculate", tab: "Occupancy", title: "How many blocks fit on an SM?",
    start: "occupancy -d h100 --block 256 --registers 72 --static-shared 16KiB", tries: occupancyTries,
    fields: {
      device: FROM_FILE,
      block: { label: "Block size", help: "Threads per block, such as 256 or 32x8. Leave it empty to find the best.", stops: evenly(32, 1024, 32), chart: 0 },
      registers: { stops: evenly(16, 255, 1), chart: 1, unlessFile: true },
      "static-shared": { label: "Static shared memory", placeholder: "0", stops: evenly(0, 48, 1, "KiB"), chart: 2, unlessFile: true },
      "dynamic-shared": { label: "Dynamic shared memory", placeholder: "0", stops: evenly(0, 226, 2, "KiB"), chart: 2 },
      [OPERANDS]: { help: "A compiler's log, a binary or a table of launches", folded: true, replaces: ["registers", "static-shared"] },
    },
  },
  coalesce: {
    section: "calculate", tab: "Coalescing", title: "How much of what a warp fetches does it use?",
    start: "coalesce 'a[tx * n + ty]' -D n=8 --block 32x8", tries: coalesceTries,
    fields: { [OPERANDS]: ACCESS, define: NAMES, block: BLOCK, type: { label: "Element type", placeholder: "float", code: true },
      array: { ...DECLARATION, folded: true }, ...PATTERN },
  },
  banks: {
    section: "calculate", tab: "Banks", title: "Do these lanes wait for a shared memory bank?",
    start: "banks 'tile[tx][ty]' --array 'float tile[32][40]' --block 32x8 --fix", tries: banksTries,
    fields: { array: DECLARATION, [OPERANDS]: ACCESS, block: BLOCK, fix: { label: "Propose a fix" },
      define: { ...NAMES, folded: true }, ...PATTERN },
  },
  model: {
    section: "calculate", tab: "Models", title: "Does this model fit, and how fast does it run?",
    start: "model llama-3.1-8b -d h100 --batch 16 --prompt 1024 --output 256", answersBare: true, tries: advisedTries,
    fields: {
      [OPERANDS]: { own: modelFields },
      device: {},
      batch: { stops: doubling(1, 1024) },
      prompt: { label: "Prompt tokens", stops: doubling(16, 131072) },
      output: { label: "Output tokens", stops: doubling(16, 32768) },
      weights: { placeholder: "As config.json says" },
      gpus: { label: "Number of GPUs", stops: doubling(1, 64), folded: true },
      kv: { label: "KV cache", folded: true },
      train: { folded: true, replaces: ["output"] },
      zero: { label: "ZeRO stage", folded: true },
      mfu: { label: "MFU", folded: true },
    },
  },
  transfer: {
    section: "calculate", tab: "Transfers", title: "How long does a copy to the GPU take?",
    start: "transfer -d h100 --bytes 60MB --count 8 --kernel-time 10ms",
    fields: { device: {}, bytes: { label: "Size", stops: decades("KB", "MB", "GB") }, count: { label: "Copies", stops: doubling(1, 4096) }, pageable: {} },
  },
  devices: {
    section: "calculate", tab: "GPUs", title: "What can each GPU do?", start: "devices a100 h100", answersBare: true,
    fields: { [OPERANDS]: { own: (form) => ({ main: [devicesField(form, OPERANDS, { placeholder: "All of them" })] }) } }, covers: ["device"],
  },
  timeline: {
    section: "open", tab: "Timeline", title: "Where does the run's time go?",
    start: "timeline examples/tuning/first_cuda_gpu_trace.csv examples/tuning/first_cuda_api_trace.csv",
    fields: { [OPERANDS]: { help: "From Nsight Systems or the PyTorch profiler, all of one run" }, from: { placeholder: "The start" }, to: { placeholder: "The end" },
      device: { ...FROM_FILE, folded: true } },
  },
  diagnose: {
    section: "open", tab: "Profile", title: "What holds this kernel back?", findingsFirst: true,
    start: "diagnose examples/transpose_tiled.ncu.txt examples/transpose_tiled.source.csv",
    fields: { [OPERANDS]: { help: "From Nsight Compute: text, CSV or .ncu-rep" }, baseline: {}, kernel: { placeholder: "All of them" },
      memory: { label: "Memory throughput", folded: true, replaces: [OPERANDS] }, compute: { label: "Compute throughput", folded: true, replaces: [OPERANDS] },
      device: { ...FROM_FILE, folded: true } },
  },
  predict: {
    section: "open", tab: "PTX", title: "How would this launch run?", findingsFirst: true, instead: launchPrompt, lacks: launchLacks,
    start: "predict examples/transpose.ptx -d h100 --kernel transpose_naive --grid 128x512 --block 32x8 --args _,_,4096",
    fields: { [OPERANDS]: { label: "File", help: "PTX, or a binary that holds it", replaces: ["kernel", "args", "grid", "block"] },
      device: {}, kernel: { own: launchFields },
      grid: { placeholder: "Such as 128x128", help: "Blocks in the grid" }, block: { placeholder: "Such as 32x8", help: "Threads per block" } }, covers: ["args"],
  },
  calibrate: {
    section: "open", tab: "Calibration", title: "What does this GPU really reach?", start: "calibrate examples/probe-h100.csv",
    fields: { [OPERANDS]: { help: "The probe's output, or a table of timed kernels" }, device: FROM_FILE, save: { label: "Save as", placeholder: "my-gpu.yaml", help: "Name a file, and the calibrated GPU is offered as a download under the answer" } },
  },
  worksheet: {
    section: "teach", tab: "Make sheets", title: "Make a worksheet", start: "worksheet -d a100 --questions 6 --topics roofline,occupancy,banks",
    answersBare: true,
    fields: { title: {}, topics: { list: "topic", help: "If you tick none, the sheet uses the first twelve" }, questions: { stops: evenly(1, 40, 1) }, students: { help: "Each student gets the same kinds of question, with different figures", placeholder: "1" },
      key: { label: "Answers and solutions", help: "The sheet then checks what is typed into it" },
      device: { list: "one", placeholder: "A100 (default)" }, seed: { own: seedFields } },
  },
  grade: {
    section: "teach", tab: "Mark answers", title: "Mark a class's answers", start: "grade examples/worksheet/key.csv examples/worksheet/answers.csv",
    lacks: gradeLacks, fields: { [OPERANDS]: { own: gradeFields }, by: { label: "Rows of the CSV download", help: "A row for each answer (default), student or topic" } }, covers: ["device", "peak-flops", "peak-bandwidth"],
  },
};
