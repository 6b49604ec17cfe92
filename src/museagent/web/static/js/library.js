// The Library page.

import { follow, get, send, settings, upload, url } from "./api.js";
import { button, byId, capital, counted, field, fill, h, on, onFiles, option, tell } from "./dom.js";
import { buildPiano } from "./piano.js";
import { playScore } from "./sound.js";
import { reveal } from "./stage.js";
import { barsLabel, go, isWhole, state, update, watch } from "./state.js";

let listed = 0;
let request = 0; // only the latest is shown
let sought = /** @type {{id: string, hit: Hit} | null} */ (null); // waits for its score to open

/** @param {string} path */
const fileName = (path) => path.split(/[\\/]/).pop() ?? "";

/** @param {unknown} result Of a job that added to the library. */
export function reportAdding(result) {
  const { pieces, duplicates, failures } = /** @type {{pieces: number, duplicates: number, failures: string[]}} */ (
    result
  );
  for (const failure of failures) tell(failure, "problem");
  if (pieces) tell(`${counted(pieces, "piece")} added to the library.`);
  else if (duplicates) tell("That is in the library already.");
}

/** @param {File[]} files */
export async function addPieces(files) {
  reportAdding(await follow(await upload("POST", url("/library"), "files", files)));
  await refresh();
}

/** @param {number} piece @param {Hit} [hit] */
async function open(piece, hit) {
  const { id } = await send("POST", url(`/library/${piece}/score`));
  sought = hit ? { id, hit } : null;
  go("read", id);
}

function showSought() {
  const { score } = state;
  if (!score || !isWhole() || sought?.id !== score.id || state.tab !== "read") return;
  const { path, page, box, bar_index, last_bar_index } = sought.hit;
  sought = null;
  // A hit counts bars from the start of its piece, which need not be the start of the book.
  const sheet = score.sheets.find((each) => each.page === page && score.files[each.file ?? 0] === fileName(path));
  const [x, y] = box ? [Math.min(box[0] + 0.01, box[2]), (box[1] + box[3]) / 2] : [0, 0];
  const holds = (/** @type {Box | null} */ bar) => bar && bar[0] <= x && x < bar[2] && bar[1] <= y && y <= bar[3];
  const found = sheet ? score.bars.slice(sheet.first, sheet.last + 1).findIndex((bar) => holds(bar.box)) : -1;
  const first = sheet && found >= 0 ? sheet.first + found : (bar_index ?? 0);
  update({ selection: [first, Math.min(score.bars.length - 1, first + (last_bar_index ?? 0) - (bar_index ?? 0))] });
  requestAnimationFrame(() => reveal(first));
}

/** @param {number} piece @param {number | null} first @param {number | null} last */
async function hear(piece, first, last) {
  const [tempo, playback] = await get(`/library/${piece}/playback`, { first, last });
  playScore(playback, tempo, { cursor: false });
}

/** @param {string} title @param {unknown[]} facts @param {(HTMLElement | false)[]} actions @param {HTMLElement | false} picture */
function card(title, facts, actions, picture = false) {
  const line = h("p", { class: "quiet" }, facts.filter(Boolean).join(" · "));
  return h("li", { class: "card" }, h("h2", {}, title), line, picture, h("div", { class: "wrap" }, ...actions));
}

/** @param {Hit} hit */
function hitCard(hit) {
  const { piece, bar_index: first, last_bar_index: last, staff, box } = hit;
  const bars = hit.bar !== null && barsLabel(hit.bar, hit.last_bar ?? hit.bar);
  const src = url(`/library/${piece}/picture`, { first, last, staff, box });
  return card(
    hit.title || fileName(hit.path),
    [
      hit.composer,
      box && `page ${hit.page}`,
      bars || "recording",
      hit.errors && `${counted(hit.errors, "note")} different`,
    ],
    bars ? [button("Play", () => hear(piece, first, last)), button("Open", () => open(piece, hit))] : [],
    bars !== false && h("img", { src, alt: capital(bars), loading: "lazy" }),
  );
}

/** @param {Piece} piece */
function pieceCard(piece) {
  const title = piece.fields.title || fileName(piece.path);
  const remove = async () => {
    if (!confirm(`Take “${title}” out of the library? Its file stays.`)) return;
    await send("DELETE", url(`/library/${piece.id}`));
    await refresh();
  };
  const written = piece.kind !== "audio";
  const size = written ? counted(piece.bars, "bar") : "recording";
  return card(
    title,
    [piece.fields.composer, piece.key, piece.meter, size, piece.offline && "offline"],
    [
      written && !piece.offline && button("Open", () => open(piece.id)),
      written && button("Play the start", () => hear(piece.id, 0, 3)),
      button("Remove", remove, { class: "link" }),
    ],
  );
}

async function browse(offset = 0) {
  const own = ++request;
  /** @type {{total: number, pieces: Piece[]}} */
  const { total, pieces } = await get("/library", { offset });
  if (own !== request) return;
  listed = offset + pieces.length;
  if (!offset) fill(byId("results"));
  byId("results").append(...pieces.map(pieceCard));
  byId("found").textContent = total ? counted(total, "piece") : "The library is empty. Add files, or drop them here.";
  byId("more").hidden = listed >= total;
}

async function refresh() {
  const [text, pattern] = [field("words").value.trim(), field("pattern").value.trim()];
  if (!text && !pattern) return browse();
  const own = ++request;
  /** @type {Hit[]} */
  const hits = await send("POST", url("/library/search"), {
    text,
    criteria: pattern ? { [field("kind").value]: pattern } : {},
  });
  if (own !== request) return;
  fill(byId("results"), ...hits.map(hitCard));
  byId("found").textContent = hits.length ? `${counted(hits.length, "piece")} found` : "Nothing was found.";
  byId("more").hidden = true;
}

function showExample() {
  field("pattern").placeholder = settings.search_examples[field("kind").value] ?? "";
}

const kinds = Object.keys(settings.search_examples);
fill(byId("kind"), ...kinds.map((kind) => option(kind, capital(kind.replace("_", " ")))));
showExample();
buildPiano(byId("piano"), (name) => {
  if (field("kind").value !== "pitch") [field("kind").value, field("pattern").value] = ["pitch", ""];
  field("pattern").value = `${field("pattern").value} ${name}`.trim();
});
on("kind", "change", showExample);
on("search", "submit", (event) => {
  event.preventDefault();
  return refresh();
});
on("more", "click", () => browse(listed));
onFiles("choose-pieces", "pieces", addPieces);
watch(["tab"], () => state.tab === "library" && refresh());
watch(["tab", "score"], showSought);
