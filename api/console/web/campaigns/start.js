// Starting a campaign. It is always tried as a dry run first.

import { noStores } from "../admin/stores.js";
import { ERRORS, found, gql, mutate, query } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { may, stores } from "../core/session.js";
import { currentStore } from "../navigation.js";
import { checkbox, choices, field, form, input, select, submit, tick } from "../parts/controls.js";
import { dialog } from "../parts/dialog.js";
import { finder } from "../parts/finder.js";
import { card, heading, muted, note, row, stack } from "../parts/layout.js";
import { countsOf, failuresOf, followJob, open } from "./job.js";
import { hasEnded, KINDS, progressOf } from "./jobs.js";
import { itemIds, pricedItems } from "./rows.js";

/** @import { Operation } from "../core/api.js" */

const DESIGNS = gql`query { designs { id } }`;
const LINKS = gql`mutation($input: BulkLinkInput!) {
  bulkLinkStart(input: $input) { job { id } userErrors { ...Errors } } } ${ERRORS}`;
const ITEMS = gql`mutation($input: BulkItemsInput!) {
  bulkItemsSet(input: $input) { job { id } userErrors { ...Errors } } } ${ERRORS}`;
const ITEM_KINDS = [
  ["OFFER", "Put items on offer"],
  ["END_OFFER", "End an offer"],
  ["PRICE", "Set regular prices"],
];
const LINK_KINDS = [
  ["LINK", KINDS.LINK],
  ["RELEASE", KINDS.RELEASE],
  ["UNLINK", KINDS.UNLINK],
];

/** @type {(operation: Operation, input: object) => Promise<Api.JobPayload>} */
const start = async (operation, input) => Object.values(await mutate(operation, { input }))[0];

/** @type {(operation: Operation, request: object, signal: AbortSignal) => Promise<void>} */
async function rehearse(operation, request, signal) {
  const { id } = found((await start(operation, { ...request, dryRun: true })).job, "such job");
  // With it, a second try after a lost answer starts nothing twice.
  const requestId = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const [counts, failures] = [stack(h("progress", { ariaLabel: "Trying" })), h("div", "bounded")];
  const { element, allow } = dialog("What this campaign would do", [counts, failures], {
    verb: "Start the campaign",
    isHeld: true,
    act: async () => open(await start(operation, { ...request, requestId })),
  });
  element.classList.add("wide");
  followJob(id, signal, async (job) => {
    fill(counts, countsOf(job), progressOf(job), muted("This is a dry run. Nothing has changed yet."));
    if (!hasEnded(job)) return;
    fill(failures, await failuresOf(id));
    allow();
  });
}

/** @type {import("../core/place.js").Page} */
export async function startPage({ signal }) {
  const store = currentStore();
  if (!store) return [heading("New campaign", ""), noStores()];
  const { designs } = await query(DESIGNS);
  const kind = select([...(may("editItems") ? ITEM_KINDS : []), ...LINK_KINDS]);
  const [design, offer, force] = [select(designs.map(({ id }) => id)), input({ placeholder: "week-27" }), checkbox()];
  const [from, until] = [input({ type: "datetime-local" }), input({ type: "datetime-local" })];
  const [items, hint, currencies] = [
    h("textarea", { rows: 6, spellcheck: false, required: true }),
    muted(),
    note("warn"),
  ];
  const everywhere = checkbox(stores.length === 1);
  const groupNames = [...new Set(stores.flatMap(({ groups }) => groups))].toSorted();
  const groups = choices(
    "Groups",
    groupNames.map((name) => [name, name]),
  );
  const single = choices(
    "Stores",
    stores.map(({ id, name }) => [id, name]),
  );
  const somewhere = stack(groupNames.length > 0 && groups, single);
  const chosenStores = () =>
    stores.filter(
      ({ id, groups: own }) =>
        everywhere.checked || single.chosen().includes(id) || own.some((name) => groups.chosen().includes(name)),
    );
  const hasPrices = () => kind.value === "OFFER" || kind.value === "PRICE";
  const chosenCurrencies = () => [...new Set(chosenStores().map(({ currency }) => currency))];

  /** @type {[HTMLElement, string[]][]} Each with the kinds that need it. */
  const extras = [
    [field("Design", design), ["LINK"]],
    [field("The offer's name", offer, "An item's offer of this name is replaced, or ended."), ["OFFER", "END_OFFER"]],
    [h("div", "fields", field("From", from, "On each store's clock. Empty is now."), field("Until", until)), ["OFFER"]],
  ];
  const forceTick = tick("Accept suspect prices, such as zero or a fifty-fold change", force);
  function adapt() {
    for (const [element, kinds] of extras) element.hidden = !kinds.includes(kind.value);
    offer.required = kind.value.endsWith("OFFER");
    forceTick.hidden = !hasPrices();
    somewhere.hidden = everywhere.checked;
    items.placeholder = hasPrices() ? "1001 1.99\n1002 2,49" : "1001\n1002";
    fill(
      hint,
      hasPrices()
        ? "An item's id and its price on each line. Two columns of a spreadsheet can be pasted."
        : "An item's id on each line.",
    );
    fill(
      currencies,
      hasPrices() &&
        chosenCurrencies().length > 1 &&
        `These stores count in ${chosenCurrencies().join(" and ")}. Start a campaign for each currency.`,
    );
  }

  function itemRows() {
    const time = (/** @type {HTMLInputElement} */ box) => (box.value ? `${box.value}:00` : undefined);
    const id = offer.value.trim();
    if (kind.value === "PRICE") return pricedItems(items.value);
    if (kind.value === "END_OFFER") return itemIds(items.value).map((itemId) => ({ itemId, offersRemove: [id] }));
    // Of the open offers the one that started last wins, and one without a start would lose to any other.
    const begins = time(from) ?? new Date().toISOString();
    return pricedItems(items.value).map(({ itemId, price }) => ({
      itemId,
      offersSet: [{ id, price, from: begins, until: time(until) }],
    }));
  }
  function tryOut() {
    const storeIds = chosenStores().map(({ id }) => id);
    if (storeIds.length === 0) throw new Error("Choose at least one store or group.");
    if (currencies.textContent) throw new Error(currencies.textContent);
    if (ITEM_KINDS.some(([id]) => id === kind.value)) {
      return rehearse(ITEMS, { storeIds, items: itemRows(), force: hasPrices() && force.checked }, signal);
    }
    const designId = kind.value === "LINK" ? design.value : undefined;
    return rehearse(LINKS, { storeIds, itemIds: itemIds(items.value), operation: kind.value, designId }, signal);
  }

  const find = finder(`Find an item in ${store.name}`, store, ({ itemId }) => {
    items.value = `${items.value.trimEnd()}\n${itemId}${hasPrices() ? "\t" : ""}`.trimStart();
    if (hasPrices()) items.focus();
  });
  const element = form(
    tryOut,
    card(
      "What",
      field("Change", kind),
      extras.map(([extra]) => extra),
    ),
    card("Which items", find, h("div", "code", field("Items", items)), hint, forceTick),
    card("Where", tick("Every store", everywhere), somewhere, currencies),
  );
  element.append(row(submit("Try it"), muted("You see the counts and failures before anything changes.")));
  element.onchange = adapt;
  adapt();
  return h("div", "narrow stack", heading("New campaign", "One change, in many stores."), element);
}
