// Who is signed in, what they may do, and the stores that they see.

import { allPages, found, gql, query } from "./api.js";

export const VIEWER = gql`query { viewer { name tenantId role storeIds } }`;
const STORES = gql`query($after: String) { stores(first: 1000, after: $after) {
  nodes { id name locale currency timeZone gateway groups } pageInfo { hasNextPage endCursor } } }`;

/** @type {Api.Viewer} */
export let viewer;
/** @type {Api.Store[]} */
export let stores = [];

export async function readStores() {
  stores = await allPages(async (after) => (await query(STORES, { after })).stores);
}

export async function openSession() {
  [{ viewer }] = await Promise.all([query(VIEWER), readStores()]);
}

/** @type {(id: string) => Api.Store} */
export const storeOf = (id) =>
  found(
    stores.find((store) => store.id === id),
    `store “${id}” for this key`,
  );

/** @typedef {"link" | "editItems" | "editStore" | "administer"} Action */

/** Only decides what is offered: the server checks each request. @type {(action: Action) => boolean} */
export const may = (action) =>
  ({
    link: ["ADMIN", "EDITOR", "LINKER"].includes(viewer.role),
    editItems: ["ADMIN", "EDITOR"].includes(viewer.role),
    editStore: viewer.role === "ADMIN",
    administer: viewer.role === "ADMIN" && viewer.storeIds === null,
  })[action];
