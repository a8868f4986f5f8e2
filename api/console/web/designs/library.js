// The fonts and pictures that designs can use.

import { ERRORS, gql, mutate, query } from "../core/api.js";
import { h } from "../core/dom.js";
import { revisit } from "../core/place.js";
import { may } from "../core/session.js";
import { dropZone, field, input } from "../parts/controls.js";
import { askFirst, dialog } from "../parts/dialog.js";
import { card, heading, muted, table } from "../parts/layout.js";

/** @import { Operation } from "../core/api.js" */

const LIBRARY = gql`query { fonts { id family bold priority bytes } pictures { id width height bytes } }`;
const SET_FONT = gql`mutation($id: ID!, $file: Upload!, $priority: Int!) {
  fontSet(id: $id, file: $file, priority: $priority) { userErrors { ...Errors } } } ${ERRORS}`;
const SET_PICTURE = gql`mutation($id: ID!, $file: Upload!) {
  pictureSet(id: $id, file: $file) { userErrors { ...Errors } } } ${ERRORS}`;
const DELETE_FONT = gql`mutation($id: ID!) { fontDelete(id: $id) { userErrors { ...Errors } } } ${ERRORS}`;
const DELETE_PICTURE = gql`mutation($id: ID!) { pictureDelete(id: $id) { userErrors { ...Errors } } } ${ERRORS}`;

/** @type {(operation: Operation, file: File) => void} */
function upload(operation, file) {
  const id = input({ required: true, value: file.name.replace(/\.[^.]*$/, "") });
  const priority = operation === SET_FONT ? input({ type: "number", value: "0" }) : undefined;
  const act = () => mutate(operation, { id: id.value.trim(), file, priority: priority && Number(priority.value) });
  dialog(
    `Upload ${file.name}`,
    [
      field("Id", id, "Designs name it by this. One that has this id already is replaced, on every label."),
      priority && field("Priority", priority, "Fonts are asked for a missing character from the highest down."),
    ],
    { verb: "Upload", act: () => act().then(revisit) },
  );
}

/** @type {(operation: Operation, id: string) => HTMLElement | false} */
const remove = (operation, id) =>
  may("administer") &&
  askFirst("Delete", `Delete ${id}?`, "Labels that use it are drawn again without it.", () =>
    mutate(operation, { id }).then(revisit),
  );

/** @type {(bytes: number) => string} */
const size = (bytes) => `${Math.ceil(bytes / 1024).toLocaleString("en")} KiB`;

/** @type {import("../core/place.js").Page} */
export async function libraryPage() {
  const { fonts, pictures } = await query(LIBRARY);
  const fontRows = fonts.map(({ id, family, bold, priority, bytes }) => [
    id,
    `${family}${bold ? ", bold" : ""}`,
    priority,
    size(bytes),
    remove(DELETE_FONT, id),
  ]);
  const pictureRows = pictures.map(({ id, width, height, bytes }) => [
    id,
    `${width} × ${height}`,
    size(bytes),
    remove(DELETE_PICTURE, id),
  ]);
  return [
    heading("Fonts and pictures", "For designs, which name them by their ids."),
    h(
      "div",
      "columns",
      card(
        "Fonts",
        fonts.length > 0
          ? table(["Id", "Family", "Priority", "Size", ""], fontRows)
          : muted("DejaVu Sans is built in. Add your own typeface, or one for Chinese, Japanese, Korean or Thai."),
        may("administer") && dropZone("Drop a TTF or OTF file", ".ttf,.otf,.ttc", (file) => upload(SET_FONT, file)),
      ),
      card(
        "Pictures",
        pictures.length > 0
          ? table(["Id", "Pixels", "Size", ""], pictureRows)
          : muted("None yet. Add a logo, a seal or a product's photo."),
        may("administer") && dropZone("Drop a PNG or JPEG", ".png,.jpg,.jpeg", (file) => upload(SET_PICTURE, file)),
      ),
    ),
  ];
}
