// Says when what is shown may be out of date.

import { h } from "./dom.js";

export const staleNotice = h("p", { className: "stale", role: "alert", hidden: true });
/** @type {Set<object>} */
const broken = new Set();

/** @type {(source: object, isBroken: boolean) => void} */
export function setBroken(source, isBroken) {
  if (isBroken && broken.size === 0) {
    const since = new Date().toLocaleTimeString();
    staleNotice.textContent = `Not connected since ${since}. What you see may be out of date. Trying again…`;
  }
  if (isBroken) broken.add(source);
  else broken.delete(source);
  staleNotice.hidden = broken.size === 0;
}
