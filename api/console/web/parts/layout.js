// What pages are made of: headings, cards, tables, badges and empty states.

import { fill, h, styled } from "../core/dom.js";
import { spoken } from "../core/words.js";
import { button } from "./controls.js";

/** @import { Child, Children } from "../core/dom.js" */

/** @type {(title: string, detail: Child, ...actions: Children) => HTMLElement} */
export const heading = (title, detail, ...actions) =>
  h("header", "heading", h("div", "", h("h1", { tabIndex: -1 }, title), h("p", "muted", detail)), row(actions));

/** @type {(title: string, ...children: Children) => HTMLElement} */
export const card = (title, ...children) => h("section", "card", title && h("h2", "", title), children);

/** @type {(...children: Children) => HTMLElement} */
export const row = (...children) => h("div", "row", children);

/** @type {(...children: Children) => HTMLElement} */
export const stack = (...children) => h("div", "stack", children);

/** @type {(...children: Children) => HTMLElement} */
export const muted = (...children) => h("p", "muted", children);

/** @type {(href: string, text: Child, className?: string) => HTMLElement} */
export const link = (href, text, className = "") => h("a", { href, className }, text);

/** @type {(title: string, advice: Child, ...actions: Children) => HTMLElement} */
export const empty = (title, advice, ...actions) => h("div", "empty", h("h2", "", title), muted(advice), row(actions));

/** @typedef {"good" | "busy" | "warn" | "bad" | "plain"} Tone */

/** @type {Record<string, Tone>} */
const TONES = {
  OK: "good",
  COMPLETED: "good",
  CHOSEN: "good",
  UPDATING: "busy",
  RUNNING: "busy",
  ENTERED: "busy",
  WAITING: "warn",
  PENDING: "warn",
  NO_DESIGN: "warn",
  FAILED: "bad",
};

/** @type {(text: string, tone?: Tone) => HTMLElement} */
export const badge = (text, tone = "plain") => h("span", `badge ${tone}`, text);

/** @type {(state: string) => HTMLElement} */
export const stateBadge = (state) => badge(spoken(state), TONES[state]);

/** @type {(tone: Tone, ...children: Children) => HTMLElement} */
export const note = (tone, ...children) => h("div", `note ${tone}`, children);

/** @type {(problems: Api.Problem[]) => Children} */
export const problemNotes = (problems) =>
  problems.map(({ code, message }) => note("warn", h("strong", "", `${spoken(code)}: `), message));

/** @type {(figures: Record<string, Child>) => HTMLElement} */
export const figures = (all) =>
  h(
    "dl",
    "figures",
    Object.entries(all).map(([name, value]) => h("div", "", h("dt", "", name), h("dd", "", value))),
  );

/** Those without a value are left out. @type {(facts: Record<string, Child>) => HTMLElement} */
export const facts = (all) =>
  h(
    "dl",
    "facts",
    Object.entries(all).map(([name, value]) => Boolean(value) && [h("dt", "", name), h("dd", "", value)]),
  );

/** On a phone it shows its own header. @type {(header: string, content: Child) => HTMLElement} */
function cell(header, content) {
  const element = h("td", "", content);
  if (header) element.dataset.header = header;
  return element;
}

/** @type {(headers: string[], rows: Children[]) => HTMLElement} */
export const table = (headers, rows) =>
  h(
    "div",
    "table",
    h(
      "table",
      "",
      h(
        "thead",
        "",
        h(
          "tr",
          "",
          headers.map((header) => h("th", { scope: "col" }, header)),
        ),
      ),
      h(
        "tbody",
        "",
        rows.map((cells) =>
          h(
            "tr",
            "",
            cells.map((content, index) => cell(headers[index], content)),
          ),
        ),
      ),
    ),
  );

/**
 * A table that grows by a page at a time.
 * @type {<T>(headers: string[], read: (after: string | null) => Promise<{nodes: T[], pageInfo: Api.PageInfo}>,
 *   cells: (node: T) => Children, ifNone: Child) => Promise<HTMLElement>}
 */
export async function pagedTable(headers, read, cells, ifNone) {
  const holder = stack();
  /** @type {Children[]} */
  const rows = [];
  async function readOn(/** @type {string | null} */ after) {
    const { nodes, pageInfo } = await read(after);
    rows.push(...nodes.map(cells));
    const more = pageInfo.hasNextPage && row(button("Show more", () => readOn(pageInfo.endCursor)));
    fill(holder, rows.length > 0 || more ? table(headers, rows) : ifNone, more);
  }
  await readOn(null);
  return holder;
}

/** @type {(label: string, parts: [Tone, number][]) => HTMLElement} */
export const shares = (label, parts) =>
  h(
    "div",
    { className: "shares", role: "img", ariaLabel: label, title: label },
    parts.map(([tone, count]) => count > 0 && styled(h("span", tone), { flexGrow: String(count) })),
  );
