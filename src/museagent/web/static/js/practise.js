// The Practise panel: what is asked for, making a take, and progress over the takes.

import { follow, get, send, upload, url } from "./api.js";
import { keyboard, microphone } from "./capture.js";
import { lineChart } from "./charts.js";
import { button, byId, counted, field, fill, h, on, onFiles, option, when } from "./dom.js";
import { stop } from "./sound.js";
import { reveal } from "./stage.js";
import { isWhole, selectedNumbers, state, update, watch } from "./state.js";
import { showTake } from "./take.js";

let capture = /** @type {import("./capture.js").Capture | null} */ (null);
let recordedFor = "";
let timer = 0;
let awake = /** @type {Promise<WakeLockSentinel | null> | undefined} */ (undefined);

/** @param {string} score @param {string} path */
function takeUrl(score, path = "") {
  const [player, first_bar, last_bar, hand] = ["player", "first-bar", "last-bar", "task-hand"].map(
    (id) => field(id).value,
  );
  return url(`/scores/${score}/takes${path}`, { player, first_bar, last_bar, hand });
}

/** @param {Job} job @param {string} score */
async function graded(job, score) {
  const id = Number(await follow(job));
  if (score !== state.id) return;
  await showTake(id);
  reveal(state.take?.bars[0]?.bar_index ?? 0);
}

/** @param {File} file */
export const gradeFile = async (file, score = state.id) =>
  graded(await upload("POST", takeUrl(score), "file", [file]), score);

/** @param {() => Promise<import("./capture.js").Capture>} source */
async function record(source) {
  stop();
  const started = await source();
  if (capture) return started.finish();
  [capture, recordedFor] = [started, state.id];
  awake = navigator.wakeLock?.request().catch(() => null); // a tablet that dozes off stops recording
  const began = Date.now();
  const tick = () => {
    const seconds = Math.floor((Date.now() - began) / 1000);
    byId("recording-state").textContent = `● ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    byId("level").setAttribute("value", String(started.level() || 0));
  };
  timer = setInterval(tick, 100);
  tick();
  showRecording();
  return byId("stop").focus();
}

function showRecording() {
  byId("sources").hidden = capture !== null;
  byId("recording").hidden = capture === null;
}

function finish() {
  const ending = capture;
  capture = null;
  clearInterval(timer);
  awake?.then((lock) => lock?.release());
  showRecording();
  byId("record").focus();
  return ending?.finish();
}

async function stopAndGrade() {
  const played = await finish();
  if (played instanceof File) return gradeFile(played, recordedFor);
  if (!played?.notes.length) throw new Error("No key was pressed.");
  return graded(await send("POST", takeUrl(recordedFor, "/keys"), played), recordedFor);
}

/** @param {ListedTake} take */
function takeRow(take) {
  const remove = async () => {
    if (!confirm("Delete this take?")) return;
    await send("DELETE", url(`/takes/${take.id}`));
    update({ take: take.id === state.take?.id ? null : state.take });
  };
  const current = take.id === state.take?.id;
  return h(
    "li",
    { "aria-current": current && "true" },
    button(when(take.date), () => showTake(take.id), { class: "link" }),
    h(
      "span",
      {},
      [take.player, `${Math.round(100 * take.overall)}%`, counted(take.errors, "error")].filter(Boolean).join(" · "),
    ),
    button("Delete", remove, { class: "link" }),
  );
}

async function showProgress() {
  if (state.tab !== "practise" || !isWhole()) return;
  const id = state.id;
  /** @type {[ListedTake[], string[]]} */
  const [all, players] = await Promise.all([get(`/scores/${id}/takes`), get("/players")]);
  if (id !== state.id) return;
  fill(byId("players"), ...players.map((name) => option(name, "")));
  const by = (/** @type {string} */ name) =>
    all.filter((take) => take.player.toLowerCase() === name.trim().toLowerCase());
  const player = field("player").value.trim();
  const takes = player ? by(player) : all;
  const points = by(state.take?.player ?? player).map((take, at) => ({
    x: at,
    y: 100 * take.overall,
    label: String(at + 1),
  }));
  const hint = "Play the piece, or any part of it. Mistakes are then marked on the score.";
  fill(
    byId("progress"),
    takes.length ? h("h3", {}, "Progress over the takes") : h("p", { class: "quiet" }, hint),
    points.length > 1 && lineChart("Overall score by take", points, { dots: true, top: 100 }),
    h("ul", { class: "findings" }, ...takes.map(takeRow).reverse()),
  );
}

field("player").value = localStorage.getItem("player") ?? "";
on("player", "change", () => {
  localStorage.setItem("player", field("player").value);
  return showProgress();
});
on("task", "submit", (event) => event.preventDefault());
on("record", "click", () => record(microphone));
on("record-keys", "click", () => record(keyboard));
on("stop", "click", stopAndGrade);
on("discard", "click", finish);
on(window, "beforeunload", (event) => capture && event.preventDefault());
onFiles("choose-take", "take-file", ([file]) => file && gradeFile(file));

watch(["tab", "score", "take"], showProgress);
watch(["id"], () => {
  field("first-bar").value = field("last-bar").value = "";
});
watch(["selection"], () => {
  const [first, last] = selectedNumbers();
  if (state.tab !== "practise" || first === last) return;
  [field("first-bar").value, field("last-bar").value] = [String(first), String(last)];
});
