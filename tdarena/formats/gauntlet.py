"""Each challenger against each of the other bots.

A table is two bots, who alternate if there are more seats. So the cost grows only in step with
the field, and a late entrant changes nobody else's tables.
"""

from collections.abc import Sequence
from itertools import product
from typing import Self

from tdarena.core.records import Round
from tdarena.formats.draws.every_table import Camp, deals_of_every_table
from tdarena.formats.draws.seating import rotations
from tdarena.formats.planner import Field, NotedPast, Options, Schedule, Scheduled
from tdarena.support.errors import InputError, check_is_bot
from tdarena.support.toml_keys import Place


class GauntletOptions(Options, frozen=True):
    challengers: tuple[str, ...] = ()

    def check(self, names: Sequence[str], place: Place) -> None:
        if not self.challengers:
            raise InputError(f'{place("format")} is a gauntlet, so add challengers = ["NAME"].')
        for challenger in self.challengers:
            check_is_bot(challenger, names, place("challengers"))

    def lacking(self, field: Field) -> str | None:
        has_challenger = any(name in field.bots for name in self.challengers)
        return super().lacking(field) or (None if has_challenger else "None of the challengers")

    def fixed_keys(self, resumed: Self) -> Sequence[str]:
        return ()


class Gauntlet(Scheduled[GauntletOptions]):
    format = "gauntlet"
    options_type = GauntletOptions
    past: NotedPast

    def schedule(self) -> Schedule:
        challengers, rest = _camps(self.field, self.options)
        camps = Camp(tuple(rest), 1), Camp(tuple(challengers), 1)
        return deals_of_every_table(self.field, self.past, *camps)

    @classmethod
    def count(cls, field: Field, options: GauntletOptions, drawn: Sequence[Round]) -> int:
        challengers, rest = _camps(field, options)
        tables = list(filter(field.may_meet, product(challengers, rest)))
        for bot in sorted(set(field.bots).difference(*tables)):
            raise InputError(f"apart leaves {bot} nobody to meet. Add bots, or keep fewer apart.")
        return len(tables) * rotations(2, field.teams) * field.deals


def _camps(field: Field, options: GauntletOptions) -> tuple[list[str], list[str]]:
    challengers = sorted(set(field.bots).intersection(options.challengers))
    rest = sorted(set(field.bots).difference(options.challengers))
    if not challengers:
        raise InputError("The gauntlet has no challenger that can play. Name one in `challengers`.")
    if not rest:
        raise InputError(
            "Every bot that can play is in `challengers`, so they have nobody to meet. "
            'Leave some out of it, or use format = "round-robin".'
        )
    return challengers, rest
