// An on-screen keyboard. It is one tab stop, and the arrow keys move along it.

import { button, fill, on } from "./dom.js";
import { strike } from "./sound.js";

const NAMES = ["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"];
const [LOWEST, MIDDLE_C, HIGHEST] = [48, 60, 84];

/** @param {HTMLElement} holder @param {(name: string) => void} pressed */
export function buildPiano(holder, pressed) {
  const keys = Array.from({ length: HIGHEST - LOWEST + 1 }, (_, at) => {
    const pitch = LOWEST + at;
    const name = `${NAMES[pitch % 12]}${Math.floor(pitch / 12) - 1}`;
    const press = () => {
      strike({ time: 0, duration: 0.5, pitch });
      pressed(name);
    };
    const attributes = { class: name.length > 2 ? "black" : "white", "aria-label": name };
    return button(pitch % 12 ? "" : name, press, { ...attributes, tabindex: pitch === MIDDLE_C ? 0 : -1 });
  });
  fill(holder, ...keys);
  new ResizeObserver(() => {
    holder.scrollLeft = holder.scrollWidth / 3; // middle C, where not all the keys fit
  }).observe(holder);
  on(holder, "keydown", (/** @type {KeyboardEvent} */ event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = step && keys[keys.indexOf(/** @type {HTMLButtonElement} */ (event.target)) + step];
    if (!next) return;
    event.preventDefault();
    for (const key of keys) key.tabIndex = key === next ? 0 : -1;
    next.focus();
  });
}
