// Hears of each change to one ESL.

import { gql } from "../core/api.js";
import { subscribe } from "../core/live.js";
import { revisit } from "../core/place.js";

const CHANGES = gql`subscription($store: ID!, $barcode: String!, $after: String) {
  eslUpdated(storeId: $store, barcode: $barcode, after: $after) { cursor } }`;

/** @type {(esl: object, cursor: string, signal: AbortSignal, onChange: () => void) => void} */
export function followEsl(esl, cursor, signal, onChange) {
  let after = cursor;
  subscribe(CHANGES, {
    signal,
    variables: () => ({ ...esl, after }),
    onData({ eslUpdated }) {
      after = eslUpdated.cursor;
      onChange();
    },
    onExpired: revisit,
  });
}
