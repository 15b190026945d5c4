"""Telling a worker that died by chance from one that a match kills every time."""

import signal
from collections import Counter

from tdarena.core.records import MatchPlan
from tdarena.core.settings import Settings
from tdarena.runner.pools.messages import WorkerReport
from tdarena.runner.pools.watchdog import STUCK
from tdarena.support.errors import ArenaError, GameError, MachineError

_MOST_LOSSES = 5
#: The signals by which code ends its own process.
_OWN_SIGNALS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)


class Losses:
    """It is true while some match that lost its worker is still to be played."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._counts: Counter[int] = Counter()

    def __bool__(self) -> bool:
        return bool(self._counts)

    def note(self, report: WorkerReport) -> None:
        """Raises `ArenaError` if there is no use in trying again."""
        if self._counts:
            for record in report.records:
                del self._counts[record.outcome.plan.number]
        if report.exit_status == 128 + STUCK:
            raise GameError(
                f"The game {self._settings.game_name} did not return within game_ms = "
                f"{self._settings.limits.game_ms}. No bot is at fault. Its worker wrote the "
                "game's stack to standard error."
            )
        for plan in report.broken:
            self._counts[plan.number] += 1
            if self._counts[plan.number] >= _MOST_LOSSES:
                raise self._cause(plan, report.exit_status)

    def _cause(self, plan: MatchPlan, status: int | None) -> ArenaError:
        died = (
            f"A worker died {_MOST_LOSSES} times in match {plan.number} ({', '.join(plan.bots)}), "
            "which was not scored."
        )
        if status is not None and (0 <= status < 128 or status - 128 in _OWN_SIGNALS):
            how = f"status {status}" if status < 128 else signal.Signals(status - 128).name
            return GameError(
                f"{died} It ended with {how}, so look for an exit or a crash in the code of the "
                f"game {self._settings.game_name}, which runs there."
            )
        return MachineError(
            f"{died} Check the machine's memory. If a bot may be killing its worker, use "
            'isolation = "sandbox".'
        )
