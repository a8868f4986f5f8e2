// Shows one answer: its errors, the labels in it, and its JSON.

import { h } from "../core/dom.js";
import { button } from "../parts/controls.js";
import { note, row, stack } from "../parts/layout.js";
import { coloured } from "./colours.js";

/** @typedef {{line: number, column: number}} Place */

const MOST_IMAGES = 12;
/** How every PNG starts in base64. */
const PNG = "iVBORw0KGgo";

/** @type {(value: unknown) => string[]} */
function imagesIn(value) {
  if (typeof value !== "string") return Object.values(value ?? {}).flatMap(imagesIn);
  if (value.startsWith(PNG)) return [`data:image/png;base64,${value}`];
  return /^\/images\/[\w/-]+\.png\?signature=\w+$/.test(value) ? [value.slice(1)] : [];
}

/** @type {(answer: any, pointAt: (place: Place) => void) => HTMLElement} */
export function answerView(answer, pointAt) {
  /** @type {{message: string, locations?: Place[]}[]} */
  const errors = answer.errors ?? [];
  const jump = (/** @type {Place | undefined} */ place) => place && button(`Line ${place.line}`, () => pointAt(place));
  const images = imagesIn(answer.data).slice(0, MOST_IMAGES);
  return stack(
    errors.map(({ message, locations }) => note("bad", row(message, jump(locations?.[0])))),
    row(images.map((src) => h("img", { src, alt: "An image in the answer" }))),
    h("pre", "", coloured(JSON.stringify(answer, null, 2))),
  );
}
