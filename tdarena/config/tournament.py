"""A tournament as the user asked for it, checked but not yet begun."""

import contextlib
import math
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar

import msgspec
from msgspec.structs import asdict, replace

from tdarena.books.starts import RunBook
from tdarena.config.server import ServerKeys
from tdarena.core.match import Setup, game_failed
from tdarena.core.settings import SANDBOX_MEMORY_MB, Limits, RateBy, Settings, is_confined
from tdarena.games.registry import AnyGame, load_game, source_of
from tdarena.process.sandbox import Sandbox, open_sandbox
from tdarena.process.sandbox.bubblewrap import BUILD_DISK_MB, BUILD_MEMORY_MB
from tdarena.ratings.expect import Expectation
from tdarena.ratings.grades import Grading
from tdarena.store.contest import Ruling
from tdarena.store.run import Run
from tdarena.submissions.listing import Intake
from tdarena.submissions.submission import Submission
from tdarena.support.errors import ArenaError, InputError
from tdarena.support.toml_keys import Place, fill
from tdarena.versions.bot import Bot


class SandboxKeys(msgspec.Struct, frozen=True):
    read: tuple[str, ...] = ()
    build_network: bool = False
    build_memory_mb: Annotated[int, msgspec.Meta(ge=1, le=1 << 24)] = BUILD_MEMORY_MB
    build_disk_mb: Annotated[int, msgspec.Meta(ge=1, le=1 << 24)] = BUILD_DISK_MB

    def open(self, hidden: Iterable[str]) -> Sandbox:
        return open_sandbox(hidden=hidden, **msgspec.structs.asdict(self))


class Surroundings(msgspec.Struct, frozen=True):
    """What a run keeps of its file beyond the settings, to play a match again without it."""

    note: ClassVar[str] = "surroundings"
    sandbox: SandboxKeys = SandboxKeys()
    private: tuple[str, ...] = ()
    #: Where its book was, and the rules that the user gave, which a start's own are laid over.
    book: str | None = None
    given_rules: dict[str, Any] = {}

    @classmethod
    def of(cls, run: Run) -> "Surroundings":
        return run.note(cls.note, cls) or cls()

    def foreign(self, folder: Path) -> set[str]:
        """The real paths that were no part of any bot of the run in `folder`."""
        return {os.path.realpath(path) for path in (*self.private, str(folder))}


class Tournament(msgspec.Struct, frozen=True, kw_only=True):
    #: With `secret`, its seed was drawn just now, and gives way to a stored one.
    settings: Settings
    game: type[AnyGame]
    #: Best seeded first.
    entrants: list[Bot | Submission]
    book: RunBook | None = None
    #: Whether a stored seed that was chosen by hand will not do in place of that.
    wants_secret: bool = False
    #: Whether `opening` is a league's default, in place of which a stored one keeps its own.
    keeps_opening: bool = False
    #: Whether the user chose `rate_by`. If not, a stored run keeps its own.
    names_measure: bool = False
    #: Whether a bot that has changed since it played is to play its matches again.
    redoes_changed: bool = False
    #: Whether versions that pin different libraries may all play on today's.
    shares_libraries: bool = False
    #: The fingerprints that the entrants had in the run that seeded them.
    seeded_as: dict[str, str] = {}
    #: The settings and limits that it leaves to that run. A stored one keeps its own of those.
    inherited: tuple[str, ...] = ()
    #: By name, each entrant's last disqualification in that run, be it undone or not.
    disqualifications: dict[str, Ruling] = {}
    sandbox: SandboxKeys = SandboxKeys()
    server: ServerKeys = ServerKeys()
    expect: dict[str, list[Expectation]] = {}
    #: The thresholds that every entrant is held to.
    grading: Grading | None = None
    #: Where the submissions among `entrants` came from, to list them again.
    intake: Intake | None = None
    #: By name, everyone on the roster, also those who have handed in nothing.
    roster_ids: dict[str, str] = {}
    #: In seconds since 1970.
    deadline: float | None = None
    #: Whether it is a league that takes hand-ins through the server.
    is_served: bool = False
    #: Files and folders of the organiser's, which are no part of any bot and are hidden from all.
    private: tuple[Path, ...] = ()
    warnings: tuple[str, ...] = ()

    def settings_after(self, stored: Settings) -> Settings:
        """Its settings, with those of a `stored` run that stand where the user has named none."""
        settings = self.settings.continuing(stored)
        limits = {key: it for key, it in asdict(stored.limits).items() if key in self.inherited}
        kept = {key: it for key, it in asdict(stored).items() if key in self.inherited}
        if not is_confined(stored.isolation) and not all(it.is_trusted for it in self.entrants):
            kept.pop("isolation", None)  # only the user takes a stranger's bot out of the sandbox
        with contextlib.suppress(ValueError):  # no clock is left, and the change is then refused
            settings = replace(settings, limits=settings.limits.but(limits), **kept)
        if self.keeps_opening:
            settings = replace(settings, opening=stored.opening)
        return settings if self.names_measure else replace(settings, rate_by=stored.rate_by)

    @property
    def thresholds(self) -> list[Expectation]:
        """All those of `[expect]`."""
        own = (threshold for thresholds in self.expect.values() for threshold in thresholds)
        return [*own, *(self.grading.thresholds if self.grading else ())]

    @property
    def surroundings(self) -> Surroundings:
        private = tuple(map(_as_stored, self.private))
        if not self.book:
            return Surroundings(self.sandbox, private)
        return Surroundings(self.sandbox, private, _as_stored(self.book.book.path), self.book.rules)


def _as_stored(path: Path) -> str:
    # JSON cannot hold a path that is not UTF-8.
    return os.fsencode(path.absolute()).decode(errors="replace")


def find_game(spec: str, base: Path, rules_version: int | None = None) -> tuple[str, type[AnyGame]]:
    """A spec that holds from any folder, and its game."""
    spec = source_of(spec).absolute(base)
    return spec, load_game(spec, rules_version)


def settle(
    game_spec: str,
    game: type[AnyGame],
    *,
    rules: Mapping[str, Any],
    rules_place: Place,
    players: int | None,
    players_place: str,
    seed: int | None,
    limits: Limits,
    fewest: int = 0,
    rate_by: RateBy | None = None,
    **others: Any,
) -> Settings:
    """Settings with the rules and the seats checked, and every default filled in.

    With no `players`, there are the fewest seats that the game allows, from `fewest` up.
    """
    with _asking(game):
        chosen = fill(game.rules_type, rules, rules_place)
        allowed = sorted(game.seats_for(chosen))
        if players is None:
            players = next((count for count in allowed if count >= fewest), fewest)
        if players not in allowed:
            counts = ", ".join(map(str, allowed[:-1])) + " or " * (len(allowed) > 1)
            rider = " with these rules" if allowed != sorted(game.player_counts) else ""
            raise InputError(
                f"{players_place}: {game.name}{rider} is for {counts}{allowed[-1]} players, "
                f"not {players}."
            )
        teams = Setup(game, chosen, players).teams
        played_for, worst = game.played_for_under(chosen), game.worst_score(chosen, players)
        if worst is not None and not math.isfinite(worst):
            raise ValueError(f"worst_score() must give a finite number or None, not {worst}")
    if len(teams) < 2:
        raise InputError(f"{players_place}: a match needs at least two sides, to be rated.")
    if is_confined(others.get("isolation")) and limits.memory_mb is None:
        limits = replace(limits, memory_mb=SANDBOX_MEMORY_MB)
    return Settings(
        game=game_spec,
        game_name=game.name,
        game_hash=source_of(game_spec).digest(),
        rules_version=game.rules_version,
        has_chance=game.has_chance,
        rules=msgspec.json.decode(msgspec.json.encode(chosen)),
        players=players,
        teams=teams,
        seed=secrets.randbits(128) if seed is None else seed,
        secret=seed is None,
        limits=limits,
        rate_by=rate_by or played_for,
        played_for=played_for,
        worst_score=None if worst is None else float(worst),
        **others,
    )


@contextlib.contextmanager
def _asking(game: type[AnyGame]) -> Iterator[None]:
    try:
        yield
    except ArenaError:
        raise
    except (Exception, SystemExit) as error:
        raise game_failed(game, "reading its rules and seats", error) from None
