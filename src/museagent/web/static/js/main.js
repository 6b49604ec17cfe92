// The page's address, #/TAB/SCORE, decides what is shown.

import "./ask.js";
import "./correct.js";
import "./toolbar.js";
import { follow, get } from "./api.js";
import { attempt, byId, on } from "./dom.js";
import { addScores, isWritten, openScore, showRecent } from "./home.js";
import { addPieces } from "./library.js";
import { gradeFile } from "./practise.js";
import { isWhole, state, update, watch } from "./state.js";

const WELCOMES = /** @type {Record<string, string>} */ ({
  read: "Put a score on the stand",
  correct: "Choose a score to correct",
  ask: "Choose a score to ask about",
  practise: "Choose a score to practise",
  library: "",
});

async function route() {
  const [, name = "", id = ""] = location.hash.split("/");
  const tab = Object.hasOwn(WELCOMES, name) ? name : "read";
  if (tab !== state.tab) update({ tab });
  if (!id && tab !== "library") attempt(showRecent);
  if (id === state.id) return;
  const opening = openScore(/^\w*$/.test(id) ? id : "");
  if (state.id && tab !== "ask") byId("stage").focus(); // what had the focus has just been hidden
  await opening;
}

function lay() {
  const { tab, id, score } = state;
  for (const link of byId("tabs").querySelectorAll("a")) {
    link.href = `#/${link.dataset.tab}${id && `/${id}`}`;
    link.ariaCurrent = link.dataset.tab === tab ? "page" : null;
  }
  const visible = {
    home: !id && tab !== "library",
    toolbar: id && tab !== "library",
    stand: id && tab !== "library",
    correct: isWhole() && tab === "correct",
    ask: tab === "ask" && (!id || isWhole()),
    practise: isWhole() && tab === "practise",
    library: tab === "library",
  };
  for (const [name, shown] of Object.entries(visible)) byId(name).hidden = !shown;
  document.body.dataset.tab = tab;
  byId("welcome").textContent = WELCOMES[tab] ?? "";
  document.title = score ? `${score.title} · museagent` : "museagent";
}

on(document, "dragover", (/** @type {DragEvent} */ event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  const grading = state.tab === "practise" && isWhole();
  const purpose = state.tab === "library" ? "add to the library" : grading ? "grade a take" : "open a score";
  byId("main").dataset.dropping = `Drop to ${purpose}`;
});
on(document, "dragleave", () => delete byId("main").dataset.dropping);
on(document, "drop", (/** @type {DragEvent} */ event) => {
  delete byId("main").dataset.dropping;
  const files = [...(event.dataTransfer?.files ?? [])];
  if (!files[0]) return;
  event.preventDefault();
  if (state.tab === "library") return addPieces(files);
  return state.tab === "practise" && isWhole() && !files.some(isWritten) ? gradeFile(files[0]) : addScores(files);
});

watch(["tab", "id", "score"], lay);
on(window, "hashchange", route);
const unfinished = /** @type {Job[]} */ (await get("/jobs"));
for (const job of unfinished) attempt(() => follow(job));
attempt(route);
