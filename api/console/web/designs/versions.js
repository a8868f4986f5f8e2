// The versions of a design or of the scenarios, and going back to one.

import { may } from "../core/session.js";
import { moment } from "../core/words.js";
import { button } from "../parts/controls.js";
import { badge, card, muted, pagedTable } from "../parts/layout.js";

/**
 * @type {<V extends {version: number, author: string, publishedAt: string}>(
 *   read: (after: string | null) => Promise<{nodes: V[], pageInfo: Api.PageInfo} | undefined>,
 *   goBack: (version: V) => unknown) => Promise<HTMLElement>}
 */
export async function versions(read, goBack) {
  const none = { nodes: [], pageInfo: { hasNextPage: false, endCursor: null } };
  /** @type {number | undefined} */
  let present;
  return card(
    "Versions",
    await pagedTable(
      ["Version", "Published", "By", ""],
      async (after) => (await read(after)) ?? none,
      (one) => [
        one.version,
        moment(one.publishedAt),
        one.author,
        (present ??= one.version) === one.version
          ? badge("Present", "good")
          : may("administer") && button("Go back to it", () => goBack(one)),
      ],
      muted("None is published yet."),
    ),
  );
}
