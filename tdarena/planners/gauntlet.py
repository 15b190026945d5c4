"""Each challenger against each of the other bots.

A table is two bots, who alternate if there are more seats. So the cost grows only in step with
the field, and a late entrant changes nobody else's tables.
"""

from itertools import product

from tdarena.errors import InputError
from tdarena.planners.draws.deals import shared_deals
from tdarena.planners.draws.seating import rotations
from tdarena.planners.planner import Field, Past, Schedule


def schedule(field: Field, past: Past) -> Schedule:
    challengers, rest = _camps(field)
    return shared_deals(field, lambda: product(rest, challengers))


def count_matches(field: Field) -> int:
    challengers, rest = _camps(field)
    return len(challengers) * len(rest) * rotations(2, field.teams) * field.deals


def _camps(field: Field) -> tuple[list[str], list[str]]:
    challengers = sorted(set(field.bots).intersection(field.challengers))
    rest = sorted(set(field.bots).difference(field.challengers))
    if not challengers:
        raise InputError("The gauntlet has no challenger that can play. Name one in `challengers`.")
    if not rest:
        raise InputError(
            "Every bot that can play is in `challengers`, so they have nobody to meet. "
            'Leave some out of it, or use format = "round-robin".'
        )
    return challengers, rest
