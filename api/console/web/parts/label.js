// A label's image, from its signed URL or from a preview.

import { h } from "../core/dom.js";

/** @type {(png: string) => string} */
export const dataUrl = (png) => `data:image/png;base64,${png}`;

/** Relative, so that it also holds under a proxy's prefix. @type {(image: Api.EslImage) => string} */
export const imageUrl = ({ url }) => `.${url}`;

/** @type {(src: string | null | undefined, alt: string) => HTMLElement} */
export const label = (src, alt) => h("div", "label", src ? h("img", { src, alt }) : h("span", "", "Blank"));

/** @type {(image: Api.EslImage | null, barcode: string) => HTMLElement} */
export const eslLabel = (image, barcode) => label(image && dataUrl(image.png), `The label on ${barcode}`);

/** @type {(preview: Api.Preview, alt: string) => HTMLElement} */
export const previewLabel = ({ png }, alt) => label(png && dataUrl(png), alt);
