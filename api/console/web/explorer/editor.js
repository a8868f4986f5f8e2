// A text box for code, which colours it, keeps its indentation and offers names.

import { fill, h } from "../core/dom.js";
import { coloured } from "./colours.js";
import { written } from "./schema.js";

/** @import { Member } from "./schema.js" */
/** @typedef {(textBeforeCaret: string) => {typed: string, offers: Member[]}} Complete */

/** @type {(label: string, complete?: Complete) => {element: HTMLElement, box: HTMLTextAreaElement, set: (text: string) => void}} */
export function codeEditor(label, complete) {
  const box = h("textarea", { ariaLabel: label, spellcheck: false, autocapitalize: "off" });
  // The box's own text is transparent, and this lies beneath it and gives it its height.
  const picture = h("pre", { ariaHidden: "true" });
  const list = h("ul", { className: "offers", role: "listbox", ariaLabel: "Suggestions", hidden: true });
  const element = h("div", "code-editor", picture, box, list);
  const beforeCaret = () => box.value.slice(0, box.selectionStart);
  /** @type {ReturnType<Complete>} */
  let open = { typed: "", offers: [] };
  let chosen = 0;

  const paint = () => fill(picture, coloured(box.value), "\n");
  const close = () => void (list.hidden = true);
  /** Unlike `setRangeText`, this can be undone. @type {(text: string) => unknown} */
  const insert = (text) => document.execCommand("insertText", false, text);

  function accept(/** @type {Member} */ { name }) {
    box.selectionStart -= open.typed.length;
    insert(name);
    close();
  }

  function choose(/** @type {number} */ index) {
    chosen = (index + open.offers.length) % open.offers.length;
    [...list.children].forEach((option, at) => (option.ariaSelected = String(at === chosen)));
    list.children[chosen].scrollIntoView({ block: "nearest" });
  }

  function placeListAtCaret() {
    const caret = h("span", "", "\u200b");
    fill(picture, box.value.slice(0, box.selectionStart - open.typed.length), caret);
    list.style.top = `${caret.offsetTop + caret.offsetHeight}px`;
    list.style.left = `${Math.max(0, Math.min(caret.offsetLeft, element.clientWidth - list.offsetWidth))}px`;
    paint();
  }

  function offer(/** @type {boolean} */ isAsked) {
    open = complete?.(beforeCaret()) ?? open;
    const isUnfinished = open.typed !== "" && !open.offers.some(({ name }) => name === open.typed);
    list.hidden = open.offers.length === 0 || !(isAsked || isUnfinished);
    if (list.hidden) return;
    const option = (/** @type {Member} */ member) =>
      h(
        "li",
        { role: "option", title: member.description ?? "", onclick: () => accept(member) },
        h("span", "", member.name),
        h("small", "", written(member.type)),
      );
    fill(list, open.offers.map(option));
    placeListAtCaret();
    choose(0);
  }

  function breakLine() {
    const line = beforeCaret().split("\n").at(-1) ?? "";
    insert(`\n${/^ */.exec(line)?.[0]}${/[{([]$/.test(line) ? "  " : ""}`);
  }

  /** @type {(event: KeyboardEvent) => (() => void) | undefined} */
  function actionFor({ key, ctrlKey, metaKey, isComposing }) {
    if (ctrlKey && key === " ") return () => offer(true);
    if (ctrlKey || metaKey || isComposing) return close();
    if (list.hidden) return key === "Enter" ? breakLine : undefined;
    if (key === "Enter" || key === "Tab") return () => accept(open.offers[chosen]);
    if (key === "ArrowDown" || key === "ArrowUp") return () => choose(chosen + (key === "ArrowDown" ? 1 : -1));
    return close();
  }

  box.onkeydown = (event) => {
    const act = actionFor(event);
    if (act) event.preventDefault();
    act?.();
  };
  box.oninput = () => {
    paint();
    offer(false);
  };
  box.onblur = close;
  box.onclick = close;
  // The box keeps the focus while an offer is clicked.
  list.onmousedown = (event) => event.preventDefault();

  function set(/** @type {string} */ text) {
    box.value = text;
    paint();
  }
  return { element, box, set };
}
