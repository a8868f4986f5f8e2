// The API's schema, as the server describes it.

import { gql, query } from "../core/api.js";

/**
 * @typedef {{kind: string, name: string | null, ofType?: TypeRef | null}} TypeRef
 * @typedef {object} Member A field, an argument or a value of an enum.
 * @property {string} name
 * @property {string | null} description
 * @property {TypeRef} [type]
 * @property {Member[]} [args]
 * @property {string | null} [defaultValue]
 * @property {string | null} [deprecationReason]
 * @typedef {object} Type
 * @property {string} kind
 * @property {string} name
 * @property {string | null} description
 * @property {Member[] | null} fields
 * @property {Member[] | null} inputFields
 * @property {Member[] | null} enumValues
 * @typedef {Map<string, Type>} Schema
 */

const REF = gql`fragment Ref on __Type { kind name ofType { kind name ofType { kind name ofType { kind name
  ofType { kind name ofType { kind name } } } } } }`;
const SCHEMA = gql`query { __schema { types { kind name description
  fields(includeDeprecated: true) { name description deprecationReason type { ...Ref }
    args { name description defaultValue type { ...Ref } } }
  inputFields { name description defaultValue type { ...Ref } }
  enumValues(includeDeprecated: true) { name description deprecationReason } } } } ${REF}`;

/** The type at the root of each kind of operation. */
export const ROOTS = new Map([
  ["query", "Query"],
  ["mutation", "Mutation"],
  ["subscription", "Subscription"],
]);

/** @type {() => Promise<Schema>} */
export async function readSchema() {
  /** @type {Type[]} */
  const types = /** @type {any} */ (await query(SCHEMA))["__schema"].types;
  return new Map(types.filter(({ name }) => !name.startsWith("__")).map((type) => [type.name, type]));
}

/** Without its list and its `!`. @type {(ref?: TypeRef | null) => string} */
export const nameOf = (ref) => (ref?.ofType ? nameOf(ref.ofType) : (ref?.name ?? ""));

/** As a document has it, such as `[ID!]!`. @type {(ref?: TypeRef | null) => string} */
export function written(ref) {
  if (ref?.kind === "NON_NULL") return `${written(ref.ofType)}!`;
  return ref?.kind === "LIST" ? `[${written(ref.ofType)}]` : nameOf(ref);
}

/** @type {(type?: Type) => Member[]} */
export const membersOf = (type) => type?.fields ?? type?.inputFields ?? type?.enumValues ?? [];

/** @type {(input: Member) => boolean} */
export const isRequired = ({ type, defaultValue }) => type?.kind === "NON_NULL" && !defaultValue;
