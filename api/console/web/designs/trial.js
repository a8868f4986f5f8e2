// Draws the design as it is edited: on the stage, and with every sample on every panel.

import { fill, h } from "../core/dom.js";
import { coalesced, persist } from "../core/live.js";
import { inks, messageOf, spoken } from "../core/words.js";
import { button, field, select } from "../parts/controls.js";
import { finder } from "../parts/finder.js";
import { previewLabel } from "../parts/label.js";
import { badge, card, muted, note, problemNotes, stack } from "../parts/layout.js";
import { panelsOf, preview, sampleFor, sampleOf, SAMPLES } from "./samples.js";
import { stage } from "./stage.js";

/**
 * @param {import("./document.js").Editing} editing
 * @param {Api.Store} store Whose locale, currency and items are used.
 * @param {() => Api.EslType[]} types
 * @param {AbortSignal} signal
 */
export function trial(editing, store, types, signal) {
  const samples = [...SAMPLES];
  const [view, remarks, gallery] = [stage(editing), h("div", { className: "stack", role: "status" }), stack()];
  const [sample, panel] = [
    select(
      samples.map(({ name }) => name),
      sampleFor(editing.design).name,
    ),
    select([]),
  ];
  /** @type {(eslTypeId: string, items: Api.ItemInput[]) => Promise<Api.Preview | null>} */
  const draw = (eslTypeId, items) =>
    persist(signal, () =>
      preview({ storeId: store.id, eslTypeId, items, document: editing.design, page: editing.page }),
    );

  /** @type {(error: Api.UserError) => HTMLElement} */
  function refusal({ message, path }) {
    const element = /pages\.\d+(\.elements\.\d+)+/.exec(`${path.join(".")} ${message}`)?.[0];
    return note("bad", message, " ", element && button("Show it", () => editing.select(element)));
  }

  const drawStage = coalesced(async () => {
    if (!panel.value) return fill(remarks, note("warn", "Tick an ESL type of this design's size, under ESL types."));
    try {
      const drawn = await draw(panel.value, samples[sample.selectedIndex].items);
      if (!drawn) return;
      view.show(drawn);
      fill(remarks, drawn.userErrors.map(refusal), problemNotes(drawn.problems));
    } catch (error) {
      fill(remarks, note("bad", messageOf(error)));
    }
  });

  const drawGallery = coalesced(async () => {
    const sections = [];
    for (const type of panelsOf(types())) {
      const drawn = await Promise.all(samples.map(({ items }) => draw(type.id, items).catch(() => null)));
      if (drawn.every((one) => !one || one.userErrors.length > 0)) continue;
      sections.push(
        h("h3", "", inks(type)),
        h(
          "div",
          "gallery",
          samples.map(({ name }, index) => {
            const { problems = [], userErrors = [] } = drawn[index] ?? {};
            return h(
              "figure",
              "",
              drawn[index] && previewLabel(drawn[index], name),
              h(
                "figcaption",
                "",
                name,
                " ",
                [...problems, ...userErrors].map(({ code, message }) =>
                  Object.assign(badge(spoken(code), "warn"), { title: message }),
                ),
              ),
            );
          }),
        ),
      );
    }
    fill(gallery, sections.length > 0 ? sections : muted("They appear when the design can be drawn."));
  }, 600);

  function redraw() {
    const chosen = panel.value;
    fill(
      panel,
      panelsOf(types()).map((type) => new Option(inks(type), type.id, false, type.id === chosen)),
    );
    drawStage();
    drawGallery();
  }
  sample.onchange = panel.onchange = drawStage;
  editing.watch((_, isEdit) => isEdit && redraw());
  const real = finder("Or a real item", store, (item) => {
    samples.push(sampleOf(item));
    sample.append(new Option(item.name ?? item.itemId, undefined, false, true));
    redraw();
  });
  return {
    redraw,
    stage: card(
      "",
      view.element,
      remarks,
      h("div", "fields", field("Item", sample), field("Panel", panel), real),
      muted(
        `As in ${store.name}. `,
        "Drag an element or its handles. On the label, arrows move it, and Shift with arrows resizes it.",
      ),
    ),
    gallery: card("Hard cases, on each panel", gallery),
  };
}
