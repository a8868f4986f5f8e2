// The scenarios' page: edit the tree, see its mistakes as you type, try it, and publish it.

import { ERRORS, gql, mutate, query } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { coalesced, persist } from "../core/live.js";
import { revisit, to, work } from "../core/place.js";
import { may } from "../core/session.js";
import { mistakesIn, review } from "../designs/impact.js";
import { versions } from "../designs/versions.js";
import { button, errorLine, toast } from "../parts/controls.js";
import { badge, empty, heading, link, muted } from "../parts/layout.js";
import { Tree } from "./tree.js";

const PACK = gql`query { designs { id } communicationPack { version versions(first: 1) { nodes { scenarios } } } }`;
const PRESENT = gql`query { communicationPack { version } }`;
const VERSIONS = gql`query($after: String) { communicationPack { versions(first: 10, after: $after) {
  nodes { version author publishedAt scenarios } pageInfo { hasNextPage endCursor } } } }`;
const PUBLISH = gql`mutation($scenarios: [ScenarioInput!]!) {
  communicationPackPublish(scenarios: $scenarios) { userErrors { ...Errors } } } ${ERRORS}`;
const REVERT = gql`mutation($version: Int!) {
  communicationPackRevert(version: $version) { userErrors { ...Errors } } } ${ERRORS}`;

function published() {
  work.isUnsaved = () => false;
  toast("The scenarios are published.");
  revisit();
}

/** @type {import("../core/place.js").Page} */
export async function scenariosPage({ signal }) {
  const [{ designs, communicationPack: pack }, past] = await Promise.all([
    query(PACK),
    versions(
      async (after) => (await query(VERSIONS, { after })).communicationPack?.versions,
      ({ version, scenarios }) =>
        review(`Go back to version ${version}?`, { scenarios }, () => mutate(REVERT, { version }).then(published)),
    ),
  ]);
  /** @type {Api.ScenarioInput[]} */
  const scenarios = pack?.versions.nodes[0].scenarios ?? [];
  const [status, general, nothing] = [h("span"), errorLine(), h("div")];

  async function check() {
    const text = JSON.stringify(scenarios);
    const errors = (await persist(signal, () => mistakesIn({ scenarios }))) ?? [];
    if (text === JSON.stringify(scenarios))
      fill(
        general,
        tree.showErrors(errors).map(({ message }) => h("p", "", message)),
      );
    return errors.length === 0;
  }
  const checkSoon = coalesced(check, 300);
  const tree = new Tree(
    scenarios,
    designs.map(({ id }) => id),
    () => {
      showStatus();
      checkSoon();
    },
  );
  const saved = JSON.stringify(scenarios);
  const isEdited = () => JSON.stringify(scenarios) !== saved;
  if (!signal.aborted) work.isUnsaved = isEdited;
  function showStatus() {
    fill(
      status,
      pack ? `Version ${pack.version} ` : "Not published ",
      isEdited() && badge("Unpublished changes", "warn"),
    );
    fill(
      nothing,
      scenarios.length === 0 &&
        empty(
          "No scenarios yet",
          "Labels show a plain built-in layout until a scenario chooses a design. The starter set brings some.",
          link(to("designs"), "Designs", "button"),
        ),
    );
  }
  showStatus();

  async function publish() {
    const { communicationPack: present } = await query(PRESENT);
    if (present?.version !== pack?.version) {
      throw new Error(`Version ${present?.version} was published meanwhile. Load the page again, to build on it.`);
    }
    await mutate(PUBLISH, { scenarios });
    published();
  }
  async function tryOut() {
    if (await check()) return review("What these scenarios would change", { scenarios }, publish);
    document.querySelector("main .note.bad:not(:empty)")?.scrollIntoView({ block: "center" });
    throw new Error("Mend the marked scenarios first.");
  }
  return [
    heading(
      "Scenarios",
      status,
      may("administer") && [
        button("Add a scenario", () => tree.add()),
        button("Review and publish", tryOut, "primary"),
      ],
    ),
    muted(
      "They are tried from the top. The first whose condition holds is entered, and those under it go before it. ",
      "A condition is CEL, such as ",
      h("code", "", "has(item.reduction)"),
      " or ",
      h("code", "", "link.department == 'Dairy'"),
      ".",
    ),
    general,
    nothing,
    h("fieldset", { disabled: !may("administer") }, tree.element),
    past,
  ];
}
