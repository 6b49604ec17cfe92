// The score: its sheets, choosing bars on them, and the cursor.

import { attempt, byId, capital, fill, h, on } from "./dom.js";
import { barsLabel, selectedNumbers, state, update, watch } from "./state.js";
import { Surface } from "./surface.js";

const SETTLE_MS = 120; // pages that fly past are not fetched
const AT_ONCE = 2;

const stage = byId("stage");
const near = /** @type {Set<Surface>} */ (new Set());
const due = /** @type {Set<Surface>} */ (new Set()); // to be drawn
const surfaces = /** @type {Map<Element, Surface>} */ (new Map());
let rows = /** @type {Map<string, {element: HTMLElement, pair: Surface[]}>} */ (new Map());
let layout = "";
let timer = 0;
let drawing = 0;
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
  for (const surface of near) due.add(surface);
  drawNext();
}

/** Few at a time and the middle of the view first, so that pages long scrolled past hold nothing up. */
function drawNext() {
  const { score } = state;
  if (!score || drawing >= AT_ONCE) return;
  const middle = (/** @type {Element} */ element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return (top + bottom) / 2;
  };
  const distance = (/** @type {Surface} */ surface) => Math.abs(middle(surface.element) - middle(stage));
  for (const surface of due) if (!near.has(surface)) due.delete(surface);
  const [surface] = [...due].sort((a, b) => distance(a) - distance(b));
  if (!surface) return;
  due.delete(surface);
  drawing += 1;
  attempt(async () => {
    await surface.show(score);
    if (wanted !== null && surface.bars.has(wanted)) reveal(wanted);
  }).then(() => {
    drawing -= 1;
    drawNext();
  });
  drawNext();
}

/** A page keeps its row from when it waits to be read, so that nothing jumps as its engraving arrives. */
function arrange() {
  const { score } = state;
  const waiting = (score?.unread ?? []).map(([, file, page]) => ({ first: 0, last: -1, file, page }));
  const old = rows;
  rows = new Map();
  for (const sheet of [...(score?.sheets ?? []), ...waiting]) {
    const key = [score?.id, score?.stamp, sheet.file, sheet.page ?? sheet.first].join();
    const row = old.get(key) ?? newRow(sheet);
    for (const surface of row.pair) surface.sheet = sheet;
    old.delete(key);
    rows.set(key, row);
  }
  for (const surface of [...old.values()].flatMap((row) => row.pair)) {
    observer.unobserve(surface.element);
    surfaces.delete(surface.element);
    near.delete(surface);
  }
  const shape = JSON.stringify([[...rows.keys()], score?.warnings]);
  if (shape !== layout) {
    layout = shape;
    const warnings = score?.warnings.map((text) => h("p", { class: "notice" }, capital(text))) ?? [];
    fill(stage, ...warnings, ...[...rows.values()].map((row) => row.element));
  }
  showWaiting();
  draw();
}

/** @param {Sheet} sheet */
function newRow(sheet) {
  const pair = [...(sheet.page ? [new Surface("scan", sheet)] : []), new Surface("engraved", sheet)];
  for (const surface of pair) {
    surfaces.set(surface.element, surface);
    observer.observe(surface.element);
  }
  return { element: h("div", { class: "sheet" }, ...pair.map((surface) => surface.element)), pair };
}

function showWaiting() {
  const shown = state.score?.sheets.length ?? 0;
  for (const [at, { element }] of [...rows.values()].entries()) {
    const [before] = state.score?.unread[at - shown] ?? [];
    if (before === undefined) delete element.dataset.waiting;
    else if (before < state.pagesRead) element.dataset.waiting = `✓ Page ${before + 1} is read`;
    else element.dataset.waiting = `Page ${before + 1} is ${before > state.pagesRead ? "waiting" : "being read…"}`;
  }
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

/** With no Shift key to hold, a range is made by this button and a second tap. @param {boolean} now */
function offerRange(now) {
  byId("extend").ariaPressed = String(now);
  byId("extend").textContent = now ? "Tap the last bar" : "Extend";
}

let pressed = /** @type {number | null} */ (null);
on(stage, "pointerdown", (/** @type {PointerEvent} */ event) => {
  const extending = event.shiftKey || byId("extend").ariaPressed === "true";
  pressed = extending && state.selection ? state.selection[0] : barAt(event.target);
});
on(stage, "pointerover", (/** @type {PointerEvent} */ event) => {
  const index = barAt(event.target);
  if (event.buttons !== 1 || event.pointerType !== "mouse" || pressed === null || index === null) return;
  const [anchor, end] = state.selection ?? [];
  if (anchor === pressed ? end !== index : index !== pressed) update({ selection: [pressed, index] });
});
on(stage, "pointerup", (/** @type {PointerEvent} */ event) => {
  const [anchor, index] = [pressed, barAt(event.target)];
  pressed = null;
  if (event.button) return;
  if (index === null) {
    return anchor === null && state.tab !== "correct" && event.target !== stage && update({ selection: null });
  }
  update({ selection: [anchor ?? index, index] });
  return anchor === index && activate();
});
on("extend", "click", () => offerRange(byId("extend").ariaPressed !== "true"));
on("unselect", "click", () => {
  update({ selection: null });
  stage.focus();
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
watch(["pagesRead"], showWaiting);
watch(["score", "selection", "evidence", "take", "tab"], () => {
  for (const surface of near) surface.paint();
});
watch(["selection", "tab"], () => {
  const [first, last] = selectedNumbers();
  const label = state.selection ? capital(barsLabel(first, last)) : "";
  byId("spoken").textContent = byId("chosen-bars").textContent = label;
  byId("chosen").hidden = !label || state.tab === "correct";
  offerRange(false);
});
