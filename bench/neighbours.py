"""One tenant's scans, while another keeps the cores busy."""

import io
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from PIL import Image

from chain import ESL_TYPE, Chain, Look, barcode
from figures import Figure, latency, timed
from server import Options, Server, serving
from variants import box, in_place_of_barcode

STORES = 10
PHOTOS = 100
PHOTO_SIDE = 2000
RULES = 10_000

Work = Callable[[], object]


def photos() -> Look:
    def photo(number: int) -> bytes:
        picture = Image.radial_gradient("L").resize((PHOTO_SIDE, PHOTO_SIDE)).convert("RGB")
        picture.paste((number, 0, 0), (0, 0, 64, 64))
        picture.save(file := io.BytesIO(), "JPEG")
        return file.getvalue()

    element = box("picture", 5, 44, 120, 82, value="'p' + item.name")
    return Look(in_place_of_barcode(element), uploads=[("pictureSet", f"p{n}", photo(n)) for n in range(PHOTOS)])


def first_draws(server: Server) -> Work:
    chain = Chain(server.new_tenant(), STORES, PHOTOS, photos())

    def work() -> None:
        for place, store in enumerate(chain.stores):
            numbers = range(place, PHOTOS, STORES)
            items = [{"itemId": str(number), "name": str(number), "price": "1.00"} for number in numbers]
            chain.api.change(f'itemsSet(storeId: "{store}", items: $x)', "[ItemInput!]!", items)
            link(chain, store, {number: number for number in numbers})
        chain.await_receipts()

    return work


def previews(server: Server) -> Work:
    chain = Chain(server.new_tenant(), 1, 1, photos())

    def preview(number: int) -> None:
        item = {"itemId": "0", "name": str(number), "price": "1.00"}
        subject = {"storeId": "s0", "eslTypeId": ESL_TYPE, "items": [item]}
        chain.api.ask("query($x: PreviewInput!) { preview(input: $x) { hash userErrors { message } } }", x=subject)

    def work() -> None:
        with ThreadPoolExecutor(PHOTOS) as pool:
            list(pool.map(preview, range(PHOTOS)))

    return work


def large_pack(server: Server) -> Work:
    chain = Chain(server.new_tenant(), STORES, 100)
    chain.fit_out()
    rules = [{"id": f"r{n}", "condition": f"item.name.contains('{n}')", "designIds": ["regular"]} for n in range(RULES)]

    def work() -> None:
        chain.publish_pack([*rules[1:], *Look().scenarios])
        chain.publish_other_design("other", "black")
        with ThreadPoolExecutor(STORES) as pool:
            list(pool.map(lambda store: link(chain, store, dict.fromkeys(range(100, 110), 0)), chain.stores))
        chain.await_receipts()

    return work


def link(chain: Chain, store: str, item_of_esl: dict[int, int]) -> None:
    rows = [
        {"barcode": barcode(store, esl), "eslTypeId": ESL_TYPE, "items": [{"itemId": str(item)}]}
        for esl, item in item_of_esl.items()
    ]
    chain.api.change(f'linksSet(storeId: "{store}", links: $x)', "[LinkInput!]!", rows)


def scans_during(quiet: Chain, work: Work) -> list[float]:
    """Each links a new ESL, and ends with its receipt."""
    seconds: list[float] = []

    def scan() -> None:
        link(quiet, "s0", {1 + len(seconds): 0})
        quiet.await_receipts()

    with ThreadPoolExecutor(1) as pool:
        busy = pool.submit(work)
        while not seconds or not busy.done():
            seconds.append(timed(scan))
            time.sleep(0.05)
        busy.result()
    return seconds


def measure(options: Options) -> Iterator[Figure]:
    loads = {
        f"first draw of {PHOTOS} photos": first_draws,
        f"{PHOTOS} previews of photos": previews,
        f"new pack of {RULES:,} rules": large_pack,
    }
    for name, prepare in loads.items():
        with serving(options) as server:
            quiet = Chain(server.new_tenant(), 1, 1)
            quiet.fit_out()
            yield latency(f"a scan beside another tenant's {name}", scans_during(quiet, prepare(server)))
