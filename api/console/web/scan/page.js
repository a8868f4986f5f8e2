// Linking by scanning: the ESL, then the product, and on to the next. One box takes it all, and keeps the focus.

import { fill, h } from "../core/dom.js";
import { to } from "../core/place.js";
import { storeOf } from "../core/session.js";
import { itemNames, messageOf } from "../core/words.js";
import { button, errorLine, field, input } from "../parts/controls.js";
import { itemsLike, itemsMeant, Suggestions } from "../parts/finder.js";
import { card, heading, link, muted, note, row, stack } from "../parts/layout.js";
import { findEsl, linkItem } from "./linking.js";
import { results } from "./results.js";

/** @type {import("../core/place.js").Page} */
export async function scanPage({ ids: [id], search, signal }) {
  const store = storeOf(id);
  const box = input({ autofocus: true, enterKeyHint: "go", className: "scanner" });
  const [steps, prompt, held, error] = [h("ol", "progress"), field("ESL", box), stack(), errorLine()];
  const done = results(store, signal);
  /** @type {{barcode: string, esl: Api.Esl | null} | null} */
  let target = null;
  // A scanner does not wait for the server, so scans are dealt with in turn, and none is lost.
  let queue = Promise.resolve();

  /** @param {typeof target} next */
  function hold(next) {
    target = next;
    box.ariaLabel = next ? "Product" : "ESL";
    box.placeholder = next ? "Barcode or name" : "The ESL's barcode";
    fill(prompt.children[0], next ? "Scan the product, or type its name" : "Scan the ESL");
    fill(
      steps,
      ["ESL", "Product"].map((name, index) => h("li", { ariaCurrent: index === (next ? 1 : 0) ? "step" : null }, name)),
    );
    const shows = next?.esl?.link ? `It shows ${itemNames(next.esl.link) || "a sign"} now.` : "It is not linked.";
    fill(
      held,
      next &&
        note(
          "busy",
          row(
            h("span", "", h("strong", "", next.barcode), " ", next.esl ? shows : "It is new to this store."),
            button("Cancel", cancel),
          ),
        ),
    );
  }

  function cancel() {
    box.value = "";
    suggestions.show([]);
    inTurn(async () => hold(null));
  }

  function inTurn(/** @type {() => Promise<void>} */ step) {
    queue = queue.then(async () => {
      fill(error);
      await step().catch((failure) => {
        fill(error, messageOf(failure));
        done.fail(messageOf(failure));
        navigator.vibrate?.(300);
      });
      if (!document.querySelector("dialog")) box.focus();
    });
  }

  async function linkTo(/** @type {Api.Item} */ item) {
    if (!target) return;
    const { barcode } = target;
    // Whatever comes of it, the next scan is an ESL: a product must never land on the one before.
    hold(null);
    const linked = await linkItem(id, barcode, item).catch((failure) => {
      throw new Error(`${barcode} was not linked: ${messageOf(failure)}`);
    });
    done.add(linked, item);
  }

  async function take(/** @type {string} */ text) {
    const [esl, meant] = await Promise.all([findEsl(id, text), itemsMeant(id, text)]).catch((failure) => {
      hold(null);
      throw failure;
    });
    if (!target) {
      if (!esl && meant.length > 0) throw new Error(`That is a product, ${meant[0].name ?? text}. Scan the ESL first.`);
      return hold({ barcode: esl?.barcode ?? text, esl });
    }
    if (meant.length === 1) return linkTo(meant[0]);
    if (esl) return hold({ barcode: esl.barcode, esl });
    const like = meant.length > 0 ? meant : await itemsLike(id, text);
    if (like.length > 0) return suggestions.show(like, 0);
    const { barcode } = target;
    hold(null);
    throw new Error(`No item has the code or name “${text}”, so ${barcode} was not linked. Scan an ESL to go on.`);
  }

  const suggestions = new Suggestions(
    box,
    store,
    (item) => inTurn(() => linkTo(item)),
    () => target !== null,
  );
  function endScan(/** @type {KeyboardEvent} */ event) {
    const text = box.value.trim();
    // Scanners end with Enter or with Tab.
    if (!text || event.shiftKey || !["Enter", "Tab"].includes(event.key)) return;
    event.preventDefault();
    box.value = "";
    suggestions.show([]);
    inTurn(() => take(text));
  }
  box.addEventListener("keydown", (event) => (event.key === "Escape" ? cancel() : endScan(event)));
  addEventListener(
    "keydown",
    (event) => {
      const { key, ctrlKey, metaKey, target: at } = event;
      const isTyped = /^\S$/.test(key) && !ctrlKey && !metaKey;
      if (!document.querySelector("dialog[open]")) {
        if (isTyped && at instanceof Element && !at.closest("select")) box.focus();
      } else if (isTyped || (key === " " && box.value)) {
        // A dialog has the focus, but a scan must not answer it. It waits its turn.
        event.preventDefault();
        box.value += key;
      } else endScan(event);
    },
    { signal },
  );

  hold(null);
  const given = search.get("esl");
  if (given) inTurn(() => take(given));
  return h(
    "div",
    "narrow stack",
    heading("Scan", link(to("stores", id), store.name)),
    card(
      "",
      steps,
      held,
      prompt,
      suggestions.element,
      error,
      muted("Arrows and Enter pick a product. Esc starts over."),
    ),
    done.element,
  );
}
