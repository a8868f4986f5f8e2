// The rendered preview, with a box over each element to move and resize it by pointer or by key.

import { fill, h, styled } from "../core/dom.js";
import { dataUrl } from "../parts/label.js";
import { describe, isDesign } from "./document.js";
import { removeSelected } from "./outline.js";

/** @import { Box, Editing } from "./document.js" */

const HANDLES = ["nw", "n", "ne", "e", "se", "s", "sw", "w"];
/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {(value: number, least: number, most: number) => number} */
const within = (value, least, most) => Math.max(least, Math.min(most, value));

/** Without a handle, it is moved whole. @type {(box: Box, handle: string, by: number[], room: Box) => Box} */
function dragged({ x, y, width, height }, handle, [dx, dy], room) {
  if (!handle) {
    return { x: within(x + dx, 0, room.width - width), y: within(y + dy, 0, room.height - height), width, height };
  }
  const left = handle.includes("w") ? within(x + dx, 0, x + width - 1) : x;
  const top = handle.includes("n") ? within(y + dy, 0, y + height - 1) : y;
  const right = handle.includes("e") ? within(x + width + dx, x + 1, room.width) : x + width;
  const bottom = handle.includes("s") ? within(y + height + dy, y + 1, room.height) : y + height;
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** @param {Editing} editing */
export function stage(editing) {
  const [image, boxes] = [h("img", { alt: "The preview", draggable: false, hidden: true }), h("div")];
  const sheet = h("div", { className: "sheet", tabIndex: 0, role: "application" }, image, boxes);
  sheet.ariaLabel = "The label. Arrows move the chosen element, and with Shift resize it.";

  editing.watch(() => {
    if (!isDesign(editing.design)) return fill(boxes);
    const { width, height } = editing.design;
    styled(sheet, { aspectRatio: `${width} / ${height}`, maxWidth: `${(26 * width) / height}rem` });
    const share = (/** @type {number} */ part, /** @type {number} */ whole) => `${(100 * part) / whole}%`;
    // The small lie over the large, so that each can be reached.
    const placed = editing.placed.toSorted((a, b) => b.part.width * b.part.height - a.part.width * a.part.height);
    fill(
      boxes,
      placed.map(({ part, path, room }) => {
        const isChosen = path === editing.selection;
        const box = h(
          "div",
          { className: isChosen ? "box chosen" : "box", title: `${part.type} ${describe(part)}` },
          isChosen && HANDLES.map((handle) => h("i", handle)),
        );
        box.dataset.path = path;
        return styled(box, {
          left: share(room.x + part.x, width),
          top: share(room.y + part.y, height),
          width: share(part.width, width),
          height: share(part.height, height),
        });
      }),
    );
  });

  sheet.onpointerdown = (down) => {
    const target = /** @type {HTMLElement} */ (down.target);
    const handle = target.matches("i") ? target.className : "";
    editing.select(target.closest(".box")?.getAttribute("data-path") ?? "");
    down.preventDefault();
    sheet.focus({ preventScroll: true });
    const { selected } = editing;
    if (!selected || down.button !== 0) return;
    const [start, scale] = [{ ...selected.part }, editing.design.width / sheet.clientWidth];
    sheet.setPointerCapture(down.pointerId);
    sheet.onpointermove = ({ clientX, clientY }) => {
      const by = [clientX - down.clientX, clientY - down.clientY].map((distance) => Math.round(distance * scale));
      const box = dragged(start, handle, by, selected.room);
      editing.edit("stage", () => Object.assign(selected.part, box), `drag ${down.timeStamp}`);
    };
  };
  sheet.onpointerup = sheet.onpointercancel = () => (sheet.onpointermove = null);
  sheet.onkeydown = (event) => {
    const { selected } = editing;
    if (selected && event.key === "Delete") removeSelected(editing);
    if (!selected || !ARROWS[event.key]) return;
    event.preventDefault();
    const box = dragged(selected.part, event.shiftKey ? "se" : "", ARROWS[event.key], selected.room);
    editing.edit("stage", () => Object.assign(selected.part, box), `keys ${selected.path}`);
  };

  /** A refused design keeps its last picture, dimmed. @param {Api.Preview} preview */
  function show({ png, userErrors }) {
    const isRefused = userErrors.length > 0;
    sheet.classList.toggle("refused", isRefused);
    if (png) image.src = dataUrl(png);
    if (!isRefused) image.hidden = !png;
  }
  return { element: h("div", "glass", sheet), sheet, show };
}
