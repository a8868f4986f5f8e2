#!/usr/bin/env python3
"""Labels a second on one core, drawn and encoded as PNG: Shelfgraph's renderer against Pillow.

Needs Pillow and DejaVu Sans (Debian: fonts-dejavu-core). Exits 1 if a design misses its goal.
"""

import io
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
GOALS = {"price-296x128": 10, "price-800x480": 5}
ITEMS, PILLOW_ITEMS, ROUNDS = 20_000, 500, 5
PALETTE = {"white": (255, 255, 255), "black": (0, 0, 0), "red": (255, 0, 0)}
ONSETS = ["b", "br", "ch", "d", "f", "g", "k", "l", "m", "n", "p", "qu", "r", "s", "st", "t", "v", "w", "z"]


def made_up_items(seed: int) -> list[Json]:
    """The words are random too, so that no cache of names or of words could help."""
    dice = random.Random(seed)

    def word() -> str:
        syllables = (dice.choice(ONSETS) + dice.choice("aaaeeeiioouuäé") for _ in range(dice.randint(2, 4)))
        return "".join(syllables)

    def item() -> Json:
        body = f"20{dice.randrange(10**10):010}"
        check = -sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(body)) % 10
        return {
            "name": " ".join(word() for _ in range(dice.randint(2, 6))).capitalize(),
            "price": f"{dice.randrange(30)}.{dice.randrange(100):02}",
            "gtin": f"{body}{check}",
            "properties": {"brand": word().capitalize()},
        }

    return [item() for _ in range(ITEMS)]


def pillow_rate(design: Json, items: list[Json]) -> float:
    """Pillow at its fastest: a palette image, one-bit text with no shaping or wrapping, and the lightest deflate."""
    background = Image.new("P", (design["width"], design["height"]))
    background.putpalette([part for color in PALETTE.values() for part in color])
    live = []
    for element in design["pages"][0]["elements"]:
        x, y, ink = element["x"], element["y"], list(PALETTE).index(element.get("fill", element.get("color", "black")))
        if element["type"] == "rect":
            background.paste(ink, (x, y, x + element["width"], y + element["height"]))
            continue
        face = "DejaVuSans-Bold.ttf" if element.get("bold") else "DejaVuSans.ttf"
        font = ImageFont.truetype(face, element.get("size", 10), layout_engine=ImageFont.Layout.BASIC)
        live.append((element["type"], element["value"].removeprefix("item."), x, y, element["height"], ink, font))

    start = time.perf_counter()
    for item in items:
        image, fields = background.copy(), item | item["properties"]
        pen = ImageDraw.Draw(image)
        for kind, key, x, y, height, ink, font in live:
            if kind == "barcode":
                # As many bars as an EAN-13 has, without the work of encoding one.
                for bar in range(30):
                    pen.rectangle((x + 3 * bar, y, x + 3 * bar + int(fields[key][bar % 13]) % 2, y + height), ink)
            else:
                pen.text((x, y), fields[key] + (" €" if kind == "price" else ""), ink, font)
        image.save(io.BytesIO(), "PNG", compress_level=1)
    return len(items) / (time.perf_counter() - start)


def shelfgraph_rate(program: str, design: Path, items: list[Json]) -> float:
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(items, file)
        file.flush()
        return float(subprocess.check_output([program, design, file.name]))


def main() -> None:
    build = "cargo build --release -p shelfgraph-render --example drawing --message-format json-render-diagnostics"
    messages = [json.loads(line) for line in subprocess.check_output(build.split(), cwd=ROOT).splitlines()]
    program = next(message["executable"] for message in messages if message.get("executable"))
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    rounds, missed = [made_up_items(seed) for seed in range(ROUNDS)], False
    for name, goal in GOALS.items():
        path = ROOT / "bench" / "designs" / f"{name}.json"
        design = json.loads(path.read_text())
        rates = [(shelfgraph_rate(program, path, items), pillow_rate(design, items[:PILLOW_ITEMS])) for items in rounds]
        ours, pillows = (statistics.median(column) for column in zip(*rates, strict=True))
        print(f"{name}: {ours:,.0f} a second, Pillow {pillows:,.0f}: {ours / pillows:.1f} times (goal {goal})")
        missed |= ours < goal * pillows
    sys.exit(missed)


if __name__ == "__main__":
    main()
