// Writes an operation that calls one root field, with variables to fill in.

import { isRequired, nameOf, written } from "./schema.js";

/** @import { Member, Schema, TypeRef } from "./schema.js" */

/** These lead to what a caller nearly always wants, so an example follows them. */
const FOLLOWED = ["nodes", "pageInfo", "userErrors", "esl"];
/** @type {Record<string, unknown>} */
const BLANKS = { Int: 0, Float: 0, Boolean: false, JSON: {}, Upload: null };

/** @type {(schema: Schema, ref?: TypeRef | null) => unknown} */
function blank(schema, ref) {
  if (ref?.kind === "NON_NULL") return blank(schema, ref.ofType);
  if (ref?.kind === "LIST") return [blank(schema, ref.ofType)];
  const name = nameOf(ref);
  const type = schema.get(name);
  if (type?.inputFields) return blanks(schema, type.inputFields);
  return type?.enumValues?.[0].name ?? (name in BLANKS ? BLANKS[name] : "");
}

/** @type {(schema: Schema, inputs: Member[]) => Record<string, unknown>} */
const blanks = (schema, inputs) =>
  Object.fromEntries(inputs.filter(isRequired).map(({ name, type }) => [name, blank(schema, type)]));

/** @type {(schema: Schema, field: Member, depth: number) => string} */
function selection(schema, field, depth) {
  const fields = schema.get(nameOf(field.type))?.fields;
  if (!fields) return "";
  const isWanted = (/** @type {Member} */ { name, type, args, deprecationReason }) =>
    !deprecationReason &&
    !args?.some(isRequired) &&
    (!schema.get(nameOf(type))?.fields || (depth < 4 && FOLLOWED.includes(name)));
  const lines = fields.filter(isWanted).map((each) => each.name + selection(schema, each, depth + 1));
  const indent = "  ".repeat(depth);
  return ` {\n${(lines.length > 0 ? lines : ["__typename"]).map((line) => `${indent}  ${line}\n`).join("")}${indent}}`;
}

/** @type {(schema: Schema, kind: string, field: Member) => {query: string, variables: string}} */
export function example(schema, kind, field) {
  const needed = field.args?.filter(isRequired) ?? [];
  const list = (/** @type {(argument: Member) => string} */ write) =>
    needed.length > 0 ? `(${needed.map(write).join(", ")})` : "";
  const head = kind + list(({ name, type }) => `$${name}: ${written(type)}`);
  const call = field.name + list(({ name }) => `${name}: $${name}`);
  return {
    query: `${head} {\n  ${call}${selection(schema, field, 1)}\n}\n`,
    variables: needed.length > 0 ? JSON.stringify(blanks(schema, needed), null, 2) : "",
  };
}
