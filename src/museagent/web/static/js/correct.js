// The Correct panel: one bar beside its crop, and the edits that can be made to it.

import { get, send, upload, url } from "./api.js";
import { attempt, button, byId, capital, counted, field, fill, h, on, onFiles, option, place, tell } from "./dom.js";
import { engraving } from "./engraving.js";
import { openScore } from "./home.js";
import { choose } from "./stage.js";
import { isWhole, reload, state, watch } from "./state.js";

const VALUES = new Map([
  ["4", "whole"],
  ["2", "half"],
  ["1", "quarter"],
  ["1/2", "eighth"],
  ["1/4", "16th"],
  ["1/8", "32nd"],
]);
const TUPLETS = new Map([
  [2, "duplet"],
  [3, "triplet"],
  [4, "quadruplet"],
  [5, "quintuplet"],
  [6, "sextuplet"],
  [7, "septuplet"],
  [9, "nonuplet"],
]);
const CLEFS = {
  "G 2 0": "Treble",
  "F 4 0": "Bass",
  "C 3 0": "Alto",
  "C 4 0": "Tenor",
  "C 1 0": "Soprano",
  "G 2 -1": "Treble, 8 below",
};

let detail = /** @type {BarDetail | null} */ (null);
let detailOf = ""; // the address that it came from
let position = 0; // among the bar's items
let queue = Promise.resolve();

const barIndex = () => state.selection?.[1] ?? 0;
const barPath = () => `/scores/${state.id}/bars/${barIndex()}`;
const item = () => detail?.items[position];
const isOpen = () => state.tab === "correct" && isWhole();

/** Keys can be pressed faster than the server answers, so each waits for the last. @param {() => unknown} work */
function inTurn(work) {
  queue = queue.then(() => attempt(work));
}

/** @param {object} edit */
async function apply(edit) {
  await send("POST", url(`${barPath()}/corrections`), { target: item()?.id, staff: item()?.staff, ...edit });
  await reload();
  await load();
}

/** @param {number} way 1 or -1 */
function nextDoubt(way) {
  const doubtful = state.score?.bars.flatMap((bar, index) => (bar.doubts.length ? [index] : [])) ?? [];
  const order = way > 0 ? doubtful : doubtful.reverse();
  const index = order.find((each) => way * each > way * barIndex()) ?? order[0];
  if (index !== undefined) choose(index);
}

async function confirmBar() {
  await apply({ kind: "confirm" });
  nextDoubt(1);
}

async function undo() {
  const index = await send("DELETE", url(`/scores/${state.id}/corrections/last`));
  await reload();
  choose(index);
}

/** @typedef {[label: string, name: string, keys: string[], edit: () => object]} Tool */

/** @type {Tool[][]} */
const TOOLS = [
  [
    ["↑", "Up a step", ["ArrowUp"], () => ({ kind: "step", steps: 1 })],
    ["↓", "Down a step", ["ArrowDown"], () => ({ kind: "step", steps: -1 })],
    ["8↑", "Up an octave", ["Shift+ArrowUp"], () => ({ kind: "step", steps: 7 })],
    ["8↓", "Down an octave", ["Shift+ArrowDown"], () => ({ kind: "step", steps: -7 })],
  ],
  [
    ["♭♭", "Double flat", [], () => ({ kind: "accidental", alter: -2 })],
    ["♭", "Flat", ["b", "-"], () => ({ kind: "accidental", alter: -1 })],
    ["♮", "Natural", ["n"], () => ({ kind: "accidental", alter: 0 })],
    ["♯", "Sharp", ["#", "+"], () => ({ kind: "accidental", alter: 1 })],
    ["×", "Double sharp", ["x"], () => ({ kind: "accidental", alter: 2 })],
  ],
  [
    ...[...VALUES].map(
      ([value, name], at) =>
        /** @type {Tool} */ ([
          at ? `1/${2 ** at}` : "1",
          `${capital(name)} note`,
          [String(at + 1)],
          () => ({ kind: "value", value }),
        ]),
    ),
    ["Dot", "Dot", ["."], () => ({ kind: "value", value: item()?.value ?? "1", dots: ((item()?.dots ?? 0) + 1) % 3 })],
  ],
  [
    ["Tie", "Tie to the next note", ["t"], () => ({ kind: "tie" })],
    ["Triplet", "Triplet from this note", ["u"], () => ({ kind: "tuplet", notes: item()?.tuplet ? 0 : 3 })],
  ],
  [
    ["+ Chord", "Add a note to the chord, or in place of the rest", ["a"], () => ({ kind: "add" })],
    ["+ Before", "Add a note before this one", ["Shift+i"], () => ({ kind: "insert", before: true })],
    ["+ After", "Add a note after this one", ["i"], () => ({ kind: "insert" })],
    ["+ Voice", "Add a note in another voice", ["v"], () => ({ kind: "voice" })],
    ["Remove", "Remove this note or rest", ["Delete", "Backspace"], () => ({ kind: "remove" })],
  ],
];

/** @param {Item} each */
function itemName(each) {
  const value = VALUES.get(each.value ?? "") ?? (each.value ? `(${each.value})` : "bar");
  const dots = ["", "dotted", "double-dotted"][each.dots] ?? "triple-dotted";
  const words = [
    each.pitch ?? "Rest",
    TUPLETS.get(each.tuplet),
    each.grace && "grace",
    dots,
    value,
    each.tie && "tied",
  ];
  return words.filter(Boolean).join(" ");
}

/** @param {number} at */
function point(at) {
  position = Math.max(0, Math.min(at, (detail?.items.length ?? 1) - 1));
  for (const element of byId("correct").querySelectorAll("[data-item]")) {
    element.ariaSelected = String(element.getAttribute("data-item") === String(position));
  }
  byId("items").setAttribute("aria-activedescendant", `item-${position}`);
  const staff = detail?.staves.find((each) => each.staff === (item()?.staff ?? 1));
  field("clef").value = staff ? `${staff.clef.sign} ${staff.clef.line} ${staff.clef.octave}` : "";
  field("tuplet").value = String(item()?.tuplet ?? 0);
  field("key").value = String(staff?.fifths ?? 0);
}

/** @param {number} at */
const pointing = (at) => () => {
  point(at);
  byId("items").focus({ preventScroll: true });
};

/** A place to click on a picture of the bar. @param {Box | null | undefined} box @param {number} at */
const head = (box, at) => box && place(h("div", { class: "head", "data-item": at, onclick: pointing(at) }), box);

/** Which staff an item is on and, if that has several voices, in which. @param {BarDetail} bar @param {number} at */
function lineOf({ items }, at) {
  const voices = [...new Set(items.filter((each) => each.staff === items[at]?.staff).map((each) => each.voice))];
  const voice = voices.length > 1 ? `, voice ${voices.indexOf(items[at]?.voice ?? 0) + 1}` : "";
  return `Staff ${items[at]?.staff}${voice}`;
}

/** Fetch the bar's notes. The item that was chosen stays so, unless a new one has come. */
async function load() {
  const path = barPath();
  /** @type {BarDetail} */
  const fresh = await get(path);
  if (path !== barPath() || (path === detailOf && fresh.version === detail?.version)) return;
  const known = new Set(detail?.items.map((each) => each.id));
  const places = [
    fresh.items.findIndex((each) => !known.has(each.id)),
    fresh.items.findIndex((each) => each.id === item()?.id),
  ];
  position =
    path === detailOf ? (places.find((at) => at >= 0) ?? position) : fresh.items.findIndex((each) => each.unclear);
  [detail, detailOf] = [fresh, path];
  const chips = fresh.items.flatMap((each, at) => [
    lineOf(fresh, at) !== lineOf(fresh, at - 1) && h("i", { "aria-hidden": "true" }, lineOf(fresh, at)),
    h(
      "span",
      { id: `item-${at}`, role: "option", "data-item": at, onclick: pointing(at) },
      itemName(each),
      each.unclear && h("b", { title: "Hard to read" }, " ?"),
    ),
  ]);
  fill(byId("items"), ...chips);
  fill(byId("crop-heads"), ...fresh.items.map((each, at) => head(each.box, at)));
  field("meter").value = fresh.meter ? `${fresh.meter.beats}/${fresh.meter.unit}` : "";
  point(position);
  attempt(() => draw(fresh));
}

/** @param {BarDetail} bar */
async function draw(bar) {
  const width_mm = Math.min(200, Math.max(55, 32 + 2 * bar.items.length));
  const query = { first: barIndex(), last: barIndex(), width_mm, version: bar.version };
  const drawn = await engraving(url(`/scores/${state.id}/engraving`, query));
  if (bar !== detail || !drawn) return;
  const { picture, ratio, boxes } = drawn;
  const heads = bar.items.map((each, at) => head(boxes.get(each.element), at));
  byId("reading").style.setProperty("--ratio", String(ratio));
  fill(byId("reading"), picture, ...heads);
  point(position);
}

function show() {
  const { score } = state;
  if (!score || !isOpen()) return;
  if (!state.selection)
    return choose(
      Math.max(
        0,
        score.bars.findIndex((each) => each.doubts.length),
      ),
    );
  const bar = score.bars[barIndex()];
  const left = score.bars.filter((each) => each.doubts.length).length;
  byId("bar-name").textContent = `Bar ${bar?.number}${bar?.corrected && !bar.doubts.length ? " ✓" : ""}`;
  byId("doubt-count").textContent = left ? `${counted(left, "doubtful bar")} left` : "No doubtful bars";
  byId("doubts").textContent = capital(bar?.doubts.join("; ") || (bar?.corrected ? "Checked by you" : "Not in doubt"));
  byId("doubts").classList.toggle("settled", !bar?.doubts.length);
  field("next-doubt").disabled = field("previous-doubt").disabled = !left;
  field("undo").disabled = !score.has_corrections;
  field("new-title").value = score.title;
  field("new-composer").value = score.composer;
  byId("crop-figure").hidden = byId("replace").hidden = !bar?.box;
  const crop = url(`${barPath()}/picture`, { stamp: score.stamp });
  if (bar?.box && byId("crop").getAttribute("src") !== crop) byId("crop").setAttribute("src", crop);
  inTurn(() => isOpen() && load());
}

/** @param {KeyboardEvent} event @returns {(() => unknown) | undefined} */
function actionFor(event) {
  if (event.ctrlKey || event.metaKey) return event.key === "z" && !field("undo").disabled ? undo : undefined;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const toolOn = (/** @type {string} */ name) => TOOLS.flat().find(([, , keys]) => keys.includes(name));
  const tool = (event.shiftKey && toolOn(`Shift+${key}`)) || toolOn(key);
  if (tool) return () => apply(tool[3]());
  if (key === "Enter") return event.target === byId("items") ? confirmBar : undefined;
  return {
    Escape: () => byId("stage").focus(),
    ArrowLeft: () => point(position - 1),
    ArrowRight: () => point(position + 1),
    "[": () => nextDoubt(-1),
    "]": () => nextDoubt(1),
  }[key];
}

on("correct", "keydown", (/** @type {KeyboardEvent} */ event) => {
  const action = event.target instanceof Element && !event.target.matches("input, select") && actionFor(event);
  if (!action) return;
  event.preventDefault();
  inTurn(action);
});

const toolButton = (/** @type {Tool} */ [label, name, , edit]) =>
  button(label, () => inTurn(() => apply(edit())), { title: name, "aria-label": name });
fill(byId("edits"), ...TOOLS.map((group) => h("div", { class: "group" }, ...group.map(toolButton))));
fill(byId("clef"), ...Object.entries(CLEFS).map(([value, name]) => option(value, name)));
const keyName = (/** @type {number} */ fifths) => counted(Math.abs(fifths), fifths > 0 ? "sharp" : "flat");
fill(byId("key"), ...Array.from({ length: 15 }, (_, at) => option(7 - at, at === 7 ? "None" : keyName(7 - at))));

fill(byId("tuplet"), option(0, "None"), ...[...TUPLETS].map(([notes, name]) => option(notes, capital(name))));

on("tuplet", "change", () => {
  const notes = Number(field("tuplet").value);
  inTurn(() => apply({ kind: "tuplet", notes }).finally(() => point(position)));
});
on("clef", "change", () => {
  const [sign, line, octave] = field("clef").value.split(" ");
  inTurn(() => apply({ kind: "clef", clef: { sign, line: Number(line), octave: Number(octave) } }));
});
on("key", "change", () => {
  const fifths = Number(field("key").value);
  inTurn(() => apply({ kind: "key", fifths }));
});
on("meter", "change", () => {
  const [, beats, unit] = field("meter").value.match(/^\s*(\d+)\s*\/\s*(\d+)\s*$/) ?? [];
  if (!unit) throw new Error("Write a meter as two numbers, such as 3/4.");
  inTurn(() => apply({ kind: "meter", meter: { beats: Number(beats), unit: Number(unit) } }));
});
on("heading", "submit", async (event) => {
  event.preventDefault();
  const edit = { kind: "heading", title: field("new-title").value, composer: field("new-composer").value };
  await send("POST", url(`/scores/${state.id}/bars/0/corrections`), edit);
  await reload();
});
on("crop", "load", () => {
  const { naturalWidth, naturalHeight } = /** @type {HTMLImageElement} */ (byId("crop"));
  byId("cropped").style.setProperty("--ratio", String(naturalWidth / naturalHeight));
});
on("next-doubt", "click", () => inTurn(() => nextDoubt(1)));
on("previous-doubt", "click", () => inTurn(() => nextDoubt(-1)));
on("confirm", "click", () => inTurn(confirmBar));
on("undo", "click", () => inTurn(undo));
on("stage", "activate", () => isOpen() && byId("items").focus());
onFiles("replace", "replacement", async (files) => {
  const sheet = state.score?.sheets.findLast((each) => each.first <= barIndex());
  const count = () => state.score?.bars.filter((bar) => bar.corrected).length ?? 0;
  const [id, before] = [state.id, count()];
  await upload("PUT", url(`/scores/${id}/files/${sheet?.file}`, { page: sheet?.page }), "file", files);
  await openScore(id);
  if (!before || id !== state.id) return;
  const found = `${count()} of ${counted(before, "corrected bar")} found again in the new scan.`;
  tell(found, count() < before ? "problem" : "news");
});
watch(["tab", "score", "selection"], show);
