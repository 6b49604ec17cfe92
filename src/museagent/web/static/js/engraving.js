// An engraving is shown as a picture, in which nothing can run. A hidden copy tells where its bars and notes are.

import { fetched } from "./api.js";
import { byId, h } from "./dom.js";

const bench = byId("measuring").attachShadow({ mode: "closed" });

/**
 * @param {string} address @param {string} known The source of what is shown already, for which nothing is returned.
 * @returns {Promise<{picture: HTMLImageElement, ratio: number, boxes: Map<string, Box>, source: string} | null>}
 */
export async function engraving(address, known = "") {
  const source = await (await fetched(address)).text();
  if (source === known) return null;
  const root = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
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
  await picture.decode().catch(() => null); // so that the old picture stays until this one can be shown
  return { picture, ratio: page.width / page.height, boxes, source };
}
