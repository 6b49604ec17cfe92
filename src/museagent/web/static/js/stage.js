// The score: its sheets, choosing bars on them, and the cursor.

import { attempt, byId, capital, fill, h, on } from "./dom.js";
import { barsLabel, selectedNumbers, state, update, watch } from "./state.js";
import { pageUrl, Surface } from "./surface.js";

const SETTLE_MS = 120; // pages that fly past are not fetched

const stage = byId("stage");
const near = /** @type {Set<Surface>} */ (new Set());
let surfaces = /** @type {Map<Element, Surface>} */ (new Map());
let layout = "";
let timer = 0;
let wanted = /** @type {number | null} */ (null); // a bar to scroll to once its page is drawn
let cursor = /** @type {number | null} */ (null);

const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const surface = surfaces.get(target);
      if (surface && isIntersecting) near.add(surface);
      else if (surface && near.delete(surface)) surface.hide();
    }
    clearTimeout(timer);
    timer = setTimeout(draw, SETTLE_MS);
  },
  { root: stage, rootMargin: "100% 0px" },
);

function draw() {
  for (const surface of near) {
    attempt(async () => {
      if (state.score) await surface.show(state.score);
      if (wanted !== null && surface.bars.has(wanted)) reveal(wanted);
    });
  }
}

function arrange() {
  const { score } = state;
  const shape = score ? JSON.stringify([score.id, score.stamp, score.sheets.map((sheet) => sheet.last)]) : "";
  if (shape !== layout) {
    layout = shape;
    observer.disconnect();
    near.clear();
    surfaces = new Map();
    const warnings = score?.warnings.map((text) => h("p", { class: "notice" }, capital(text))) ?? [];
    fill(stage, ...warnings, ...(score?.sheets ?? []).map(row));
  }
  for (const surface of surfaces.values()) {
    surface.sheet = score?.sheets.find((sheet) => sheet.first === surface.sheet.first) ?? surface.sheet;
  }
  draw();
}

/** @param {Sheet} sheet */
function row(sheet) {
  const pair = [...(sheet.page ? [new Surface("scan", sheet)] : []), new Surface("engraved", sheet)];
  for (const surface of pair) {
    surfaces.set(surface.element, surface);
    observer.observe(surface.element);
  }
  return h("div", { class: "sheet" }, ...pair.map((surface) => surface.element));
}

/** Show the pages that wait to be read. Returns a function that ticks off those that have been. @param {Opening} opening */
export function showPages({ pages, stamp }) {
  const figures = pages.map(([file, page], at) =>
    h(
      "figure",
      {},
      h("img", { src: pageUrl(state.id, stamp, file, page), loading: "lazy", alt: "" }),
      h("figcaption", {}, `Page ${at + 1}`),
    ),
  );
  const box = h("div", { class: "arriving" }, ...figures);
  fill(stage, box);
  return (/** @type {Job} */ job) => {
    for (const figure of figures.slice(0, job.done)) figure.className = "read";
  };
}

/** Scroll a bar into sight. @param {number} index */
export function reveal(index) {
  const holders = [...surfaces.values()].filter(
    ({ sheet, element }) => sheet.first <= index && index <= sheet.last && element.offsetParent,
  );
  const bar = holders.map((surface) => surface.bars.get(index)).find(Boolean);
  wanted = bar ? null : index;
  (bar ?? holders[0]?.element)?.scrollIntoView({ block: "nearest" });
}

/** @param {number} index */
export function choose(index, extend = false) {
  update({ selection: [extend && state.selection ? state.selection[0] : index, index] });
  reveal(index);
}

/** @param {number | null} index @param {number} share How much of the bar has gone by. */
export function moveCursor(index, share = 0) {
  if (index !== cursor) {
    for (const bar of stage.querySelectorAll(".playing")) bar.classList.remove("playing");
    if (index !== null) reveal(index);
    cursor = index;
  }
  for (const surface of near) {
    const bar = surface.bars.get(index ?? -1);
    bar?.classList.add("playing");
    bar?.style.setProperty("--share", String(share));
  }
}

/** @param {EventTarget | null} target */
function barAt(target) {
  const bar = target instanceof Element ? target.closest("[data-bar]") : null;
  return bar ? Number(bar.getAttribute("data-bar")) : null;
}

const activate = () => stage.dispatchEvent(new Event("activate"));

let pressed = /** @type {number | null} */ (null);
on(stage, "pointerdown", (/** @type {PointerEvent} */ event) => {
  pressed = barAt(event.target);
});
on(stage, "pointerup", (/** @type {PointerEvent} */ event) => {
  const index = barAt(event.target);
  if (event.button) return;
  if (index === null) return state.tab !== "correct" && event.target !== stage && update({ selection: null });
  const extending = event.shiftKey || (event.pointerType === "touch" && stage.classList.contains("ranging"));
  const anchor = extending && state.selection ? state.selection[0] : (pressed ?? index);
  update({ selection: [anchor, index] });
  return anchor === index && activate();
});

on(stage, "keydown", (/** @type {KeyboardEvent} */ event) => {
  const [at, last] = [state.selection?.[1] ?? -1, (state.score?.bars.length ?? 0) - 1];
  const target = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
  if (target !== undefined && last >= 0 && !event.altKey) choose(Math.max(0, Math.min(last, target)), event.shiftKey);
  else if (event.key === "Escape") update({ selection: null });
  else if (event.key === "Enter") activate();
  else return;
  event.preventDefault();
});

watch(["score"], arrange);
watch(["score", "selection", "evidence", "take", "tab"], () => {
  for (const surface of near) surface.paint();
});
watch(["selection"], () => {
  const [first, last] = selectedNumbers();
  byId("spoken").textContent = state.selection ? barsLabel(first, last) : "";
});
