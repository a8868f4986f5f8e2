// A grid of any length, of which only the rows near the window are in the document.

import { h, styled } from "../core/dom.js";
import { counted } from "../core/words.js";

/** @typedef {{title: string, keys: string[]}} Section */
/** @typedef {{top: number, section: Section, from: number | null}} Row `from` is null for a title. */

const GAP = 12;
const TITLE_HEIGHT = 44;
const CAPTION_HEIGHT = 50;
const MARGIN = 400;

export class Grid {
  element = h("div", "wall");
  /** @type {Section[]} */
  #sections = [];
  /** @type {Row[]} */
  #rows = [];
  /** @type {Map<string | Section, HTMLElement>} */
  #shown = new Map();
  #cell = { columns: 1, width: 0, height: 0 };
  #laidOutFor = 0;
  #isPaintDue = false;

  /** @param {(key: string, tile?: HTMLElement) => HTMLElement} tile @param {AbortSignal} signal */
  constructor(tile, signal) {
    this.tile = tile;
    const observer = new ResizeObserver(() => this.repaint());
    observer.observe(document.documentElement);
    signal.addEventListener("abort", () => observer.disconnect());
    addEventListener("scroll", () => this.repaint(), { signal, passive: true });
    this.element.onkeydown = (event) => this.#step(event);
  }

  /** @param {Section[]} sections */
  show(sections) {
    this.#sections = sections;
    this.#layOut();
    this.repaint();
  }

  repaint() {
    if (this.#isPaintDue) return;
    this.#isPaintDue = true;
    requestAnimationFrame(() => {
      this.#isPaintDue = false;
      if (this.#laidOutFor !== this.element.clientWidth) this.#layOut();
      this.#paint();
    });
  }

  #layOut() {
    const across = (this.#laidOutFor = this.element.clientWidth);
    const columns = Math.max(2, Math.floor((across + GAP) / (200 + GAP)));
    const width = Math.floor((across + GAP) / columns - GAP);
    this.#cell = { columns, width, height: Math.round(width * 0.6) + CAPTION_HEIGHT };
    this.#rows = [];
    let top = 0;
    for (const section of this.#sections) {
      if (section.title) {
        this.#rows.push({ top, section, from: null });
        top += TITLE_HEIGHT;
      }
      for (let from = 0; from < section.keys.length; from += columns) {
        this.#rows.push({ top, section, from });
        top += this.#cell.height + GAP;
      }
    }
    this.element.style.height = `${top}px`;
  }

  #paint() {
    const { columns, width, height } = this.#cell;
    const start = -this.element.getBoundingClientRect().top - MARGIN - height;
    const end = start + innerHeight + 2 * MARGIN + height;
    /** @type {Map<string | Section, HTMLElement>} */
    const wanted = new Map();
    for (const { top, section, from } of this.#rows) {
      if (top < start) continue;
      if (top > end) break;
      if (from === null) {
        const title =
          this.#shown.get(section) ?? h("h2", "", section.title, h("small", "", counted(section.keys.length, "ESL")));
        wanted.set(section, styled(title, { top: `${top}px` }));
        continue;
      }
      section.keys.slice(from, from + columns).forEach((key, column) => {
        const box = {
          top: `${top}px`,
          left: `${column * (width + GAP)}px`,
          width: `${width}px`,
          height: `${height}px`,
        };
        wanted.set(key, styled(this.tile(key, this.#shown.get(key)), box));
      });
    }
    for (const [key, element] of this.#shown) if (!wanted.has(key)) element.remove();
    // In reading order for Tab, and without moving those that stay, which would drop the focus.
    let next = this.element.firstElementChild;
    for (const element of wanted.values()) {
      if (element === next) next = element.nextElementSibling;
      else this.element.insertBefore(element, next);
    }
    this.#shown = wanted;
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    const { columns } = this.#cell;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (!step || event.altKey) return;
    event.preventDefault();
    const tiles = [...this.element.querySelectorAll("a")];
    tiles[tiles.findIndex((tile) => tile === event.target) + step]?.focus();
  }
}
