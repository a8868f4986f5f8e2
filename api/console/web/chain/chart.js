// The time from change to glass, a bar for each minute.

import { h, styled } from "../core/dom.js";
import { counted, duration } from "../core/words.js";
import { muted } from "../parts/layout.js";

export const MINUTES = 60;
const MINUTE_MS = 60_000;

/** @type {(times: Api.GlassTime[]) => HTMLElement} */
export function glassChart(times) {
  if (times.length === 0) return muted("No ESL has confirmed a change in the last hour. Change a price to see one.");
  const longest = Math.max(...times.map((time) => time.longestSeconds), 0.001);
  const power = 10 ** Math.floor(Math.log10(longest));
  const top = power * ([1, 2, 5].find((step) => step * power >= longest) ?? 10);
  const minuteOf = (/** @type {Api.GlassTime} */ time) => Math.floor(Date.parse(time.minute) / MINUTE_MS);
  const byMinute = new Map(times.map((time) => [minuteOf(time), time]));
  const last = Math.max(Math.floor(Date.now() / MINUTE_MS), ...byMinute.keys());
  const bar = (/** @type {string} */ kind, /** @type {number} */ seconds) =>
    styled(h("span", kind), { height: `${(100 * seconds) / top}%` });
  const bars = Array.from({ length: MINUTES }, (_, index) => {
    const time = byMinute.get(last - MINUTES + 1 + index);
    if (!time) return h("div");
    const clock = new Date(time.minute).toLocaleTimeString(undefined, { timeStyle: "short" });
    const title =
      `${clock}: ${counted(time.receipts, "receipt")}, mean ${duration(time.meanSeconds)}, ` +
      `longest ${duration(time.longestSeconds)}`;
    return h(
      "div",
      { title, role: "img", ariaLabel: title },
      bar("longest", time.longestSeconds),
      bar("mean", time.meanSeconds),
    );
  });
  const marks = (/** @type {string} */ kind, /** @type {string[]} */ texts) =>
    h(
      "div",
      kind,
      texts.map((text) => h("span", "", text)),
    );
  return h(
    "figure",
    "chart",
    marks("scale", [duration(top), duration(top / 2), "0"]),
    h("div", "bars", bars),
    marks("axis", ["An hour ago", "30 min", "Now"]),
    h("figcaption", "", h("i", "mean"), "Mean", h("i", "longest"), "Longest"),
  );
}

/** @type {(times: Api.GlassTime[]) => string} */
export function meanTime(times) {
  const receipts = times.reduce((sum, time) => sum + time.receipts, 0);
  return receipts ? duration(times.reduce((sum, time) => sum + time.meanSeconds * time.receipts, 0) / receipts) : "–";
}
