"""Simulated histories of commits, searched by the real planner of `bisect`."""

import math
import random
from typing import NamedTuple

from tdarena.core.measure import Measure
from tdarena.core.records import Fault, MatchPlan, Outcome
from tdarena.formats.bisect import BisectOptions, BisectPlanner
from tdarena.formats.planner import Field, PlayedDeal
from tdarena.stats.elo import ELO

COMMITS = 32


class Search(NamedTuple):
    #: `right` or `wrong` if one commit was named, or else the planner's answer.
    answer: str
    chance: float
    deals: int
    builds: int


def search(losses, seed, **table):
    """Each of the `losses`, in Elo, is at a commit drawn by `seed`."""
    dice = random.Random(seed)
    at = dict(zip(dice.sample(range(1, COMMITS + 1), len(losses)), losses, strict=True))
    planner, builds = played_out(at, dice, **table)
    belief, answer = planner.bisection.belief(), planner.answer or "budget"
    if answer == "step":
        answer = "right" if belief.step.newer in at else "wrong"
    return Search(answer, belief.chance, planner.deals, len(builds))


class Past(dict):
    """Outcomes, by their deal and their bots."""

    def outcomes_of_deals(self, first, last):
        return [outcome for (deal, _), outcome in self.items() if first <= deal <= last]


def played_out(
    losses,
    dice,
    *,
    seats=2,
    rivals=(),
    unbuilt=(),
    faults=None,
    lag=1,
    past=None,
    stakes=None,
    has_bank=False,
):
    """`losses` and the moves at which `faults` come are by commit. `lag` deals play at once.

    `rivals` are Elo leads over the first commit. Matches are kept in `past`, and resumed from it.
    With `stakes`, the game is played for score. With a bank, the faults are timeouts.
    """
    names = tuple(map(str, range(COMMITS + 1)))
    elos = [-sum(losses.get(it, 0) for it in range(commit + 1)) for commit in range(COMMITS + 1)]
    strength = {name: elo * math.log(10) / 400 for name, elo in zip(names, elos, strict=True)}
    against = {str(-1 - index): elo * math.log(10) / 400 for index, elo in enumerate(rivals)}
    strength |= against
    past = Past() if past is None else past
    known = {names[0], names[-1], *against, *(bot for _, bots in past for bot in bots)}
    teams, measure = [[seat] for seat in range(seats)], Measure("score" if stakes else "place")
    field = Field(tuple(sorted(known)), teams, 50_000, 0, measure=measure, has_bank=has_bank)
    options = BisectOptions("", names, (1.0,) * COMMITS, against=tuple(against))
    planner = BisectPlanner(field, options, past)
    built = set(field.bots)

    def play(bots, deal):
        assert built.issuperset(bots)
        # Gumbel noise, so that of any two the stronger is ahead as often as their Elo says.
        merits = [strength[bot] - math.log(dice.expovariate(1)) for bot in bots]
        if stakes:
            merits = stakes.scores([-strength[bot] / ELO for bot in bots], dice)
        scores, found = tuple(merits), ()
        if faults:
            moves = enumerate(faults.get(int(bot)) for bot in bots)
            found = tuple(
                Fault(seat, "timeout" if has_bank else "crash", move, "")
                for seat, move in moves
                if move is not None
            )
            for fault in found:
                merits[fault.seat] = -math.inf
        order = sorted(merits, reverse=True)
        places = tuple(order.index(merit) + 1 for merit in merits)
        return Outcome(MatchPlan(deal, 0, deal, bots, seats), places, scores, found, (), b"")

    while not planner.is_done:
        for name in planner.wanted:
            if int(name) in unbuilt:
                planner.skip(name, "it does not build")
            else:
                built.add(name)
                planner.admit(name)
        for deal in list(filter(None, (planner.next() for _ in range(lag)))):
            outcomes = [
                past.get((deal.number, bots)) or play(bots, deal.number) for bots in deal.lineups
            ]
            past.update({(deal.number, it.plan.bots): it for it in outcomes})
            planner.observe(PlayedDeal(deal, outcomes))
    return planner, built
