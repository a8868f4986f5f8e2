"""GraphQL over HTTP and WebSocket. Requests are bytes, so that they can be made before a clock starts."""

import json
import socket
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any

from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.typing import Subprotocol
from websockets.uri import parse_uri

Json = dict[str, Any]

IN_FLIGHT = 2
PATIENCE_SECONDS = 1800


def request(query: str, **variables: Any) -> bytes:
    return json.dumps({"query": query, "variables": variables}, ensure_ascii=False).encode()


def mutation(call: str, kind: str, value: Any, fields: str = "") -> bytes:
    """`call` takes `value` as `$x`, whose type is `kind`."""
    return request(f"mutation($x: {kind}) {{ {call} {{ {fields} userErrors {{ message }} }} }}", x=value)


def only_field(answer: Json) -> Any:
    if "errors" in answer:
        raise SystemExit(answer["errors"][0]["message"])
    (field,) = answer["data"].values()
    if isinstance(field, dict) and field.get("userErrors"):
        raise SystemExit(field["userErrors"][0]["message"])
    return field


@dataclass(frozen=True)
class Api:
    address: str
    key: str

    def post(self, body: bytes, content_type: str = "application/json") -> bytes:
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": content_type}
        with closing(HTTPConnection(self.address, timeout=PATIENCE_SECONDS)) as connection:
            connection.request("POST", "/graphql", body, headers)
            return connection.getresponse().read()

    def send(self, body: bytes) -> Any:
        return only_field(json.loads(self.post(body)))

    def send_all(self, bodies: list[bytes]) -> list[Any]:
        with ThreadPoolExecutor(IN_FLIGHT) as pool:
            return list(pool.map(self.send, bodies))

    def ask(self, query: str, **variables: Any) -> Any:
        return self.send(request(query, **variables))

    def change(self, call: str, kind: str, value: Any, fields: str = "") -> Any:
        return self.send(mutation(call, kind, value, fields))

    def upload(self, name: str, file_id: str, content: bytes) -> None:
        boundary = b"--a-line-that-no-font-or-picture-has"
        parts = [
            (b'"operations"', mutation(f'{name}(id: "{file_id}", file: $x)', "Upload!", None)),
            (b'"map"', b'{"file": ["variables.x"]}'),
            (b'"file"; filename="file"', content),
        ]
        head = boundary + b"\r\nContent-Disposition: form-data; name="
        body = b"".join(head + field + b"\r\n\r\n" + value + b"\r\n" for field, value in parts) + boundary + b"--\r\n"
        only_field(json.loads(self.post(body, f"multipart/form-data; boundary={boundary[2:].decode()}")))


class Socket:
    """It reads only when asked to, and `wire` can be read without it."""

    def __init__(self, api: Api) -> None:
        host, port = api.address.split(":")
        self.wire = socket.create_connection((host, int(port)), PATIENCE_SECONDS)
        self.wire.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self.protocol = ClientProtocol(
            parse_uri(f"ws://{api.address}/graphql"), subprotocols=[Subprotocol("graphql-transport-ws")]
        )
        self.messages: deque[Json] = deque()
        self.operations = 0
        self.protocol.send_request(self.protocol.connect())
        self.flush()
        self.read()
        self.write(json.dumps({"type": "connection_init", "payload": {"authorization": f"Bearer {api.key}"}}).encode())
        self.receive("connection_ack")

    def close(self) -> None:
        self.wire.close()

    def flush(self) -> None:
        self.wire.sendall(b"".join(self.protocol.data_to_send()))

    def write(self, message: bytes) -> None:
        self.protocol.send_text(message)
        self.flush()

    def read(self) -> None:
        if not (data := self.wire.recv(1 << 16)):
            raise SystemExit(f"the server closed a WebSocket: {self.protocol.close_rcvd}")
        self.protocol.receive_data(data)
        for event in self.protocol.events_received():
            if isinstance(event, Frame) and event.opcode is Opcode.TEXT:
                self.messages.append(json.loads(bytes(event.data)))

    def receive(self, kind: str) -> Json:
        while True:
            while not self.messages:
                self.read()
            message = self.messages.popleft()
            if message["type"] == "error":
                raise SystemExit(message["payload"][0]["message"])
            if message["type"] == kind:
                return message

    def start(self, body: bytes) -> None:
        self.operations += 1
        self.write(b'{"type": "subscribe", "id": "%d", "payload": %b}' % (self.operations, body))

    def next_answer(self) -> Any:
        return only_field(self.receive("next")["payload"])

    def send_all(self, bodies: list[bytes]) -> list[Any]:
        answers = []
        for sent, body in enumerate(bodies):
            if sent >= IN_FLIGHT:
                answers.append(self.next_answer())
            self.start(body)
        return answers + [self.next_answer() for _ in range(len(bodies) - len(answers))]
