// The wall's search and filters. What a tile tells is filtered here, live; the server is asked for the rest.

import { allPages, gql, queryStore } from "../core/api.js";
import { h } from "../core/dom.js";
import { coalesced, persist, poll } from "../core/live.js";
import { rememberSearch } from "../core/place.js";
import { spoken } from "../core/words.js";
import { checkbox, input, select, tick } from "../parts/controls.js";

const MATCHES = gql`query($store: ID!, $filter: EslFilter, $after: String) { store(id: $store) {
  esls(first: 1000, after: $after, filter: $filter) { nodes { barcode } pageInfo { hasNextPage endCursor } } } }`;
const STALE = gql`query($store: ID!) { store(id: $store) { stalePrices { nodes(first: 1000) { esl { barcode } } } } }`;
const STATES = ["OK", "UPDATING", "WAITING", "FAILED"];
const SHOW = [
  ["", "All ESLs"],
  ...STATES.map((state) => [state, spoken(state)]),
  ["PROBLEMS", "With problems"],
  ["UNLINKED", "Not linked"],
  ["STALE", "Old price (the oldest 1,000)"],
];

/** @type {(esl: Api.Esl, show: string) => boolean} */
function isShown(esl, show) {
  if (show === "PROBLEMS") return esl.problems.some(({ code }) => code !== "GATEWAY_QUIET");
  if (show === "UNLINKED") return !esl.link;
  return !STATES.includes(show) || esl.state === show;
}

/**
 * @param {import("../core/place.js").Visit} visit
 * @param {{problems: string[], designs: string[], hasShelves: boolean}} options
 * @param {() => void} onChange
 */
export function filters({ ids: [store], search, signal }, { problems, designs, hasShelves }, onChange) {
  const text = input({ type: "search", value: search.get("q") ?? "", ariaLabel: "Search" });
  text.placeholder = "Search by name, code or ESL";
  const show = select(SHOW, search.get("show"), "Show");
  const codes = [...new Set([...problems, ...search.getAll("problem")])].map((code) => [code, spoken(code)]);
  const problem = select([["", "Any problem or none"], ...codes], search.get("problem"), "Problem");
  const design = select([["", "Any design"], ...designs], search.get("design"), "Design");
  const type = select([["", "Any type"], ...search.getAll("type")], search.get("type"), "ESL type");
  const grouped = checkbox(hasShelves && search.get("flat") === null);
  const asksServer = () => Boolean(text.value.trim() || design.value || show.value === "STALE");
  /** @type {Set<string>[]} */
  let answers = asksServer() ? [new Set()] : [];
  let isAsking = asksServer();

  const ask = coalesced(
    () =>
      persist(signal, async () => {
        const filter = { search: text.value.trim() || undefined, designId: design.value || undefined };
        const lists = [];
        if (filter.search || filter.designId) {
          lists.push(await allPages(async (after) => (await queryStore(MATCHES, { store, filter, after })).esls));
        }
        if (show.value === "STALE")
          lists.push((await queryStore(STALE, { store })).stalePrices.nodes.map(({ esl }) => esl));
        answers = lists.map((esls) => new Set(esls.map(({ barcode }) => barcode)));
        isAsking = false;
        onChange();
      }),
    120,
  );
  if (isAsking) ask();
  poll(signal, 15_000, async () => (asksServer() ? ask() : undefined));

  const element = h(
    "div",
    { className: "filters", role: "search" },
    text,
    show,
    codes.length > 0 && problem,
    type,
    designs.length > 0 && design,
    hasShelves && tick("By shelf", grouped),
  );
  element.oninput = () => {
    const flat = hasShelves && !grouped.checked ? "1" : "";
    rememberSearch({
      q: text.value,
      show: show.value,
      problem: problem.value,
      design: design.value,
      type: type.value,
      flat,
    });
    scrollTo(0, 0);
    ask();
  };
  return {
    element,
    isAsking: () => isAsking,
    isGrouped: () => grouped.checked,
    /** @param {Set<string>} ids */
    offerTypes(ids) {
      for (const option of type.options) ids.delete(option.value);
      type.append(...[...ids].toSorted().map((id) => new Option(id)));
    },
    /** The controls are read once, and not for each of many thousand ESLs. @returns {(esl: Api.Esl) => boolean} */
    test() {
      const [shown, code, typeId] = [show.value, problem.value, type.value];
      return (esl) =>
        isShown(esl, shown) &&
        (!typeId || esl.type.id === typeId) &&
        (!code || esl.problems.some((one) => one.code === code)) &&
        answers.every((set) => set.has(esl.barcode));
    },
  };
}
