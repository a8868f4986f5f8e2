// A store's wall of labels.

import { found, gql, query } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { coalesced } from "../core/live.js";
import { revisit, to } from "../core/place.js";
import { may, storeOf } from "../core/session.js";
import { counted } from "../core/words.js";
import { badge, empty, heading, link } from "../parts/layout.js";
import { filters } from "./filters.js";
import { Grid } from "./grid.js";
import { Roster } from "./roster.js";
import { byShelf, readShelves } from "./shelves.js";
import { tile } from "./tile.js";

const OUTLINE = gql`query($store: ID!) { designs { id } store(id: $store) { counts { total problems { code } } } }`;

/** @type {(esl: Api.Esl) => string} */
const placeOf = ({ asset, position }) => `${position} ${asset?.assetId}`;

/** @type {import("../core/place.js").Page} */
export async function wallPage(visit) {
  const {
    ids: [id],
    signal,
  } = visit;
  const store = storeOf(id);
  const [outline, shelves] = await Promise.all([query(OUTLINE, { store: id }), readShelves(id)]);
  const { counts } = found(outline.store, `store “${id}”`);
  const roster = Roster.of(id);
  const [tally, nothing] = [h("span", { role: "status" }), h("div")];
  const actions = () => [
    may("editItems") && link(to("stores", id, "import"), "Import prices", "button"),
    may("link") && link(to("stores", id, "scan"), "Scan", "button primary"),
  ];
  // An ESL that has just left keeps its tile until the wall is next arranged.
  const grid = new Grid((barcode, kept) => {
    const esl = roster.esls.get(barcode);
    return esl ? tile(id, esl, kept) : (kept ?? h("div"));
  }, signal);

  const arrange = coalesced(async () => {
    const all = [...roster.esls.values()];
    const passing = all.filter(filter.test());
    filter.offerTypes(new Set(all.map((esl) => esl.type.id)));
    grid.show(
      filter.isGrouped() ? byShelf(passing, shelves) : [{ title: "", keys: passing.map((esl) => esl.barcode) }],
    );
    const total = counted(roster.isWhole ? all.length : counts.total, "ESL");
    fill(tally, passing.length < all.length && [passing.length, " of "], total, !roster.isWhole && ", loading…");
    fill(
      nothing,
      passing.length === 0 &&
        roster.isWhole &&
        !filter.isAsking() &&
        (all.length > 0
          ? empty("No ESL matches", "Try fewer words or filters.", link(to("stores", id), "Show all", "button"))
          : empty("No ESLs yet", "Import the store's prices, and then scan each ESL and its product.", actions())),
    );
    if (roster.scroll.address === location.hash) scrollTo(0, roster.scroll.top);
    roster.scroll.address = "";
  }, 30);
  const filter = filters(
    visit,
    {
      problems: counts.problems.map(({ code }) => code),
      designs: outline.designs.map((design) => design.id),
      hasShelves: shelves.size > 0,
    },
    arrange,
  );

  roster.follow(
    signal,
    (before, after) => {
      const passes = filter.test();
      if (before && after && passes(before) === passes(after) && placeOf(before) === placeOf(after)) grid.repaint();
      else arrange();
    },
    revisit,
  );
  grid.element.onclick = () => (roster.scroll = { address: location.hash, top: scrollY });
  const detail = [tally, " ", store.gateway === "SIMULATOR" && badge("Simulated")];
  return [heading(store.name, detail, actions()), filter.element, nothing, grid.element];
}
