"""The campaign by other ways: over a WebSocket, past open subscriptions, and out through remote gateways."""

import select
import socket
import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from api import Api, Socket, mutation, request
from campaign import STORES
from chain import Chain
from figures import Figure, expect, rate
from server import Options, serving

SUBSCRIPTIONS = 1000
EVENTS = """subscription($store: ID, $after: String) {
  eslUpdated(storeId: $store, after: $after) { cursor barcode esl { state } } }"""


class Audience:
    """Subscriptions on a socket each. Nine in ten are drained without being parsed, and the rest are never read."""

    def __init__(self, chain: Chain, stack: ExitStack) -> None:
        self.readers: dict[int, socket.socket] = {}
        self.events, self.last_heard, self.done = 0, time.perf_counter(), threading.Event()
        for store in chain.stores:
            body = request(EVENTS, store=store, after=chain.event_cursor(store))
            for seat in range(SUBSCRIPTIONS // len(chain.stores)):
                subscriber = stack.enter_context(closing(Socket(chain.api)))
                subscriber.start(body)
                if seat:
                    self.readers[subscriber.wire.fileno()] = subscriber.wire
                else:
                    # Or else the kernel would hold all of a campaign's events for it.
                    subscriber.wire.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        self.draining = stack.enter_context(ThreadPoolExecutor(1)).submit(self.drain)
        stack.callback(self.done.set)

    def drain(self) -> None:
        with select.epoll() as poller:
            for descriptor in self.readers:
                poller.register(descriptor, select.EPOLLIN)
            while not self.done.wait(0.05):
                for descriptor, _ in poller.poll(0):
                    if not (data := self.readers[descriptor].recv(1 << 18)):
                        raise SystemExit("the server closed the socket of a subscriber that was reading")
                    self.events += data.count(b'"OK"')
                    self.last_heard = time.perf_counter()

    def lag(self) -> float:
        """Waits for the events to stop. Returns how long they went on."""
        start = time.perf_counter()
        while time.perf_counter() < max(start, self.last_heard) + 1:
            time.sleep(0.1)
        if self.draining.done():
            self.draining.result()
        return max(0, self.last_heard - start)


def past_subscriptions(chain: Chain, rounds: int, plain: list[float]) -> Iterator[Figure]:
    with ExitStack() as stack:
        audience = Audience(chain, stack)
        audience.lag()
        seconds, lags = zip(*[(chain.reprice(), audience.lag()) for _ in range(rounds)], strict=True)
    # A word that two reads have cut in half is not counted.
    due = rounds * chain.items * len(audience.readers)
    expect(f"nearly all of {due} receipts heard, with {audience.events}", audience.events > 0.95 * due, True)
    note = f"the readers have the last event {statistics.median(lags):.2f} s later"
    yield rate(f"with {SUBSCRIPTIONS:,} subscriptions, a tenth not reading", chain.esls, "prices", seconds, note)
    yield Figure("the same, against none", statistics.median(plain) / statistics.median(seconds), "×")


def be_gateway(api: Api, store: str, done: threading.Event) -> None:
    call = f'transmissionsClaim(storeId: "{store}", max: $x, waitSeconds: 2)'
    claim = mutation(call, "Int!", 500, "transmissions { id barcode page sequence png }")
    while not done.is_set():
        if frames := api.send(claim)["transmissions"]:
            receipts = [{"transmissionId": frame["id"], "outcome": "SHOWN"} for frame in frames]
            api.change(f'transmissionsAcknowledge(storeId: "{store}", receipts: $x)', "[ReceiptInput!]!", receipts)


def through_gateways(options: Options) -> Iterator[Figure]:
    with serving(options) as server, ThreadPoolExecutor(STORES) as pool:
        chain, done = Chain(server.new_tenant(), STORES, options.esls, gateway="REMOTE"), threading.Event()
        gateways = [pool.submit(be_gateway, chain.api, store, done) for store in chain.stores]
        try:
            chain.fit_out()
            seconds = [chain.reprice() for _ in range(options.rounds)]
        finally:
            done.set()
            for gateway in gateways:
                gateway.result()
        yield rate(f"through {STORES} remote gateways, over HTTP", chain.esls, "prices", seconds)
        yield server.peak_memory("with the gateways")


def measure(options: Options) -> Iterator[Figure]:
    rounds = range(options.rounds)
    with serving(options) as server:
        chain = Chain(server.new_tenant(), STORES, options.esls)
        chain.fit_out()
        plain = [chain.reprice() for _ in rounds]
        yield rate("mutations over HTTP", chain.esls, "prices", plain)
        with closing(Socket(chain.api)) as line:
            yield rate(
                "mutations over a WebSocket", chain.esls, "prices", (chain.reprice(line.send_all) for _ in rounds)
            )
        yield from past_subscriptions(chain, options.rounds, plain)
        yield server.peak_memory("with the subscriptions")
    yield from through_gateways(options)
