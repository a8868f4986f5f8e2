// Which page each address names, and what a key needs for it.

import { gatewaysPage } from "./admin/gateways.js";
import { keysPage } from "./admin/keys.js";
import { storesPage } from "./admin/stores.js";
import { jobPage } from "./campaigns/job.js";
import { campaignsPage } from "./campaigns/list.js";
import { startPage } from "./campaigns/start.js";
import { chainPage } from "./chain/page.js";
import { found } from "./core/api.js";
import { editorPage } from "./designs/editor.js";
import { libraryPage } from "./designs/library.js";
import { designsPage } from "./designs/list.js";
import { eslPage } from "./esl/page.js";
import { explorerPage } from "./explorer/page.js";
import { importPage } from "./import/page.js";
import { scanPage } from "./scan/page.js";
import { scenariosPage } from "./scenarios/page.js";
import { wallPage } from "./wall/page.js";

/** @type {[string, import("./core/place.js").Page, import("./core/session.js").Action?][]} */
const ROUTES = [
  ["", chainPage],
  ["stores", storesPage],
  ["stores/*", wallPage],
  ["stores/*/esls/*", eslPage],
  ["stores/*/scan", scanPage, "link"],
  ["stores/*/import", importPage, "editItems"],
  ["designs", designsPage],
  ["designs/*", editorPage],
  ["library", libraryPage],
  ["scenarios", scenariosPage],
  ["campaigns", campaignsPage],
  ["campaigns/new", startPage, "link"],
  ["campaigns/*", jobPage],
  ["gateways", gatewaysPage],
  ["keys", keysPage, "administer"],
  ["explorer", explorerPage],
];

/** @param {string[]} parts */
export function route(parts) {
  const stepsOf = (/** @type {string} */ pattern) => pattern.split("/").filter(Boolean);
  const [pattern, show, needs] = found(
    ROUTES.find(([candidate]) => {
      const steps = stepsOf(candidate);
      return steps.length === parts.length && steps.every((step, index) => step === "*" || step === parts[index]);
    }),
    "page at this address",
  );
  return { show, needs, ids: parts.filter((_, index) => stepsOf(pattern)[index] === "*") };
}
