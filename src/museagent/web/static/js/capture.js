// Recording from the microphone or a MIDI keyboard.

import { audio } from "./sound.js";

/** @typedef {{notes: number[][], pedals: number[][]}} Keys */
/** @typedef {{level: () => number, finish: () => Promise<File | Keys>}} Capture The level is from 0 to 1. */

const SUSTAIN = 64;

/** @returns {Promise<Capture>} */
export async function microphone() {
  if (!navigator.mediaDevices) throw new Error("The browser allows the microphone only on localhost or over HTTPS.");
  // These are made for speech: they take a held note for noise, and flatten the dynamics.
  const untouched = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio: untouched }).catch((error) => {
    throw new Error(
      error.name === "NotAllowedError" ? "Allow this page to use the microphone." : "No microphone works.",
    );
  });
  const recorder = new MediaRecorder(stream, { audioBitsPerSecond: 192000 });
  const chunks = /** @type {Blob[]} */ ([]);
  recorder.ondataavailable = (event) => chunks.push(event.data);
  const stopped = new Promise((resolve) => recorder.addEventListener("stop", resolve));
  recorder.start();
  const analyser = new AnalyserNode(audio());
  const source = audio().createMediaStreamSource(stream);
  source.connect(analyser);
  const samples = new Float32Array(analyser.fftSize);
  return {
    level() {
      analyser.getFloatTimeDomainData(samples);
      return Math.sqrt(Math.max(...samples));
    },
    async finish() {
      recorder.stop();
      await stopped;
      source.disconnect();
      for (const track of stream.getTracks()) track.stop();
      return new File(chunks, `recording.${chunks[0]?.type.match(/mp4|ogg/)?.[0] ?? "webm"}`);
    },
  };
}

/** @returns {Promise<Capture>} */
export async function keyboard() {
  if (!navigator.requestMIDIAccess) throw new Error("This browser cannot use a MIDI keyboard. Chrome and Edge can.");
  const access = await navigator.requestMIDIAccess().catch(() => {
    throw new Error("Allow this page to use MIDI devices.");
  });
  const inputs = [...access.inputs.values()];
  if (!inputs.length) throw new Error("No MIDI keyboard is connected.");
  const began = performance.now();
  const keys = /** @type {Keys} */ ({ notes: [], pedals: [] });
  const held = /** @type {Map<number, [time: number, velocity: number]>} */ (new Map());
  let pedal = /** @type {number | null} */ (null);

  /** @param {number} pitch @param {number} time */
  const release = (pitch, time) => {
    const down = held.get(pitch);
    if (down) keys.notes.push([down[0], time, pitch, down[1]]);
    held.delete(pitch);
  };
  /** @param {boolean} down @param {number} time */
  const sustain = (down, time) => {
    if (!down && pedal !== null) keys.pedals.push([pedal, time]);
    pedal = down ? (pedal ?? time) : null;
  };
  for (const input of inputs) {
    input.onmidimessage = ({ data, timeStamp }) => {
      const [status = 0, number = 0, value = 0] = data ?? [];
      const [kind, time] = [status & 0xf0, Math.max(0, timeStamp - began) / 1000];
      if (kind === 0x80 || kind === 0x90) release(number, time);
      if (kind === 0x90 && value) held.set(number, [time, value]);
      if (kind === 0xb0 && number === SUSTAIN) sustain(value >= 64, time);
    };
  }
  return {
    level: () => Math.max(0, ...[...held.values()].map(([, velocity]) => velocity / 127)),
    async finish() {
      const time = (performance.now() - began) / 1000;
      for (const input of inputs) input.onmidimessage = null;
      for (const pitch of [...held.keys()]) release(pitch, time);
      sustain(false, time);
      return keys;
    },
  };
}
