"""The peer: Pillow, which only draws labels and encodes them."""

import io
import os
import statistics
import time
from concurrent.futures import ProcessPoolExecutor

from PIL import Image, ImageDraw, ImageFont

import goods
from api import Json

PALETTE = {"white": (255, 255, 255), "black": (0, 0, 0), "red": (255, 0, 0)}
ITEMS_A_CORE = 2000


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


def rate_on_all_cores(rounds: int) -> float:
    cores = len(os.sched_getaffinity(0))
    designs, items = [goods.design()] * cores, [goods.items(ITEMS_A_CORE, seed) for seed in range(cores)]
    with ProcessPoolExecutor(cores) as pool:
        return statistics.median(sum(pool.map(pillow_rate, designs, items)) for _ in range(rounds))
