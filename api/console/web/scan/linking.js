// Links one ESL, and asks for what the server cannot know: its type, or whether to take it from another store.

import { ERRORS, Failure, failedWith, gql, mutate, query, queryStore } from "../core/api.js";
import { h } from "../core/dom.js";
import { inks } from "../core/words.js";
import { field, select } from "../parts/controls.js";
import { dialog } from "../parts/dialog.js";

const ESL = gql`query($store: ID!, $barcode: String!) { store(id: $store) {
  esl(barcode: $barcode) { barcode link { items { itemId item { name } } } } } }`;
const LINK = gql`mutation($store: ID!, $row: LinkInput!) { linksSet(storeId: $store, links: [$row]) {
  changed links { esl { barcode } history(first: 1) { nodes { id } } } userErrors { ...Errors } } } ${ERRORS}`;
const TYPES = gql`query { eslTypes { id width height colors } }`;
const LAST_TYPE = "shelfgraph.eslType";

/** @typedef {{barcode: string, changeId: string | undefined}} Linked */

/** What cannot be an ESL's barcode is none. @type {(store: string, barcode: string) => Promise<Api.Esl | null>} */
export const findEsl = (store, barcode) =>
  queryStore(ESL, { store, barcode }).then(
    ({ esl }) => esl,
    (error) => (failedWith(error, "INVALID_VALUE", "INVALID_BARCODE") ? null : Promise.reject(error)),
  );

/** @type {(title: string, body: HTMLElement, verb: string) => Promise<void>} */
const agreed = (title, body, verb) =>
  new Promise((resolve, reject) => {
    dialog(title, body, { verb, act: resolve }).element.addEventListener("close", () =>
      reject(new Error("you cancelled")),
    );
  });

/** @type {(barcode: string) => Promise<string>} */
async function askForType(barcode) {
  const { eslTypes } = await query(TYPES);
  const options = eslTypes.map((type) => [type.id, `${type.id}: ${type.width} × ${type.height}, ${inks(type)}`]);
  const type = select([["", "Choose one"], ...options], localStorage.getItem(LAST_TYPE));
  type.required = true;
  await agreed(`Which type is ${barcode}?`, field("Type", type, "Its barcode does not tell."), "Link");
  localStorage.setItem(LAST_TYPE, type.value);
  return type.value;
}

/** @type {(store: string, barcode: string, item: Api.Item, more?: Partial<Api.LinkInput>) => Promise<Linked>} */
export async function linkItem(store, barcode, item, more = {}) {
  try {
    const { linksSet } = await mutate(LINK, { store, row: { barcode, items: [{ itemId: item.itemId }], ...more } });
    const [{ esl, history }] = linksSet.links;
    return { barcode: esl.barcode, changeId: linksSet.changed > 0 ? history.nodes.at(0)?.id : undefined };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (error.code === "ESL_IN_OTHER_STORE" && !more.move) {
      await agreed("Take it from another store?", h("p", "", `${barcode} loses its link there.`), "Take it");
      return linkItem(store, barcode, item, { ...more, move: true });
    }
    if (more.eslTypeId || error.userErrors.at(0)?.path.at(-1) !== "eslTypeId") throw error;
    return linkItem(store, barcode, item, { ...more, eslTypeId: await askForType(barcode) });
  }
}
