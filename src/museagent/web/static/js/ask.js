// The Ask panel: a conversation whose evidence lights up the score.

import { follow, get, send, settings, url } from "./api.js";
import { button, byId, field, fill, h, on, option } from "./dom.js";
import { reveal } from "./stage.js";
import { barsLabel, go, isWhole, selected, selectedNumbers, state, update, watch } from "./state.js";

const SHOWN_BARS = 12;
const ABOUT_SCORE = ["What key is it in?", "What is the highest note?", "Where are the hardest bars?"];
const ABOUT_THEORY = ["What does rubato mean?", "What are the notes of D harmonic minor?"];

const turns = byId("turns");
let conversation = /** @type {number | null} */ (null);
let scoreOf = /** @type {Map<number, string | null>} */ (new Map());
let reopening = /** @type {number | null} */ (null); // waits for its score to open

function begin() {
  conversation = null;
  light([]);
  field("conversations").value = "";
  const examples = (state.id ? ABOUT_SCORE : ABOUT_THEORY).map((text) => button(text, () => ask(text)));
  fill(turns, h("div", { class: "examples" }, h("p", { class: "quiet" }, "Try one of these"), ...examples));
}

async function listConversations() {
  /** @type {{id: number, question: string, score: string | null}[]} */
  const listed = await get("/conversations");
  scoreOf = new Map(listed.map((each) => [each.id, each.score]));
  const options = listed.map((each) => option(each.id, each.question.slice(0, 60)));
  fill(byId("conversations"), option("", "New conversation"), ...options);
  field("conversations").value = String(conversation ?? "");
}

/** @param {number} id */
async function reopen(id) {
  /** @type {(Reply & {question: string})[]} */
  const stored = await get(`/conversations/${id}`);
  conversation = id;
  field("conversations").value = String(id);
  fill(turns, ...stored.flatMap((turn) => [h("p", { class: "question" }, turn.question), answer(turn)]));
  turns.scrollTop = turns.scrollHeight;
  light(stored.slice(-1).flatMap(barsOf));
}

/** The bars of the open score that a reply rests on. @param {Reply} reply */
function barsOf(reply) {
  const bars = reply.evidence.flatMap(({ path, bar, bar_index }) => {
    const here = state.score?.files.includes(path?.split(/[\\/]/).pop() ?? "");
    return here && bar_index !== null && state.score?.bars[bar_index]?.number === bar ? [bar_index] : [];
  });
  return [...new Set(bars)];
}

/** @param {number[]} bars */
function light(bars, first = bars[0]) {
  update({ evidence: new Set(bars) });
  if (first !== undefined) reveal(first);
}

/** @param {Reply} reply */
function answer(reply) {
  const bars = barsOf(reply);
  const chips = bars
    .slice(0, SHOWN_BARS)
    .map((at) => button(`bar ${state.score?.bars[at]?.number}`, () => light(bars, at)));
  return h(
    "div",
    { class: "answer" },
    h("p", {}, reply.answer),
    reply.source && !reply.answer.includes(reply.source) ? h("p", { class: "quiet" }, `Source: ${reply.source}`) : null,
    bars.length > 0 &&
      h("div", { class: "wrap" }, ...chips, bars.length > SHOWN_BARS && `and ${bars.length - SHOWN_BARS} more`),
  );
}

/** @param {string} question */
async function ask(question) {
  const [first, last] = selected() ?? [0, -1];
  const bars = [...new Set(state.score?.bars.slice(first, last + 1).map((bar) => bar.number))];
  const model = field("model").value || field("model-name").value.trim();
  const body = { question, bars, model, conversation, score: state.id || null, take: state.take?.id };
  const waiting = h("div", { class: "answer quiet" }, "…");
  turns.querySelector(".examples")?.remove();
  turns.append(h("p", { class: "question" }, question), waiting);
  turns.scrollTop = turns.scrollHeight;
  try {
    const reply = /** @type {Reply} */ (await follow(await send("POST", url("/questions"), body)));
    if (waiting.isConnected) {
      conversation = reply.conversation ?? null;
      waiting.replaceWith(answer(reply));
      light(barsOf(reply));
    }
    await listConversations();
  } catch (error) {
    waiting.replaceWith(h("p", { class: "notice" }, error instanceof Error ? error.message : ""));
  }
  turns.scrollTop = turns.scrollHeight;
}

function showModel() {
  byId("model-field").hidden = field("model").value !== "";
  localStorage.setItem("model", JSON.stringify([field("model").value, field("model-name").value]));
}

const models = [
  settings.model && option("default", settings.model),
  option("builtin", "Built in"),
  option("", "A language model…"),
];
fill(byId("model"), ...models.filter((each) => each instanceof Node));
const [kept, keptName] = JSON.parse(localStorage.getItem("model") ?? "[]");
if (keptName) field("model-name").value = keptName;
if (kept === "" || kept === "builtin") field("model").value = kept;
byId("model-field").hidden = field("model").value !== "";
on("model", "change", showModel);
on("model-name", "change", showModel);

on("asking", "submit", (event) => {
  event.preventDefault();
  const question = field("question").value.trim();
  field("question").value = "";
  return question && ask(question);
});
on("conversations", "change", () => {
  const id = Number(field("conversations").value);
  if (!id) return begin();
  const score = scoreOf.get(id) ?? "";
  if (score === state.id) return reopen(id);
  reopening = id;
  return go("ask", score);
});

begin();
watch(["id"], begin);
watch(["score"], () => {
  if (reopening === null || (state.id && !isWhole())) return;
  const id = reopening;
  reopening = null;
  return reopen(id);
});
watch(["tab"], () => state.tab === "ask" && listConversations());
watch(["selection", "score"], () => {
  const [first, last] = selectedNumbers();
  const hint = state.score ? "Choose a bar on the score to ask about “this bar”." : "";
  byId("about").textContent = state.selection ? `“This bar” means ${barsLabel(first, last)}.` : hint;
});
