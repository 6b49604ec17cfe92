// An engraving is shown as a picture, in which nothing can run. A hidden copy tells where its bars and notes are.

import { fetched } from "./api.js";
import { byId, h } from "./dom.js";

const bench = byId("measuring").attachShadow({ mode: "closed" });

/** @param {string} address @returns {Promise<{picture: HTMLImageElement, ratio: number, boxes: Map<string, Box>}>} */
export async function engraving(address) {
  const text = await (await fetched(address)).text();
  const root = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  bench.replaceChildren(root);
  const page = root.getBoundingClientRect();
  const boxes = new Map();
  for (const group of root.querySelectorAll(".measure, .note, .rest, .mRest")) {
    const parts = group.querySelectorAll(":scope > .staff > path, :scope > .notehead");
    const rects = (parts.length ? [...parts] : [group]).map((part) => part.getBoundingClientRect());
    const reach = group.matches(".measure") ? 0.012 * page.width : 0;
    boxes.set(group.id, [
      (Math.min(...rects.map((rect) => rect.left)) - page.left) / page.width,
      (Math.min(...rects.map((rect) => rect.top)) - reach - page.top) / page.height,
      (Math.max(...rects.map((rect) => rect.right)) - page.left) / page.width,
      (Math.max(...rects.map((rect) => rect.bottom)) + reach - page.top) / page.height,
    ]);
  }
  bench.replaceChildren();
  const picture = h("img", { src: address, alt: "Engraved music", draggable: "false" });
  return { picture, ratio: page.width / page.height, boxes };
}
