"""Simulated browsers, each sending what a real one would through an exam, on a fixed timetable.

A click is timed from when it was due until its last redirect is answered, so queueing counts.
"""

import asyncio
import html
import re
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random

from benchmarks.load import Visit

RUSH_SECONDS = 20  # in which everybody starts, and in which everybody hands in
AUTOSAVE_SECONDS, CLOCK_SECONDS = 10, 60
READING_SECONDS = 2  # on a page that only asks for a click
PATIENCE_SECONDS = 30

_HEADER = re.compile(rb"\n(content-length|location|set-cookie): ([^;\r]+)", re.IGNORECASE)
_TOKEN = re.compile(rb'name="csrf_token" value="([^"]+)')
_TITLE = re.compile(rb"<h1>(.*?)</h1>")

Answers = Mapping[str, str]


class Unexpected(Exception):
    pass


@dataclass
class Hall:
    """The server, the exam's clock, and everything that was measured."""

    port: int
    seconds: float  # from the first start to the last hand-in
    opens: float = field(default_factory=lambda: time.perf_counter() + RUSH_SECONDS + 1)
    waits: dict[tuple[str, str], list[float]] = field(default_factory=lambda: defaultdict(list))
    requests: int = 0
    errors: Counter[str] = field(default_factory=Counter)
    handed_in: dict[int, float] = field(default_factory=dict)  # when, by account
    sent: dict[int, Answers] = field(default_factory=dict)  # the last acknowledged, by variant

    def now(self) -> float:
        return time.perf_counter() - self.opens

    def phase(self, at: float) -> str:
        if at < RUSH_SECONDS + READING_SECONDS:
            return "arriving" if at < 0 else "starting"
        return "working" if at < self.seconds - RUSH_SECONDS - READING_SECONDS else "finishing"


class Browser:
    """One keep-alive connection and its cookie."""

    def __init__(self, hall: Hall, cookie: str = "") -> None:
        self.hall, self.cookie, self.path, self.token = hall, cookie, "", ""
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def click(
        self, at: float, action: str, path: str, expected: str, form: Answers | None = None
    ) -> bytes:
        await asyncio.sleep(at - self.hall.now())
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                fields = None if form is None else {"csrf_token": self.token, **form}
                status, body = await self._follow(path, fields)
        finally:
            self.hall.waits[self.hall.phase(at), action].append(self.hall.now() - at)
        if status != 200 or expected.encode() not in body:
            raise Unexpected(f"{action}: status {status}, wanted 200 with {expected!r}")
        if not self.token:
            self.token = _TOKEN.findall(body)[0].decode()
        return body

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()

    async def _follow(self, path: str, form: dict[str, str] | None) -> tuple[int, bytes]:
        self._streams = self._streams or await asyncio.open_connection("127.0.0.1", self.hall.port)
        reader, writer = self._streams
        while True:
            self.path = path
            self.hall.requests += 1
            writer.write(Visit(self.cookie, path, b"", form).request())
            head = await reader.readuntil(b"\r\n\r\n")
            headers = {name.lower(): value.decode() for name, value in _HEADER.findall(head)}
            body = await reader.readexactly(int(headers[b"content-length"]))
            self.cookie = headers.get(b"set-cookie", self.cookie)
            if (status := int(head[9:12])) != 303:
                return status, body
            path, form = headers[b"location"], None


async def sit(
    browser: Browser, account_id: int, exam: str, answers: Mapping[str, Sequence[Answers]]
) -> None:
    """Starts, shares the time unevenly among the problems, and hands in. `answers` is by title."""
    hall, click, rng = browser.hall, browser.click, Random(account_id)
    start = rng.uniform(0, RUSH_SECONDS)
    finish = hall.seconds - rng.uniform(0, RUSH_SECONDS)

    await click(start - RUSH_SECONDS, "start page", exam, "The clock starts when")
    page = await click(start, "start", f"{exam}/start", 'class="statement"', {})

    shares = [rng.uniform(1, 4) for _ in answers]
    at, unit = start, (finish - READING_SECONDS - start) / sum(shares)
    save_at, clock_at = at + AUTOSAVE_SECONDS, at + CLOCK_SECONDS
    for number, each in enumerate((unit * share for share in shares), 1):
        title = html.unescape(_TITLE.findall(page)[0].decode())
        here, final, at = browser.path, rng.choice(answers[title]), at + each
        boxes = [(f"answer-{name}", text) for name, text in final.items()]
        while min(save_at, clock_at) < at:
            if clock_at < save_at:
                await click(clock_at, "clock", f"{exam}/clock", "seconds_left")
                clock_at += CLOCK_SECONDS
            else:
                typed = dict(boxes[: 1 + int(len(boxes) * (1 - (at - save_at) / each))])
                await click(save_at, "autosave", f"{here}/draft", '"unreadable":[]', typed)
                save_at += AUTOSAVE_SECONDS
        last = number == len(answers)
        then, expected = ("finish", "Finish and hand in") if last else ("next", 'class="statement"')
        page = await click(at, f"to {then}", here, expected, dict(boxes, then=then))
        hall.sent[int(here.rpartition("/")[2])] = final

    await click(finish, "hand in", f"{exam}/finish", "Your answers are handed in.", {})
    hall.handed_in[account_id] = hall.now()


async def sign_in(browser: Browser, username: str, password: str, at: float) -> None:
    click = partial(browser.click, path="/sign-in")
    await click(at - READING_SECONDS, "sign-in page", expected='name="password"')
    await click(
        at, "sign in", expected="Sign out", form={"username": username, "password": password}
    )
