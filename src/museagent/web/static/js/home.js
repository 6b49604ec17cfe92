// Choosing a score: uploading, the recent ones, and opening.

import { follow, get, send, settings, upload, url } from "./api.js";
import { attempt, button, byId, counted, fill, h, onFiles } from "./dom.js";
import { showPages } from "./stage.js";
import { go, reload, state, update } from "./state.js";

/** Pictures are the pages of one score; any other file is a score by itself. @param {File[]} files */
export async function addScores(files) {
  const pictures = files.filter((file) =>
    settings.picture_suffixes.some((end) => file.name.toLowerCase().endsWith(end)),
  );
  const lots = [pictures, ...files.filter((file) => !pictures.includes(file)).map((file) => [file])];
  let first = true;
  for (const lot of lots.filter((each) => each.length)) {
    await attempt(async () => {
      const { id } = await upload("POST", url("/scores"), "files", lot);
      if (first) go(state.tab, id);
      else attempt(async () => follow((await send("POST", url(`/scores/${id}/open`))).job));
      first = false;
    });
  }
}

/** @param {string} id */
export async function openScore(id) {
  update({ id, score: null, semitones: 0, selection: null, evidence: new Set(), take: null });
  if (!id) return;
  byId("title").textContent = byId("subtitle").textContent = "";
  try {
    /** @type {Opening} */
    const opening = await send("POST", url(`/scores/${id}/open`));
    if (id !== state.id) return;
    byId("title").textContent = opening.title;
    byId("subtitle").textContent = opening.pages.length ? `Reading ${counted(opening.pages.length, "page")}…` : "";
    await follow(opening.job, showPages(opening));
    if (id === state.id) await reload();
  } catch (error) {
    if (id === state.id) location.replace(`#/${state.tab}`);
    throw error;
  }
}

export async function showRecent() {
  /** @type {ListedScore[]} */
  const scores = await get("/scores");
  byId("recent-heading").hidden = !scores.length;
  fill(byId("recent"), ...scores.map(recentRow));
}

/** @param {ListedScore} score */
function recentRow({ id, title, files }) {
  const remove = async () => {
    if (!confirm(`Remove “${title}” and its uploaded copy?`)) return;
    await send("DELETE", url(`/scores/${id}`));
    await showRecent();
  };
  const source = files.length > 1 ? `${files.length} pictures` : files[0];
  return h(
    "li",
    {},
    h("a", { href: `#/${state.tab}/${id}` }, h("strong", {}, title), h("span", { class: "quiet" }, source)),
    button("Remove", remove, { class: "link", "aria-label": `Remove ${title}` }),
  );
}

const kinds = "PDF, JPEG, PNG, HEIC, TIFF, MusicXML, ABC, kern, MEI or MIDI";
byId("limits").textContent = `${kinds}; up to ${settings.max_upload_bytes / 1e6} MB at once`;
onFiles("choose", "files", addScores);
