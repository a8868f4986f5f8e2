// What may be written at a place in a document.

import { membersOf, nameOf, ROOTS } from "./schema.js";
import { hasMeaning, tokensOf } from "./tokens.js";

/** @import { Member, Schema } from "./schema.js" */

/**
 * What is between a pair of brackets.
 * @typedef {object} Scope
 * @property {"document" | "variables" | "fields" | "inputs" | "list"} kind
 * @property {Member[]} members
 * @property {Member} [member] The one that was named last.
 * @property {string} [type] Of the value or the selection that comes next.
 */

/** @type {(name: string) => Member} */
const word = (name) => ({ name, description: null });

/** @type {(schema: Schema, outer: Scope, bracket: string) => Scope} */
function opened(schema, outer, bracket) {
  if (outer.kind === "variables") return { kind: "variables", members: [] };
  if (bracket === "[") return { kind: "list", members: [], type: outer.type };
  if (bracket === "(") {
    return { kind: outer.kind === "document" ? "variables" : "inputs", members: outer.member?.args ?? [] };
  }
  const isSelection = outer.kind === "document" || outer.kind === "fields";
  return { kind: isSelection ? "fields" : "inputs", members: membersOf(schema.get(outer.type ?? "")) };
}

/** @type {(schema: Schema, before: string[]) => Scope} */
function scopeAfter(schema, before) {
  /** @type {Scope[]} */
  const scopes = [{ kind: "document", members: [...ROOTS.keys(), "fragment"].map(word), type: "Query" }];
  for (const [index, text] of before.entries()) {
    const scope = scopes[scopes.length - 1];
    const member = scope.members.find(({ name }) => name === text);
    if ("{([".includes(text)) scopes.push(opened(schema, scope, text));
    else if ("})]".includes(text)) scopes.length = Math.max(1, scopes.length - 1);
    else if (before[index - 1] === "on") scope.type = text;
    else if (scope.kind === "document") scope.type = ROOTS.get(text) ?? scope.type;
    else if (member) Object.assign(scope, { member, type: nameOf(member.type) });
  }
  return scopes[scopes.length - 1];
}

/** @type {(schema: Schema, before: string[]) => Member[]} */
function candidates(schema, before) {
  const scope = scopeAfter(schema, before);
  const last = before.at(-1);
  const types = [...schema.values()];
  if (last === "on") return types.filter(({ fields }) => fields);
  if (scope.kind === "variables") return last === ":" || last === "[" ? types.filter(({ fields }) => !fields) : [];
  if (scope.kind === "list" || (scope.kind === "inputs" && last === ":")) {
    return scope.type === "Boolean" ? ["true", "false"].map(word) : (schema.get(scope.type ?? "")?.enumValues ?? []);
  }
  return scope.members;
}

/**
 * `typed` is the start of a name, with which `text` ends. Names that start with it come first.
 * @type {(schema: Schema, text: string) => {typed: string, offers: Member[]}}
 */
export function completions(schema, text) {
  const tokens = tokensOf(text);
  const last = tokens.at(-1);
  if (last && !["name", "space", "sign"].includes(last.kind)) return { typed: "", offers: [] };
  const typed = last?.kind === "name" ? last.text : "";
  const before = tokens.slice(0, typed ? -1 : undefined).filter(hasMeaning);
  const place = (/** @type {Member} */ { name }) => name.toLowerCase().indexOf(typed.toLowerCase());
  const offers = candidates(
    schema,
    before.map((token) => token.text),
  );
  return { typed, offers: offers.filter((offer) => place(offer) >= 0).toSorted((a, b) => place(a) - place(b)) };
}
