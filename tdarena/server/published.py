"""What the site's process leaves in the run's folder for the web server to show.

So the web server rates nothing, however many matches there are.
"""

from pathlib import Path
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from tdarena.core.settings import Limits
from tdarena.support.files import replacing

T = TypeVar("T")


class RatedVersion(Struct, frozen=True):
    #: As text.
    rating: str
    interval: str
    matches: int
    faults: int


class Placing(Struct, frozen=True):
    """How one entrant stands."""

    #: By number.
    versions: dict[int, RatedVersion] = {}
    rank: int | None = None
    #: Its page of the site.
    page: str = ""
    can_play: bool = False
    is_house: bool = False


class Scoreboard(Struct, frozen=True):
    #: What the ratings' column is called.
    title: str
    ranked: int
    matches: int
    #: By id.
    entrants: dict[str, Placing]


class Briefing(Struct, frozen=True):
    """This season's terms."""

    contest: str
    game: str
    players: int
    rules: str
    explanation: list[str]
    limits: Limits


class PublishedFile(Generic[T]):
    def __init__(self, path: Path, kind: type[T]) -> None:
        self.path = path
        self._kind = kind
        self._read: tuple[tuple[int, int], T] | None = None

    def write(self, value: T) -> None:
        with replacing(self.path, sole_writer=True) as partial:
            partial.write_bytes(msgspec.json.encode(value))

    def read(self) -> T:
        """It is decoded again only when it has been written again."""
        status, read = self.path.stat(), self._read
        stamp = status.st_ino, status.st_mtime_ns
        if not read or read[0] != stamp:
            self._read = read = stamp, msgspec.json.decode(self.path.read_bytes(), type=self._kind)
        return read[1]


class Published:
    def __init__(self, run: Path) -> None:
        self._folder = folder = run / "served"
        self.site = folder / "site"
        self.standings = PublishedFile(folder / "standings.json", msgspec.Raw)
        self.scoreboard = PublishedFile(folder / "scoreboard.json", Scoreboard)
        #: The deals of which the site has a replay.
        self.deals = PublishedFile(folder / "deals.json", set[int])
        self.briefing = PublishedFile(folder / "briefing.json", Briefing)

    def starter_pack(self, language: str) -> Path:
        return self._folder / "packs" / f"{language}.zip"

    @property
    def is_whole(self) -> bool:
        try:
            return bool(self.briefing.read() and self.scoreboard.read())
        except (OSError, ValueError):
            return False
