"""How long each list, filter, search and count takes, and what an idle server costs.

The chain grows with --esls by stores of 5,000. A filter that finds nothing has the most to pass over.
"""

import time
from collections.abc import Iterator
from functools import partial

from api import Json, request
from chain import ESL_TYPE, Chain, barcode
from figures import Figure, latency, timed
from server import Options, serving

ESLS_IN_A_STORE, STORE = 5000, "s5"
REPEATS, IDLE_SECONDS = 9, 5
ESLS_ON_SHELF, DEPARTMENTS = 50, 20
COUNTS = "counts { total ok updating waiting failed withProblems problems { code esls } }"
ESL_PAGE = """esls(first: 1000) { nodes {
  barcode state type { id } image { url } problems { code } link { status items { item { itemId name price } } } } }"""
SHOWINGS = "{ nodes { barcode shownAt items { itemId price } } }"

OF_CHAIN = {
    "counts": COUNTS,
    "backlog": "backlog { rendered delivered }",
    "stores, with their counts": f"stores {{ nodes {{ id {COUNTS} backlog {{ delivered }} }} }}",
    "an item's links": 'itemLinks(itemId: "7") { nodes { esl { barcode } } }',
    "time to glass": "timeToGlass { minute receipts meanSeconds }",
    "jobs": "jobs { nodes { id state } }",
}
ESL_FILTERS = {
    "all": "",
    "OK": "state: OK",
    "failed (none)": "state: FAILED",
    "with problems (none)": "filter: { hasProblems: true }",
    "with one problem (none)": 'filter: { problem: "DOES_NOT_FIT" }',
    "of a type": f'filter: {{ eslTypeId: "{ESL_TYPE}" }}',
    "of a type (none)": 'filter: { eslTypeId: "pricer-1328" }',
    "of a design": 'filter: { designId: "regular" }',
    "of a design (none)": 'filter: { designId: "unused" }',
    "on a shelf": 'filter: { assetId: "shelf-1" }',
    "of a department": 'filter: { department: "d3" }',
    "unlinked (none)": "filter: { linked: false }",
    "by part of a barcode": f'filter: {{ search: "{barcode(STORE, 7)[-8:]}" }}',
    "by a common word": 'filter: { search: "sta" }',
    "by a word (none)": 'filter: { search: "xylophone" }',
}
ITEM_FILTERS = {
    "all": "",
    "unlinked (none)": "linked: false",
    "by a common word": 'search: "sta"',
    "by a word (none)": 'search: "xylophone"',
}


def of_store(gtin: str) -> Iterator[tuple[str, str]]:
    esl = barcode(STORE, 7)
    yield "counts", COUNTS
    yield "backlog", "backlog { rendered delivered }"
    yield "stale prices", "stalePrices { count nodes { since } }"
    yield "one ESL, and why", f'esl(barcode: "{esl}") {{ state image {{ png }} why {{ summary }} }}'
    yield "one item, and its prices", 'item(itemId: "7") { name priceHistory { nodes { since price } } }'
    yield "items by code", f'itemsByCode(code: "{gtin}") {{ name }}'
    yield "**1,000 ESLs with links and items**", ESL_PAGE
    for noun, fields, filters in [("ESLs", "barcode state", ESL_FILTERS), ("items", "name price", ITEM_FILTERS)]:
        for name, arguments in filters.items():
            call = f"{noun.lower()}(first: 100 {arguments})"
            yield f"{noun}, {name}: a page", f"{call} {{ nodes {{ {fields} }} }}"
            yield f"{noun}, {name}: the count", f"{call} {{ totalCount }}"
    yield "assets", "assets { nodes { assetId kind } }"
    for name, arguments in [("all", ""), ("of an ESL", f'barcode: "{esl}"'), ("by a rule (none)", "byRule: true")]:
        yield f"link changes, {name}", f"linkChanges(first: 100 {arguments}) {{ nodes {{ barcode at reason }} }}"
    moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    histories = {"all": "", "of an ESL": f'barcode: "{esl}"', "of an item": 'itemId: "7"', "now": f'at: "{moment}"'}
    for name, arguments in histories.items():
        yield f"display history, {name}", f"displayHistory(filter: {{ {arguments} }}) {SHOWINGS}"


def place_on_shelves(chain: Chain) -> None:
    def placed(store: str, number: int) -> Json:
        shelf, department = f"shelf-{number // ESLS_ON_SHELF}", f"d{number % DEPARTMENTS}"
        return {"barcode": barcode(store, number), "assetId": shelf, "department": department}

    shelves = [{"assetId": f"shelf-{number}", "kind": "shelf"} for number in range(chain.items // ESLS_ON_SHELF)]
    for store in chain.stores:
        chain.api.change(f'assetsSet(storeId: "{store}", assets: $x)', "[AssetInput!]!", shelves)
    chain.api.send_all(chain.batches("links", "LinkInput", placed))


def time_query(chain: Chain, name: str, selection: str) -> Figure:
    """The first answer is checked and not timed. The others are not parsed."""
    body = request(f"{{ {selection} }}")
    chain.api.send(body)
    return latency(name, [timed(partial(chain.api.post, body)) for _ in range(REPEATS)])


def measure(options: Options) -> Iterator[Figure]:
    with serving(options) as server:
        stores = max(10, options.esls // ESLS_IN_A_STORE)
        chain = Chain(server.new_tenant(), stores, stores * min(ESLS_IN_A_STORE, options.esls // 10))
        chain.publish_other_design("unused", "black")
        chain.fit_out()
        place_on_shelves(chain)
        chain.reprice()

        # The work that follows a campaign is not idleness.
        time.sleep(2)
        before = server.processor_seconds()
        time.sleep(IDLE_SECONDS)
        used = server.processor_seconds() - before
        yield Figure(f"the CPU of an idle server in {IDLE_SECONDS} s", used * 1e3, "ms", "in steps of 10 ms")

        for name, selection in OF_CHAIN.items():
            yield time_query(chain, f"chain: {name}", selection)
        gtin = chain.api.ask(f'{{ store(id: "{STORE}") {{ item(itemId: "7") {{ gtin }} }} }}')["item"]["gtin"]
        for name, selection in of_store(gtin):
            yield time_query(chain, f"store: {name}", f'store(id: "{STORE}") {{ {selection} }}')
        yield server.peak_memory(f"with {stores} stores of {chain.items:,}")
