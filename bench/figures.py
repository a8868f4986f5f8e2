"""What is measured, and the table that it is printed in."""

import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float | None
    unit: str = ""
    note: str = ""
    # Pillow's rate for the very same work, where that is not the price label on all cores.
    peer: float | None = None


def rate(name: str, count: int, unit: str, rounds: Iterable[float], note: str = "") -> Figure:
    """`rounds` has the seconds that each took."""
    seconds = sorted(rounds)
    took = f"{seconds[0]:.2f} to {seconds[-1]:.2f} s" if len(seconds) > 1 else f"{seconds[0]:.2f} s"
    return Figure(name, count / statistics.median(seconds), f"{unit}/s", f"{count:,} in {took}{note and '; '}{note}")


def latency(name: str, seconds: list[float]) -> Figure:
    return Figure(name, statistics.median(seconds) * 1e3, "ms", f"slowest of {len(seconds)}: {max(seconds) * 1e3:.1f}")


def skipped(name: str, reason: str) -> Figure:
    return Figure(name, None, note=reason)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def expect(what: str, found: object, wanted: object) -> None:
    """A figure counts only if the work behind it was done."""
    if found != wanted:
        raise SystemExit(f"{what}: expected {wanted!r}, and found {found!r}")


def print_head() -> None:
    print("| part | what | figure | × Pillow | note |\n| --- | --- | ---: | ---: | --- |")


def print_row(part: str, figure: Figure, pillow: float) -> None:
    shown, ratio = "skipped", ""
    if figure.value is not None:
        shown = f"{figure.value:,.{0 if figure.value >= 100 else 2}f} {figure.unit}"
        ratio = f"{figure.value / (figure.peer or pillow):.1f}" if figure.unit.endswith("/s") else ""
    print(f"| {part} | {figure.name} | {shown} | {ratio} | {figure.note} |", flush=True)
