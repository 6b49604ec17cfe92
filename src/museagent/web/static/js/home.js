// Choosing a score: uploading, the recent ones, and opening.

import { follow, get, send, settings, upload, url } from "./api.js";
import { attempt, button, byId, fill, h, onFiles } from "./dom.js";
import { go, isWhole, reload, state, update } from "./state.js";

/** @param {File} file @param {string[]} suffixes */
const endsIn = (file, suffixes) => suffixes.some((end) => file.name.toLowerCase().endsWith(end));

/** Whether it is written music, and so no take. @param {File} file */
export const isWritten = (file) => endsIn(file, settings.written_suffixes);

/** Pictures are the pages of one score; any other file is a score by itself. @param {File[]} files */
export async function addScores(files) {
  const pictures = files.filter((file) => endsIn(file, settings.picture_suffixes));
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
  update({ id, score: null, pagesRead: -1, semitones: 0, selection: null, evidence: new Set(), take: null });
  if (!id) return;
  byId("title").textContent = byId("subtitle").textContent = "";
  /** @param {Job} job */
  const showSoFar = async ({ done }) => {
    if (id !== state.id || done === state.pagesRead || isWhole()) return;
    update({ pagesRead: done });
    await reload();
  };
  try {
    /** @type {Opening} */
    const { job, title, is_unread } = await send("POST", url(`/scores/${id}/open`));
    if (id === state.id) byId("title").textContent = title;
    await follow(job, is_unread ? showSoFar : undefined);
    if (id === state.id && !isWhole()) await reload();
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
