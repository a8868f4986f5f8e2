"""A complete gateway whose radio is a folder: each page of each ESL is a PNG file in it.

    SHELFGRAPH_KEY=... python3 gateway.py http://127.0.0.1:8080 STORE FOLDER

For a real radio, rewrite `show` and `is_intact`.
"""

import base64
import json
import os
import sys
import time
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import quote
from urllib.request import Request, urlopen

LEASE_SECONDS = 120
CLAIM = """mutation($store: ID!, $lease: Int!) {
  answer: transmissionsClaim(storeId: $store, max: 20, waitSeconds: 5, leaseSeconds: $lease) {
    transmissions { id barcode page png } userErrors { message } } }"""
ACKNOWLEDGE = """mutation($store: ID!, $receipts: [ReceiptInput!]!) {
  answer: transmissionsAcknowledge(storeId: $store, receipts: $receipts) { userErrors { message } } }"""
REPORT = """mutation($store: ID!, $esls: [EslReport!]!) {
  answer: eslsReport(storeId: $store, esls: $esls) { userErrors { message } } }"""


def call(mutation: str, **variables: object) -> Any:
    """Tries until the server answers. Each call may safely be sent twice."""
    body = json.dumps({"query": mutation, "variables": {"store": STORE, **variables}}).encode()
    headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
    while True:
        try:
            with urlopen(Request(f"{URL}/graphql", body, headers), timeout=30) as response:
                reply = json.load(response)
            problems = reply.get("errors") or reply["data"]["answer"]["userErrors"]
            for problem in problems:
                print(problem["message"], file=sys.stderr)
            time.sleep(1 if problems else 0)
            if "errors" not in reply:
                return reply["data"]["answer"]
        except (OSError, HTTPException, ValueError) as error:
            print(f"{URL}: {error}", file=sys.stderr)
            time.sleep(1)


def file_of(barcode: str, page: int) -> Path:
    return FOLDER / f"{quote(barcode, safe='')}.{page}.png"


def show(barcode: str, page: int, png: bytes) -> None:
    """Returns once the ESL has confirmed the frame. A radio that takes long must call transmissionsRenew."""
    draft = FOLDER / "draft"
    draft.write_bytes(png)
    draft.replace(file_of(barcode, page))


def is_intact(barcode: str, page: int) -> bool:
    return file_of(barcode, page).exists()


def main() -> None:
    shown: set[tuple[str, int]] = set()
    while True:
        if lost := {place for place in shown if not is_intact(*place)}:
            call(REPORT, esls=[{"barcode": barcode, "imageLost": True} for barcode in {esl for esl, _ in lost}])
            shown -= lost
        lease_ends = time.monotonic() + LEASE_SECONDS
        receipts = []
        # One claim at a time keeps each page's frames in the order of their sequence numbers.
        for frame in call(CLAIM, lease=LEASE_SECONDS)["transmissions"]:
            try:
                if time.monotonic() > lease_ends:
                    raise TimeoutError("its lease may have ended")
                show(frame["barcode"], frame["page"], base64.b64decode(frame["png"]))
                shown.add((frame["barcode"], frame["page"]))
                receipts.append({"transmissionId": frame["id"], "outcome": "SHOWN"})
            except OSError as error:
                receipts.append({"transmissionId": frame["id"], "outcome": "FAILED", "detail": str(error)})
        if receipts:
            call(ACKNOWLEDGE, receipts=receipts)


if len(sys.argv) != 4 or "SHELFGRAPH_KEY" not in os.environ:
    sys.exit(__doc__)
URL, STORE, FOLDER, KEY = sys.argv[1], sys.argv[2], Path(sys.argv[3]), os.environ["SHELFGRAPH_KEY"]
FOLDER.mkdir(parents=True, exist_ok=True)
main()
