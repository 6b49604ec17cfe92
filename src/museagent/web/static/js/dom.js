// Building elements. Strings only ever become text nodes and attribute values.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | ((event: Event) => unknown)>} Attributes */

/** @param {Element} element @param {Attributes} attributes @param {Child[]} children */
function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") on(element, name.slice(2), value);
    else if (value !== false && value !== null) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, ...children);
}

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag @param {Attributes} attributes @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  dress(element, attributes, children);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  dress(element, attributes, children);
  return element;
}

/** @param {Child} label @param {(event: Event) => unknown} onclick @param {Attributes} attributes */
export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/** @param {string | number} value @param {string} label */
export const option = (value, label) => h("option", { value }, label);

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** An input, select or button. @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Listen, and show the user whatever the handler throws.
 * @template {Event} E
 * @param {EventTarget | string} target @param {string} type @param {(event: E) => unknown} handler
 */
export function on(target, type, handler) {
  const source = typeof target === "string" ? byId(target) : target;
  source.addEventListener(type, (event) => attempt(() => handler(/** @type {E} */ (event))));
}

/** @param {() => unknown} work */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    if (error instanceof TypeError || error instanceof ReferenceError) console.error(error);
    if (error instanceof Error && error.name !== "AbortError") tell(error.message, "problem");
  }
}

/** @param {string} text @param {"news" | "problem"} kind */
export function tell(text, kind = "news") {
  const close = button("×", () => message.remove(), { class: "link", "aria-label": "Close" });
  const message = h("div", { class: `toast ${kind}` }, h("span", {}, capital(text)), close);
  byId("messages").append(message);
  setTimeout(() => message.remove(), kind === "news" ? 5000 : 20000);
}

/** @param {string} opener @param {string} input @param {(files: File[]) => unknown} handler */
export function onFiles(opener, input, handler) {
  on(opener, "click", () => field(input).click());
  on(input, "change", () => {
    const files = [...(field(input).files ?? [])];
    field(input).value = "";
    return files.length && handler(files);
  });
}

/** @param {HTMLElement} element @param {Box} box In fractions of its parent. */
export function place(element, [left, top, right, bottom]) {
  element.style.inset = [top, 1 - right, 1 - bottom, left].map((side) => `${100 * side}%`).join(" ");
  return element;
}

/** Leaves a file's name as it is. @param {string} text */
export const capital = (text) => (/^[^:]*\.\w+:/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1));

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} date */
export const when = (date) => new Date(date).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
