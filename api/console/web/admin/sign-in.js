// Signing in with a key.

import { query } from "../core/api.js";
import { h } from "../core/dom.js";
import { holdKey } from "../core/key.js";
import { VIEWER } from "../core/session.js";
import { brand } from "../navigation.js";
import { checkbox, field, form, input, submit, tick } from "../parts/controls.js";
import { card, note } from "../parts/layout.js";

/** @type {(reason: string) => HTMLElement} */
export function signIn(reason) {
  const [box, stay] = [input({ type: "password", required: true, autofocus: true }), checkbox()];
  async function enter() {
    const key = box.value.trim();
    if (!/^[!-~]+$/.test(key)) throw new Error("This is not a key. Paste the whole of it, and nothing else.");
    const { viewer } = await query(VIEWER, {}, key);
    if (viewer.role === "GATEWAY") throw new Error("This key is a gateway's, and may not read. Use a person's key.");
    holdKey(key, stay.checked);
    location.reload();
  }
  return h(
    "main",
    "sign-in",
    brand(),
    card(
      "",
      form(
        enter,
        h("h1", "", "Sign in"),
        note("warn", reason),
        field("Key", box, "The server prints the first key when it first starts. An admin can make more."),
        tick("Stay signed in on this device", stay),
        submit("Sign in"),
      ),
    ),
  );
}
