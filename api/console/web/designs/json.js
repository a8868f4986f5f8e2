// The document as text.

import { fill, h } from "../core/dom.js";
import { messageOf } from "../core/words.js";
import { errorLine } from "../parts/controls.js";
import { stack } from "../parts/layout.js";

/** @param {import("./document.js").Editing} editing */
export function jsonView(editing) {
  const [text, error] = [h("textarea", { rows: 24, spellcheck: false, ariaLabel: "The design's JSON" }), errorLine()];
  text.oninput = () => {
    fill(error);
    try {
      const design = JSON.parse(text.value);
      editing.edit("json", () => (editing.design = design), "json");
    } catch (failure) {
      fill(error, `This is not JSON yet: ${messageOf(failure)}`);
    }
  };
  editing.watch((source, isEdit) => {
    if (source === "json" || !isEdit) return;
    text.value = JSON.stringify(editing.design, null, 2);
    fill(error);
  });
  /** Or else an older document would be saved than the one that the person sees. */
  function mustParse() {
    if (error.textContent) throw new Error(`Mend the JSON first. ${error.textContent}`);
  }
  return { element: stack(error, h("div", "code", text)), mustParse };
}
