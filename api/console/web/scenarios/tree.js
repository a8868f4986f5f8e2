// The tree of scenarios as nested forms, which edit their `ScenarioInput`s in place.

import { fill, h } from "../core/dom.js";
import { counted } from "../core/words.js";
import { button, errorLine, field, input, select, signButton } from "../parts/controls.js";
import { row } from "../parts/layout.js";

/** @typedef {Api.ScenarioInput} Rule */
/** @typedef {{error: HTMLElement, boxes: Record<string, HTMLElement>}} RuleView */

/** @type {(rules: Rule[]) => Rule[]} */
const everyRule = (rules) => rules.flatMap((rule) => [rule, ...everyRule(rule.children ?? [])]);

/** Shown as they are tried. @type {(rules: Rule[]) => Rule[]} */
const inOrder = (rules) => rules.sort((a, b) => (b.priority ?? 0) - (a.priority ?? 0));

export class Tree {
  element = h("div", "stack");
  /** @type {Map<Rule, RuleView>} */
  #views = new Map();

  /** @param {Rule[]} roots @param {string[]} designs @param {() => void} onEdit */
  constructor(roots, designs, onEdit) {
    this.roots = roots;
    this.designs = designs;
    this.onEdit = onEdit;
    this.#draw();
  }

  /** Puts each mistake at its rule, and gives back those that name none. @param {Api.UserError[]} errors */
  showErrors(errors) {
    for (const { error, boxes } of this.#views.values()) {
      fill(error);
      for (const box of Object.values(boxes)) box.ariaInvalid = null;
    }
    return errors.filter(({ path, message }) => {
      let [rule, rest] = [
        /** @type {Rule} */ ({ id: "", children: this.roots }),
        path.slice(path.indexOf("scenarios")),
      ];
      while (["scenarios", "children"].includes(rest[0]) && rule.children?.[Number(rest[1])]) {
        [rule, rest] = [rule.children[Number(rest[1])], rest.slice(2)];
      }
      const view = this.#views.get(rule);
      view?.error.append(h("p", "", message));
      view?.boxes[rest[0]]?.setAttribute("aria-invalid", "true");
      return !view;
    });
  }

  /** @param {Rule[]} siblings */
  add(siblings = this.roots) {
    const taken = new Set(everyRule(this.roots).map(({ id }) => id));
    let number = 1;
    while (taken.has(`scenario-${number}`)) number += 1;
    const rule = { id: `scenario-${number}`, priority: siblings.at(0)?.priority ?? 0 };
    this.#reshape(rule, () => siblings.unshift(rule));
  }

  /** @param {Rule | undefined} focused @param {() => void} change */
  #reshape(focused, change) {
    change();
    this.#draw();
    if (focused) this.#views.get(focused)?.boxes.id.focus();
    this.onEdit();
  }

  #draw() {
    this.#views.clear();
    fill(this.element, this.#list(this.roots));
  }

  /** @param {Rule[]} siblings @param {{rule: Rule, siblings: Rule[]}} [parent] @returns {HTMLElement} */
  #list(siblings, parent) {
    return h(
      "ol",
      "tree",
      inOrder(siblings).map((rule) =>
        h(
          "li",
          "",
          this.#rule(rule, siblings, parent),
          Boolean(rule.children?.length) && this.#list(rule.children ?? [], { rule, siblings }),
        ),
      ),
    );
  }

  /** @param {Rule} rule @param {Rule[]} siblings @param {{rule: Rule, siblings: Rule[]}} [parent] */
  #rule(rule, siblings, parent) {
    /** @type {(key: "id" | "condition" | "validFrom" | "validUntil", placeholder?: string) => HTMLElement} */
    const box = (key, placeholder = "") => {
      const element = input({ value: rule[key] ?? "", placeholder });
      element.oninput = () => {
        Object.assign(rule, { [key]: element.value.trim() || (key === "id" ? "" : null) });
        this.onEdit();
      };
      return element;
    };
    const priority = input({ type: "number", value: String(rule.priority ?? 0) });
    priority.onchange = () => this.#reshape(rule, () => (rule.priority = Math.round(Number(priority.value))));
    const boxes = {
      id: box("id"),
      condition: box("condition", "Always"),
      validFrom: box("validFrom", "2027-03-01T08:00:00"),
      validUntil: box("validUntil", "2027-03-08T00:00:00"),
    };
    const error = errorLine();
    this.#views.set(rule, { error, boxes });
    const timing = h(
      "details",
      { open: Boolean(rule.validFrom || rule.validUntil) },
      h("summary", "", "Validity and priority"),
      h(
        "div",
        "fields",
        field("From", boxes.validFrom, "On each store's own clock"),
        field("Until", boxes.validUntil),
        field("Priority", priority, "The highest sibling is tried first"),
      ),
    );
    return h(
      "div",
      { className: "card rule", role: "group", ariaLabel: rule.id },
      h("div", "top", field("Scenario", boxes.id), h("div", "code", field("Condition", boxes.condition))),
      error,
      this.#designs(rule),
      h("div", "bottom", timing, this.#tools(rule, siblings, parent)),
    );
  }

  /** @param {Rule} rule */
  #designs(rule) {
    const [chips, summary] = [row(), h("summary")];
    const picker = select([["", "Add a design…"]], null, "Add a design");
    // Filled when it is used, as there may be hundreds of designs for each of hundreds of rules.
    picker.onfocus = picker.onpointerdown = () => {
      if (picker.length === 1) picker.append(...this.designs.map((id) => new Option(id)));
    };
    function show() {
      const ids = rule.designIds ?? [];
      fill(summary, counted(ids.length, "design"), ids.length > 1 && ": the first that suits the ESL is shown");
      fill(
        chips,
        ids.map((id) =>
          h(
            "span",
            "chip",
            id,
            signButton("✕", `Remove ${id}`, () => set(ids.filter((other) => other !== id))),
          ),
        ),
        picker,
      );
    }
    const set = (/** @type {string[]} */ ids) => {
      rule.designIds = [...new Set(ids)];
      picker.value = "";
      show();
      picker.focus();
      this.onEdit();
    };
    picker.onchange = () => set([...(rule.designIds ?? []), picker.value]);
    show();
    return h("details", { open: (rule.designIds?.length ?? 0) <= 4 }, summary, chips);
  }

  /** @param {Rule} rule @param {Rule[]} siblings @param {{rule: Rule, siblings: Rule[]}} [parent] */
  #tools(rule, siblings, parent) {
    const index = siblings.indexOf(rule);
    // It takes its new neighbour's priority, so that its place decides.
    /** @type {(list: Rule[], at: number, beside?: Rule) => void} */
    const move = (list, at, beside) =>
      this.#reshape(rule, () => {
        siblings.splice(index, 1);
        list.splice(at, 0, Object.assign(rule, { priority: beside?.priority ?? 0 }));
      });
    const [before, after] = [siblings[index - 1], siblings[index + 1]];
    return row(
      before && signButton("↑", "Try it earlier", () => move(siblings, index - 1, before)),
      after && signButton("↓", "Try it later", () => move(siblings, index + 1, after)),
      before &&
        signButton("→", "Put it under the one before", () =>
          move((before.children ??= []), before.children.length, before.children.at(-1)),
        ),
      parent &&
        signButton("←", "Take it out of its parent", () =>
          move(parent.siblings, parent.siblings.indexOf(parent.rule) + 1, parent.rule),
        ),
      button("Add under it", () => this.add((rule.children ??= []))),
      button("Remove", () => this.#reshape(parent?.rule ?? after ?? before, () => siblings.splice(index, 1)), "danger"),
    );
  }
}
