"""The campaign at a tenth of its size, on designs and data that are harder than the price label."""

import io
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

import goods
from api import Json
from chain import Chain, Look
from figures import Figure, rate, skipped
from server import Options, serving

STORES = 10
PICTURES = 20


def box(kind: str, x: int, y: int, width: int, height: int, **keys: object) -> Json:
    return {"type": kind, "x": x, "y": y, "width": width, "height": height, **keys}


def pages(*elements: list[Json]) -> Json:
    return goods.design() | {"pages": [{"elements": page} for page in elements]}


def in_place_of_barcode(element: Json) -> Json:
    """The price label, with something else in the corner below the name."""
    kept = [each for each in goods.design()["pages"][0]["elements"] if each["x"] > 100 or each["y"] < 40]
    return pages([*kept, element])


def pictures() -> Look:
    def photo(number: int) -> bytes:
        bands = [Image.effect_mandelbrot((600, 600), (-2, -1.5, 1, 1.5), 10 + number + 9 * band) for band in range(3)]
        Image.merge("RGB", bands).save(file := io.BytesIO(), "JPEG")
        return file.getvalue()

    element = box("picture", 5, 44, 120, 82, value=f"'p' + string(int(item.itemId) % {PICTURES})")
    return Look(in_place_of_barcode(element), uploads=[("pictureSet", f"p{n}", photo(n)) for n in range(PICTURES)])


def qr_code() -> Look:
    return Look(in_place_of_barcode(box("barcode", 5, 44, 82, 82, value="item.gtin", symbology="digitallink")))


def chinese_names() -> Look | None:
    if not shutil.which("fc-list"):
        return None
    files = subprocess.check_output(["fc-list", "--format", "%{file}\n", ":lang=zh-cn"], text=True).splitlines()
    font = min((Path(file) for file in files), key=lambda file: file.stat().st_size, default=None)
    return Look(word=goods.chinese, uploads=[("fontSet", "cjk", font.read_bytes())]) if font else None


def three_pages() -> Look:
    """Each has the price, so that each is drawn and sent."""
    first = goods.design()["pages"][0]["elements"]
    price = box("price", 5, 60, 286, 60, value="item.price", size=40)
    others = [[box("text", 5, 5, 286, 50, value=value, size=16), price] for value in ("item.name", "item.brand")]
    return Look(pages(first, *others))


def four_items() -> Look:
    name = box("text", 0, 0, 210, 28, value="item.name", size=12)
    price = box("price", 214, 0, 74, 28, value="item.price", size=18, align="right")
    return Look(pages([box("repeat", 4, 4, 288, 120, rows=4, elements=[name, price])]), items_on_esl=4)


def many_scenarios() -> Look:
    """They are siblings, and only one holds for an item. Each reads the price, so a new price has them tried again."""
    conditions = (f"item.price > 0.5 && item.category == 'c{number}'" for number in range(500))
    return Look(scenarios=[{"id": f"c{n}", "condition": c, "designIds": ["regular"]} for n, c in enumerate(conditions)])


def measure(options: Options) -> Iterator[Figure]:
    looks = {
        "the price label": Look(),
        f"one of {PICTURES} pictures": pictures(),
        "a QR code": qr_code(),
        "Arabic names": Look(word=goods.arabic),
        "Chinese names, in an uploaded font": chinese_names(),
        "3 pages": three_pages(),
        "4 items on each ESL": four_items(),
        "ECC": Look(system="ECC"),
        "a pack of 500 scenarios": many_scenarios(),
    }
    for name, look in looks.items():
        if look is None:
            yield skipped(name, "no such font is installed (Debian: fonts-noto-cjk)")
            continue
        with serving(options) as server:
            chain = Chain(server.new_tenant(), STORES, options.esls // 10, look)
            first = chain.fit_out()
            seconds = [chain.reprice() for _ in range(options.rounds)]
            yield rate(name, chain.esls, "ESLs", seconds, f"first linked in {first:.2f} s")
