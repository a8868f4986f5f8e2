"""Starts a server, and reads its memory and processor time from /proc."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from api import Api
from figures import Figure

# It is the same in every run, because a PostgreSQL database keeps the key of its first start.
OPERATOR_KEY = "the-key-of-this-benchmark"


@dataclass(frozen=True)
class Options:
    binary: Path
    drawer: Path
    esls: int
    rounds: int
    database: str | None
    redis: str | None


@dataclass(frozen=True)
class Server:
    pid: int
    address: str
    folder: Path

    def new_tenant(self) -> Api:
        operator = Api(self.address, OPERATOR_KEY)
        tenant = operator.change("tenantCreate(id: $x)", "ID!", f"bench-{time.time_ns()}", "secret")
        return Api(self.address, tenant["secret"])

    def peak_memory(self, when: str) -> Figure:
        return Figure(f"the server's peak RSS, {when}", mebibytes(self.pid, "VmHWM"), "MiB")

    def processor_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def mebibytes(pid: int, kind: str) -> float:
    """A process that has just ended has none."""
    found = re.search(rf"{kind}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def environment(key: str) -> dict[str, str]:
    """The caller's own settings are left out: one of them could name a database that is in use."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("SHELFGRAPH_")}
    return others | {"SHELFGRAPH_KEY": key}


@contextmanager
def serving(options: Options) -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="shelfgraph-bench-") as folder, serving_in(Path(folder), options) as server:
        yield server


@contextmanager
def serving_in(folder: Path, options: Options, **variables: str) -> Iterator[Server]:
    command = [str(options.binary), "serve", "--listen", "127.0.0.1:0"]
    if options.database and options.redis:
        command += ["--database", options.database, "--redis", options.redis]
    log = folder / "server.log"
    with log.open("w") as out:
        env = environment(OPERATOR_KEY) | variables
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=out, stderr=out)
    try:
        while not (listening := re.search(r"listening on http://([\d.:]+)", log.read_text())):
            if process.poll() is not None:
                raise SystemExit("the server did not start")
            time.sleep(0.02)
        yield Server(process.pid, listening[1], folder)
    finally:
        process.terminate()
        process.wait()
        for line in [line for line in log.read_text().splitlines() if "INFO" not in line][-10:]:
            print(f"server: {line}", file=sys.stderr)
