"""Putting a game through `check_game`, for `check --game` with no bot."""

import contextlib
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from types import FrameType

import msgspec

from tdarena.config.flags import tournament_of
from tdarena.config.options import TermOptions
from tdarena.games import Game
from tdarena.games.registry import game_traceback
from tdarena.runner.starts import starts_of
from tdarena.support.errors import GameError
from tdarena.support.text import counted
from tdarena.testing import check_game
from tdarena.workbench.checklist import Item

#: They are shared among the counts of seats, of which each gets at least two.
_MATCHES = 6
_TICK_SECONDS = 0.5
#: So that a referee, which keeps the limit itself, speaks first.
_SPARE_SECONDS = 1.5


def check_spec(spec: str, options: TermOptions, show: Callable[[Item], None]) -> None:
    """Raises `InputError` if `spec` or the options are wrong, which is no verdict on a game."""
    try:
        tournament = tournament_of(spec, options)
    except GameError as error:
        return show(Item("FAIL", "loading", str(error)))
    settings, game = tournament.settings, tournament.game
    show(Item("ok", "loading", f"{game.name}, {'with' if game.has_chance else 'no'} chance"))
    rules, players, limit_ms = settings.rules, options.players, settings.limits.game_ms
    if tournament.book:
        with starts_of(tournament) as starts:
            for number in range(1, len(starts) + 1):
                starts.start(number)
            rules = rules | starts.start(1).rules
        show(Item("ok", "book", f"{counted(len(starts), 'start')}, each of which can be played"))
    counts = [players] if players else game.seats_for(msgspec.convert(rules, game.rules_type))
    each = max(2, _MATCHES // len(counts))
    title = f"{each * len(counts)} random matches at {', '.join(map(str, counts))} seats"
    try:
        with _interrupting_hangs(limit_ms):
            check_game(settings.game, rules=rules, matches=each, players=players, game_ms=limit_ms)
    except AssertionError as fault:
        cause = f"{game_traceback(fault.__cause__)}\n" if fault.__cause__ else ""
        return show(Item("FAIL", title, f"{cause}{fault}"))
    show(Item("ok", title, "sound, and alike when played again and in another process"))


@contextlib.contextmanager
def _interrupting_hangs(limit_ms: int) -> Iterator[None]:
    """Raise `TimeoutError` inside any one call of a game's that outlasts the limit."""
    call: FrameType | None = None
    seconds = 0.0

    def tick(_: int, frame: FrameType | None) -> None:
        nonlocal call, seconds
        stack = [caller for caller, _ in traceback.walk_stack(frame)]
        outermost = next(
            (outer for outer in stack[::-1] if isinstance(outer.f_locals.get("self"), Game)), None
        )
        seconds = seconds + _TICK_SECONDS if outermost and outermost is call else 0
        call = outermost
        if seconds > limit_ms / 1000 + _SPARE_SECONDS:
            raise TimeoutError(f"it did not return within game_ms = {limit_ms}")

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    former = signal.signal(signal.SIGALRM, tick)
    signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS, _TICK_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, former)
