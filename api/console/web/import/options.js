// Which of a price file's columns is which, and how strictly it is read.

import { fill, h } from "../core/dom.js";
import { checkbox, choices, field, input, select, tick } from "../parts/controls.js";
import { stack, table } from "../parts/layout.js";

const COLUMNS = /** @type {const} */ ([
  ["id", "Item id"],
  ["name", "Name"],
  ["price", "Price"],
  ["offerPrice", "Promotion price"],
  ["gtin", "Barcode"],
]);

/** @param {Api.Store} store @param {() => void} onChange */
export function importOptions(store, onChange) {
  const [full, force, sheet] = [checkbox(), checkbox(), input({ placeholder: "The one with prices" })];
  const tolerance = input({ type: "number", min: "0", max: "100", value: "20" });
  const locale = select([
    ["", "Refuse it, if the column does not tell"],
    [store.locale, `Read it as in ${store.locale}`],
    ["en-US", "The point is decimal"],
    ["de-DE", "The comma is decimal"],
  ]);
  const pickers = COLUMNS.map(() => select([]));
  const [found, passedOver] = [stack(), h("div")];
  /** Only the person's choices, so that the server still doubts the rest. @type {Record<string, string>} */
  const named = {};
  /** A column that was taken for something, and is not wanted as that, is passed over. @type {Map<string, string>} */
  const declined = new Map();
  /** @type {Api.PriceColumns | undefined} */
  let read;
  let ignored = choices("", []);
  let shownHeaders = "";
  COLUMNS.forEach(([key], index) => (pickers[index].oninput = () => (named[key] = pickers[index].value)));

  const element = stack(
    found,
    h(
      "details",
      "",
      h("summary", "", "More options"),
      stack(
        passedOver,
        h(
          "div",
          "fields",
          field("A number such as 1.299", locale),
          field("Sheet", sheet),
          field("Percent of rows that may be refused", tolerance),
        ),
        tick("This is the whole range: remove the items that the file lacks", full),
        tick("Accept suspect prices, such as zero or a fifty-fold change", force),
      ),
    ),
  );
  element.onchange = onChange;

  function show(/** @type {Api.PriceFilePayload} */ { headers, sample, columns }) {
    if (JSON.stringify(headers) !== shownHeaders) {
      shownHeaders = JSON.stringify(headers);
      const options = headers.filter(Boolean).map((header) => [header, header]);
      ignored = choices("Columns to pass over. Any other becomes a property.", options);
      fill(passedOver, ignored);
      for (const picker of pickers) fill(picker, [...select([["", "Not chosen"], ...options]).options]);
      fill(
        found,
        headers.length > 0 && [
          h(
            "div",
            "fields",
            COLUMNS.map(([, name], index) => field(name, pickers[index])),
          ),
          h("div", "sample", table(headers, sample)),
        ],
      );
    }
    COLUMNS.forEach(([key], index) => (pickers[index].value = columns[key] ?? named[key] ?? ""));
    read = columns;
  }

  function settings() {
    for (const [key] of COLUMNS) {
      if (named[key]) declined.delete(key);
      else if (named[key] === "" && read?.[key]) declined.set(key, read[key]);
    }
    const chosen = Object.entries(named).filter(([, header]) => header);
    const unwanted = [...declined.values()].filter((header) => !Object.values(named).includes(header));
    return {
      columns: { ...Object.fromEntries(chosen), ignore: [...ignored.chosen(), ...unwanted] },
      sheet: sheet.value.trim() || undefined,
      locale: locale.value || undefined,
      full: full.checked,
      force: force.checked,
      tolerance: Number(tolerance.value),
    };
  }
  return { element, show, settings };
}
