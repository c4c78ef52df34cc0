"""A light load generator: keep-alive connections on loopback, with every response checked."""

import asyncio
import operator
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass
from urllib.parse import urlencode

CONNECTIONS = 16

_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)
_LOCATION = re.compile(rb"location: (\S+)", re.IGNORECASE)


@dataclass(frozen=True)
class Visit:
    """One request, followed through any redirect to a page that must hold `expected`."""

    cookie: str
    path: str
    expected: bytes
    form: dict[str, str] | None = None

    def request(self) -> bytes:
        headers = f"{self.path} HTTP/1.1\r\nHost: localhost\r\nCookie: {self.cookie}\r\n"
        if self.form is None:
            return f"GET {headers}\r\n".encode()
        body = urlencode(self.form)
        kind = "Content-Type: application/x-www-form-urlencoded"
        return f"POST {headers}{kind}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


@dataclass(frozen=True)
class Spell:
    visits: int = 0
    seconds: float = 0
    generator_seconds: float = 0  # of CPU

    def __add__(self, other: "Spell") -> "Spell":
        return Spell(*map(operator.add, astuple(self), astuple(other)))

    @property
    def per_second(self) -> float:
        return self.visits / self.seconds

    @property
    def busy(self) -> float:
        """The share of the time that the generator worked. Near 1, it would be the limit."""
        return self.generator_seconds / self.seconds


def per_second(port: int, visits: Sequence[Visit]) -> float:
    return timed(port, visits).per_second


def timed(port: int, visits: Sequence[Visit]) -> Spell:
    queue = iter([(visit, visit.request()) for visit in visits])

    async def run() -> None:
        await asyncio.gather(*(_browse(port, queue) for _ in range(CONNECTIONS)))

    start, cpu_start = time.perf_counter(), time.thread_time()
    asyncio.run(asyncio.wait_for(run(), timeout=300))
    return Spell(len(visits), time.perf_counter() - start, time.thread_time() - cpu_start)


async def _browse(port: int, queue: Iterator[tuple[Visit, bytes]]) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def send(request: bytes) -> tuple[bytes, bytes]:
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        return head, await reader.readexactly(int(_LENGTH.findall(head)[0]))

    for visit, request in queue:
        head, body = await send(request)
        if head.startswith(b"HTTP/1.1 303"):
            path = _LOCATION.findall(head)[0].decode()
            head, body = await send(Visit(visit.cookie, path, b"").request())
        if not head.startswith(b"HTTP/1.1 200") or visit.expected not in body:
            raise RuntimeError(f"{visit.path} lacks {visit.expected!r}: {head.splitlines()[0]!r}")
    writer.close()
