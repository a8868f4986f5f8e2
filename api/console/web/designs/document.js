// A design's document while it is edited: its elements by their paths, the selection, and undo.

/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {Box & {type: string, elements?: Part[], [key: string]: any}} Part */
/** @typedef {{width: number, height: number, rotation?: number, pages: {elements: Part[]}[]}} Design */
/**
 * An element in its place. `room` is the page, group or cell that it must stay in.
 * @typedef {{part: Part, path: string, depth: number, siblings: Part[], room: Box}} Placed
 */

/** @type {(part: any) => boolean} */
const isPart = (part) =>
  typeof part?.type === "string" &&
  [part.x, part.y, part.width, part.height].every(Number.isInteger) &&
  (part.elements === undefined || (Array.isArray(part.elements) && part.elements.every(isPart)));

/** Whether it can be laid out: a draft may hold anything. @param {any} value @returns {value is Design} */
export const isDesign = (value) =>
  value?.width > 0 &&
  value.height > 0 &&
  Array.isArray(value.pages) &&
  value.pages.length > 0 &&
  value.pages.every((/** @type {any} */ page) => Array.isArray(page?.elements) && page.elements.every(isPart));

/** @type {(siblings: Part[], path: string, room: Box, depth: number) => Placed[]} */
const place = (siblings, path, room, depth) =>
  siblings.flatMap((part, index) => {
    const { columns = 1, rows = 1, gap = 0 } = part;
    const inner = {
      x: room.x + part.x,
      y: room.y + part.y,
      width: Math.floor((part.width - gap * (columns - 1)) / columns),
      height: Math.floor((part.height - gap * (rows - 1)) / rows),
    };
    const own = `${path}.elements.${index}`;
    return [{ part, path: own, depth, siblings, room }, ...place(part.elements ?? [], own, inner, depth + 1)];
  });

/** @typedef {"stage" | "properties" | "json" | "outline"} Source */

export class Editing {
  page = 0;
  selection = "";
  /** @type {string[]} */
  #past = [];
  /** @type {string[]} */
  #future = [];
  #last = { gesture: "", at: 0 };
  /** @type {((source: Source, isEdit: boolean) => void)[]} */
  #listeners = [];

  /** @param {any} design */
  constructor(design) {
    this.design = design;
  }

  /** @returns {Placed[]} */
  get placed() {
    if (!isDesign(this.design)) return [];
    const { width, height, pages } = this.design;
    return place(pages[this.page].elements, `pages.${this.page}`, { x: 0, y: 0, width, height }, 0);
  }

  get selected() {
    return this.placed.find(({ path }) => path === this.selection);
  }

  /** @param {(source: Source, isEdit: boolean) => void} listener */
  watch(listener) {
    this.#listeners.push(listener);
    listener("outline", true);
  }

  /** @param {string} path Of an element or a page. */
  select(path) {
    const page = Number(path.split(".")[1] ?? this.page);
    const isTurned = page !== this.page;
    [this.page, this.selection] = [page, path];
    this.#tell("outline", isTurned);
  }

  /** @param {Source} source @param {() => void} change @param {string} [gesture] Repeats are undone as one. */
  edit(source, change, gesture = "") {
    const before = JSON.stringify(this.design);
    change();
    if (JSON.stringify(this.design) === before) return;
    if (!gesture || gesture !== this.#last.gesture || Date.now() - this.#last.at > 1000) this.#past.push(before);
    [this.#last, this.#future] = [{ gesture, at: Date.now() }, []];
    this.#tell(source, true);
  }

  undo() {
    this.#travel(this.#past, this.#future);
  }

  redo() {
    this.#travel(this.#future, this.#past);
  }

  /** @param {string[]} from @param {string[]} onto */
  #travel(from, onto) {
    const text = from.pop();
    if (!text) return;
    onto.push(JSON.stringify(this.design));
    this.design = JSON.parse(text);
    this.#last.gesture = "";
    this.#tell("outline", true);
  }

  /** @param {Source} source @param {boolean} isEdit */
  #tell(source, isEdit) {
    if (!this.design?.pages?.[this.page]) this.page = 0;
    for (const listener of this.#listeners) listener(source, isEdit);
  }
}

/** @type {(part: Part) => string} */
export const describe = (part) =>
  [part.value ?? part.picture ?? part.when, part.note && `(${part.note})`].filter(Boolean).join(" ");

/** @type {(design: Design, type: Api.EslType) => boolean} */
export const suits = ({ width, height, rotation = 0 }, type) =>
  rotation % 180 === 0
    ? type.width === width && type.height === height
    : type.width === height && type.height === width;
