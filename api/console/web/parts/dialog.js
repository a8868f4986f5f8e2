// Modal dialogs.

import { h } from "../core/dom.js";
import { button, form, submit } from "./controls.js";
import { row } from "./layout.js";

/**
 * Stays open, with the reason, if `act` fails. Without `act` it only informs.
 * @param {string} title
 * @param {import("../core/dom.js").Child} body
 * @param {{verb: string, act: () => unknown, isDangerous?: boolean, isHeld?: boolean}} [action]
 *   One that is held cannot be taken until `allow` is called.
 */
export function dialog(title, body, action) {
  const element = h("dialog", { ariaLabel: title, onclose: () => element.remove() });
  const content = form(
    async () => {
      await action?.act();
      element.close();
    },
    h("h2", "", title),
    body,
  );
  const confirm = submit(action?.verb ?? "", action?.isDangerous ? "danger solid" : "primary");
  confirm.disabled = action?.isHeld ?? false;
  content.append(
    row(
      button(action ? "Cancel" : "Close", () => element.close()),
      action && confirm,
    ),
  );
  element.append(content);
  document.body.appendChild(element).showModal();
  return { element, allow: () => (confirm.disabled = false) };
}

/** @type {(verb: string, question: string, effect: string, act: () => unknown) => HTMLElement} */
export const askFirst = (verb, question, effect, act) =>
  button(verb, () => dialog(question, h("p", "", effect), { verb, act, isDangerous: true }), "danger");
