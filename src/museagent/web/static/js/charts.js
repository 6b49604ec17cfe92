// Line charts.

import { svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [400, 130, 34, 384, 10, 108];

/** @typedef {{x: number, y: number, label: string, gap?: boolean, turn?: boolean}} Point Before a gap the line breaks; a turn has a rule. */

/** @param {string} name @param {Point[]} points @param {{guide?: number | null, dots?: boolean, top?: number}} options */
export function lineChart(name, points, { guide = null, dots = false, top = Infinity } = {}) {
  const values = [...points.map((point) => point.y), ...(guide ? [guide] : [])];
  const low = Math.max(0, 10 * Math.floor(Math.min(...values) / 10 - 0.5));
  const high = Math.min(top, 10 * Math.ceil(Math.max(...values) / 10 + 0.5));
  const [start, end] = [points[0]?.x ?? 0, points.at(-1)?.x ?? 0];
  const x = (/** @type {number} */ value) => LEFT + ((RIGHT - LEFT) * (value - start)) / (end - start || 1);
  const y = (/** @type {number} */ value) => BOTTOM - ((BOTTOM - TOP) * (value - low)) / (high - low);
  const rule = (/** @type {number} */ value, /** @type {string} */ kind) =>
    svg("path", { class: kind, d: `M${LEFT} ${y(value)}H${RIGHT}` });
  let free = -Infinity;
  const turns = points.filter((point) => point.turn);
  const labels = points.filter((point, at) => {
    const crowds = !point.turn && turns.some((turn) => turn.x > point.x && x(turn.x) < x(point.x) + 24);
    const fits = x(point.x) >= free && !crowds && point.label !== points[at - 1]?.label;
    if (fits) free = x(point.x) + 24;
    return fits;
  });
  const line = points.map((point, at) => `${!at || point.gap ? "M" : "L"}${x(point.x)} ${y(point.y)}`);
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": name },
    ...[low, (low + high) / 2, high].flatMap((value) => [
      rule(value, "rule"),
      svg("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, String(value)),
    ]),
    ...turns.map((turn) => svg("path", { class: "turn", d: `M${x(turn.x)} ${TOP}V${BOTTOM}` })),
    guide ? rule(guide, "guide") : null,
    svg("path", { class: "line", d: line.join("") }),
    ...(dots ? points.map((point) => svg("circle", { cx: x(point.x), cy: y(point.y), r: 3.5 })) : []),
    ...labels.map((point) => svg("text", { x: x(point.x), y: HEIGHT - 5, "text-anchor": "middle" }, point.label)),
  );
}

/** @param {Take} take */
export function tempoChart({ tempo_curve: curve, target_tempo: guide }) {
  const points = curve.map(({ time, tempo, bar, run }, at) => ({
    x: time,
    y: tempo,
    label: String(bar),
    gap: run !== curve[at - 1]?.run,
    turn: bar < (curve[at - 1]?.bar ?? 0),
  }));
  return points.length > 1 && lineChart("Tempo by bar", points, { guide });
}
