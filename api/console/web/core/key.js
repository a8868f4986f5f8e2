// Keeps the key: for this tab, or on this device if the person asks.

const NAME = "shelfgraph.key";

export const heldKey = () => sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);

/** @type {(key: string, onDevice?: boolean) => void} */
export const holdKey = (key, onDevice) => (onDevice ? localStorage : sessionStorage).setItem(NAME, key);

export function dropKey() {
  sessionStorage.removeItem(NAME);
  localStorage.removeItem(NAME);
}

export function signOut() {
  dropKey();
  location.reload();
}
