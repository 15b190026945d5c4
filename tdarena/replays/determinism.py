"""Catching a game that is not deterministic while it is played, before it gives a result."""

from collections.abc import Iterable
from functools import cached_property

from tdarena.core.match import Setup
from tdarena.core.records import MatchRecord
from tdarena.core.replay import Mismatch, Replay
from tdarena.games.registry import BUILT_IN
from tdarena.replays.stored_game import not_deterministic, setup_of
from tdarena.store.run import Run
from tdarena.support.errors import GameError


class SpotCheck:
    """Replays a sample of a plugged-in game's matches in this process, which did not play them."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @cached_property
    def _setup(self) -> Setup:
        return setup_of(self._run)

    def check(self, records: Iterable[MatchRecord]) -> None:
        settings = self._run.settings
        if settings.game in BUILT_IN:
            return
        for record in records:
            if _is_sampled(number := record.outcome.plan.number):
                try:
                    for _ in Replay(self._setup, settings.seed, record):
                        pass
                except Mismatch as mismatch:
                    raise GameError(not_deterministic(settings, number, mismatch)) from None


def _is_sampled(number: int) -> bool:
    """The first 16 matches, then 8 each time that the number doubles."""
    return number % (1 << max(0, number.bit_length() - 4)) == 0
