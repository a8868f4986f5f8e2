// Starts the console: signs in, and shows the page that the address names.

import { signIn } from "./admin/sign-in.js";
import { failedWith } from "./core/api.js";
import { staleNotice } from "./core/connection.js";
import { fill, h } from "./core/dom.js";
import { dropKey, heldKey, holdKey, signOut } from "./core/key.js";
import { persist } from "./core/live.js";
import { here, revisit, to, work } from "./core/place.js";
import { may, openSession, stores } from "./core/session.js";
import { messageOf } from "./core/words.js";
import { navigation } from "./navigation.js";
import { button, toast, toasts } from "./parts/controls.js";
import { empty, link } from "./parts/layout.js";
import { route } from "./routes.js";

const [side, main] = [h("aside", "side"), h("main")];
let visit = new AbortController();
let shown = location.hash;

/** Takes the key out of a link such as the demo's, so that it is not left in the address bar. */
function takeKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return false;
  holdKey(key);
  history.replaceState(null, "", to());
  return true;
}

/** @type {(signal: AbortSignal) => Promise<import("./core/dom.js").Child>} */
async function page(signal) {
  try {
    const { parts, search } = here();
    const { show, ids, needs } = route(parts);
    fill(side, navigation(parts));
    if (needs && !may(needs)) return empty("This key may not do that", "Ask an admin for a key with another role.");
    return await persist(signal, () => show({ ids, search, signal }));
  } catch (error) {
    return empty("This page cannot be shown", messageOf(error), button("Try again", revisit), link(to(), "Overview"));
  }
}

async function show() {
  if (takeKey()) return location.reload();
  if (work.isUnsaved() && !confirm("Leave without saving your changes?")) return history.replaceState(null, "", shown);
  work.isUnsaved = () => false;
  shown = location.hash;
  visit.abort();
  for (const open of document.querySelectorAll("dialog")) open.close();
  visit = new AbortController();
  const { signal } = visit;
  main.ariaBusy = "true";
  const content = await page(signal);
  if (signal.aborted) return;
  main.ariaBusy = null;
  fill(main, content);
  scrollTo(0, 0);
  const title = main.querySelector("h1");
  document.title = [title?.textContent, "Shelfgraph"].filter(Boolean).join(" · ");
  ([...main.querySelectorAll("input")].find((box) => box.autofocus) ?? title)?.focus();
}

async function start() {
  const isLinked = takeKey();
  if (!heldKey()) return fill(document.body, signIn(""));
  fill(document.body, staleNotice);
  try {
    await persist(visit.signal, openSession);
  } catch (error) {
    if (failedWith(error, "UNAUTHENTICATED", "FORBIDDEN")) dropKey();
    return fill(document.body, signIn(messageOf(error)));
  }
  if (isLinked && stores.length === 1) history.replaceState(null, "", to("stores", stores[0].id));
  const skip = button("Skip to the page", () => main.querySelector("h1")?.focus(), "skip");
  fill(document.body, skip, h("div", "frame", side, h("div", "content", staleNotice, main)), toasts);
  addEventListener("hashchange", show);
  addEventListener("keylapsed", signOut);
  addEventListener("beforeunload", (event) => work.isUnsaved() && event.preventDefault());
  addEventListener("unhandledrejection", ({ reason }) => toast(messageOf(reason), "bad"));
  await show();
}

await start();
