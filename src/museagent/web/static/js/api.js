// Calling the server, and following its jobs.

import { button, byId, h } from "./dom.js";

const POLL_MS = 250;

/** @param {string} path @param {Record<string, unknown>} query Empty values are left out. */
export function url(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? ""].flat().flatMap((value) => (value === "" ? [] : [[name, String(value)]])),
  );
  return `/api${path}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`;
}

/** @param {string} address @param {RequestInit} options */
export async function fetched(address, options = {}) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The server does not answer. Is museagent serve still running?");
  });
  if (response.ok) return response;
  const failure = await response.json().catch(() => ({}));
  throw new Error(failure.detail ?? "A fault in museagent stopped this. The server's terminal has the details.");
}

/** @param {string} method @param {string} address @param {object} [body] */
export async function send(method, address, body) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetched(address, { method, ...(body instanceof FormData ? { body } : body && json) });
  return response.status === 204 ? null : response.json();
}

/** @param {string} path @param {Record<string, unknown>} [query] */
export const get = (path, query) => send("GET", url(path, query));

/** @type {Settings} */
export const settings = await get("/settings");

/** @param {string} method @param {string} address @param {string} name @param {File[]} files */
export async function upload(method, address, name, files) {
  if (files.reduce((sum, file) => sum + file.size, 0) > settings.max_upload_bytes) {
    throw new Error(`At most ${settings.max_upload_bytes / 1e6} MB can be sent at once.`);
  }
  const form = new FormData();
  for (const file of files) form.append(name, file);
  const row = h("div", { class: "toast job" }, h("span", {}, `Sending ${files[0]?.name}`), h("progress"));
  byId("jobs").append(row);
  return send(method, address, form).finally(() => row.remove());
}

/**
 * Show a job until it ends, and give its result. A cancelled one throws an AbortError.
 * @param {Job} started @param {(job: Job) => unknown} [watch]
 */
export async function follow(started, watch) {
  const address = url(`/jobs/${started.id}`);
  const [label, bar] = [h("span"), h("progress", { "aria-label": started.label })];
  const cancel = button("Cancel", () => send("DELETE", address));
  const row = h("div", { class: "toast job", id: `job-${started.id}` }, label, bar, cancel);
  document.getElementById(row.id)?.remove();
  byId("jobs").append(row);
  let job = started;
  try {
    for (let wait = 30; job.state === "waiting" || job.state === "running"; wait = Math.min(2 * wait, POLL_MS)) {
      label.textContent = job.label + (job.state === "waiting" ? " (waiting)" : "");
      if (job.total) Object.assign(bar, { max: job.total, value: job.done });
      await watch?.(job);
      await new Promise((resolve) => setTimeout(resolve, wait));
      job = await send("GET", address);
    }
  } finally {
    row.remove();
  }
  if (job.state === "cancelled") throw new DOMException("Cancelled", "AbortError");
  if (job.error) throw new Error(job.error);
  return job.result;
}
