// Browses and searches the schema.

import { fill, h } from "../core/dom.js";
import { button, input } from "../parts/controls.js";
import { card, muted, note, row } from "../parts/layout.js";
import { membersOf, nameOf, ROOTS, written } from "./schema.js";

/** @import { Member, Schema, Type } from "./schema.js" */

const MOST_FOUND = 60;

/** Descriptions put names between backticks. @type {(text: string | null) => HTMLElement} */
const described = (text) =>
  muted(text?.split("`").map((part, index) => (index % 2 === 1 ? h("code", "", part) : part)));

/** @type {(schema: Schema, tryOut: (kind: string, field: Member) => void) => HTMLElement} */
export function reference(schema, tryOut) {
  const search = input({ type: "search", ariaLabel: "Search the schema", placeholder: "Search types and fields" });
  const body = h("div", "members");
  const trail = ["Query"];

  /** @type {(name: string, text?: string) => HTMLElement} */
  const typeLink = (name, text = name) => button(text, () => go(() => trail.push(name)), "type-link");

  function go(/** @type {() => unknown} */ move) {
    move();
    search.value = "";
    show();
  }

  /** @type {(member: Member, prefix?: string) => HTMLElement} */
  const signature = ({ name, type, defaultValue }, prefix = "") =>
    h(
      "code",
      "",
      prefix,
      h("strong", "", name),
      type && [": ", typeLink(nameOf(type), written(type))],
      defaultValue && ` = ${defaultValue}`,
    );

  /** @type {(owner: Type, member: Member, prefix?: string) => HTMLElement} */
  function entry(owner, member, prefix) {
    const kind = [...ROOTS.keys()].find((each) => ROOTS.get(each) === owner.name);
    const tryIt =
      kind &&
      Object.assign(
        button("Try", () => tryOut(kind, member)),
        { ariaLabel: `Try ${member.name}` },
      );
    const args = member.args?.map((argument) => h("li", "", signature(argument), described(argument.description)));
    return h(
      "article",
      "",
      h("header", "", signature(member, prefix), tryIt),
      described(member.description),
      member.deprecationReason && note("warn", `Deprecated: ${member.deprecationReason}`),
      h("ul", "", args),
    );
  }

  function found(/** @type {string} */ words) {
    const matches = (/** @type {{name: string}} */ { name }) => name.toLowerCase().includes(words);
    const roots = [...ROOTS.values()];
    const types = [...schema.values()].toSorted((a, b) => +roots.includes(b.name) - +roots.includes(a.name));
    const hits = types.flatMap((type) => [
      ...(matches(type) ? [() => h("article", "", typeLink(type.name), described(type.description))] : []),
      ...membersOf(type)
        .filter(matches)
        .map((member) => () => entry(type, member, `${type.name}.`)),
    ]);
    return [
      hits.slice(0, MOST_FOUND).map((draw) => draw()),
      hits.length === 0 && muted("No type or field has such a name."),
      hits.length > MOST_FOUND && muted(`There are ${hits.length - MOST_FOUND} more. Type more of the name.`),
    ];
  }

  const whole = (/** @type {Type} */ type) => [
    h("header", "", h("h2", "", type.name), trail.length > 1 && button("Back", () => go(() => trail.pop()))),
    described(type.description),
    membersOf(type).map((member) => entry(type, member)),
  ];

  function show() {
    const words = search.value.trim().toLowerCase();
    const type = schema.get(trail[trail.length - 1]);
    fill(body, words ? found(words) : type && whole(type));
    body.scrollTop = 0;
  }

  search.oninput = show;
  show();
  const roots = row([...ROOTS.values()].map((name) => typeLink(name)));
  return Object.assign(card("", search, roots, body), { ariaLabel: "Schema" });
}
