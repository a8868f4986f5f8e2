// Builds elements. A string only ever becomes a text node.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {Array<Child>} Children */

/** @type {(children: Children) => (Node | string)[]} */
const nodes = (children) =>
  children.flatMap((child) => {
    if (Array.isArray(child)) return nodes(child);
    if (typeof child === "number") return child.toLocaleString("en");
    return child || [];
  });

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [properties] A string gives its classes.
 * @param {Children} children
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  element.append(...nodes(children));
  if (properties) Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  return element;
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: Children) => SVGElement} */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...nodes(children));
  return element;
}

/** @type {(element: Element, ...children: Children) => void} */
export const fill = (element, ...children) => element.replaceChildren(...nodes(children));

/** @type {<E extends HTMLElement>(element: E, style: Partial<CSSStyleDeclaration>) => E} */
export function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}
