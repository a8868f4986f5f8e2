// Splits GraphQL or JSON into tokens. Any text will do, since it is being typed.

/** @typedef {{kind: string, text: string, start: number}} Token */

const KINDS = {
  space: /[\s,]+/,
  comment: /#.*/,
  string: /"""[^]*?(?:(?<!\\)"""|$)|"(?:[^"\\\n]|\\.)*"?/,
  number: /-?\d[\w.+-]*/,
  variable: /\$\w*/,
  directive: /@\w*/,
  name: /\w+/,
  sign: /\.\.\.|[^]/,
};
const NAMES = Object.keys(KINDS);
const TOKEN = new RegExp(
  Object.values(KINDS)
    .map(({ source }) => `(${source})`)
    .join("|"),
  "g",
);

/** @type {(text: string) => Token[]} */
export const tokensOf = (text) =>
  [...text.matchAll(TOKEN)].map((match) => ({
    kind: NAMES[match.slice(1).findIndex((group) => group !== undefined)],
    text: match[0],
    start: match.index,
  }));

/** @type {(token: Token) => boolean} */
export const hasMeaning = ({ kind }) => kind !== "space" && kind !== "comment";

/**
 * The operation that the caret is in, or else the one before it, or else the first.
 * @type {(text: string, caret: number) => {kind: string, name?: string} | undefined}
 */
export function operationAt(text, caret) {
  const tokens = tokensOf(text).filter(hasMeaning);
  const operations = [];
  let depth = 0;
  let isAtStart = true;
  for (const [index, { text: word, start }] of tokens.entries()) {
    if (isAtStart && word !== "fragment") {
      const next = tokens[index + 1];
      const name = word !== "{" && next?.kind === "name" ? next.text : undefined;
      operations.push({ kind: word === "{" ? "query" : word, name, start });
    }
    if (word === "{" || word === "(") depth += 1;
    if (word === "}" || word === ")") depth -= 1;
    isAtStart = word === "}" && depth === 0;
  }
  return operations.findLast(({ start }) => start <= caret) ?? operations[0];
}
