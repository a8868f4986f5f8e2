// Items to try a design with, and its previews.

import { ERRORS, gql, query } from "../core/api.js";

const PREVIEW = gql`query($input: PreviewInput!) {
  preview(input: $input) { png problems { code message } userErrors { ...Errors } } } ${ERRORS}`;

/** @type {(input: Api.PreviewInput) => Promise<Api.Preview>} */
export const preview = async (input) => (await query(PREVIEW, { input })).preview;

/** @typedef {{name: string, items: Api.ItemInput[]}} Sample */

const USUAL = {
  itemId: "1001",
  name: "Salted farmhouse butter",
  price: "3.19",
  gtin: "2000417010386",
  quantity: "250",
  unit: "g",
  properties: { brand: "Meadow Lane", multiBuyQuantity: 3, multiBuyPrice: 6 },
};
const LONG_NAME =
  "Extra-virgin cold-pressed Kalamata olive oil with lemon, rosemary and Himalayan rock salt, family size";

/** @type {Sample} */
const ON_OFFER = {
  name: "On offer",
  items: [{ ...USUAL, priorPrice: "3.19", offers: [{ id: "sample", price: "2.39" }] }],
};

/** @type {Sample} */
const SEVERAL = {
  name: "Three items",
  items: ["Apples", "Pears", "Plums"].map((name, index) => ({ itemId: name, name, price: `${index + 1}.49` })),
};

/** @type {Sample[]} */
export const SAMPLES = [
  ON_OFFER,
  { name: "A usual item", items: [USUAL] },
  { name: "A very long name", items: [{ ...USUAL, name: LONG_NAME }] },
  { name: "A very high price", items: [{ ...USUAL, name: "Saffron threads", price: "88888.88", quantity: "1" }] },
  { name: "Another script", items: [{ ...USUAL, name: "زيت زيتون بكر ممتاز 500 مل" }] },
  { name: "Only a name and a price", items: [{ itemId: "7", name: "Egg", price: "0.05" }] },
  { name: "No price", items: [{ itemId: "8", name: "Catch of the day" }] },
  SEVERAL,
];

/** The one that shows a design best. @type {(design: unknown) => Sample} */
export const sampleFor = (design) => (JSON.stringify(design).includes('"type":"repeat"') ? SEVERAL : ON_OFFER);

/** @type {(item: Api.Item) => Sample} */
export function sampleOf({ regularPrice, price, ...rest }) {
  const offers = price === regularPrice ? [] : [{ id: "sample", price }];
  return { name: rest.name ?? rest.itemId, items: [{ ...rest, price: regularPrice, offers }] };
}

/** Types of one size differ only in their colours. @type {(types: Api.EslType[]) => Api.EslType[]} */
export const panelsOf = (types) =>
  [...new Map(types.map((type) => [type.colors.join(), type])).values()].toSorted(
    (a, b) => b.colors.length - a.colors.length,
  );
