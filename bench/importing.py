"""`shelfgraph import` on a first, an unchanged and a changed nightly file, with two rows for each of --esls.

The rows and the barcodes are scattered, and every price differs in the changed file. No ESL is linked.
"""

import random
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import goods
from figures import Figure, expect, rate
from server import Options, environment, mebibytes, serving

STORE = ["--store", "s", "--locale", "de-DE", "--currency", "EUR", "--time-zone", "UTC"]


def write_file(path: Path, rows: int, round_number: int) -> None:
    dice = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        file.write("Item no.;Name;Brand;Net content;Price;Promo price;EAN;Category\n")
        for number in dice.sample(range(rows), rows):
            item, price = goods.item(dice), goods.price(number, round_number).replace(".", ",")
            cells = [item["name"], item["properties"]["brand"], "250 g", price, "" if number % 10 else "0,99"]
            file.write(f"{number:08};{';'.join(cells)};{item['gtin']};Aisle {number % 40}\n")


def run_import(command: list[str], key: str, rows: int, kind: str) -> Figure:
    start, memory = time.perf_counter(), 0.0
    with subprocess.Popen(command, env=environment(key), stdout=subprocess.PIPE, text=True) as client:
        # It is sampled, since the peak that wait4 gives would include this process's own, from before the exec.
        while client.poll() is None:
            memory = max(memory, mebibytes(client.pid, "VmHWM"))
            time.sleep(0.005)
        seconds, summary = time.perf_counter() - start, client.communicate()[0]
    expect(f"all rows {kind} in {summary!r}", f" {rows} {kind}" in summary, True)
    return rate(f"a price file, every row {kind}", rows, "rows", [seconds], f"the client's peak RSS: {memory:.0f} MiB")


def measure(options: Options) -> Iterator[Figure]:
    rows = 2 * options.esls
    with serving(options) as server:
        file, key = server.folder / "prices.csv", server.new_tenant().key
        command = [str(options.binary), "import", str(file), "--full", "--url", f"http://{server.address}", *STORE]
        write_file(file, rows, 0)
        yield run_import(command, key, rows, "new")
        yield run_import(command, key, rows, "unchanged")
        write_file(file, rows, 1)
        yield run_import(command, key, rows, "changed")
        yield server.peak_memory("importing")
