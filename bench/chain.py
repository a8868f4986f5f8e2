"""A tenant whose stores have one ESL for each item, and the price change that most parts time on it."""

import hashlib
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import goods
from api import PATIENCE_SECONDS, Api, Json, mutation
from figures import expect

Sender = Callable[[list[bytes]], list[Any]]

ROWS = 1000
ESL_TYPE = "panel"
POLL_SECONDS = 0.01


@dataclass(frozen=True)
class Look:
    """What the ESLs show."""

    document: Json = field(default_factory=goods.design)
    word: goods.Words = goods.latin
    items_on_esl: int = 1
    system: str = "STUDIO"
    scenarios: list[Json] = field(default_factory=lambda: [{"id": "all", "designIds": ["regular"]}])
    # The mutation, the id and the content of each.
    uploads: list[tuple[str, str, bytes]] = field(default_factory=list)


def barcode(store: str, number: int) -> str:
    """Real ones come in no order."""
    return "E" + hashlib.sha256(f"{store} {number}".encode()).hexdigest()[:14].upper()


class Chain:
    def __init__(self, api: Api, stores: int, esls: int, look: Look | None = None, gateway: str = "SIMULATOR") -> None:
        self.api, self.look, self.esls, self.items, self.round_number = api, look or Look(), esls, esls // stores, 0
        self.stores = [f"s{number}" for number in range(stores)]
        settings = {"locale": "de-DE", "currency": "EUR", "timeZone": "UTC", "gateway": gateway}
        api.send_all([mutation("storeSet(input: $x)", "StoreInput!", settings | {"id": s}) for s in self.stores])
        pages = len(self.look.document["pages"])
        panel = {"id": ESL_TYPE, "width": 296, "height": 128, "colors": ["WHITE", "BLACK", "RED"], "pages": pages}
        api.change("eslTypeSet(input: $x)", "EslTypeInput!", panel)
        for upload in self.look.uploads:
            api.upload(*upload)
        if self.look.system == "ECC":
            model = {"id": "regular", "eslTypeIds": [ESL_TYPE], "document": self.look.document}
            api.change("eccModelSet(input: $x)", "EccModelInput!", model)
        else:
            self.publish_design("regular", self.look.document)
            self.publish_pack(self.look.scenarios)

    def publish_design(self, design_id: str, document: Json) -> None:
        design = {"id": design_id, "eslTypeIds": [ESL_TYPE], "document": document}
        self.api.change("designPublish(input: $x)", "DesignInput!", design)

    def publish_other_design(self, design_id: str, fill: str) -> None:
        """The price label with another ground, so that each image changes."""
        document = goods.design()
        (ground,) = (element for element in document["pages"][0]["elements"] if element["type"] == "rect")
        ground["fill"] = fill
        self.publish_design(design_id, document)

    def publish_pack(self, scenarios: list[Json]) -> None:
        self.api.change("communicationPackPublish(scenarios: $x)", "[ScenarioInput!]!", scenarios)

    def batches(self, argument: str, kind: str, row: Callable[[str, int], Json]) -> list[bytes]:
        def batch(store: str, first: int) -> bytes:
            rows = [row(store, number) for number in range(first, min(first + ROWS, self.items))]
            return mutation(f'{argument}Set(storeId: "{store}", {argument}: $x)', f"[{kind}!]!", rows, "changed")

        return [batch(store, first) for store in self.stores for first in range(0, self.items, ROWS)]

    def fit_out(self) -> float:
        """Creates the items and links them. Returns the seconds to the last receipt."""
        dice = random.Random(0)

        def item(_: str, number: int) -> Json:
            made_up: Json = goods.item(dice, self.look.word) | {"itemId": str(number), "price": goods.price(number, 0)}
            made_up["properties"]["category"] = f"c{number % 500}"
            return made_up

        def link(store: str, number: int) -> Json:
            shown = [{"itemId": str((number + more) % self.items)} for more in range(self.look.items_on_esl)]
            return {
                "barcode": barcode(store, number),
                "eslTypeId": ESL_TYPE,
                "items": shown,
                "system": self.look.system,
            }

        items, links = self.batches("items", "ItemInput", item), self.batches("links", "LinkInput", link)
        return self.deliver(lambda: self.api.send_all(items) + self.api.send_all(links))

    def prices(self) -> list[bytes]:
        def row(_: str, number: int) -> Json:
            return {"itemId": str(number), "price": goods.price(number, self.round_number)}

        return self.batches("items", "ItemInput", row)

    def reprice(self, sender: Sender | None = None) -> float:
        """Gives every item a new price. Returns the seconds from the first request to the last receipt."""
        self.round_number += 1
        bodies, send = self.prices(), sender or self.api.send_all
        return self.deliver(lambda: expect("new prices", sum(each["changed"] for each in send(bodies)), self.esls))

    def deliver(self, change: Callable[[], object]) -> float:
        """Times a change to every ESL. Once the clock has stopped, it checks that they have followed."""
        before = self.last_esl()
        start = time.perf_counter()
        change()
        self.await_receipts()
        seconds = time.perf_counter() - start
        after = self.last_esl()
        expect("a new image", after != before, True)
        expect("the image's source", after["image"]["source"], self.look.system)
        counts = self.api.ask("{ counts { ok problems { code esls } } }")
        expect("the ESLs", counts, {"ok": self.esls, "problems": []})
        return seconds

    def last_esl(self) -> Any:
        query = (
            "query($store: ID!, $esl: String!) { store(id: $store) { esl(barcode: $esl) { image { hash source } } } }"
        )
        return self.api.ask(query, store=self.stores[-1], esl=barcode(self.stores[-1], self.items - 1))["esl"]

    def await_receipts(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.api.ask("{ backlog { delivered } }")["delivered"]:
            if time.monotonic() > deadline:
                raise SystemExit(f"there is still a backlog after {PATIENCE_SECONDS} seconds")
            time.sleep(POLL_SECONDS)

    def event_cursor(self, store: str) -> str:
        return str(
            self.api.ask(f'{{ store(id: "{store}") {{ esls(first: 1) {{ eventCursor }} }} }}')["esls"]["eventCursor"]
        )

    def force_design(self, design_id: str, items: int, meanwhile: Callable[[], object] = lambda: None) -> None:
        """Runs a LINK job over every store, to its end."""
        item_ids = [str(number) for number in range(items)]
        order = {"allStores": True, "itemIds": item_ids, "operation": "LINK", "designId": design_id}
        job_id = self.api.change("bulkLinkStart(input: $x)", "BulkLinkInput!", order, "job { id }")["job"]["id"]
        while True:
            job = self.api.ask("query($id: ID!) { job(id: $id) { endedAt total changed failed } }", id=job_id)
            if job.pop("endedAt"):
                expect("the job", job, {"total": items * len(self.stores), "changed": self.esls, "failed": 0})
                return
            meanwhile()
            time.sleep(5 * POLL_SECONDS)
