"""Chain-wide changes in 100 simulated stores, each from its first request to its last stored receipt."""

import statistics
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial

import goods
from api import Socket, mutation, request
from chain import Chain, barcode
from figures import Figure, expect, latency, rate
from server import Options, serving

STORES = 100
SINGLE_PRICES = 30
EVENTS = """subscription($store: ID, $after: String) {
  eslUpdated(storeId: $store, after: $after) { barcode esl { state image { hash } } } }"""


def resend(chain: Chain) -> float:
    bodies, start = chain.prices(), time.perf_counter()
    expect("changed items", sum(answer["changed"] for answer in chain.api.send_all(bodies)), 0)
    chain.await_receipts()
    return time.perf_counter() - start


def new_pack(chain: Chain, design_id: str) -> float:
    return chain.deliver(partial(chain.publish_pack, [{"id": "all", "designIds": [design_id]}]))


def link_job(chain: Chain, design_id: str) -> float:
    return chain.deliver(partial(chain.force_design, design_id, chain.items))


def single_prices(chain: Chain) -> Iterator[float]:
    """The seconds from each request to the event which says that the ESL has acknowledged a new image."""
    store, number = chain.stores[-1], chain.items - 1
    shown = chain.last_esl()["image"]["hash"]
    with closing(Socket(chain.api)) as socket:
        socket.start(request(EVENTS, store=store, after=chain.event_cursor(store)))
        for step in range(1, SINGLE_PRICES + 1):
            row = {"itemId": str(number), "price": goods.price(number, chain.round_number + step)}
            body = mutation(f'itemsSet(storeId: "{store}", items: $x)', "[ItemInput!]!", [row])
            time.sleep(0.05)
            start = time.perf_counter()
            chain.api.send(body)
            while (event := socket.next_answer())["esl"]["state"] != "OK" or event["esl"]["image"]["hash"] == shown:
                pass
            yield time.perf_counter() - start
            expect("the event's ESL", event["barcode"], barcode(store, number))
            shown = event["esl"]["image"]["hash"]


def measure(options: Options) -> Iterator[Figure]:
    esls, rounds = options.esls, range(options.rounds)
    with serving(options) as server:
        chain = Chain(server.new_tenant(), STORES, esls)
        yield rate("new items and links", esls, "ESLs", [chain.fit_out()])
        before = server.processor_seconds()
        yield rate("**new prices, from request to stored receipt**", esls, "prices", (chain.reprice() for _ in rounds))
        used = server.processor_seconds() - before
        yield Figure("the server's CPU for a price", used / options.rounds / esls * 1e6, "µs")
        yield server.peak_memory("after the prices")
        yield rate("the same prices again", esls, "prices", (resend(chain) for _ in rounds))

        # Each change goes to the design that the ESLs do not have.
        chain.publish_other_design("dark", "black")
        designs = [("dark", "regular")[turn % 2] for turn in range(2 * options.rounds)]
        packs, jobs = designs[: options.rounds], designs[options.rounds :]
        yield rate("a new pack", esls, "ESLs", (new_pack(chain, design) for design in packs))
        job = f"a LINK job of {STORES} stores × {chain.items:,} items"
        in_turns = [(chain.reprice(), link_job(chain, design)) for design in jobs]
        yield rate(job, esls, "ESLs", (seconds for _, seconds in in_turns))
        ratios = sorted(prices / seconds for prices, seconds in in_turns)
        spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
        yield Figure("the same, against the new prices just before it", statistics.median(ratios), "×", spread)
        yield latency("one price, to the event of its receipt", list(single_prices(chain)))
        yield server.peak_memory("after all of these")
