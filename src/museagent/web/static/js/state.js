// What the parts of the page share, and a way to hear when it changes.

import { get } from "./api.js";
import { on } from "./dom.js";

export const state = {
  tab: "",
  id: "", // of the score that is open or being read
  score: /** @type {Score | null} */ (null),
  pagesRead: 0, // while it is being read
  semitones: 0,
  selection: /** @type {[anchor: number, end: number] | null} */ (null), // positions of bars
  evidence: /** @type {Set<number>} */ (new Set()),
  take: /** @type {Take | null} */ (null),
};

const changes = new EventTarget();

/** @param {Partial<typeof state>} values */
export function update(values) {
  Object.assign(state, values);
  changes.dispatchEvent(new CustomEvent("change", { detail: Object.keys(values) }));
}

/** @param {(keyof typeof state)[]} names @param {() => unknown} handler */
export function watch(names, handler) {
  on(changes, "change", (/** @type {CustomEvent<string[]>} */ event) =>
    names.some((name) => event.detail.includes(name)) ? handler() : null,
  );
}

let request = 0; // only the latest is shown

/** Fetch the open score again. */
export async function reload(semitones = state.semitones) {
  const [id, own] = [state.id, ++request];
  const score = await get(`/scores/${id}`, { semitones });
  if (id === state.id && own === request) update({ score, semitones });
}

/** Whether a score is open, with all its pages read. */
export const isWhole = () => state.score?.unread.length === 0;

/** @returns {[first: number, last: number] | null} */
export const selected = () => state.selection && [Math.min(...state.selection), Math.max(...state.selection)];

/** The musician's numbers of the first and last selected bars. */
export const selectedNumbers = () => selected()?.map((index) => state.score?.bars[index]?.number ?? 0) ?? [];

/** @param {number | undefined} first @param {number | undefined} last */
export const barsLabel = (first, last) => (first === last ? `bar ${first}` : `bars ${first}–${last}`);

/** @param {string} tab */
export function go(tab, id = state.id) {
  location.hash = `#/${tab}${id && `/${id}`}`;
}
