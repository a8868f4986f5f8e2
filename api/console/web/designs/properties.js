// A form for the chosen element, made from the design format's JSON Schema.

import { fill, h } from "../core/dom.js";
import { checkbox, field, input, select, tick } from "../parts/controls.js";
import { muted, stack } from "../parts/layout.js";

/** @import { Editing } from "./document.js" */
/** @typedef {{element: HTMLElement, set: (value: any) => void}} Control */
/** @typedef {{schema: any, font: string[], picture: string[]}} Vocabulary */

const ORDER = ["value", "svg", "picture", "x", "y", "width", "height", "size", "minSize", "color", "fill", "stroke"];
const LAST = ["when", "note"];

/** Every form that a property may take. @type {(property: any, schema: any) => any[]} */
function formsOf(property, schema) {
  if (property.$ref) return formsOf(schema.$defs[property.$ref.split("/").at(-1)], schema);
  return (property.anyOf ?? property.oneOf)?.flatMap((/** @type {any} */ one) => formsOf(one, schema)) ?? [property];
}

/** @type {(key: string, property: any, vocabulary: Vocabulary, put: (value: unknown) => void) => Control} */
function control(key, property, vocabulary, put) {
  const name = key[0].toUpperCase() + key.slice(1).replaceAll(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const forms = formsOf(property, vocabulary.schema);
  const types = forms.flatMap((form) => form.type);
  const values =
    key === "font" || key === "picture" ? vocabulary[key] : forms.flatMap((form) => form.enum ?? form.const ?? []);

  if (types.includes("boolean")) {
    const [box, usual] = [checkbox(), property.default ?? false];
    box.oninput = () => put(box.checked === usual ? undefined : box.checked);
    return { element: tick(name, box), set: (value) => (box.checked = value ?? usual) };
  }
  if (values.length > 0) {
    const picker = select([["", "Default"], ...values.map((value) => [JSON.stringify(value), String(value)])]);
    picker.oninput = () => put(picker.value ? JSON.parse(picker.value) : undefined);
    function set(/** @type {unknown} */ value) {
      const text = value === undefined || value === null ? "" : JSON.stringify(value);
      // Such as a list of colours, which is written in the JSON.
      if (![...picker.options].some((option) => option.value === text)) picker.append(new Option(String(value), text));
      picker.value = text;
    }
    return { element: field(name, picker), set };
  }
  const isNumber = types.includes("integer");
  const box = key === "svg" ? h("textarea", { rows: 4 }) : input({ type: isNumber ? "number" : "text" });
  box.oninput = () => {
    if (box.value) put(isNumber ? Math.round(Number(box.value)) : box.value);
    else if (!["x", "y", "width", "height"].includes(key)) put(undefined);
  };
  const element = field(name, box);
  if (!isNumber) element.classList.add("wide", "code");
  return { element, set: (value) => (box.value = String(value ?? "")) };
}

/** @type {(editing: Editing, vocabulary: Vocabulary) => HTMLElement} */
export function properties(editing, vocabulary) {
  const element = stack();
  /** @type {[string, Control][]} */
  let controls = [];
  /** @type {object | undefined | null} */
  let shown = null;
  const rank = (/** @type {string} */ key) => (ORDER.includes(key) ? ORDER.indexOf(key) - 99 : LAST.indexOf(key));

  editing.watch((source) => {
    const part = editing.selected?.part;
    if (part !== shown) {
      shown = part;
      const kind = vocabulary.schema.$defs.Element.oneOf.find(
        (/** @type {any} */ one) => one.properties.type.const === part?.type,
      );
      const keys = Object.keys(kind?.properties ?? {}).filter((key) => key !== "type" && key !== "elements");
      controls = keys
        .toSorted((a, b) => rank(a) - rank(b))
        .map((key) => {
          const made = control(key, kind.properties[key], vocabulary, (value) =>
            editing.edit(
              "properties",
              () => {
                if (value === undefined) delete part?.[key];
                else Object.assign(part ?? {}, { [key]: value });
              },
              `${editing.selection}.${key}`,
            ),
          );
          made.element.title = kind.properties[key].description ?? "";
          return [key, made];
        });
      fill(
        element,
        muted(kind?.description ?? "Choose an element on the label or in the list."),
        h(
          "div",
          "properties",
          controls.map(([, made]) => made.element),
        ),
      );
    }
    if (source !== "properties") for (const [key, { set }] of controls) set(part?.[key]);
  });
  return element;
}
