// One page of the scan or of the engraving, with a layer of bars and marks. It holds nothing while out of sight.

import { url } from "./api.js";
import { fill, h, place } from "./dom.js";
import { engraving } from "./engraving.js";
import { selected, state } from "./state.js";

const STYLE_WORDS = /** @type {Record<string, string>} */ ({ right: "✓", wrong: "✗", unsure: "?", "not-played": "–" });

/** @param {string} id @param {string} stamp @param {number | null} file @param {number | null} page */
const pageUrl = (id, stamp, file, page) => url(`/scores/${id}/files/${file}/pages/${page}`, { stamp });

export class Surface {
  /** @param {"scan" | "engraved"} kind @param {Sheet} sheet */
  constructor(kind, sheet) {
    this.kind = kind;
    this.sheet = sheet;
    this.element = h("div", { class: `surface ${kind}` });
    this.layer = h("div", { class: "layer" });
    this.address = "";
    this.source = ""; // of the engraving
    this.boxes = /** @type {Map<string, Box> | null} */ (null); // null until it is drawn
    this.bars = /** @type {Map<number, HTMLElement>} */ (new Map());
  }

  /** @param {Score} score */
  async show(score) {
    const { first, last, file, page } = this.sheet;
    if (this.kind === "engraved" && last < first) return;
    const narrow = this.element.clientWidth < 440;
    const own_lines = !narrow && page !== null; // so that each line stands beside its scan
    const width_mm = narrow ? 130 : own_lines ? 210 : 190;
    const query = {
      first,
      last,
      version: score.version,
      width_mm,
      own_lines,
      semitones: state.semitones,
      heading: true,
    };
    const address =
      this.kind === "scan" ? pageUrl(score.id, score.stamp, file, page) : url(`/scores/${score.id}/engraving`, query);
    if (address === this.address) return;
    this.address = address;
    const drawn = await (this.kind === "scan" ? scan(address, page) : engraving(address, this.source));
    if (address !== this.address || !drawn) return;
    this.source = drawn.source;
    this.boxes = drawn.boxes;
    this.element.style.aspectRatio = String(drawn.ratio);
    fill(this.element, drawn.picture, this.layer);
    this.paint();
  }

  hide() {
    this.address = this.source = "";
    this.boxes = null;
    this.bars.clear();
    fill(this.element);
  }

  paint() {
    const { score, tab, evidence } = state;
    if (!this.boxes || !score) return;
    const take = tab === "practise" ? state.take : null;
    const styles = new Map(take?.bar_styles);
    const [from, to] = selected() ?? [-1, -1];
    const { first, last } = this.sheet;
    this.bars.clear();
    for (const [offset, bar] of score.bars.slice(first, last + 1).entries()) {
      const box = this.kind === "scan" ? bar.box : this.boxes.get(`bar-${offset}`);
      if (!box) continue;
      const index = first + offset;
      const checking = tab === "read" || tab === "correct";
      const reading = bar.doubts.length ? "doubtful" : bar.corrected ? "corrected" : "";
      const style = checking ? reading : tab === "ask" && evidence.has(index) ? "evidence" : (styles.get(index) ?? "");
      const sign = { doubtful: "?", corrected: "✓", evidence: `bar ${bar.number}`, ...STYLE_WORDS }[style];
      const title = [`Bar ${bar.number}`, ...(checking ? bar.doubts : [])].join(": ");
      const element = h("div", { class: `bar ${style}`, "data-bar": index, title }, sign && h("b", {}, sign));
      element.classList.toggle("selected", from <= index && index <= to);
      this.bars.set(index, place(element, box));
    }
    const marks = (take?.marks ?? []).flatMap((mark) => {
      const box = this.kind === "scan" ? mark.box : this.boxes?.get(mark.element);
      if (!box || mark.bar_index < first || mark.bar_index > last) return [];
      const attributes = { class: `mark ${mark.style}`, title: mark.tip, "data-bar": mark.bar_index };
      return place(h("div", attributes, mark.label && h("b", {}, mark.label)), box);
    });
    fill(this.layer, ...this.bars.values(), ...marks);
  }
}

/** @param {string} address @param {number | null} page */
async function scan(address, page) {
  const picture = h("img", { src: address, alt: `Page ${page} of the scan`, draggable: "false" });
  await new Promise((resolve, reject) => {
    picture.onload = resolve;
    picture.onerror = () => reject(new Error(`Page ${page} of the scan cannot be shown.`));
  });
  return { picture, ratio: picture.naturalWidth / picture.naturalHeight, boxes: new Map(), source: "" };
}
