// The chain at a glance: every store's ESLs, the time to glass, and what needs a person.

import { noStores } from "../admin/stores.js";
import { allPages, gql, query } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { poll } from "../core/live.js";
import { to, withSearch } from "../core/place.js";
import { readStores, stores as known } from "../core/session.js";
import { counted, moment, spoken } from "../core/words.js";
import { badge, card, figures, heading, link, muted, shares, stack, table } from "../parts/layout.js";
import { glassChart, meanTime, MINUTES } from "./chart.js";

const CHAIN = gql`query($minutes: Int!) { counts { total ok updating waiting failed withProblems }
  timeToGlass(minutes: $minutes) { minute receipts meanSeconds longestSeconds } }`;
const STORES = gql`query($after: String) { stores(first: 200, after: $after) { pageInfo { hasNextPage endCursor }
  nodes { id name gateway backlog { rendered delivered } stalePrices { count since } gateways { gatewayId isQuiet }
    counts { total ok updating waiting failed withProblems problems { code esls } } } } }`;
/** Any price is stale for a moment while its label is on the way. */
const STALE_AFTER_MS = 60_000;

/** @typedef {{tone: "bad" | "warn", what: string, text: string, href: string, store: Api.Store}} Need */

/** @type {(store: Api.Store) => Need[]} */
function needs(store) {
  const {
    counts,
    stalePrices: { count, since },
    gateways,
  } = store;
  const wall = (/** @type {Record<string, string>} */ search) => withSearch(to("stores", store.id), search);
  /** @type {Need[]} */
  const all = [];
  /** @type {(tone: Need["tone"], what: string, text: string, href: string) => void} */
  const add = (tone, what, text, href) => void all.push({ tone, what, text, href, store });
  if (since && Date.now() - Date.parse(since) > STALE_AFTER_MS) {
    add("bad", "Old price on the shelf", `${counted(count, "ESL")}, since ${moment(since)}`, wall({ show: "STALE" }));
  }
  if (counts.failed > 0) add("bad", "Sending fails", counted(counts.failed, "ESL"), wall({ show: "FAILED" }));
  if (store.gateway === "REMOTE") {
    for (const { gatewayId, isQuiet } of gateways) if (isQuiet) add("bad", "Gateway quiet", gatewayId, to("gateways"));
    if (gateways.length === 0 && counts.waiting > 0) add("bad", "No gateway", "none has called", to("gateways"));
  }
  for (const { code, esls } of counts.problems)
    add("warn", spoken(code), counted(esls, "ESL"), wall({ problem: code }));
  return all;
}

/** @type {(stores: Api.Store[]) => HTMLElement} */
function needList(stores) {
  const all = stores.flatMap(needs).toSorted((one, other) => one.tone.localeCompare(other.tone));
  if (all.length === 0) return muted("Nothing. No ESL has a problem, and no gateway is quiet.");
  return h(
    "ul",
    "needs",
    all.map(({ tone, what, text, href, store }) =>
      h("li", "", link(href, [badge(what, tone), h("span", "", `${store.name}: ${text}`)])),
    ),
  );
}

/** @type {(store: Api.Store) => import("../core/dom.js").Children} */
function storeRow({ id, name, counts, backlog }) {
  const { total, ok, updating, waiting, failed, withProblems } = counts;
  const work = backlog.rendered ? "Sending" : "Drawing";
  return [
    link(to("stores", id), name),
    total,
    shares(`${ok} of ${total} are OK`, [
      ["good", ok],
      ["busy", updating],
      ["warn", waiting],
      ["bad", failed],
    ]),
    ok,
    updating,
    waiting,
    failed,
    withProblems,
    backlog.delivered ? badge("None", "good") : badge(work, "busy"),
  ];
}

/** @type {import("../core/place.js").Page} */
export async function chainPage({ signal }) {
  const body = stack();
  async function refresh() {
    const [{ counts, timeToGlass }, stores] = await Promise.all([
      query(CHAIN, { minutes: MINUTES }),
      allPages(async (after) => (await query(STORES, { after })).stores),
    ]);
    if (stores.length !== known.length) await readStores();
    const focused = [...body.querySelectorAll("a")].findIndex((anchor) => anchor === document.activeElement);
    const headers = ["Store", "ESLs", "", "OK", "Updating", "Waiting", "Failed", "Problems", "Backlog"];
    fill(
      body,
      stores.length === 0
        ? noStores()
        : [
            figures({
              ESLs: counts.total,
              "Up to date": counts.ok,
              "On the way": counts.updating + counts.waiting,
              Failed: counts.failed,
              "With problems": counts.withProblems,
              "Mean time to glass": meanTime(timeToGlass),
            }),
            h(
              "div",
              "columns",
              card("From change to glass", glassChart(timeToGlass)),
              card("Needs a person", needList(stores)),
            ),
            card("Stores", table(headers, stores.map(storeRow))),
          ],
    );
    body.querySelectorAll("a")[focused]?.focus({ preventScroll: true });
  }
  await refresh();
  poll(signal, 3000, refresh);
  return [heading("Overview", "Every store, as it is now."), body];
}
