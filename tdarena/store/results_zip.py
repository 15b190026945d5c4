"""Reading `results.zip`, within limits, and refusing what no run could have written."""

import contextlib
import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NoReturn, TypeVar

import msgspec

from tdarena.core.records import Outcome, Round, Start
from tdarena.core.settings import MOST_SEED, Limits, ProtocolName
from tdarena.games.game import is_ending
from tdarena.store import results_format
from tdarena.store.results_format import Contents, PublicMatch, PublicOutcome, PublicSeason
from tdarena.support import file_limits
from tdarena.support.errors import InputError
from tdarena.support.file_limits import MB
from tdarena.support.text import one_line

T = TypeVar("T")
_MOST_SEATS = 1000
_MOST_NUMBER = 1 << 53
#: The year 9999, beyond which a time cannot be shown.
_LAST_TIME = 253_402_000_000
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, RuntimeError)


class _Version(msgspec.Struct):
    version: int


class _Described(msgspec.Struct, forbid_unknown_fields=True):
    limits: dict[str, int | None] = {}
    protocol: ProtocolName = "json"


class ResultsZip:
    """Its methods raise `InputError`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        text = b"".join(self._lines(results_format.CONTENTS, file_limits.RESULTS_LINE_BYTES))
        if (version := self._decoded(text, _Version).version) > results_format.VERSION:
            raise InputError(
                f"{path} was written by a newer tdarena (version {version} of this file; this one "
                f"reads up to {results_format.VERSION}). Upgrade tdarena to open it."
            )
        self.contents = self._decoded(text, Contents)
        self.seed = self.contents.seasons[0].settings.seed
        self._need(0 <= self.seed <= MOST_SEED, "its seed is out of range")
        self.is_as_sealed = results_format.is_as_sealed(text, self.seed)
        self.starts: list[Start] = []
        for line in self._lines(results_format.STARTS, file_limits.RESULTS_STARTS_BYTES):
            self.starts.append(self._decoded(line, Start))
            self.is_as_sealed &= results_format.is_as_sealed(line, self.seed)
        self._check_record()
        for number, season in enumerate(self.contents.seasons, 1):
            self._check_season(number, season)

    def refuse(self, why: object) -> NoReturn:
        raise InputError(
            f"{self.path} is not as tdarena writes results ({one_line(str(why), 200)}). Download "
            "it again from the contest's site."
        ) from None

    def _need(self, condition: object, why: str) -> None:
        if not condition:
            self.refuse(why)

    def _decoded(self, text: bytes, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(text, type=kind)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            self.refuse(error)

    @contextlib.contextmanager
    def _opened(self) -> Iterator[zipfile.ZipFile]:
        if not self.path.is_file():
            raise InputError(f"{self.path} is not a file. Check the path.")
        try:
            with zipfile.ZipFile(self.path) as archive:
                yield archive
        except _UNREADABLE as error:
            self.refuse(error)
        except OSError as error:
            self.refuse(error.strerror)

    def _lines(self, name: str, most: int | None = None) -> Iterator[bytes]:
        """A zip gives no more of a member than it has declared, so that is what is checked."""
        longest = file_limits.RESULTS_LINE_BYTES
        with self._opened() as archive:
            self._need(name in archive.NameToInfo, f"it has no {name}")
            member, packed = archive.getinfo(name), self.path.stat().st_size
            whole = max(longest, file_limits.RESULTS_GROWTH * packed)
            if sum(it.file_size for it in archive.infolist()) > whole:
                self.refuse(f"it unpacks to over {file_limits.RESULTS_GROWTH} times its size")
            if most and member.file_size > most:
                self.refuse(f"its {name} is over {most // MB:,} MB")
            is_usual = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            self._need(is_usual, f"its {name} is packed in another way")
            with io.BufferedReader(archive.open(member), 1 << 16) as file:  # type: ignore[type-var]
                while line := file.readline(longest + 1):
                    self._need(len(line) <= longest, f"a line is over {longest // MB:,} MB")
                    yield line

    def matches(self, season: PublicSeason) -> Iterator[tuple[PublicMatch, Outcome, bool]]:
        """Each with its outcome as a store has that, and whether its seal fits."""
        names = {entry.name for entry in season.bots}
        for line in self._lines(results_format.matches_file(season.settings.season)):
            match = self._decoded(line, PublicMatch)
            outcome = self.outcome(match.outcome, season)
            self._need(names.issuperset(outcome.plan.bots), "a match has a bot that is not listed")
            yield match, outcome, results_format.is_as_sealed(line, self.seed)

    def outcome(self, public: PublicOutcome, season: PublicSeason) -> Outcome:
        seats = season.settings.players
        by_seat = public.bots, public.places, public.scores, public.efforts
        if not (
            all(len(values) == seats for values in by_seat)
            and all(fault.seat < seats for fault in public.faults)
            and (not public.ending or is_ending(public.ending))
            and (public.start or 0) <= len(self.starts)
        ):
            self.refuse(f"match {public.number} does not fit the run's settings")
        return public.as_outcome(self.starts[public.start - 1] if public.start else None)

    def _check_record(self) -> None:
        contents, state = self.contents, self.contents.state
        times = [state.deadline, state.began, state.closing and state.closing.time]
        times += contents.held.values()
        for ruling in contents.rulings:
            times += [ruling.time, ruling.until, ruling.undone]
            is_whole = (ruling.entrant is None) == (ruling.kind == "freeze")
            self._need(is_whole and _are_counts([ruling.version or 0]), "a ruling is malformed")
        times += [season.began.time for season in contents.seasons if season.began]
        self._need(all(0 <= (time or 0) <= _LAST_TIME for time in times), "a time is out of range")
        for start in self.starts:
            try:
                size = len(msgspec.msgpack.encode(start))
            except (OverflowError, RecursionError) as error:
                self.refuse(error)
            self._need(size <= 8 * file_limits.START_BYTES, "a start is too large")
            self._need(_are_counts([start.number]), "a start's number is out of range")

    def _check_season(self, number: int, season: PublicSeason) -> None:
        settings, began = season.settings, season.began
        self._need(
            settings.season == number == (began.number if began else 1)
            and (not began or _are_counts([began.first_match, began.first_deal]))
            and settings.seed == self.seed,
            "its seasons do not follow each other",
        )
        seats = sorted(seat for team in settings.teams for seat in team)
        self._need(
            2 <= settings.players <= _MOST_SEATS
            and seats == list(range(settings.players))
            and len(settings.teams) > 1
            and all(settings.teams),
            "its seats and teams do not fit",
        )
        counts = [settings.deals, settings.opening, settings.book.size if settings.book else 0]
        is_in_range = _are_counts(counts) and abs(settings.worst_score or 0) <= 1e100
        self._need(settings.rate_by and is_in_range, "a setting is out of range")
        self._need(not settings.adjudicate or len(settings.teams) == 2, "it cannot be adjudicated")
        names = {entry.name for entry in season.bots}
        self._need(len(names) == len(season.bots), "two bots have one name")
        for entry in season.bots:
            try:
                own = msgspec.convert(entry.described, _Described).limits
                msgspec.convert(msgspec.to_builtins(settings.limits) | own, Limits)
            except msgspec.ValidationError as error:
                self.refuse(error)
        for public in season.amendments:
            change, numbers = public.amendment, [outcome.number for outcome in public.old]
            is_whole = bool(public.new) == (change.kind == "replay")
            is_whole &= change.kind == "redraw" or change.subject in numbers
            self._need(is_whole, "an amendment is malformed")
        self._need(all(_is_sound(it, names) for it in season.rounds), "a round is malformed")


def _are_counts(numbers: Iterable[int]) -> bool:
    return all(0 <= number <= _MOST_NUMBER for number in numbers)


def _is_sound(drawn: Round, names: set[str]) -> bool:
    winners = [] if drawn.winner is None else [drawn.winner]
    return (
        _are_counts([drawn.number])
        and names.issuperset([*drawn.byes, *winners])
        and all(
            table.bots
            and names.issuperset(table.bots)
            and set(table.bots).issuperset([*table.order, *table.advancing])
            and len(table.mean_places) == len(table.order)
            and len(table.mean_scores) in (0, len(table.order))
            and all(map(_are_counts, table.deals))
            for table in drawn.tables
        )
    )
