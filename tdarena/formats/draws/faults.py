"""Counting the faults in an experiment's deals."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tdarena.core.records import Fault, Lineup, MatchPlan, Outcome


class Faulted(NamedTuple):
    """A fault, and the match that it was in."""

    plan: MatchPlan
    fault: Fault


class FaultCount:
    def __init__(self, *, has_bank: bool = False) -> None:
        """Under a bank, running out of time is a way to lose a game, and is counted apart."""
        self._has_bank = has_bank
        self.first_loss_on_time: dict[str, Faulted] = {}
        self.losses_on_time: Counter[str] = Counter()
        #: By bot: its first fault, how many it had, and how many deals they kept from counting.
        self.first: dict[str, Faulted] = {}
        self.of_bot: Counter[str] = Counter()
        self.spoilt_by: Counter[str] = Counter()

    def add(
        self, deal: Sequence[Outcome], roles: Sequence[Lineup] | None = None
    ) -> dict[str, Faulted]:
        """Gives each bot's first fault in this deal. `roles` give the seats other names."""
        found: dict[str, Faulted] = {}
        for number, outcome in enumerate(deal):
            for fault in outcome.faults:
                bot = (roles[number] if roles else outcome.plan.bots)[fault.seat]
                if self._has_bank and fault.is_loss_on_time:
                    self.first_loss_on_time.setdefault(bot, Faulted(outcome.plan, fault))
                    self.losses_on_time[bot] += 1
                    continue
                self.first.setdefault(bot, found.setdefault(bot, Faulted(outcome.plan, fault)))
                self.of_bot[bot] += 1
        return found
