// A short path through the loop of tuning, on the recordings of one real program.
import { h } from "./dom.js";
import { lists } from "./library.js";
import { isSolved, practiceCard } from "./practice.js";
import { addressOf } from "./question.js";
import { SCREENS } from "./screens.js";

/** @param {string} run */
const tracesOf = (run) => `examples/tuning/${run}_cuda_gpu_trace.csv examples/tuning/${run}_cuda_api_trace.csv`;

/** @type {{id: string, name: string, title: string, text: string[], looks: [string, string][], topics: string[]}[]} */
const LESSONS = [
  {
    id: "timeline", name: "Timeline", title: "Start with the whole run",
    text: [
      "A faster kernel helps only while the program is waiting for that kernel. So first record a timeline, and see how the time divides between kernels, copies and an idle GPU.",
      "Our program copies eight frames to an H100, smooths each one and copies it back. Its kernel is slow, but the timeline shows that the copies cost far more.",
    ],
    looks: [["The first run", `timeline ${tracesOf("first")}`], ["The run with pinned memory", `timeline ${tracesOf("pinned")}`]],
    topics: ["timeline", "tools"],
  },
  {
    id: "speed-of-light", name: "Speed of light", title: "Compare the kernel with the hardware's limits",
    text: [
      "A GPU can move only so many bytes, and do only so much arithmetic, in a second. Each such limit is a roof. The roofs give a kernel its floor: the least time that it can take.",
      "A profiler's speed-of-light figures say how near the kernel is to each roof. A kernel that is near a roof gets faster only by doing less of that kind of work. One that is far from all of them is waiting for something.",
    ],
    looks: [["A kernel on the roofline", SCREENS.roofline.start], ["The smoothing kernel's profile", "diagnose examples/tuning/pinned.ncu.csv"]],
    topics: ["intensity", "roofline", "speed-of-light"],
  },
  {
    id: "cause", name: "Cause", title: "Find out why it falls short",
    text: [
      "A warp is 32 threads, called its lanes, that run together. They waste bandwidth when their addresses are scattered, and they take turns when they share a bank or branch apart. With too few warps on a streaming multiprocessor (SM), nothing hides the waiting.",
      "In our kernel, neighbouring lanes read different rows of the frame. Each one fetches a sector of 32 bytes and uses 4.",
    ],
    looks: [["The sectors that it fetches", "coalesce 'in[row * n + col]' --block 32x8 -D n=4096 -D 'row = bx * 32 + tx' -D 'col = by * 8 + ty'"],
      ["A bank conflict", SCREENS.banks.start], ["What limits occupancy", SCREENS.occupancy.start]],
    topics: ["sectors", "banks", "occupancy", "divergence"],
  },
  {
    id: "fix", name: "Fix", title: "Change one thing, and measure again",
    text: [
      "Every fix has a ceiling: the most that it can gain before another roof becomes the limit. Take the fix with the highest ceiling, make only that change, and compare the new profile with the old.",
      "With its lanes running along a row, our kernel is several times faster. The copies now take most of the time again, so go back to the timeline.",
    ],
    looks: [["The kernel, before and after", "diagnose examples/tuning/coalesced.ncu.csv --baseline examples/tuning/pinned.ncu.csv"],
      ["The run after both fixes", `timeline ${tracesOf("coalesced")}`]],
    topics: ["kernels", "profiles"],
  },
];

const FURTHER = {
  id: "more", name: "More practice", title: "Practise the other topics", looks: [],
  text: ["These topics go beyond the four lessons. If you make a common mistake, the feedback explains it."],
  topics: lists.topic.map(([name]) => name).filter((name) => !LESSONS.some((lesson) => lesson.topics.includes(name))),
};

/** @param {string | undefined} id */
export function learnScreen(id) {
  const all = [...LESSONS, FURTHER];
  const lesson = all.find((each) => each.id === id) ?? all[0];
  const next = all[all.indexOf(lesson) + 1];
  const scores = all.map(() => h("small"));
  const count = () => all.forEach(({ topics }, index) => {
    scores[index].textContent = `${topics.filter(isSolved).length} of ${topics.length} correct`;
    scores[index].closest("a")?.classList.toggle("done", topics.every(isSolved));
  });
  const screen = h("div", { class: "learn" },
    h("nav", { class: "path", "aria-label": "Lessons" }, ...all.map((each, index) =>
      h("a", { href: addressOf(`learn ${each.id}`), "aria-current": each === lesson && "step" },
        h("b", {}, each === FURTHER ? "+" : String(index + 1)), h("span", {}, each.name, scores[index])))),
    h("article", {}, h("h1", { tabindex: "-1" }, lesson.title), ...lesson.text.map((text) => h("p", { class: "lead" }, text)),
      lesson.looks.length > 0 && h("div", { class: "tries" }, ...lesson.looks.map(([label, line]) => h("a", { href: addressOf(line) }, h("b", {}, "See"), ` ${label[0].toLowerCase()}${label.slice(1)}`))),
      h("h2", {}, "Your turn"), ...lesson.topics.map((topic) => practiceCard(topic, count)),
      next && h("a", { class: "button primary", href: addressOf(`learn ${next.id}`) }, `Next: ${next.name}`)));
  count();
  return screen;
}
