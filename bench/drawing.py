"""The renderer alone against Pillow: labels drawn and encoded as PNG, by one thread of each."""

import json
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import goods
from api import Json
from figures import Figure, skipped
from peer import pillow_rate
from server import Options

ITEMS, PILLOW_ITEMS = 20_000, 500


def shelfgraph_rate(drawer: Path, design: Path, items: list[Json]) -> float:
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(items, file)
        file.flush()
        return float(subprocess.check_output([drawer, design, file.name]))


def measure(options: Options) -> Iterator[Figure]:
    if not options.drawer.is_file():
        yield skipped("the renderer alone", "build it with `cargo build --release --workspace --bins --examples`")
        return
    rounds = [goods.items(min(ITEMS, options.esls), seed) for seed in range(options.rounds)]
    for path in sorted(goods.DESIGNS.glob("*.json")):
        ours = statistics.median(shelfgraph_rate(options.drawer, path, items) for items in rounds)
        pillow = statistics.median(pillow_rate(goods.design(path.stem), items[:PILLOW_ITEMS]) for items in rounds)
        yield Figure(f"{path.stem}, on one core", ours, "labels/s", f"Pillow on one core: {pillow:,.0f}", pillow)
