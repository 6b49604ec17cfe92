// Making sound: a small piano-like synthesiser, and one thing playing at a time.

import { moveCursor } from "./stage.js";

/** @typedef {{time: number, duration: number, pitch: number, velocity?: number}} Stroke In seconds. */
/** @typedef {{index: number, start: number, end: number}} BarTime */

const AHEAD_S = 1.5; // a tab in the background gets a timer only once a second
const PARTIALS = [0, 1, 0.55, 0.3, 0.22, 0.1, 0.08, 0.03, 0.03];

let shared = /** @type {AudioContext | null} */ (null);
let silence = /** @type {(() => void) | null} */ (null);

/** Fires "change" when playing starts or stops. */
export const playing = new EventTarget();
export const isPlaying = () => silence !== null;
export const stop = () => silence?.();

export function audio() {
  shared ??= new AudioContext();
  shared.resume();
  return shared;
}

/** @param {Stroke} stroke @param {number} at @param {AudioNode} output */
export function strike({ pitch, duration, velocity = 70 }, at = audio().currentTime, output = audio().destination) {
  const context = audio();
  const frequency = 440 * 2 ** ((pitch - 69) / 12);
  const periodicWave = new PeriodicWave(context, { imag: PARTIALS });
  const string = new OscillatorNode(context, { type: "custom", periodicWave, frequency });
  const tone = new BiquadFilterNode(context, { frequency: Math.min(12000, 9 * frequency), Q: 0 });
  const level = new GainNode(context, { gain: 0 });
  const end = at + Math.max(duration, 0.05);
  tone.frequency.setTargetAtTime(Math.min(12000, 2 * frequency + 300), at, 0.35);
  level.gain.setTargetAtTime(0.3 * (velocity / 127) ** 1.5, at, 0.003);
  level.gain.setTargetAtTime(0, at + 0.02, 1.1 * 2 ** ((60 - pitch) / 24));
  level.gain.setTargetAtTime(0, end, 0.05);
  string.connect(tone).connect(level).connect(output);
  string.start(at);
  string.stop(end + 0.4);
}

/**
 * Play strokes (in order of time) or a recording, with the cursor running through `bars`.
 * @param {Stroke[] | AudioBuffer} music
 * @param {{length: number, from?: number, bars?: BarTime[], loop?: boolean}} options
 */
export function play(music, { length, from = 0, bars = [], loop = false }) {
  stop();
  const context = audio();
  const output = new DynamicsCompressorNode(context, { threshold: -6 });
  output.connect(context.destination);
  const zero = context.currentTime + 0.1 - from;
  const strokes = Array.isArray(music) ? music : [];
  const recording = Array.isArray(music) ? null : new AudioBufferSourceNode(context, { buffer: music });
  recording?.connect(output);
  recording?.start(zero + from, from);
  let [next, turn] = [strokes.filter((stroke) => stroke.time < from - 1e-6).length, 0];

  const tick = () => {
    const now = context.currentTime - zero;
    while (strokes.length) {
      if (loop && length > 0 && next === strokes.length) [next, turn] = [0, turn + 1];
      const stroke = strokes[next];
      if (!stroke || turn * length + stroke.time > now + AHEAD_S) break;
      strike(stroke, zero + turn * length + stroke.time, output);
      next += 1;
    }
    if (!loop && now > length + 0.3) return stop();
    const time = Math.max(now, from) % (loop ? length : Infinity);
    const bar = bars.findLast((each) => each.start <= time);
    if (bar) moveCursor(bar.index, Math.min(1, (time - bar.start) / (bar.end - bar.start)));
  };
  const timer = setInterval(tick, 40);
  silence = () => {
    clearInterval(timer);
    recording?.stop();
    output.disconnect();
    silence = null;
    moveCursor(null);
    playing.dispatchEvent(new Event("change"));
  };
  playing.dispatchEvent(new Event("change"));
  tick();
}

/**
 * @param {Playback} playback @param {number} tempo Quarter notes a minute.
 * @param {{hand?: string, fromBar?: number, loop?: boolean, cursor?: boolean}} options
 */
export function playScore(playback, tempo, { hand = "", fromBar, loop = false, cursor = true } = {}) {
  const beat = 60 / tempo;
  const strokes = playback.notes
    .filter((note) => !hand || note[3] === hand)
    .map(([start, duration, pitch]) => ({ time: start * beat, duration: duration * beat, pitch }));
  const bars = playback.bars.map(([start, index], at) => ({
    index,
    start: start * beat,
    end: (playback.bars[at + 1]?.[0] ?? playback.length) * beat,
  }));
  const from = bars.find((bar) => bar.index === fromBar)?.start ?? 0;
  play(strokes, { length: playback.length * beat, from, loop, bars: cursor ? bars : [] });
}
