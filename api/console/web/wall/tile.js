// One ESL on the wall.

import { fill, h } from "../core/dom.js";
import { to } from "../core/place.js";
import { linkTitle, spoken } from "../core/words.js";
import { imageUrl, label } from "../parts/label.js";
import { badge, stateBadge } from "../parts/layout.js";

/** @type {WeakMap<HTMLElement, Api.Esl>} */
const drawn = new WeakMap();

/** Tiles that only fly past fetch nothing, or those where the scrolling ends would wait behind thousands. */
const SETTLE_MS = 60;

/** @type {(image: Api.EslImage | null) => HTMLElement} */
const labelNow = (image) => label(image && imageUrl(image), "");

/** @type {typeof labelNow} */
function labelSoon(image) {
  const holder = h("div", "label");
  setTimeout(() => holder.isConnected && holder.replaceWith(labelNow(image)), SETTLE_MS);
  return holder;
}

/** @type {(store: string, esl: Api.Esl, kept?: HTMLElement) => HTMLElement} */
export function tile(store, esl, kept) {
  const element = kept ?? h("a", { className: "tile", href: to("stores", store, "esls", esl.barcode) });
  const before = drawn.get(element);
  if (before === esl) return element;
  drawn.set(element, esl);
  const { barcode, image, state, problems, link } = esl;
  const isSame = before && before.image?.url === image?.url;
  const name = linkTitle(link);
  const problem = problems.at(0);
  fill(
    element,
    isSame ? element.firstChild : (before ? labelNow : labelSoon)(image),
    h("strong", { title: name }, name),
    h(
      "div",
      "",
      h("small", "", barcode),
      problem && state === "OK" ? badge(spoken(problem.code), "warn") : stateBadge(state),
    ),
  );
  if (before && !isSame) element.animate({ boxShadow: ["0 0 0 4px #14b8a6", "0 0 0 4px transparent"] }, 1800);
  return element;
}
