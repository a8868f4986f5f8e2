// All of a store's ESLs: read a page at a time, and kept up to date by a subscription.

import { gql, queryStore } from "../core/api.js";
import { persist, subscribe } from "../core/live.js";

const TILE = gql`fragment Tile on Esl { barcode state type { id } image { url } problems { code } position
  asset { assetId } link { items { itemId item { name } } } }`;
const PAGE = gql`query($store: ID!, $first: Int!, $after: String) { store(id: $store) {
  esls(first: $first, after: $after) { nodes { ...Tile } pageInfo { hasNextPage endCursor } eventCursor } } } ${TILE}`;
const CHANGES = gql`subscription($store: ID!, $after: String) {
  eslUpdated(storeId: $store, after: $after) { cursor barcode esl { ...Tile } } } ${TILE}`;

/** @type {Roster | undefined} */
let kept;

export class Roster {
  /** @type {Map<string, Api.Esl>} */
  esls = new Map();
  /** Where the wall was left. */
  scroll = { address: "", top: 0 };
  /** @type {Api.PageInfo} */
  #page = { hasNextPage: true, endCursor: null };
  /** @type {string | undefined} */
  #cursor;
  /**
   * Events about ESLs that no page has brought yet. They outrank the page, since a newer state has its own event.
   * @type {Map<string, Api.Esl | null>}
   */
  #early = new Map();

  /** The last store's is kept, so that coming back from an ESL only catches up. @param {string} store */
  static of(store) {
    if (kept?.store !== store) kept = new Roster(store);
    return kept;
  }

  /** @param {string} store */
  constructor(store) {
    this.store = store;
  }

  get isWhole() {
    return !this.#page.hasNextPage;
  }

  /**
   * @param {AbortSignal} signal
   * @param {(before?: Api.Esl, after?: Api.Esl | null) => void} onChange Gets nothing after a page.
   * @param {() => void} onExpired
   */
  async follow(signal, onChange, onExpired) {
    if (!this.#cursor) await this.#readOn(signal, 120);
    onChange();
    subscribe(CHANGES, {
      signal,
      variables: () => ({ store: this.store, after: this.#cursor }),
      onData: ({ eslUpdated: { cursor, barcode, esl } }) => {
        const before = this.esls.get(barcode);
        this.#cursor = cursor;
        if (before || this.isWhole) this.#put(barcode, esl);
        else this.#early.set(barcode, esl);
        onChange(before, esl);
      },
      onExpired: () => {
        kept = undefined;
        onExpired();
      },
    });
    while (!this.isWhole && !signal.aborted) {
      await this.#readOn(signal, 1000);
      onChange();
    }
  }

  /** @param {AbortSignal} signal @param {number} first */
  async #readOn(signal, first) {
    const read = await persist(signal, () =>
      queryStore(PAGE, { store: this.store, first, after: this.#page.endCursor }),
    );
    if (!read || signal.aborted) return;
    this.#page = read.esls.pageInfo;
    this.#cursor ??= read.esls.eventCursor;
    for (const esl of read.esls.nodes) this.esls.set(esl.barcode, esl);
    for (const [barcode, esl] of this.#early) {
      if (!this.isWhole && !this.esls.has(barcode)) continue;
      this.#put(barcode, esl);
      this.#early.delete(barcode);
    }
  }

  /** @param {string} barcode @param {Api.Esl | null} esl */
  #put(barcode, esl) {
    if (esl) this.esls.set(barcode, esl);
    else this.esls.delete(barcode);
  }
}
