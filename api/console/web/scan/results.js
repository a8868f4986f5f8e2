// What came of the scans: the last label, live, and a list of the links and failures before.

import { money } from "../core/amount.js";
import { gql, mutate, queryStore } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { coalesced, persist } from "../core/live.js";
import { to } from "../core/place.js";
import { followEsl } from "../esl/follow.js";
import { UNDO } from "../esl/history.js";
import { button } from "../parts/controls.js";
import { eslLabel } from "../parts/label.js";
import { badge, card, link, muted, problemNotes, row, stack, stateBadge } from "../parts/layout.js";

const LABEL = gql`query($store: ID!, $barcode: String!) { store(id: $store) { esls(first: 1) { eventCursor }
  esl(barcode: $barcode) { barcode state image { png } problems { code message } } } }`;
const KEPT = 50;

/** @param {Api.Store} store @param {AbortSignal} pageSignal */
export function results(store, pageSignal) {
  const [element, latest, list] = [stack(), stack(), h("ul", { className: "steps", ariaLive: "polite" })];
  const [latestCard, listCard] = [card("", latest), card("Results", list)];
  let watch = new AbortController();

  async function follow(/** @type {string} */ barcode) {
    watch.abort();
    watch = new AbortController();
    const signal = AbortSignal.any([pageSignal, watch.signal]);
    const variables = { store: store.id, barcode };
    async function show() {
      const read = await persist(signal, () => queryStore(LABEL, variables));
      if (signal.aborted || !read?.esl) return undefined;
      const { state, image, problems } = read.esl;
      // While it is updating, its image is still that of the item before.
      fill(
        latest,
        h("div", "glass", state === "UPDATING" ? muted("Drawing…") : eslLabel(image, barcode)),
        row(stateBadge(state), muted(barcode)),
        problemNotes(problems),
      );
      return read.esls.eventCursor;
    }
    fill(latest, h("div", "glass", muted("Drawing…")));
    const after = await show();
    if (after) followEsl(variables, after, signal, coalesced(show));
  }

  /** @param {import("./linking.js").Linked} linked @param {Api.Item} item */
  function add({ barcode, changeId }, item) {
    const undo = button("Undo", async () => {
      await mutate(UNDO, { store: store.id, id: changeId });
      undo.replaceWith(badge("Undone"));
    });
    record(
      h(
        "li",
        "",
        h(
          "div",
          "",
          link(to("stores", store.id, "esls", barcode), item.name ?? item.itemId),
          muted(`${money(item.price, store)} · ${barcode}`),
        ),
        changeId ? undo : badge("As before"),
      ),
    );
    if (!latestCard.parentNode) element.prepend(latestCard);
    follow(barcode);
  }

  function record(/** @type {HTMLElement} */ entry) {
    list.prepend(entry);
    list.children[KEPT]?.remove();
    if (!listCard.parentNode) element.append(listCard);
  }

  const fail = (/** @type {string} */ reason) => record(h("li", "", h("div", "", reason), badge("Failed", "bad")));
  return { element, add, fail };
}
