// The score's heading, and playing, transposing and saving it.

import { follow, get, send, url } from "./api.js";
import { byId, counted, field, fill, h, on, option } from "./dom.js";
import { reportAdding } from "./library.js";
import { isPlaying, playing, playScore, stop } from "./sound.js";
import { isWhole, reload, selected, state, watch } from "./state.js";

const FORMATS = {
  musicxml: "MusicXML",
  mxl: "Compressed MusicXML",
  pdf: "PDF",
  mid: "MIDI",
  abc: "ABC",
  krn: "Humdrum kern",
  mei: "MEI",
  svg: "SVG",
};

const views = /** @type {Record<string, string>} */ ({}); // as chosen on each tab
let shown = "";
let playingScore = false;

async function start() {
  const [range, loop] = [selected(), field("loop").checked];
  const [first, last] = range && (loop || range[0] < range[1]) ? range : [];
  const playback = await get(`/scores/${state.id}/playback`, { semitones: state.semitones, first, last });
  const tempo = Math.max(10, Math.min(400, field("tempo").valueAsNumber || 100));
  playScore(playback, tempo, { hand: field("hand").value, fromBar: range?.[0], loop });
  playingScore = true;
}

const toggle = () => (isPlaying() ? stop() : state.score && start());

function showHeading() {
  const { score, semitones } = state;
  byId("tools").hidden = !score?.bars.length;
  if (!score) return;
  if (shown !== score.id && score.bars.length) {
    field("tempo").value = String(Math.round(score.tempo));
    field("hand").value = "";
    shown = score.id;
  }
  const doubts = score.bars.filter((bar) => bar.doubts.length).length;
  const facts = [
    score.composer,
    counted(score.bars.filter((bar, at) => bar.number && bar.number !== score.bars[at - 1]?.number).length, "bar"),
    doubts && `${doubts} doubtful`,
  ];
  byId("title").textContent = score.title;
  const [before] = score.unread.at(-1) ?? [-1];
  const reading = `Reading page ${Math.min(Math.max(state.pagesRead, 0), before) + 1} of ${before + 1}…`;
  byId("subtitle").textContent = isWhole() ? facts.filter(Boolean).join(" · ") : reading;
  field("transpose").disabled = field("save").disabled = !isWhole();
  byId("hand").hidden = !score.has_hands;
  field("transpose").value = String(semitones);
  const address = (/** @type {string} */ suffix) => url(`/scores/${score.id}/download/${suffix}`, { semitones });
  byId("print").setAttribute("href", address("pdf"));
  const links = Object.entries(FORMATS).map(([suffix, name]) => h("a", { href: address(suffix), download: "" }, name));
  fill(byId("downloads"), ...links);
}

function showView() {
  const scanned = Boolean(state.score?.sheets[0]?.page || state.score?.unread.length);
  const view = views[state.tab] ?? (state.tab === "read" && innerWidth > 760 ? "both" : "scan");
  const chosen = state.semitones && view === "scan" ? "engraved" : view;
  byId("view").hidden = !scanned;
  byId("transpose").hidden = state.tab !== "read";
  byId("stage").dataset.view = field("view").value = scanned ? chosen : "engraved";
}

const shifts = Array.from({ length: 25 }, (_, at) => 12 - at);
const shiftName = (/** @type {number} */ by) => `${by > 0 ? "Up" : "Down"} ${counted(Math.abs(by), "semitone")}`;
fill(byId("transpose"), ...shifts.map((by) => option(by, by ? shiftName(by) : "As written")));

on("play", "click", toggle);
on("stage", "keydown", (/** @type {KeyboardEvent} */ event) => {
  if (event.key !== " ") return;
  event.preventDefault();
  return toggle();
});
on(playing, "change", () => {
  playingScore = false;
  byId("play").textContent = isPlaying() ? "Stop" : "Play";
});
for (const id of ["tempo", "hand", "loop"]) on(id, "change", () => playingScore && start());
on("transpose", "change", async () => {
  await reload(Number(field("transpose").value));
  if (playingScore) await start();
});
on("view", "change", () => {
  views[state.tab] = field("view").value;
  showView();
});
on(document, "keydown", (/** @type {KeyboardEvent} */ event) => {
  if (event.key !== "p" || !(event.ctrlKey || event.metaKey) || !isWhole() || state.tab === "library") return;
  event.preventDefault();
  (state.tab === "practise" && state.take ? byId("print-sheet") : byId("print")).click();
});
on("menu", "click", () => byId("menu").hidePopover());
on("shelve", "click", async () => reportAdding(await follow(await send("POST", url(`/library/scores/${state.id}`)))));

watch(["score", "pagesRead"], showHeading);
watch(["score", "tab"], showView);
watch(["id", "tab"], stop);
watch(["tab"], () => state.tab !== "read" && state.score && state.semitones && reload(0));
