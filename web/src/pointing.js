// Shows what the library says of the part of a figure that is pointed at, touched or stepped to.
import { announce, byId, fill, h } from "./dom.js";

/** @type {Element | null} */
let pointedAt = null;

/** @param {Element | null} shape */
export function pointAt(shape) {
  const tip = byId("tip");
  pointedAt?.classList.remove("pointed");
  pointedAt = shape;
  tip.hidden = !shape;
  if (!shape) return;
  shape.classList.add("pointed");
  fill(tip, ...(shape.getAttribute("data-tip") ?? "").split("\n").map((line) => h("div", {}, line)));
  const box = shape.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tip;
  const room = document.documentElement.clientWidth;
  const beside = box.right + 10 + width < room ? box.right + 10 : box.left - 10 - width;
  const fits = beside > 4;
  tip.style.left = `${scrollX + (fits ? beside : Math.max(4, Math.min(box.left - width / 2, room - width - 4)))}px`;
  tip.style.top = `${scrollY + Math.max(4, fits ? box.top + 4 : box.top - height - 6)}px`;
}

/** @type {Record<string, number>} */
const ARROWS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/**
 * @param {HTMLElement} figure
 * @param {KeyboardEvent} event
 */
function step(figure, event) {
  if (event.key === "Escape") pointAt(null);
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  const drawing = [...figure.children].find((svg) => svg.getClientRects().length);
  const shapes = [...(drawing?.querySelectorAll("[data-tip]") ?? [])];
  const at = pointedAt ? shapes.indexOf(pointedAt) : -1;
  const next = shapes[at < 0 ? 0 : (at + ARROWS[event.key] + shapes.length) % shapes.length];
  pointAt(next);
  announce(next.getAttribute("data-tip") ?? "");
}

/** @param {HTMLElement} figure */
export function makePointable(figure) {
  const name = figure.querySelector("title")?.textContent ?? "";
  figure.dataset.title = name;
  // The browser's own tooltips are slow, and neither a finger nor a key brings them up.
  for (const title of figure.querySelectorAll("title")) {
    const owner = /** @type {Element} */ (title.parentElement);
    owner.setAttribute(owner.localName === "svg" ? "aria-label" : "data-tip", title.textContent ?? "");
    title.remove();
  }
  if (!figure.querySelector("[data-tip]")) return;
  figure.tabIndex = 0;
  figure.setAttribute("role", "application");
  figure.setAttribute("aria-label", `${name}. The arrow keys read its values.`);
  figure.addEventListener("pointerover", ({ target }) => pointAt(/** @type {Element} */ (target).closest("[data-tip]")));
  figure.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || pointAt(null));
  figure.addEventListener("keydown", (event) => step(figure, event));
  figure.addEventListener("blur", () => pointAt(null));
}
