// One ESL, live: its images, link, problems and history.

import { found, gql, queryStore } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { coalesced, persist } from "../core/live.js";
import { revisit, to } from "../core/place.js";
import { may, storeOf } from "../core/session.js";
import { inks, linkTitle, moment, spoken } from "../core/words.js";
import { eslLabel } from "../parts/label.js";
import { card, facts, heading, link, muted, note, problemNotes, row, stack, stateBadge } from "../parts/layout.js";
import { actions } from "./actions.js";
import { followEsl } from "./follow.js";
import { histories } from "./history.js";
import { itemList } from "./items.js";

/** @import { Child } from "../core/dom.js" */

const ESL = gql`query($store: ID!, $barcode: String!) { store(id: $store) { esls(first: 1) { eventCursor }
  esl(barcode: $barcode) { barcode state failure acknowledgedAt lastSeenAt batteryLow batteryMillivolts signalDbm
    gatewayId aliases department position asset { assetId kind } type { id width height colors pages }
    image { png } problems { code message }
    why { summary design { id } steps { depth outcome message scenario { id condition } } }
    link { status location author createdAt forcedDesign { id } pendingUnlinks { at rule { ruleId } }
      items { itemId facings item { itemId name price regularPrice gtin } } } } } }`;
const PAGE = gql`query($store: ID!, $barcode: String!, $page: Int!) { store(id: $store) {
  esl(barcode: $barcode) { image(page: $page) { png } } } }`;
const STATES = {
  OK: "The ESL has confirmed this.",
  UPDATING: "A change is being drawn. This is the image from before it.",
  WAITING: "The ESL has not confirmed this yet.",
  FAILED: "Sending failed, and is tried again.",
};

/** @type {(store: string, esl: Api.Esl) => Promise<Child>} */
async function laterPages(store, { barcode, type }) {
  const read = await Promise.all(
    Array.from({ length: type.pages - 1 }, (_, index) => queryStore(PAGE, { store, barcode, page: index + 1 })),
  );
  return read.map(
    ({ esl }, index) =>
      esl?.image && h("figure", "", eslLabel(esl.image, barcode), h("figcaption", "", `Page ${index + 2}`)),
  );
}

/** @type {(esl: Api.Esl) => Child} */
const explanation = ({ why }) =>
  !why
    ? muted("It has no active link, so it is blank.")
    : [
        h("p", "", why.summary),
        h(
          "ul",
          "steps",
          why.steps.map(({ depth, outcome, message, scenario }) => {
            const step = h(
              "li",
              "",
              h("div", "", h("strong", "", scenario.id), h("code", "", scenario.condition), message && muted(message)),
              stateBadge(outcome),
            );
            step.style.marginLeft = `${depth}rem`;
            return step;
          }),
        ),
        row(
          why.design && link(to("designs", why.design.id), "Open the design", "button"),
          link(to("scenarios"), "Scenarios", "button"),
        ),
      ];

/** @type {(esl: Api.Esl, store: Api.Store) => Child} */
const details = ({ type, asset, link: linked, ...esl }, { timeZone }) =>
  facts({
    Type: `${type.id}, ${type.width} × ${type.height}, ${inks(type)}`,
    Link: linked && `${spoken(linked.status)}, by ${linked.author} on ${moment(linked.createdAt, timeZone)}`,
    "Forced design": linked?.forcedDesign?.id,
    "Hangs on": asset && `${asset.kind} ${asset.assetId}${esl.position === null ? "" : `, place ${esl.position}`}`,
    Location: linked?.location,
    Department: esl.department,
    "Last confirmed": esl.acknowledgedAt && moment(esl.acknowledgedAt, timeZone),
    "Last heard": esl.lastSeenAt && moment(esl.lastSeenAt, timeZone),
    Gateway: esl.gatewayId,
    Battery: [esl.batteryLow && "Low", esl.batteryMillivolts && `${esl.batteryMillivolts} mV`]
      .filter(Boolean)
      .join(", "),
    Signal: esl.signalDbm && `${esl.signalDbm} dBm`,
    "Also numbered": esl.aliases.join(", "),
  });

/** @type {import("../core/place.js").Page} */
export async function eslPage({ ids: [id, asked], signal }) {
  const store = storeOf(id);
  const first = await queryStore(ESL, { store: id, barcode: asked });
  const { barcode } = found(first.esl, `ESL “${asked}” in ${store.name}`);
  const [top, glass, why, about, past] = [h("div"), stack(), stack(), stack(), stack()];
  const items = itemList(store, () => refresh());
  let shownTitle = "";

  async function show(/** @type {Api.Esl} */ esl) {
    const [pages, history] = await Promise.all([laterPages(id, esl), histories(store, barcode, () => refresh())]);
    const title = linkTitle(esl.link);
    if (title !== shownTitle) {
      fill(top, heading(title, [link(to("stores", id), store.name), ` · ${barcode}`], may("link") && actions(id, esl)));
    }
    shownTitle = title;
    fill(
      glass,
      h("div", "glass", eslLabel(esl.image, barcode), pages),
      row(stateBadge(esl.state), muted(esl.acknowledgedAt || esl.state !== "OK" ? STATES[esl.state] : "")),
      esl.failure && note("bad", esl.failure),
      problemNotes(esl.problems),
      esl.link?.pendingUnlinks.map(({ at, rule }) =>
        note("warn", `The rule ${rule.ruleId} will unlink it on ${moment(at, store.timeZone)}.`),
      ),
    );
    items.show(esl);
    fill(why, explanation(esl));
    fill(about, details(esl, store));
    // A card that has not changed stays, so that a click on it is not lost.
    history.forEach((fresh, place) => {
      const shown = past.children[place];
      if (!shown) past.append(fresh);
      else if (!shown.isEqualNode(fresh)) shown.replaceWith(fresh);
    });
  }
  const refresh = coalesced(() =>
    persist(signal, async () => {
      const { esl } = await queryStore(ESL, { store: id, barcode });
      await (esl ? show(esl) : revisit());
    }),
  );

  await show(found(first.esl, "ESL"));
  followEsl({ store: id, barcode }, first.esls.eventCursor, signal, refresh);
  return [
    top,
    h(
      "div",
      "columns",
      stack(card("", glass), card("Items", items.element)),
      stack(card("Why this design?", why), card("About", about)),
    ),
    past,
  ];
}
