// All designs and drafts, each with a preview.

import { allPages, ERRORS, gql, mutate, query } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { revisit, to } from "../core/place.js";
import { may } from "../core/session.js";
import { counted } from "../core/words.js";
import { currentStore } from "../navigation.js";
import { button, input, toast } from "../parts/controls.js";
import { dialog } from "../parts/dialog.js";
import { previewLabel } from "../parts/label.js";
import { badge, empty, heading } from "../parts/layout.js";
import { newDesign } from "./new.js";
import { preview, sampleFor } from "./samples.js";

const DESIGNS = gql`query { designs { id version eslTypes { id width height colors } scenarios { id } } }`;
const DRAFTS = gql`query($after: String) { drafts(first: 1000, after: $after) {
  nodes { id eslTypeIds } pageInfo { hasNextPage endCursor } } }`;
const DOCUMENT = gql`query($id: ID!, $isPublished: Boolean!) {
  design(id: $id) @include(if: $isPublished) { document } draft(id: $id) @skip(if: $isPublished) { document } }`;
const INSTALL = gql`mutation { starterSetInstall { changed userErrors { ...Errors } } } ${ERRORS}`;

const installStarters = () =>
  dialog(
    "Install the starter set?",
    h(
      "p",
      "",
      "It has five designs for each size of panel. If there are no scenarios yet, it brings its own, and every ",
      "label follows them. Designs that exist keep their looks.",
    ),
    {
      verb: "Install",
      async act() {
        toast(`${counted((await mutate(INSTALL)).starterSetInstall.changed, "design")} published.`);
        revisit();
      },
    },
  );

/** @type {(id: string, eslTypeId: string | undefined, isPublished: boolean, holder: Element) => Promise<void>} */
async function drawInto(id, eslTypeId, isPublished, holder) {
  const storeId = currentStore()?.id;
  if (!storeId || !eslTypeId) return;
  const { design, draft } = await query(DOCUMENT, { id, isPublished });
  const document = (design ?? draft)?.document;
  const { items } = sampleFor(document);
  holder.replaceWith(previewLabel(await preview({ storeId, eslTypeId, items, document }), ""));
}

/** @type {import("../core/place.js").Page} */
export async function designsPage({ signal }) {
  const [{ designs }, drafts] = await Promise.all([
    query(DESIGNS),
    allPages(async (after) => (await query(DRAFTS, { after })).drafts),
  ]);
  const ids = [...new Set([...drafts, ...designs].map(({ id }) => id))];
  /** @type {Map<Element, () => void>} */
  const undrawn = new Map();
  const observer = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      undrawn.get(target)?.();
    }
  });
  signal.addEventListener("abort", () => observer.disconnect());

  const tiles = ids.map((id) => {
    const [design, draft] = [designs.find((one) => one.id === id), drafts.find((one) => one.id === id)];
    const type = design?.eslTypes.toSorted((a, b) => b.colors.length - a.colors.length).at(0);
    const holder = h("div", "label");
    undrawn.set(holder, () => drawInto(id, type?.id ?? draft?.eslTypeIds.at(0), Boolean(design), holder));
    observer.observe(holder);
    const about = design ? [type && `${type.width} × ${type.height}`, `version ${design.version}`] : ["Not published"];
    return h(
      "a",
      { className: "tile", href: to("designs", id) },
      holder,
      h("strong", { title: id }, id),
      h(
        "div",
        "",
        h("small", "", about.filter(Boolean).join(" · ")),
        draft ? badge("Draft", "busy") : design?.scenarios.length === 0 && badge("No scenario"),
      ),
    );
  });
  const [search, nothing] = [input({ type: "search", placeholder: "Search by id", ariaLabel: "Search" }), h("div")];
  search.oninput = () => {
    tiles.forEach((tile, index) => (tile.hidden = !ids[index].toLowerCase().includes(search.value.toLowerCase())));
    fill(nothing, tiles.every((tile) => tile.hidden) && empty("No design matches", "Try a part of its id."));
  };
  const actions = may("administer") && [
    button("Install the starter set", installStarters),
    button("New design", () => newDesign(ids), "primary"),
  ];
  const advice = "Until there are, labels show a plain built-in layout. An admin can install the starter set.";
  return [
    heading("Designs", "What labels look like. Scenarios choose between them.", ids.length > 0 && actions),
    ids.length > 0
      ? [h("div", "filters", search), nothing, h("div", "gallery", tiles)]
      : empty("No designs yet", advice, actions),
  ];
}
