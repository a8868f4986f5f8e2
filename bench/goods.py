"""Made-up items. Their very words are random, so that no cache of names or of words could help."""

import json
import random
from collections.abc import Callable
from pathlib import Path

from api import Json

Words = Callable[[random.Random], str]

DESIGNS = Path(__file__).resolve().parent / "designs"
ONSETS = ["b", "br", "ch", "d", "f", "g", "k", "l", "m", "n", "p", "qu", "r", "s", "st", "t", "v", "w", "z"]
SYLLABLES = [onset + vowel for onset in ONSETS for vowel in "aaaeeeiioouuäé"]
HAN = [chr(code) for code in range(0x4E00, 0x4E00 + 3000)]


def design(name: str = "price-296x128") -> Json:
    document: Json = json.loads((DESIGNS / f"{name}.json").read_text())
    return document


def latin(dice: random.Random) -> str:
    return "".join(dice.choices(SYLLABLES, k=dice.randint(2, 4)))


def arabic(dice: random.Random) -> str:
    return "".join(dice.choices("ابتثجحخدذرزسشصضطظعغفقكلمنهوي", k=dice.randint(3, 7)))


def chinese(dice: random.Random) -> str:
    return "".join(dice.choices(HAN, k=dice.randint(2, 4)))


def price(number: int, round_number: int) -> str:
    """It differs from the round before."""
    return f"{(100 + (number * 37 + round_number * 11) % 1900) / 100:.2f}"


def item(dice: random.Random, word: Words = latin) -> Json:
    body = f"20{dice.randrange(10**10):010}"
    check = -sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(body)) % 10
    return {
        "name": " ".join(word(dice) for _ in range(dice.randint(2, 6))).capitalize(),
        "price": price(dice.randrange(1900), 0),
        "gtin": f"{body}{check}",
        "properties": {"brand": word(dice).capitalize()},
    }


def items(count: int, seed: int) -> list[Json]:
    dice = random.Random(seed)
    return [item(dice) for _ in range(count)]
