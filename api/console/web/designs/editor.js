// The design editor's page: drafts, publishing and going back.

import { noStores } from "../admin/stores.js";
import { ERRORS, found, gql, mutate, query } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { go, revisit, to, withSearch, work } from "../core/place.js";
import { may } from "../core/session.js";
import { inks, moment } from "../core/words.js";
import { currentStore } from "../navigation.js";
import { button, choices, signButton, toast } from "../parts/controls.js";
import { askFirst } from "../parts/dialog.js";
import { badge, card, heading, link, muted, row, stack } from "../parts/layout.js";
import { Editing, isDesign, suits } from "./document.js";
import { review } from "./impact.js";
import { jsonView } from "./json.js";
import { outline } from "./outline.js";
import { properties } from "./properties.js";
import { trial } from "./trial.js";
import { versions } from "./versions.js";

const DESIGN = gql`query($id: ID!) { designSchema eslTypes { id width height colors } fonts { id } pictures { id }
  design(id: $id) { version document eslTypes { id } scenarios { id } }
  draft(id: $id) { document eslTypeIds author savedAt } }`;
const VERSIONS = gql`query($id: ID!, $after: String) { design(id: $id) { versions(first: 10, after: $after) {
  nodes { version author publishedAt document eslTypeIds } pageInfo { hasNextPage endCursor } } } }`;
export const SAVE_DRAFT = gql`mutation($input: DesignInput!) {
  draftSet(input: $input) { userErrors { ...Errors } } } ${ERRORS}`;
const DISCARD = gql`mutation($id: ID!) { draftDelete(id: $id) { userErrors { ...Errors } } } ${ERRORS}`;
const PUBLISH = gql`mutation($input: DesignInput!) {
  designPublish(input: $input) { userErrors { ...Errors } } } ${ERRORS}`;
const REVERT = gql`mutation($id: ID!, $version: Int!) {
  designRevert(id: $id, version: $version) { userErrors { ...Errors } } } ${ERRORS}`;
const DELETE = gql`mutation($id: ID!) { designDelete(id: $id) { userErrors { ...Errors } } } ${ERRORS}`;

/** @type {(views: Record<string, HTMLElement>) => HTMLElement} */
function tabs(views) {
  const buttons = Object.keys(views).map((name, index) => button(name, () => open(index)));
  const open = (/** @type {number} */ chosen) =>
    Object.values(views).forEach((view, index) => {
      view.hidden = index !== chosen;
      buttons[index].ariaPressed = String(index === chosen);
    });
  open(0);
  return card("", h("div", "tabs", buttons), Object.values(views));
}

/** @type {(text: string, next?: () => void) => void} */
function finish(text, next = revisit) {
  work.isUnsaved = () => false;
  toast(text);
  next();
}

/** @type {import("../core/place.js").Page} */
export async function editorPage({ ids: [id], signal }) {
  const store = currentStore();
  if (!store) return [heading(id, "A preview needs a store, for its currency and locale."), noStores()];
  const [{ design, draft, eslTypes, designSchema, fonts, pictures }, past] = await Promise.all([
    query(DESIGN, { id }),
    versions(
      async (after) => (await query(VERSIONS, { id, after })).design?.versions,
      ({ version, document, eslTypeIds }) =>
        review(`Go back to version ${version}?`, { designs: [{ id, document, eslTypeIds }] }, () =>
          mutate(REVERT, { id, version }).then(() => finish(`Version ${version} is published again.`)),
        ),
    ),
  ]);
  const editing = new Editing(found(draft ?? design, `design “${id}”`).document);
  let eslTypeIds = draft?.eslTypeIds ?? design?.eslTypes.map((type) => type.id) ?? [];
  const present = () => ({ id, document: editing.design, eslTypeIds });
  let [saved, draftNote] = [JSON.stringify(present()), draft && `Draft by ${draft.author}, ${moment(draft.savedAt)}`];
  const isEdited = () => JSON.stringify(present()) !== saved;
  if (!signal.aborted) work.isUnsaved = () => may("administer") && isEdited();

  const [status, types, json] = [h("span"), stack(), jsonView(editing)];
  const previews = trial(editing, store, () => eslTypes.filter((type) => eslTypeIds.includes(type.id)), signal);
  const discard = askFirst("Discard the draft", "Discard the draft?", "What is published stays as it is.", () =>
    mutate(DISCARD, { id }).then(() => finish("The draft is gone.", design ? revisit : () => go(to("designs")))),
  );
  function showStatus() {
    discard.hidden = !draftNote;
    fill(
      status,
      design ? `Version ${design.version} ` : "Not published ",
      isEdited() ? badge("Unsaved changes", "warn") : draftNote && badge(draftNote, "busy"),
    );
  }
  editing.watch((source, isEdit) => {
    if (!isEdit) return;
    showStatus();
    if (source === "stage" || source === "properties") return;
    const offered = eslTypes.filter(
      (type) => eslTypeIds.includes(type.id) || (isDesign(editing.design) && suits(editing.design, type)),
    );
    const ticks = choices(
      "It is for these",
      offered.map((type) => [type.id, `${type.id} (${inks(type)})`]),
      eslTypeIds,
    );
    ticks.onchange = () => {
      eslTypeIds = ticks.chosen();
      showStatus();
      previews.redraw();
    };
    fill(types, ticks);
  });
  addEventListener(
    "keydown",
    (event) => {
      const isTyping = event.target instanceof Element && event.target.closest("input, textarea, dialog");
      if (isTyping || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z") return;
      event.preventDefault();
      if (event.shiftKey) editing.redo();
      else editing.undo();
    },
    { signal },
  );

  async function save() {
    json.mustParse();
    const text = JSON.stringify(present());
    await mutate(SAVE_DRAFT, { input: present() });
    [saved, draftNote] = [text, "Draft saved"];
    showStatus();
  }
  function check() {
    json.mustParse();
    const input = structuredClone(present());
    async function publish() {
      // As the draft first, so that no older draft outlives the publishing and hides it here.
      await mutate(SAVE_DRAFT, { input });
      await mutate(PUBLISH, { input });
      finish(`${id} is published.`);
    }
    return review(`What ${id} would change`, { designs: [input] }, may("administer") ? publish : undefined);
  }
  const remove = askFirst("Delete the design", `Delete ${id}?`, "All its versions go with it.", () =>
    mutate(DELETE, { id }).then(() => finish(`${id} is deleted.`, () => go(to("designs")))),
  );
  const vocabulary = { schema: designSchema, font: fonts.map((one) => one.id), picture: pictures.map((one) => one.id) };
  const scenarios = design?.scenarios.map((scenario) => scenario.id).join(", ");
  return [
    heading(
      id,
      status,
      signButton("↶", "Undo", () => editing.undo()),
      signButton("↷", "Redo", () => editing.redo()),
      may("administer") && button("Save draft", save),
      button(may("administer") ? "Review and publish" : "See the impact", check, "primary"),
    ),
    h(
      "div",
      "editor",
      previews.stage,
      tabs({
        Elements: stack(outline(editing), properties(editing, vocabulary)),
        JSON: json.element,
        "ESL types": types,
      }),
      stack(
        previews.gallery,
        past,
        card(
          "Use",
          muted(
            scenarios ? `Named by the scenarios: ${scenarios}.` : "No scenario names it. Add it to one, or force it.",
          ),
          row(
            link(to("scenarios"), "Scenarios", "button"),
            design && link(withSearch(to("stores", store.id), { design: id }), `Its ESLs in ${store.name}`, "button"),
            may("administer") && [discard, design && remove],
          ),
        ),
      ),
    ),
  ];
}
