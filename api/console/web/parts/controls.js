// Buttons, fields and forms. Each shows its own failure, and runs its action once at a time.

import { fill, h } from "../core/dom.js";
import { messageOf } from "../core/words.js";

/** @import { Child, Children } from "../core/dom.js" */

export const toasts = h("div", { className: "toasts", role: "status" });

/** @type {(text: string, tone?: "good" | "bad") => void} */
export function toast(text, tone = "good") {
  const element = toasts.appendChild(h("p", `note ${tone}`, text));
  setTimeout(() => element.remove(), tone === "bad" ? 10_000 : 4000);
}

/** Disabling it instead would drop the focus. @type {(at: Element, act: () => unknown) => Promise<void>} */
async function once(at, act) {
  if (at.ariaBusy) return;
  at.ariaBusy = "true";
  try {
    await act();
  } finally {
    at.ariaBusy = null;
  }
}

/** @type {(text: Child, act: () => unknown, className?: string) => HTMLButtonElement} */
export function button(text, act, className = "") {
  const element = h("button", { type: "button", className }, text);
  element.onclick = () => once(element, act).catch((error) => toast(messageOf(error), "bad"));
  return element;
}

/** @type {(sign: string, label: string, act: () => unknown) => HTMLButtonElement} */
export const signButton = (sign, label, act) =>
  Object.assign(button(sign, act, "sign"), { ariaLabel: label, title: label });

/** @type {(text: string, className?: string) => HTMLButtonElement} */
export const submit = (text, className = "primary") => h("button", { className }, text);

/** @type {(properties?: Partial<HTMLInputElement>) => HTMLInputElement} */
export const input = (properties) =>
  h("input", { autocomplete: "off", spellcheck: false, autocapitalize: "off", ...properties });

/** @type {(options: (string | string[])[], value?: string | null, label?: string) => HTMLSelectElement} */
export function select(options, value, label) {
  const element = h("select", { ariaLabel: label ?? null });
  for (const option of options) {
    const [id, text] = typeof option === "string" ? [option, option] : option;
    element.append(new Option(text, id, false, id === value));
  }
  return element;
}

/** @type {(label: string, control: HTMLElement, hint?: string) => HTMLElement} */
export function field(label, control, hint) {
  control.ariaLabel = label;
  return h("label", "field", h("span", "", label), control, hint && h("small", "", hint));
}

export const checkbox = (checked = false) => input({ type: "checkbox", checked });

/** @type {(label: Child, box: HTMLInputElement) => HTMLElement} */
export const tick = (label, box) => h("label", "tick", box, label);

/** @type {(legend: string, options: string[][], chosen?: string[]) => HTMLElement & {chosen: () => string[]}} */
export function choices(legend, options, chosen = []) {
  const boxes = options.map(([value]) => Object.assign(checkbox(chosen.includes(value)), { value }));
  const ticks = h(
    "div",
    "choices",
    options.map(([, label], index) => tick(label, boxes[index])),
  );
  return Object.assign(h("fieldset", "", h("legend", "", legend), ticks), {
    chosen: () => boxes.filter((box) => box.checked).map((box) => box.value),
  });
}

export const errorLine = () => h("div", { className: "note bad", role: "alert" });

/** @type {(act: () => unknown, ...children: Children) => HTMLFormElement} */
export function form(act, ...children) {
  const error = errorLine();
  const element = h("form", "stack", children, error);
  element.onsubmit = (event) => {
    event.preventDefault();
    fill(error);
    once(element, act).catch((failure) => fill(error, messageOf(failure)));
  };
  return element;
}

/** @type {(label: string, accept: string, take: (file: File) => unknown) => HTMLElement} */
export function dropZone(label, accept, take) {
  const picker = input({ type: "file", accept, className: "unseen" });
  const zone = h("label", "drop", picker, h("strong", "", label), h("span", "muted", "or click to choose one"));
  const give = (/** @type {File | undefined} */ file) =>
    file && once(zone, () => take(file)).catch((error) => toast(messageOf(error), "bad"));
  picker.onchange = async () => {
    await give(picker.files?.[0]);
    picker.value = "";
  };
  zone.ondragover = (event) => event.preventDefault();
  zone.ondrop = (event) => {
    event.preventDefault();
    give(event.dataTransfer?.files[0]);
  };
  return zone;
}
