// The dry run before publishing: what a design or a tree of scenarios would do to the real links.

import { accepted, ERRORS, gql, query } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { to } from "../core/place.js";
import { counted, itemNames, messageOf, spoken } from "../core/words.js";
import { dialog } from "../parts/dialog.js";
import { badge, figures, muted, note, row, stack, table } from "../parts/layout.js";

const IMPACT = gql`query($input: ImpactInput!, $after: String) { impact(input: $input, after: $after) {
  links changed redesigned troubled problems { code esls } failedRules { message esls }
  troubledEsls { esl { barcode store { id } link { items { itemId item { name } } } } problems { message } }
  pageInfo { hasNextPage endCursor } userErrors { ...Errors } } } ${ERRORS}`;

/** With no store, nothing is drawn. @type {(input: Api.ImpactInput) => Promise<Api.UserError[]>} */
export const mistakesIn = async (input) =>
  (await query(IMPACT, { input: { ...input, storeIds: [] } })).impact.userErrors;

/** @type {(counts: {esls: number}[]) => number} */
const eslsIn = (counts) => counts.reduce((sum, { esls }) => sum + esls, 0);

/** @type {(pages: Api.Impact[]) => import("../core/dom.js").Child} */
function report(pages) {
  const sum = (/** @type {"links" | "changed" | "redesigned" | "troubled"} */ key) =>
    pages.reduce((total, page) => total + page[key], 0);
  const problems = Map.groupBy(
    pages.flatMap((page) => page.problems),
    ({ code }) => code,
  );
  const failures = Map.groupBy(
    pages.flatMap((page) => page.failedRules),
    ({ message }) => message,
  );
  const troubled = pages.flatMap((page) => page.troubledEsls).slice(0, 100);
  return [
    figures({
      "Links tried": sum("links"),
      "New image": sum("changed"),
      "Another design": sum("redesigned"),
      "New problems": sum("troubled"),
    }),
    problems.size > 0 && row([...problems].map(([code, all]) => badge(`${spoken(code)}: ${eslsIn(all)}`, "warn"))),
    [...failures].map(([message, all]) => note("bad", `${message} (${counted(eslsIn(all), "ESL")})`)),
    troubled.length > 0 &&
      h(
        "div",
        "bounded",
        table(
          ["ESL", "Problem"],
          troubled.map(({ esl, problems: own }) => [
            h(
              "a",
              { href: to("stores", esl.store.id, "esls", esl.barcode), target: "_blank", rel: "opener" },
              itemNames(esl.link) || esl.barcode,
            ),
            own.map(({ message }) => message).join(" "),
          ]),
        ),
      ),
  ];
}

/**
 * Shows the counts as they come, and offers `publish` once every link has been tried.
 * @type {(title: string, input: Api.ImpactInput, publish?: () => Promise<unknown>) => Promise<void>}
 */
export async function review(title, input, publish) {
  const [counts, progress] = [stack(), stack(h("progress", { ariaLabel: "Trying" }), muted("Drawing the real links…"))];
  const action = publish && { verb: "Publish", act: publish, isHeld: true };
  const { element: box, allow } = dialog(title, [counts, progress], action);
  box.classList.add("wide");
  /** @type {Api.Impact[]} */
  const pages = [];
  try {
    while (box.open && (pages.at(-1)?.pageInfo.hasNextPage ?? true)) {
      pages.push(accepted((await query(IMPACT, { input, after: pages.at(-1)?.pageInfo.endCursor })).impact));
      fill(counts, report(pages));
    }
    fill(progress, muted("This was a dry run. No label has changed yet."));
    allow();
  } catch (error) {
    fill(progress, note("bad", messageOf(error)));
  }
}
