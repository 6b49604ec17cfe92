// A graded take: its verdict, its findings, the teacher's notes, and hearing it again.

import { fetched, follow, get, send, url } from "./api.js";
import { tempoChart } from "./charts.js";
import { button, byId, capital, counted, field, fill, h, on, when } from "./dom.js";
import { audio, isPlaying, play, playing, stop } from "./sound.js";
import { choose } from "./stage.js";
import { selectedNumbers, state, update, watch } from "./state.js";

const PRINTED_BARS = 6;
const PAPER_PX = 930; // the printable height of US Letter, which is shorter than A4
const LEGEND = { wrong: "wrong note", missing: "missed", extra: "extra", rhythm: "rhythm", unsure: "unsure" };

let decoded = /** @type {{take: number, sound: Promise<AudioBuffer | null>} | null} */ (null);

/** @param {number} id */
export async function showTake(id) {
  const score = state.id;
  const take = await get(`/scores/${score}/takes/${id}`);
  if (score === state.id) update({ take });
}

/** The recording or, where the browser cannot decode it, the notes that were heard in it. @param {Take} take */
async function soundOf(take) {
  if (take.has_sound && decoded?.take !== take.id) {
    const bytes = await (await fetched(url(`/takes/${take.id}/sound`))).arrayBuffer();
    decoded = {
      take: take.id,
      sound: audio()
        .decodeAudioData(bytes)
        .catch(() => null),
    };
  }
  const strokes = take.notes.map((note) => ({ ...note, time: note.onset, duration: note.offset - note.onset }));
  return (take.has_sound && (await decoded?.sound)) || strokes;
}

/** @param {number | undefined} index A bar's position. */
async function playFrom(index) {
  const { take } = state;
  const bars = take?.bars.flatMap(({ bar_index, start, end }) =>
    start === null ? [] : [{ index: bar_index, start, end: end ?? start }],
  );
  const bar = bars?.find((each) => index === undefined || each.index === index);
  if (!take || !bar) return;
  const length = take.notes.reduce((last, note) => Math.max(last, note.offset), 0) + 1;
  play(await soundOf(take), { length, bars, from: Math.max(0, bar.start - 0.05) });
}

/** @param {Take} take @param {number} number */
const indexOf = (take, number) => take.bars.find((bar) => bar.bar === number)?.bar_index ?? 0;

/** @param {number} number @param {number} index */
function barLink(number, index) {
  const visit = () => {
    choose(index);
    return playFrom(index);
  };
  return button(`Bar ${number}`, visit, { class: "link" });
}

/** @param {Take} take @param {Finding} finding @param {number} at */
function findingRow(take, finding, at) {
  const toggle = async () => {
    await send("PUT", url(`/takes/${take.id}/dismissals`), { finding: finding.id, dismissed: !finding.dismissed });
    await showTake(take.id);
  };
  return h(
    "li",
    { class: finding.dismissed ? "dismissed" : finding.is_error ? "error" : "quiet" },
    barLink(finding.bar, finding.bar_index),
    h("span", {}, capital(finding.words), finding.attempt > 1 && `, attempt ${finding.attempt}`),
    button(finding.dismissed ? "Restore" : "Dismiss", toggle, { class: "link", id: `finding-${at}` }),
  );
}

/** What counts comes first; what may be the fault of the reading or the hearing is folded away. @param {Take} take */
function findings(take) {
  const rows = (/** @type {(finding: Finding) => unknown} */ wanted) =>
    take.findings.flatMap((finding, at) => (wanted(finding) ? [findingRow(take, finding, at)] : []));
  const [sure, unsure] = [rows((finding) => !finding.unsure), rows((finding) => finding.unsure)];
  const open = document.getElementById("unsure")?.hasAttribute("open") ?? false;
  const key = Object.entries(LEGEND).map(([style, name]) => h("span", {}, h("i", { class: `mark ${style}` }), name));
  return [
    h("h3", {}, sure.length ? "What was noticed" : "No mistakes were noticed"),
    take.marks.length > 0 && h("p", { class: "legend" }, ...key),
    h("ul", { class: "findings" }, ...sure),
    unsure.length > 0 &&
      h(
        "details",
        { id: "unsure", open },
        h("summary", {}, `${counted(unsure.length, "unsure finding")}, not counted`),
        h("ul", { class: "findings" }, ...unsure),
      ),
  ];
}

/** @param {Take} take */
async function gradeAgain(take) {
  await showTake(Number(await follow(await send("POST", url(`/scores/${state.id}/takes/${take.id}/again`)))));
}

/** @param {Take} take */
function commentForm(take) {
  const bars = [...new Set(take.bars.map((bar) => bar.bar))].sort((a, b) => a - b);
  const bar = h(
    "select",
    { id: "comment-bar", "aria-label": "Bar to comment on" },
    ...bars.map((value) => h("option", { value }, `Bar ${value}`)),
  );
  const text = h("input", {
    id: "comment",
    "aria-label": "Comment",
    placeholder: "Comment",
    maxlength: 2000,
    required: true,
  });
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    return comment(take, Number(bar.value), text.value);
  };
  return h("form", { class: "spread", onsubmit }, bar, text, h("button", {}, "Save"));
}

/** @param {Take} take @param {number} bar @param {string} text */
async function comment(take, bar, text) {
  await send("PUT", url(`/takes/${take.id}/comments/${bar}`), { text });
  await showTake(take.id);
}

/** @param {Take} take */
const overview = (take) =>
  h("dl", {}, ...take.overview.flatMap(([name, text]) => [h("dt", {}, capital(name)), h("dd", {}, text)]));

/** @param {Take} take */
const tiles = (take) =>
  h("div", { class: "tiles" }, ...take.scores.map(([name, value]) => h("div", {}, h("b", {}, value), name)));

/** @param {Take} take */
const byline = (take) => [take.player, when(take.date)].filter(Boolean).join(" · ");

/** @param {Take} take */
async function printSheet(take) {
  const { comments } = take;
  const advice = new Map(take.advice);
  const bars = [...new Set([...advice.keys(), ...comments.map(({ bar }) => bar)])].slice(0, PRINTED_BARS);
  const rows = bars
    .sort((a, b) => a - b)
    .map((bar) => {
      const index = indexOf(take, bar);
      const src = state.score?.bars[index]?.box
        ? url(`/scores/${state.id}/bars/${index}/picture`)
        : url(`/scores/${state.id}/engraving`, { first: index, last: index, width_mm: 80 });
      const words = advice.get(bar) ?? "see the comment";
      return h("li", {}, h("img", { src, alt: "" }), h("p", {}, h("strong", {}, `Bar ${bar}: `), words));
    });
  const chart = tempoChart(take);
  fill(
    byId("paper"),
    h("h1", {}, state.score?.title),
    h("p", {}, `Practice sheet · ${byline(take)}`),
    h(
      "header",
      {},
      h("div", { class: "stack" }, tiles(take), overview(take)),
      chart && h("figure", {}, "Tempo by bar", chart),
    ),
    comments.length > 0 && h("h2", {}, "From your teacher"),
    ...comments.map(({ bar, text }) => h("p", {}, h("strong", {}, `Bar ${bar}: `), text)),
    h("h2", {}, rows.length ? "Bars to practise" : "No bar needs special practice"),
    h("ul", {}, ...rows),
  );
  await Promise.allSettled([...byId("paper").querySelectorAll("img")].map((picture) => picture.decode()));
  for (let percent = 100; percent >= 50; percent -= 5) {
    byId("paper").style.zoom = `${percent}%`;
    if (byId("paper").getBoundingClientRect().height <= PAPER_PX) break;
  }
  print();
}

function followSelection() {
  const [number] = selectedNumbers();
  if (state.take?.bars.some((bar) => bar.bar === number)) field("comment-bar").value = String(number);
}

const playLabel = () => (isPlaying() ? "Stop playing" : "Play the take");

function render() {
  const { take } = state;
  if (!take) return fill(byId("take"));
  const focused = document.activeElement?.id;
  const chart = tempoChart(take);
  const notes = take.comments.map(({ bar, text }) =>
    h(
      "li",
      {},
      barLink(bar, indexOf(take, bar)),
      h("span", {}, text),
      button("Remove", () => comment(take, bar, ""), { class: "link" }),
    ),
  );
  fill(
    byId("take"),
    h("h2", {}, byline(take)),
    tiles(take),
    ...take.warnings.map((text) => h("p", { class: "notice" }, capital(text))),
    overview(take),
    h(
      "div",
      { class: "wrap" },
      button(playLabel(), () => (isPlaying() ? stop() : playFrom(undefined)), { id: "play-take" }),
      button("Print a practice sheet", () => printSheet(take), { id: "print-sheet" }),
      state.score?.has_corrections &&
        button("Grade again", () => gradeAgain(take), {
          id: "again",
          title: "Against the score as it is corrected now",
        }),
    ),
    ...findings(take),
    chart && h("h3", {}, `Tempo by bar${take.target_tempo ? " (dashed: the target)" : ""}`),
    chart,
    h("h3", {}, "Teacher's comments"),
    h("ul", { class: "findings" }, ...notes),
    commentForm(take),
  );
  followSelection();
  if (focused) document.getElementById(focused)?.focus();
}

on("stage", "activate", () => state.tab === "practise" && state.selection && playFrom(state.selection[1]));
on(playing, "change", () => state.take && fill(byId("play-take"), playLabel()));
on(window, "afterprint", () => fill(byId("paper")));
watch(["take", "score"], render);
watch(["selection"], followSelection);
