// Starts a design as a draft: plain, as a copy, or from an SVG or fabric.js template.

import { accepted, ERRORS, gql, mutate, query } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { go, to } from "../core/place.js";
import { messageOf } from "../core/words.js";
import { dropZone, field, input, select } from "../parts/controls.js";
import { dialog } from "../parts/dialog.js";
import { muted, note, stack } from "../parts/layout.js";
import { SAVE_DRAFT } from "./editor.js";

const CHOICES = gql`query { eslTypes { id width height } designs { id } }`;
const ORIGINAL = gql`query($id: ID!) { design(id: $id) { document eslTypes { id } } }`;
const IMPORT = gql`query($input: DesignImportInput!) {
  designImport(input: $input) { document objects { name text } leftOut userErrors { ...Errors } } } ${ERRORS}`;

/** @type {(width: number, height: number) => object} */
function plain(width, height) {
  const [box, top] = [{ x: 4, width: width - 8 }, Math.round(height * 0.35)];
  return {
    format: 1,
    width,
    height,
    pages: [
      {
        elements: [
          {
            type: "text",
            ...box,
            y: 4,
            height: top - 4,
            value: "item.name",
            size: Math.max(9, Math.round(height / 8)),
          },
          {
            type: "price",
            ...box,
            y: top,
            height: height - top - 4,
            value: "item.price",
            size: Math.round(height / 2.2),
            bold: true,
            align: "right",
          },
        ],
      },
    ],
  };
}

/** @param {() => {width: number, height: number}} size */
function template(size) {
  const found = stack();
  let source = "";
  /** @type {[string, HTMLInputElement][]} */
  let boxes = [];
  async function convert() {
    const mappings = boxes.map(([object, box]) => ({ object, value: box.value.trim() })).filter(({ value }) => value);
    return accepted((await query(IMPORT, { input: { source, ...size(), mappings } })).designImport);
  }
  async function take(/** @type {File} */ file) {
    [source, boxes] = [await file.text(), []];
    try {
      const { objects, leftOut } = await convert();
      boxes = objects.map(({ name }) => [name, input({ placeholder: "Stays as it is" })]);
      fill(
        found,
        muted(`${file.name}: say what an object is to show, such as item.name, item.price or item.gtin.`),
        h(
          "div",
          "fields code",
          boxes.map(([name, box], index) => field(name, box, objects[index].text ?? undefined)),
        ),
        leftOut.length > 0 && note("warn", `Left out: ${leftOut.join("; ")}`),
      );
    } catch (error) {
      fill(found, note("bad", messageOf(error)));
    }
  }
  return {
    element: stack(dropZone("Drop an SVG or fabric.js template, if you have one", ".svg,.json", take), found),
    document: async () => (source ? (await convert()).document : plain(size().width, size().height)),
  };
}

/** @param {string[]} taken */
export async function newDesign(taken) {
  const { eslTypes, designs } = await query(CHOICES);
  const sorted = eslTypes.toSorted((a, b) => a.width - b.width || a.height - b.height);
  const sizes = Map.groupBy(sorted, ({ width, height }) => `${width} × ${height}`);
  const [id, size] = [input({ required: true }), select([...sizes.keys()], "296 × 128")];
  const original = select([
    ["", "A name and a price, or a template"],
    ...designs.map((one) => [one.id, `A copy of ${one.id}`]),
  ]);
  const types = () => sizes.get(size.value) ?? [];
  const source = template(() => ({ width: types()[0].width, height: types()[0].height }));
  const fresh = stack(field("Panel size", size), source.element);
  original.onchange = () => (fresh.hidden = Boolean(original.value));

  async function act() {
    const name = id.value.trim();
    if (taken.includes(name)) throw new Error(`There is a design “${name}” already. Choose another id.`);
    const copied = original.value ? (await query(ORIGINAL, { id: original.value })).design : null;
    const eslTypeIds = (copied?.eslTypes ?? types()).map((type) => type.id);
    await mutate(SAVE_DRAFT, {
      input: { id: name, document: copied?.document ?? (await source.document()), eslTypeIds },
    });
    go(to("designs", name));
  }
  dialog("New design", [field("Id", id), field("Start from", original), fresh], { verb: "Open the editor", act });
}
