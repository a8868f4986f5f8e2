// Addresses within the console. They live in the fragment, so the server has one page to serve.

/** @typedef {{ids: string[], search: URLSearchParams, signal: AbortSignal}} Visit */
/** @typedef {(visit: Visit) => Promise<import("./dom.js").Child>} Page */

/** @type {(...parts: string[]) => string} */
export const to = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;

/** @type {(address: string, search: Record<string, string>) => string} */
export const withSearch = (address, search) => `${address}?${new URLSearchParams(search)}`;

export function here() {
  const [path, search] = location.hash.slice(2).split("?");
  return { parts: path.split("/").filter(Boolean).map(decodeURIComponent), search: new URLSearchParams(search) };
}

/** Keeps a page's filters in its address, without a visit. @type {(search: Record<string, string>) => void} */
export function rememberSearch(search) {
  const set = Object.entries(search).filter(([, value]) => value);
  history.replaceState(null, "", withSearch(to(...here().parts), Object.fromEntries(set)));
}

export const revisit = () => void dispatchEvent(new Event("hashchange"));

/** @type {(address: string) => void} */
export function go(address) {
  if (location.hash === address) revisit();
  else location.hash = address;
}

/** Asks before work is left behind. @type {{isUnsaved: () => boolean}} */
export const work = { isUnsaved: () => false };
