// What each command's screen opens on, and which of its options come first. The rest are folded away.
import { devicesField } from "./fields.js";
import { gradeFields, launchFields, launchPrompt, modelFields, operatorFields } from "./operands.js";
import { OPERANDS } from "./question.js";
import { advisedTries, banksTries, coalesceTries, occupancyTries } from "./tries.js";

/**
 * @typedef {object} Placing
 * @property {import("./operands.js").Fields} [own] makes the fields for this option, and for those that the screen `covers`
 * @property {number} [chart] the one to show when it is edited
 * @property {boolean} [folded]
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

const ACCESS = { label: "Access", code: true, help: "An index as the kernel has it; tx and ty are short for threadIdx.x and .y" };
const BLOCK = { label: "Block", placeholder: "32" };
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
      time: { label: "Measured time", placeholder: "Optional, such as 2ms", unlessFile: true },
      [OPERANDS]: { label: "A table of kernels", help: "A CSV file with the columns flops and bytes", folded: true },
    },
  },
  op: {
    section: "calculate", tab: "Operators", title: "How long should this operator take?",
    start: "op gemm m=128 n=8192 k=8192 -d h100 --precision bf16",
    fields: { device: {}, [OPERANDS]: { own: operatorFields }, precision: {} },
  },
  occupancy: {
    section: "calculate", tab: "Occupancy", title: "How many blocks fit on an SM?",
    start: "occupancy -d h100 --block 256 --registers 72 --static-shared 16KiB", tries: occupancyTries,
    fields: {
      device: FROM_FILE,
      block: { label: "Block size", stops: evenly(32, 1024, 32), chart: 0 },
      registers: { stops: evenly(16, 255, 1), chart: 1, unlessFile: true },
      "static-shared": { label: "Static shared memory", placeholder: "0", stops: evenly(0, 48, 1, "KiB"), chart: 2, unlessFile: true },
      "dynamic-shared": { label: "Dynamic shared memory", placeholder: "0", stops: evenly(0, 226, 2, "KiB"), chart: 2 },
      [OPERANDS]: { help: "A compiler's log, a binary or a table of launches", folded: true },
    },
  },
  coalesce: {
    section: "calculate", tab: "Coalescing", title: "How much of what a warp fetches does it use?",
    start: "coalesce 'a[tx * n + ty]' -D n=4096 --block 8x32", tries: coalesceTries,
    fields: { [OPERANDS]: ACCESS, define: { label: "Names" }, block: BLOCK, type: { label: "Element type", placeholder: "float", code: true },
      stride: { stops: evenly(0, 33, 1), folded: true }, offset: { stops: evenly(0, 32, 1), folded: true } },
  },
  banks: {
    section: "calculate", tab: "Banks", title: "Do these lanes wait for a shared memory bank?",
    start: "banks 'tile[tx][ty]' --array 'float tile[32][40]' --block 32x8 --fix", tries: banksTries,
    fields: { array: { label: "Declaration" }, [OPERANDS]: ACCESS, block: BLOCK, fix: { label: "Propose a fix" },
      stride: { stops: evenly(0, 33, 1), folded: true }, offset: { stops: evenly(0, 32, 1), folded: true } },
  },
  model: {
    section: "calculate", tab: "Models", title: "Does this model fit, and how fast does it run?",
    start: "model llama-3.1-8b -d h100 --batch 16 --prompt 1024 --output 256", tries: advisedTries,
    fields: {
      [OPERANDS]: { own: modelFields },
      device: {},
      batch: { stops: doubling(1, 1024) },
      prompt: { label: "Prompt tokens", stops: doubling(16, 131072) },
      output: { label: "Output tokens", stops: doubling(16, 32768) },
      weights: { placeholder: "As the model has them" },
      gpus: { label: "GPUs", stops: doubling(1, 64), folded: true },
    },
  },
  transfer: {
    section: "calculate", tab: "Transfers", title: "How long does a copy to the GPU take?",
    start: "transfer -d h100 --bytes 60MB --count 8 --kernel-time 10ms",
    fields: { device: {}, bytes: { label: "Size", stops: decades("KB", "MB", "GB") }, count: { label: "Copies", stops: doubling(1, 4096) }, pageable: {} },
  },
  devices: {
    section: "calculate", tab: "GPUs", title: "What can each GPU do?", start: "devices a100 h100",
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
      device: { ...FROM_FILE, folded: true } },
  },
  predict: {
    section: "open", tab: "PTX", title: "How would this launch run?", findingsFirst: true, instead: launchPrompt,
    start: "predict examples/transpose.ptx -d h100 --kernel transpose_naive --grid 128x512 --block 32x8 --args _,_,4096",
    fields: { [OPERANDS]: { label: "File", help: "PTX, or a binary that holds it" }, device: {}, kernel: { own: launchFields },
      grid: { placeholder: "Such as 128x128" }, block: { placeholder: "Such as 32x8" } }, covers: ["args"],
  },
  calibrate: {
    section: "open", tab: "Calibration", title: "What does this GPU really reach?", start: "calibrate examples/probe-h100.csv",
    fields: { [OPERANDS]: { help: "The probe's output, or a table of timed kernels" }, device: FROM_FILE, save: { label: "Save as", placeholder: "my-gpu.yaml" } },
  },
  worksheet: {
    section: "teach", tab: "Make sheets", title: "Make a worksheet", start: "worksheet -d a100 --questions 6 --topics roofline,occupancy,banks",
    fields: { title: {}, topics: { list: "topic", help: "With none ticked, the sheet has the usual ones" }, questions: { stops: evenly(1, 40, 1) }, students: { help: "Each gets a variant", placeholder: "1" },
      key: { label: "Answers and solutions", help: "The sheet then checks what is typed into it" }, device: { list: "one" },
      seed: { help: "The same seed gives the same sheets and their key, so keep it from students" } },
  },
  grade: {
    section: "teach", tab: "Mark answers", title: "Mark a class's answers", start: "grade examples/worksheet/key.csv examples/worksheet/answers.csv",
    fields: { [OPERANDS]: { own: gradeFields }, by: { label: "A row for each" } }, covers: ["device", "peak-flops", "peak-bandwidth"],
  },
};
