"""A LINK job of five million pairs, and the server's memory while it runs.

Only --esls of the pairs have an ESL, spread evenly over the stores. The job looks for the others and skips them.
"""

from collections.abc import Iterator

from chain import Chain
from figures import Figure, rate
from server import Options, mebibytes, serving

STORES, ITEMS = 1000, 5000


def measure(options: Options) -> Iterator[Figure]:
    with serving(options) as server:
        chain = Chain(server.new_tenant(), STORES, min(options.esls, STORES * ITEMS))
        chain.publish_other_design("dark", "black")
        chain.fit_out()
        samples: list[float] = []

        def sample() -> None:
            samples.append(mebibytes(server.pid, "VmRSS"))

        sample()
        seconds = chain.deliver(lambda: chain.force_design("dark", ITEMS, sample))
        note = f"{chain.esls:,} pairs have an ESL, and the rest have nothing to do"
        yield rate(f"a LINK job of {STORES:,} stores × {ITEMS:,} items", STORES * ITEMS, "pairs", [seconds], note)
        course = ", ".join(f"{samples[(len(samples) - 1) * fifth // 5]:.0f}" for fifth in range(6))
        yield Figure("the server's highest RSS during it", max(samples), "MiB", f"before, and at each fifth: {course}")
