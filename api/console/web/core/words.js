// Counts, times and the API's constants, in words.

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** NO_DESIGN is "No design". @type {(constant: string) => string} */
export const spoken = (constant) =>
  (constant[0] + constant.slice(1).toLowerCase().replaceAll("_", " ")).replace(/\b(esl|gtin|ecc|ok)\b/gi, (word) =>
    word.toUpperCase(),
  );

/** @type {(time: string | null, timeZone?: string) => string} */
export const moment = (time, timeZone) =>
  time ? new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium", timeZone }) : "–";

/** @type {(seconds: number) => string} */
export function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${Number(seconds.toFixed(1))} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** @type {(text: string) => string[]} */
export const listed = (text) =>
  text
    .split(/[,\n]/)
    .map((entry) => entry.trim())
    .filter(Boolean);

/** @type {(error: unknown) => string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(link: Api.Link | Api.LinkSnapshot | null) => string} */
export const itemNames = (link) => link?.items.map(({ item, itemId }) => item?.name ?? itemId).join(", ") ?? "";

/** @param {Parameters<typeof itemNames>[0]} link */
export const linkTitle = (link) => itemNames(link) || (link ? "A sign" : "Not linked");

/** @param {{ colors: string[] }} type */
export const inks = ({ colors }) => colors.join(", ").toLowerCase();
