// A store's labels as they are now: read a page at a time, and kept up to date by a subscription.

/**
 * @typedef {object} Esl
 * @property {string} barcode
 * @property {string} state
 * @property {{width: number, height: number}} type
 * @property {{url: string} | null} image
 * @property {{code: string, message: string}[]} problems
 */

const FIELDS = "barcode state type { width height } image { url } problems { code message }";
const BLANK = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>";

const element = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
const place = new URLSearchParams(location.hash.slice(1));
const authorization = `Bearer ${place.get("key")}`;
/** @type {Map<string, HTMLElement>} */
const figures = new Map();
/** @type {{endCursor: string | null, hasNextPage: boolean}} */
let page = { endCursor: null, hasNextPage: true };
/** @type {string | undefined} The cursor of the last change that is shown. */
let after;
/** @type {WebSocket | undefined} */
let socket;

/** @type {(query: string, variables?: object) => Promise<any>} */
async function ask(query, variables) {
  const headers = { authorization, "content-type": "application/json" };
  const response = await fetch("graphql", { method: "POST", headers, body: JSON.stringify({ query, variables }) });
  const { data, errors } = await response.json();
  if (errors) throw new Error(response.status === 401 ? "This key opens nothing here." : errors[0].message);
  return data;
}

/** @type {(esl: Esl) => void} */
function show({ barcode, state, type, image, problems }) {
  const figure = figures.get(barcode) ?? element("wall").appendChild(document.createElement("figure"));
  const img = figure.querySelector("img") ?? figure.appendChild(document.createElement("img"));
  const caption = figure.querySelector("figcaption") ?? figure.appendChild(document.createElement("figcaption"));
  figures.set(barcode, figure);
  figure.dataset.state = state;
  figure.title = problems.map(({ message }) => message).join("\n");
  caption.textContent = [barcode, state, ...problems.map(({ code }) => code)].join(" · ");
  const src = image?.url ?? BLANK;
  if (img.getAttribute("src") === src) return;
  if (img.src) img.animate({ boxShadow: ["0 0 0 6px #3b82f6", "0 0 0 0 transparent"] }, 1500);
  Object.assign(img, { loading: "lazy", alt: `The label on ${barcode}`, ...type, src });
}

/** @type {(store: string) => Promise<void>} */
async function showMore(store) {
  const query = `query($store: ID!, $after: String) { store(id: $store) { esls(first: 300, after: $after) {
    nodes { ${FIELDS} } pageInfo { endCursor hasNextPage } eventCursor } } }`;
  const { nodes, pageInfo, eventCursor } = (await ask(query, { store, after: page.endCursor })).store.esls;
  nodes.forEach(show);
  page = pageInfo;
  element("more").hidden = !page.hasNextPage;
  after ??= eventCursor;
}

/** @type {(store: string) => void} */
function follow(store) {
  const query = `subscription($store: ID!, $after: String) {
    eslUpdated(storeId: $store, after: $after) { cursor barcode esl { ${FIELDS} } } }`;
  socket = new WebSocket(new URL("graphql", location.href.replace(/^http/, "ws")), "graphql-transport-ws");
  const send = (/** @type {object} */ message) => socket?.send(JSON.stringify(message));
  socket.onopen = () => send({ type: "connection_init", payload: { authorization } });
  socket.onmessage = ({ data }) => {
    const { type, payload } = JSON.parse(data);
    if (type === "connection_ack") {
      element("status").value = "Live";
      send({ type: "subscribe", id: "wall", payload: { query, variables: { store, after } } });
    } else if (type === "next") {
      const { cursor, barcode, esl } = payload.data.eslUpdated;
      after = cursor;
      if (!esl) figures.get(barcode)?.remove();
      if (!esl) figures.delete(barcode);
      else if (figures.has(barcode) || !page.hasNextPage) show(esl);
    } else {
      location.reload();
    }
  };
  socket.onclose = ({ code }) => {
    if (code === 4403) return location.reload();
    element("status").value = "Not connected, so these labels may be out of date. Trying again…";
    setTimeout(follow, 2000, store);
  };
}

/** @type {(name: string, value: string) => void} */
function go(name, value) {
  place.set(name, value);
  location.hash = place.toString();
}

async function start() {
  /** @type {{id: string, name: string}[]} */
  const stores = (await ask("{ stores(first: 1000) { nodes { id name } } }")).stores.nodes;
  const store = (stores.find(({ id }) => id === place.get("store")) ?? stores[0])?.id;
  if (!store) throw new Error("There is no store yet. Create one with storeSet.");
  element("store").append(...stores.map(({ id, name }) => new Option(name, id, false, id === store)));
  element("store").hidden = false;
  // It stops following while a page is read, or it would pass over changes to the ESLs on that page.
  const readOn = async () => {
    element("more").hidden = true;
    if (socket) Object.assign(socket, { onclose: null, onmessage: null }).close();
    await showMore(store).finally(() => follow(store));
  };
  element("more").onclick = readOn;
  await readOn();
}

addEventListener("hashchange", () => location.reload());
element("store").onchange = () => go("store", element("store").value);
element("sign-in").onsubmit = (event) => {
  event.preventDefault();
  go("key", element("key").value.trim());
};
(place.has("key") ? start() : Promise.reject(new Error(""))).catch(({ message }) => {
  element("status").value = message;
  element("sign-in").hidden = false;
});
