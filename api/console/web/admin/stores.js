// The stores and their settings.

import { ERRORS, gql, mutate } from "../core/api.js";
import { h } from "../core/dom.js";
import { revisit, to } from "../core/place.js";
import { may, readStores, stores } from "../core/session.js";
import { listed } from "../core/words.js";
import { button, field, input, select, toast } from "../parts/controls.js";
import { askFirst, dialog } from "../parts/dialog.js";
import { badge, card, empty, heading, link, row, table } from "../parts/layout.js";

const SET = gql`mutation($input: StoreInput!) { storeSet(input: $input) { userErrors { ...Errors } } } ${ERRORS}`;
const DELETE = gql`mutation($id: ID!) { storeDelete(id: $id) { userErrors { ...Errors } } } ${ERRORS}`;
const GATEWAYS = [
  ["REMOTE", "A gateway in the store"],
  ["SIMULATOR", "The simulator: no real label changes"],
];

/** @param {Api.Store} [store] */
function edit(store) {
  const zone = store?.timeZone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const id = input({ value: store?.id ?? "", required: true, disabled: Boolean(store) });
  const name = input({ value: store?.name ?? "" });
  const locale = input({ value: store?.locale ?? "", required: true, placeholder: "de-DE" });
  const currency = input({ value: store?.currency ?? "", required: true, placeholder: "EUR" });
  const timeZone = select([...new Set([zone, ...Intl.supportedValuesOf("timeZone")])].toSorted(), zone);
  const gateway = select(GATEWAYS, store?.gateway);
  const groups = input({ value: store?.groups.join(", ") ?? "" });
  async function act() {
    const storeId = id.value.trim();
    await readStores();
    if (!store && stores.some((other) => other.id === storeId))
      throw new Error(`There is a store “${storeId}” already.`);
    await mutate(SET, {
      input: {
        id: storeId,
        name: name.value.trim() || storeId,
        locale: locale.value.trim(),
        timeZone: timeZone.value,
        currency: currency.value.trim().toUpperCase(),
        gateway: gateway.value,
        groups: listed(groups.value),
      },
    });
    await readStores();
    toast("The store is saved.");
    revisit();
  }
  dialog(
    store ? `Edit ${store.name}` : "New store",
    [
      h("div", "fields", field("Id", id), field("Name", name)),
      h(
        "div",
        "fields",
        field("Locale", locale, "How prices and dates are written"),
        field("Currency", currency, store && "It can change only while the store has no items"),
      ),
      field("Time zone", timeZone),
      field("Labels are sent by", gateway),
      field("Groups", groups, "With commas between. Campaigns and scenarios can pick a group."),
    ],
    { verb: "Save", act },
  );
}

/** @type {(store: Api.Store) => HTMLElement} */
const remove = ({ id, name }) =>
  askFirst("Delete", `Delete ${name}?`, "Its history goes with it. Only an empty store can be deleted.", async () => {
    await mutate(DELETE, { id });
    await readStores();
    revisit();
  });

const newStore = () => may("administer") && button("New store", () => edit(), "primary");

export const noStores = () =>
  empty(
    "No stores yet",
    may("administer") ? "Add a store, import its prices, and scan its ESLs." : "Ask an admin to add one.",
    newStore(),
  );

/** @type {import("../core/place.js").Page} */
export async function storesPage() {
  await readStores();
  const rows = stores.map((store) => [
    link(to("stores", store.id), store.name),
    store.id,
    `${store.locale} · ${store.currency}`,
    store.timeZone,
    row(store.groups.map((group) => badge(group))),
    store.gateway === "SIMULATOR" ? badge("Simulator", "warn") : "Gateway",
    row(may("editStore") && button("Edit", () => edit(store)), may("administer") && remove(store)),
  ]);
  return [
    heading("Stores", "Each has its own items, ESLs, currency and clock.", rows.length > 0 && newStore()),
    rows.length > 0
      ? card("", table(["Name", "Id", "Prices", "Time zone", "Groups", "Sent by", ""], rows))
      : noStores(),
  ];
}
