// The side bar, which is a menu on a phone.

import { h, svg } from "./core/dom.js";
import { signOut } from "./core/key.js";
import { go, to } from "./core/place.js";
import { may, stores, viewer } from "./core/session.js";
import { spoken } from "./core/words.js";
import { button, select } from "./parts/controls.js";

const ICONS = {
  Overview: "M4 20V11M10 20V4M16 20v-6M21 20H3",
  Labels: "M3 5h8v6H3zM14 5h7v6h-7zM3 14h8v6H3zM14 14h7v6h-7z",
  Scan: "M3 8V4h4M17 4h4v4M21 16v4h-4M7 20H3v-4M8 8v8M12 8v8M16 8v8",
  Import: "M12 15V4M7 9l5-5 5 5M4 15v5h16v-5",
  Designs: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  Scenarios: "M5 4v13h7M5 9h7M12 6h8v5h-8zM12 15h8v5h-8z",
  "Fonts and pictures": "M3 5h18v14H3zM3 16l5-5 5 5 3-3 5 5M16 9h.1",
  Campaigns: "M4 10v5h4l10 4V5L8 10zM8 15v5M21 10v4",
  Stores: "M3 10l2-6h14l2 6zM5 10v10h14V10M10 20v-6h4v6",
  Gateways: "M12 12v9M8 15a5 5 0 0 1 0-7M16 8a5 5 0 0 1 0 7M5 18a9 9 0 0 1 0-13M19 5a9 9 0 0 1 0 13",
  Keys: "M8 12a4 4 0 1 0 0 8a4 4 0 0 0 0-8M11 13l9-9M16 8l3 3",
  "API explorer": "M8 7l-5 5 5 5M16 7l5 5-5 5M14 4l-4 16",
};
const LAST_STORE = "shelfgraph.store";

export const currentStore = () => stores.find(({ id }) => id === localStorage.getItem(LAST_STORE)) ?? stores.at(0);

export const brand = () =>
  h("a", { className: "brand", href: to() }, h("img", { src: "console/icon.svg", alt: "" }), "Shelfgraph");

/** @param {string[]} parts */
export function navigation(parts) {
  const isInStore = parts[0] === "stores" && parts.length > 1;
  if (isInStore) localStorage.setItem(LAST_STORE, parts[1]);
  const within = isInStore && parts.length === 3 ? [parts[2]] : [];
  const current = isInStore ? to("stores", parts[1], ...within) : to(...parts.slice(0, 1));
  const entry = (/** @type {keyof typeof ICONS} */ name, /** @type {string[]} */ ...place) =>
    h(
      "a",
      { href: to(...place), ariaCurrent: to(...place) === current ? "page" : null },
      svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] })),
      name,
    );

  const store = currentStore();
  const switcher = select(
    stores.map(({ id, name }) => [id, name]),
    store?.id,
    "Store",
  );
  switcher.onchange = () => go(to("stores", switcher.value, ...within));
  const menu = button("Menu", () => (menu.ariaExpanded = String(menu.ariaExpanded !== "true")), "menu");
  menu.ariaExpanded = "false";
  return [
    brand(),
    menu,
    h(
      "nav",
      { ariaLabel: "Pages" },
      entry("Overview"),
      store && [
        h("h2", "", "Store"),
        switcher,
        entry("Labels", "stores", store.id),
        may("link") && entry("Scan", "stores", store.id, "scan"),
        may("editItems") && entry("Import", "stores", store.id, "import"),
      ],
      h("h2", "", "Chain"),
      entry("Designs", "designs"),
      entry("Scenarios", "scenarios"),
      entry("Fonts and pictures", "library"),
      entry("Campaigns", "campaigns"),
      h("h2", "", "Setup"),
      entry("Stores", "stores"),
      entry("Gateways", "gateways"),
      may("administer") && entry("Keys", "keys"),
      entry("API explorer", "explorer"),
      h(
        "footer",
        "",
        h("div", "", h("strong", "", viewer.name), h("small", "", `${spoken(viewer.role)} · ${viewer.tenantId}`)),
        button("Sign out", signOut),
      ),
    ),
  ];
}
