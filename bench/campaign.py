"""Times a chain-wide price change against a running server, from the first request to the last receipt.

usage: SHELFGRAPH_KEY=<the operator's> campaign.py [--url URL] [--stores N] [--items N] [--rounds N] [--qr N]

It makes a tenant of its own, with simulated stores whose ESLs show the demo's 296 x 128 design. Each of the QR codes
that --qr adds to it is slow to draw, to make the workers the narrow place.
"""

import argparse
import json
import os
import random
import statistics
import time
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

DEMO = Path(__file__).parent.parent / "client/src/demo"
WORDS = sorted({word for word in (DEMO / "sample.csv").read_text(encoding="utf-8").split() if word.isalpha()})
ROWS = 1000
IN_FLIGHT = 2


class Chain:
    def __init__(self, url: str, key: str, stores: int, items: int) -> None:
        self.url, self.key, self.items = url, key, items
        self.stores = [f"s{number}" for number in range(stores)]

    def ask(self, query: str, **variables: Any) -> Any:
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        body = json.dumps({"query": query, "variables": variables}).encode()
        with urllib.request.urlopen(urllib.request.Request(f"{self.url}/graphql", body, headers)) as response:
            answer = json.load(response)
        if "errors" in answer:
            raise SystemExit(answer["errors"][0]["message"])
        return next(iter(answer["data"].values()))

    def change(self, field: str, kind: str, value: Any, fields: str = "") -> Any:
        payload = self.ask(f"mutation($x: {kind}) {{ {field} {{ {fields} userErrors {{ message }} }} }}", x=value)
        if payload["userErrors"]:
            raise SystemExit(payload["userErrors"][0]["message"])
        return payload

    def send(self, mutation: str, argument: str, kind: str, row: Callable[[str, int], Any]) -> None:
        def batch(store: str, first: int) -> None:
            rows = [row(store, number) for number in range(first, min(first + ROWS, self.items))]
            self.change(f'{mutation}(storeId: "{store}", {argument}: $x)', f"[{kind}!]!", rows)

        with ThreadPoolExecutor(IN_FLIGHT) as pool:
            starts = [(store, first) for store in self.stores for first in range(0, self.items, ROWS)]
            list(pool.map(lambda start: batch(*start), starts))

    def await_receipts(self) -> None:
        while not self.ask("{ backlog { delivered } }")["delivered"]:
            time.sleep(0.02)

    def fit_out(self, qr_codes: int) -> None:
        self.key = self.change("tenantCreate(id: $x)", "ID!", f"campaign-{time.time_ns()}", "secret")["secret"]
        for store in self.stores:
            settings = {"id": store, "locale": "de-DE", "currency": "EUR", "timeZone": "UTC", "gateway": "SIMULATOR"}
            self.change("storeSet(input: $x)", "StoreInput!", settings)
        document = json.loads((DEMO / "designs/regular-296x128.json").read_text(encoding="utf-8"))
        qr = {"type": "barcode", "x": 250, "y": 0, "width": 40, "height": 40, "value": "item.gtin", "symbology": "qr"}
        document["pages"][0]["elements"] += [qr] * qr_codes
        design = {"id": "regular", "eslTypeIds": ["pricer-1328"], "document": document}
        self.change("designPublish(input: $x)", "DesignInput!", design)
        pack = [{"id": "all", "designIds": ["regular"]}]
        self.change("communicationPackPublish(scenarios: $x)", "[ScenarioInput!]!", pack)
        self.send("itemsSet", "items", "ItemInput", new_item)
        self.send("linksSet", "links", "LinkInput", new_link)
        self.await_receipts()

    def reprice(self, round_number: int) -> float:
        start = time.perf_counter()
        self.send("itemsSet", "items", "ItemInput", lambda _, n: {"itemId": n, "price": price(n, round_number)})
        self.await_receipts()
        return len(self.stores) * self.items / (time.perf_counter() - start)


def price(number: int, round_number: int) -> str:
    return f"{(100 + (number * 37 + round_number * 11) % 1900) / 100:.2f}"


def new_item(store: str, number: int) -> dict[str, Any]:
    """Names are drawn at random, so that few repeat."""
    words = random.Random(f"{store} {number}").sample(WORDS, 5)
    body = f"20{number:010}"
    check = -sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(body)) % 10
    details = {"gtin": f"{body}{check}", "quantity": 250, "unit": "g", "properties": {"brand": words.pop()}}
    return {"itemId": number, "name": " ".join(words), "price": price(number, 0), **details}


def new_link(store: str, number: int) -> dict[str, Any]:
    return {"barcode": f"{store}-{number}", "eslTypeId": "pricer-1328", "items": [{"itemId": number}]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", default="http://127.0.0.1:8080")
    for name, default in [("stores", 100), ("items", 500), ("rounds", 3), ("qr", 0)]:
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    chain = Chain(options.url, os.environ["SHELFGRAPH_KEY"], options.stores, options.items)
    chain.fit_out(options.qr)
    rates = [chain.reprice(number + 1) for number in range(options.rounds)]
    print(f"{statistics.median(rates):,.0f} prices a second, the median of {[round(rate) for rate in rates]}")


if __name__ == "__main__":
    main()
