// The gateways that have called, store by store.

import { allPages, ERRORS, gql, mutate, query } from "../core/api.js";
import { fill } from "../core/dom.js";
import { poll } from "../core/live.js";
import { to } from "../core/place.js";
import { may } from "../core/session.js";
import { moment } from "../core/words.js";
import { askFirst } from "../parts/dialog.js";
import { badge, card, heading, link, muted, stack, table } from "../parts/layout.js";
import { noStores } from "./stores.js";

/** @import { Children } from "../core/dom.js" */

const GATEWAYS = gql`query($after: String) { stores(first: 200, after: $after) {
  nodes { id name gateway counts { waiting } gateways { gatewayId lastSeenAt isQuiet } }
  pageInfo { hasNextPage endCursor } } }`;
const FORGET = gql`mutation($store: ID!, $gatewayId: ID!) {
  gatewayDelete(storeId: $store, gatewayId: $gatewayId) { userErrors { ...Errors } } } ${ERRORS}`;

/** @type {(store: Api.Store, refresh: () => Promise<void>) => Children[]} */
function rows({ id, name, gateway, gateways, counts }, refresh) {
  const store = () => link(to("stores", id), name);
  if (gateway === "SIMULATOR") return [[store(), "–", badge("Simulated"), "–", counts.waiting, ""]];
  if (gateways.length === 0) return [[store(), "–", badge("None has called", "warn"), "–", counts.waiting, ""]];
  return gateways.map(({ gatewayId, isQuiet, lastSeenAt }) => [
    store(),
    gatewayId,
    isQuiet ? badge("Quiet", "bad") : badge("Connected", "good"),
    moment(lastSeenAt),
    counts.waiting,
    may("editStore") &&
      askFirst("Forget", `Forget ${gatewayId}?`, "Any other gateway may then send to its ESLs.", () =>
        mutate(FORGET, { store: id, gatewayId }).then(refresh),
      ),
  ]);
}

/** @type {import("../core/place.js").Page} */
export async function gatewaysPage({ signal }) {
  const list = stack();
  async function refresh() {
    const stores = await allPages(async (after) => (await query(GATEWAYS, { after })).stores);
    const headers = ["Store", "Gateway", "Status", "Last call", "ESLs waiting in the store", ""];
    const all = stores.flatMap((store) => rows(store, refresh));
    fill(list, all.length > 0 ? card("", table(headers, all)) : noStores());
  }
  await refresh();
  poll(signal, 10_000, async () => (list.matches(":focus-within") ? undefined : refresh()));
  return [
    heading("Gateways", "The programs that take labels to the radio."),
    list,
    card(
      "Connecting one",
      muted(
        "Make a key with the role Gateway for the store, and start the gateway with it. It appears here when it ",
        "first calls.",
      ),
      may("administer") && link(to("keys"), "Make a key"),
    ),
  ];
}
