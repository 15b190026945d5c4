"""How often one caller may do a thing."""

import contextlib
import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence

from tdarena.server import bounds
from tdarena.server.errors import HttpError
from tdarena.support.text import counted


class MinuteRate:
    """Counts in memory, and forgets all once a minute."""

    def __init__(self, most: int, what: str) -> None:
        self._most, self._what = most, what
        self._counts: Counter[str] = Counter()
        self._ends = 0.0

    def spend(self, caller: str) -> None:
        if (now := time.monotonic()) >= self._ends:
            self._counts, self._ends = Counter(), now + 60
        if self._counts[caller] >= self._most:
            raise _too_often(f"{self._most} {self._what} a minute", self._ends - now)
        self._counts[caller] += 1


class AtOnce:
    """Use it only in the event loop's thread."""

    def __init__(self, most: int, what: str) -> None:
        self._most, self._what = most, what
        self._counts: Counter[str] = Counter()

    @contextlib.contextmanager
    def held(self, caller: str = "") -> Iterator[None]:
        if self._counts[caller] >= self._most:
            text = f"The limit is {self._most} {self._what} at once. Try again in a moment."
            raise HttpError(429, text, retry_seconds=1)
        self._counts[caller] += 1
        try:
            yield
        finally:
            self._counts[caller] -= 1


class Rates:
    """Those of one server that need not outlive it."""

    def __init__(self) -> None:
        self.replays = MinuteRate(bounds.REPLAYS_A_MINUTE, "replays")
        self.links = MinuteRate(bounds.LINKS_A_MINUTE, "new links")
        self.wrong_invitations = MinuteRate(bounds.WRONG_INVITATIONS_A_MINUTE, "wrong invitations")
        self.uploads = AtOnce(bounds.UPLOADS_AT_ONCE, "uploads")
        self.replays_waiting = AtOnce(bounds.REPLAYS_WAITING, "replays")
        self.tasks = AtOnce(1, "appeal or new season")


def check_rate(times: Sequence[float], most: int, seconds: float, limit: str) -> None:
    """Refuse one more, if `most` of these stored `times` lie within the last so many seconds."""
    now = time.time()
    if len(recent := sorted(at for at in times if at > now - seconds)) >= most:
        raise _too_often(limit, recent[-most] + seconds - now)


def _too_often(limit: str, seconds: float) -> HttpError:
    size, unit = (3600, "hour") if seconds > 5400 else (60, "minute")
    wait = counted(math.ceil(seconds / size), unit)
    return HttpError(429, f"The limit is {limit}. Try again in {wait}.", retry_seconds=seconds)
