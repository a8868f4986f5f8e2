"""The size of a SQLite database in which every price changes every day, long past its retention.

The server is started anew for each day, with its clock set ahead by libfaketime (Debian: faketime).
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from api import Api
from chain import Chain
from figures import Figure, skipped
from server import OPERATOR_KEY, Options, serving_in

STORES, ESLS = 10, 5000
DAYS, DAYS_KEPT = 90, 10


def measure(options: Options) -> Iterator[Figure]:
    name = f"the database of {ESLS:,} ESLs after {DAYS} daily prices, {DAYS_KEPT} days of them kept"
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if options.database or not library:
        yield skipped(name, "it needs SQLite and libfaketime")
        return
    with tempfile.TemporaryDirectory(prefix="shelfgraph-bench-") as place:
        folder, sizes = Path(place), []
        with serving_in(folder, options) as server:
            chain = Chain(Api(server.address, OPERATOR_KEY), STORES, ESLS)
            chain.api.change("settingsSet(input: $x)", "SettingsInput!", {"historyDays": DAYS_KEPT})
            chain.fit_out()
        for day in range(1, DAYS + 1):
            clock = {"LD_PRELOAD": str(library), "FAKETIME": f"+{day}d", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
            with serving_in(folder, options, **clock) as server:
                chain.api = Api(server.address, OPERATOR_KEY)
                chain.reprice()
            sizes.append(sum(file.stat().st_size for file in folder.glob("*.db*")) / 2**20)
    yield Figure(name, sizes[-1], "MiB", "each tenth day: " + ", ".join(f"{size:.1f}" for size in sizes[9::10]))
