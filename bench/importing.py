"""Times `shelfgraph import` on a first, an unchanged and a changed nightly file, and measures the memory that it takes.

usage: importing.py PROGRAM [--rows N ...] [--rounds N] [--dated]

For each size it starts a server on a database of its own (SHELFGRAPH_DATABASE, if that is set, must name an empty one).
The rows and the barcodes are scattered, and every price differs in the changed file. No ESL is linked.
It reads the server's peak memory from /proc, and so needs Linux.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from campaign import WORDS, price

STORE = ["--store", "s", "--locale", "de-DE", "--currency", "EUR", "--time-zone", "UTC"]
STRIDE = 7_368_787


def write_file(path: Path, rows: int, round_number: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write("Item no.;Name;Brand;Net content;Price;Promo price;EAN;Category\n")
        for number in (row * STRIDE % rows for row in range(rows)):
            brand, category, *name = (WORDS[number * step // 97 % len(WORDS)] for step in (3, 1, 89, 211, 401, 977))
            body = f"20{number * STRIDE**2 % 10**10:010}"
            check = -sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(body)) % 10
            prices = f"{price(number, round_number).replace('.', ',')};{'' if number % 10 else '0,99'}"
            file.write(f"{number:08};{' '.join(name)};{brand};250 g;{prices};{body}{check};{category}\n")


def run_import(command: list[str], expected: str) -> tuple[float, float]:
    """Returns the seconds that it took, and its peak memory in MiB."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as client:
        summary = client.stdout.read()
        usage = os.wait4(client.pid, 0)[2]
    if expected not in summary:
        raise SystemExit(f"expected {expected!r}, and got {summary!r}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure(program: str, rows: int, rounds: int, dated: bool, folder: Path) -> None:
    log, file = folder / "server.log", folder / "prices.csv"
    with log.open("w") as out:
        server = subprocess.Popen([program, "serve", "--listen", "127.0.0.1:0"], cwd=folder, stdout=out, stderr=out)
    try:
        while not (listening := re.search(r"listening on (\S+)", log.read_text())):
            if server.poll() is not None:
                raise SystemExit(log.read_text())
            time.sleep(0.05)
        command = [program, "import", str(file), "--full", "--url", listening[1], *STORE]
        runs: dict[str, list[tuple[float, float]]] = {"new": [], "changed": [], "unchanged": []}
        for round_number in range(rounds + 1):
            write_file(file, rows, round_number)
            for kind in ["changed" if round_number else "new", "unchanged"]:
                as_of = ["--as-of", time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())] if dated else []
                runs[kind].append(run_import(command + as_of, f" {rows} {kind}"))
        for kind, figures in runs.items():
            seconds, memory = statistics.median(run[0] for run in figures), max(run[1] for run in figures)
            print(f"{rows:>9,} {kind:9} {seconds:6.2f} s {seconds / rows * 1e6:5.1f} µs a row, client {memory:.0f} MiB")
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
        print(f"{rows:>9,} server {int(peak[1]) / 1024:.0f} MiB")
    finally:
        server.terminate()
        server.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--dated", action="store_true", help="send each file with --as-of")
    options = parser.parse_args()
    os.environ["SHELFGRAPH_KEY"] = "the-key-of-this-benchmark"
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as folder:
            measure(str(options.program.resolve()), rows, options.rounds, options.dated, Path(folder))


if __name__ == "__main__":
    main()
