// What an ESL has shown, and who has changed its link.

import { money } from "../core/amount.js";
import { ERRORS, gql, mutate, queryStore } from "../core/api.js";
import { may } from "../core/session.js";
import { itemNames, moment, spoken } from "../core/words.js";
import { button } from "../parts/controls.js";
import { badge, card, muted, pagedTable } from "../parts/layout.js";

const SHOWINGS = gql`query($store: ID!, $barcode: String!, $after: String) { store(id: $store) {
  displayHistory(first: 10, after: $after, filter: { barcode: $barcode }) { pageInfo { hasNextPage endCursor }
    nodes { page shownAt until isKnown source designId designVersion simulated items { price } } } } }`;
const CHANGES = gql`query($store: ID!, $barcode: String!, $after: String) { store(id: $store) {
  linkChanges(first: 10, after: $after, barcode: $barcode) { pageInfo { hasNextPage endCursor }
    nodes { id at author reason before { ...Held } after { ...Held } } } } }
  fragment Held on LinkSnapshot { status forcedDesignId items { itemId item { name } } }`;
export const UNDO = gql`mutation($store: ID!, $id: ID!) {
  linkChangesUndo(storeId: $store, ids: [$id]) { userErrors { ...Errors } } } ${ERRORS}`;

/** @type {(link: Api.LinkSnapshot | null) => string} */
const held = (link) =>
  !link
    ? "–"
    : [
        itemNames(link),
        link.forcedDesignId && `design ${link.forcedDesignId}`,
        link.status === "INACTIVE" && "inactive",
      ]
        .filter(Boolean)
        .join(" · ");

/** @type {(showing: Api.Showing) => string} */
function drawnWith({ isKnown, source, designId, designVersion }) {
  if (!isKnown) return "Not known";
  if (designId) return `${designId}, version ${designVersion}`;
  return source ? "The built-in layout" : "Blank";
}

/** @type {(store: Api.Store, barcode: string, onChange: () => void) => Promise<HTMLElement[]>} */
export async function histories(store, barcode, onChange) {
  const variables = { store: store.id, barcode };
  const time = (/** @type {string} */ at) => moment(at, store.timeZone);
  /** @type {string | undefined} */
  let newest;
  const [showings, changes] = await Promise.all([
    pagedTable(
      [`From (${store.timeZone})`, "Until", "Page", "Price", "Design", ""],
      async (after) => (await queryStore(SHOWINGS, { ...variables, after })).displayHistory,
      (showing) => [
        time(showing.shownAt),
        showing.until ? time(showing.until) : "Now",
        showing.page + 1,
        showing.items.map(({ price }) => money(price, store)).join(", "),
        drawnWith(showing),
        showing.simulated && badge("Simulated"),
      ],
      muted("It has confirmed no image yet."),
    ),
    pagedTable(
      ["When", "Who", "Through", "Before", "After", ""],
      async (after) => (await queryStore(CHANGES, { ...variables, after })).linkChanges,
      ({ id, at, author, reason, before, after }) => [
        time(at),
        author,
        spoken(reason),
        held(before),
        held(after),
        (newest ??= id) === id &&
          may("link") &&
          button("Undo", () => mutate(UNDO, { store: store.id, id }).then(onChange)),
      ],
      muted("It has never been linked."),
    ),
  ]);
  return [card("What it has shown", showings), card("Changes to its link", changes)];
}
