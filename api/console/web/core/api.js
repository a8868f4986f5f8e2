// Queries and mutations.

import { heldKey } from "./key.js";

/** @typedef {{readonly text: string}} Operation */

/** @type {(strings: TemplateStringsArray, ...fragments: Operation[]) => Operation} */
export const gql = (strings, ...fragments) => ({ text: String.raw(strings, ...fragments.map(({ text }) => text)) });

export const ERRORS = gql`fragment Errors on UserError { code message path }`;

export class Failure extends Error {
  /** @param {string} code @param {string} message @param {Api.UserError[]} [userErrors] */
  constructor(code, message, userErrors = []) {
    super(message);
    this.code = code;
    this.userErrors = userErrors;
  }
}

/** @type {(error: unknown, ...codes: string[]) => boolean} */
export const failedWith = (error, ...codes) => error instanceof Failure && codes.includes(error.code);

/** @type {(operation: Operation, variables: Record<string, unknown>, key: string | null) => RequestInit} */
function request({ text: query }, variables, key) {
  const headers = { authorization: `Bearer ${key}` };
  if (!(variables.file instanceof File)) {
    return { headers: { ...headers, "content-type": "application/json" }, body: JSON.stringify({ query, variables }) };
  }
  const body = new FormData();
  body.append("operations", JSON.stringify({ query, variables: { ...variables, file: null } }));
  body.append("map", JSON.stringify({ file: ["variables.file"] }));
  body.append("file", variables.file);
  return { headers, body };
}

/** @type {(operation: Operation, variables?: Record<string, unknown>, key?: string | null) => Promise<any>} */
async function send(operation, variables = {}, key = heldKey()) {
  // A mutation may rightly take long, and giving up would not stop it.
  const signal = operation.text.startsWith("mutation") ? null : AbortSignal.timeout(60_000);
  const { data, errors } = await fetch("graphql", { method: "POST", signal, ...request(operation, variables, key) })
    .then((response) => response.json())
    .catch(() => {
      throw new Failure("UNREACHABLE", "The server did not answer. Check the connection, and try again.");
    });
  if (!errors) return data;
  const failure = new Failure(errors[0].extensions?.code, errors[0].message);
  if (failure.code === "UNAUTHENTICATED" && key === heldKey()) dispatchEvent(new Event("keylapsed"));
  throw failure;
}

/** @type {(operation: Operation, variables?: Record<string, unknown>, key?: string) => Promise<Api.Query>} */
export const query = send;

/** Leaves `userErrors` to the caller. @type {(...request: Parameters<typeof query>) => Promise<Api.Mutation>} */
export const attempt = send;

/** Throws the `userErrors`, if there are any. @type {<P extends {userErrors: Api.UserError[]}>(payload: P) => P} */
export function accepted(payload) {
  const { userErrors } = payload;
  if (userErrors.length === 0) return payload;
  throw new Failure(userErrors[0].code, userErrors.map(({ message }) => message).join("\n"), userErrors);
}

/** @type {typeof attempt} */
export async function mutate(operation, variables) {
  const data = await attempt(operation, variables);
  Object.values(data).forEach(accepted);
  return data;
}

/** @type {<T>(value: T | null | undefined, what: string) => T} */
export function found(value, what) {
  if (value === null || value === undefined) throw new Failure("NOT_FOUND", `There is no ${what}.`);
  return value;
}

/** @type {(operation: Operation, variables: Record<string, unknown>) => Promise<Api.Store>} */
export const queryStore = async (operation, variables) =>
  found((await query(operation, variables)).store, `store “${variables.store}”`);

/** @type {<T>(read: (after: string | null) => Promise<{nodes: T[], pageInfo: Api.PageInfo}>) => Promise<T[]>} */
export async function allPages(read) {
  let page = await read(null);
  const all = page.nodes;
  while (page.pageInfo.hasNextPage) {
    page = await read(page.pageInfo.endCursor);
    all.push(...page.nodes);
  }
  return all;
}
