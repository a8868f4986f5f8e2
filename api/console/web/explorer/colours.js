// Colours GraphQL and JSON.

import { h } from "../core/dom.js";
import { tokensOf } from "./tokens.js";

/** A longer text would make so many elements that the page would stall. */
const LONGEST = 100_000;

/** @type {(text: string) => import("../core/dom.js").Child} */
export function coloured(text) {
  if (text.length > LONGEST) return text;
  return tokensOf(text).map((token, index, all) => {
    const kind = all[index + 1]?.text === ":" && token.kind !== "variable" ? "key" : token.kind;
    return kind === "space" || kind === "name" ? token.text : h("span", `token-${kind}`, token.text);
  });
}
