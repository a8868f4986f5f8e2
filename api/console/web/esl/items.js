// An ESL's items, each with a box for a new price.

import { money, parseAmount } from "../core/amount.js";
import { ERRORS, failedWith, gql, mutate } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { may } from "../core/session.js";
import { counted } from "../core/words.js";
import { field, form, input, submit, toast } from "../parts/controls.js";
import { dialog } from "../parts/dialog.js";
import { muted, note, stack } from "../parts/layout.js";

const SET_PRICE = gql`mutation($store: ID!, $itemId: ID!, $price: Decimal!, $force: Boolean!) {
  itemsSet(storeId: $store, items: [{ itemId: $itemId, price: $price }], force: $force) { userErrors { ...Errors } }
} ${ERRORS}`;

/** @type {(store: Api.Store, itemId: string, onChange: () => void) => HTMLElement} */
function priceForm(store, itemId, onChange) {
  const box = input({ inputMode: "decimal", required: true });
  /** @type {(price: string, force: boolean) => Promise<void>} */
  async function set(price, force) {
    await mutate(SET_PRICE, { store: store.id, itemId, price, force });
    box.value = "";
    toast(`The regular price is now ${money(price, store)}.`);
    onChange();
  }
  return form(
    async () => {
      const price = parseAmount(box.value);
      await set(price, false).catch((error) => {
        if (!failedWith(error, "PRICE_SUSPECT")) throw error;
        const verb = `Set ${money(price, store)} anyway`;
        dialog("Is this price right?", note("warn", error.message), {
          verb,
          act: () => set(price, true),
          isDangerous: true,
        });
      });
    },
    h("div", "inline", field(`New regular price in ${store.currency}`, box), submit("Set price")),
  );
}

/** @type {(linked: Api.LinkedItem, store: Api.Store) => import("../core/dom.js").Child} */
function summary({ itemId, item, facings }, store) {
  if (!item) return note("warn", `The item ${itemId} is deleted. Import it again, or link another.`);
  const about = [itemId, item.gtin, facings > 1 && counted(facings, "facing")].filter(Boolean).join(" · ");
  return [
    h("div", "item", h("div", "", h("strong", "", item.name), muted(about)), h("b", "", money(item.price, store))),
    item.price !== item.regularPrice &&
      note(
        "busy",
        `An offer sets this price. The regular one, ${money(item.regularPrice, store)}, applies when it ends.`,
      ),
  ];
}

/** What is being typed outlasts an update. @param {Api.Store} store @param {() => void} onChange */
export function itemList(store, onChange) {
  const element = stack();
  /** @type {HTMLElement[]} */
  let summaries = [];
  let shown = "";
  function show(/** @type {Api.Esl} */ { link }) {
    const items = link?.items ?? [];
    const ids = JSON.stringify(items.map(({ itemId, item }) => [itemId, Boolean(item)]));
    if (ids !== shown) {
      shown = ids;
      summaries = items.map(() => stack());
      fill(
        element,
        items.length === 0 && muted("It shows no item."),
        items.map(({ item }, index) => [
          summaries[index],
          item && may("editItems") && priceForm(store, item.itemId, onChange),
        ]),
      );
    }
    items.forEach((linked, index) => fill(summaries[index], summary(linked, store)));
  }
  return { element, show };
}
