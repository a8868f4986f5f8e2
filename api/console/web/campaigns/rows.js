// A campaign's items as a person types or pastes them: one to a line, with its price if the campaign sets prices.

import { parseAmount } from "../core/amount.js";
import { messageOf } from "../core/words.js";

/** @type {(text: string) => string[]} */
export function itemIds(text) {
  const ids = text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  if (ids.length === 0) throw new Error("Name at least one item.");
  return ids;
}

/** @type {(text: string) => {itemId: string, price: string}[]} */
export function pricedItems(text) {
  const seen = new Set();
  return itemIds(text).map((line) => {
    // Only a tab or a semicolon can set off an id with spaces: "1001 1 299" is no price of 299.
    const cells = line.split(/[\t;]/.test(line) ? /\s*[\t;]\s*/ : /\s+/);
    if (cells.length !== 2) throw new Error(`“${line}” needs an item's id and then one price, such as “1001 1.99”.`);
    const [itemId, typed] = cells;
    if (seen.has(itemId)) throw new Error(`The item ${itemId} is there twice. Keep one line for it.`);
    seen.add(itemId);
    try {
      return { itemId, price: parseAmount(typed) };
    } catch (error) {
      throw new Error(`Item ${itemId}: ${messageOf(error)}`, { cause: error });
    }
  });
}
