// Groups ESLs by the asset that they hang on, in the order of a walk through the store.

import { allPages, gql, queryStore } from "../core/api.js";

const ASSETS = gql`query($store: ID!, $after: String) { store(id: $store) { assets(first: 1000, after: $after) {
  nodes { assetId kind position parent { assetId } } pageInfo { hasNextPage endCursor } } } }`;

/** Each asset's id with its title, parents first. @type {(store: string) => Promise<Map<string, string>>} */
export async function readShelves(store) {
  const assets = await allPages(async (after) => (await queryStore(ASSETS, { store, after })).assets);
  const under = Map.groupBy(
    assets.toSorted((a, b) => a.position - b.position),
    ({ parent }) => parent?.assetId,
  );
  const titles = new Map();
  /** @type {(parent: string | undefined, way: string[]) => void} */
  const walk = (parent, way) =>
    under.get(parent)?.forEach(({ assetId, kind }) => {
      const here = [...way, assetId.toLowerCase().startsWith(kind.toLowerCase()) ? assetId : `${kind} ${assetId}`];
      titles.set(assetId, here.join(" › "));
      walk(assetId, here);
    });
  walk(undefined, []);
  return titles;
}

/** @type {(esls: Api.Esl[], shelves: Map<string, string>) => import("./grid.js").Section[]} */
export function byShelf(esls, shelves) {
  const groups = Map.groupBy(esls, ({ asset }) => asset?.assetId ?? "");
  const order = new Set([...shelves.keys(), ...groups.keys()]);
  order.delete("");
  return [...order, ""]
    .filter((id) => groups.has(id))
    .map((id) => ({
      title: shelves.get(id) ?? (id || "On no shelf"),
      keys: (groups.get(id) ?? []).toSorted((a, b) => (a.position ?? 0) - (b.position ?? 0)).map((esl) => esl.barcode),
    }));
}
