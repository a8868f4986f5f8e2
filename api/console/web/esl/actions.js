// What can be done to one ESL.

import { ERRORS, failedWith, gql, mutate } from "../core/api.js";
import { go, to, withSearch } from "../core/place.js";
import { button, checkbox, field, input, tick, toast } from "../parts/controls.js";
import { askFirst, dialog } from "../parts/dialog.js";
import { link } from "../parts/layout.js";

const COMMAND = gql`mutation($store: ID!, $barcode: String!, $kind: CommandKind!) {
  eslsCommand(storeId: $store, barcodes: [$barcode], command: { kind: $kind }) { userErrors { ...Errors } }
} ${ERRORS}`;
const UNLINK = gql`mutation($store: ID!, $barcode: String!) {
  linksDelete(storeId: $store, barcodes: [$barcode]) { userErrors { ...Errors } } } ${ERRORS}`;
const REPLACE = gql`mutation($store: ID!, $row: ReplacementInput!) {
  eslsReplace(storeId: $store, replacements: [$row]) { links { esl { barcode } } userErrors { ...Errors } }
} ${ERRORS}`;

/** @type {(store: string, esl: Api.Esl) => void} */
function replace(store, { barcode, type }) {
  const [next, typeId, move] = [input({ required: true }), input({ placeholder: type.id }), checkbox()];
  const moveTick = Object.assign(tick("Take it from the other store", move), { hidden: true });
  async function act() {
    const row = { barcode, newBarcode: next.value, eslTypeId: typeId.value.trim() || undefined, move: move.checked };
    const { eslsReplace } = await mutate(REPLACE, { store, row }).catch((error) => {
      if (failedWith(error, "ESL_IN_OTHER_STORE")) moveTick.hidden = false;
      throw error;
    });
    toast("The new ESL has the link, and the old one is blanked.");
    go(to("stores", store, "esls", eslsReplace.links[0].esl.barcode));
  }
  dialog(
    "Replace this ESL",
    [
      field("New ESL", next, "Scan or type its barcode. It gets the link and the place on the shelf."),
      field("Its type", typeId, "Only if it is new and its barcode does not tell."),
      moveTick,
    ],
    { verb: "Replace", act },
  );
}

/** @type {(store: string, esl: Api.Esl) => import("../core/dom.js").Child} */
export function actions(store, esl) {
  const { barcode } = esl;
  /** @type {(text: string, kind: Api.CommandKind, done: string) => HTMLElement} */
  const command = (text, kind, done) =>
    button(text, () => mutate(COMMAND, { store, barcode, kind }).then(() => toast(done)));
  return [
    command("Flash", "FLASH", "Its gateway is asked to flash it for ten seconds."),
    command("Send again", "SEND_AGAIN", "Its images are being sent again."),
    link(withSearch(to("stores", store, "scan"), { esl: barcode }), esl.link ? "Relink" : "Link", "button"),
    esl.link && button("Replace", () => replace(store, esl)),
    esl.link &&
      askFirst("Unlink", "Unlink this ESL?", "It goes blank, and shows no price.", () =>
        mutate(UNLINK, { store, barcode }),
      ),
  ];
}
