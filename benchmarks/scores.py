"""How often the intervals by score cover the truth, in each format through its real planner.

Each bot earns a and concedes b, both normal. In the zero-sum game b is -a. A deal gives each seat
its luck, which the rotations share, and each match adds skewed noise of its own.

python benchmarks/scores.py [--fields 200] [--bots 10] [--deals 30] [--seats 2 3]
"""

import argparse
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from tabulate import tabulate

from tdarena.core.measure import Measure
from tdarena.core.records import MatchPlan, Outcome, Round
from tdarena.formats.league import League
from tdarena.formats.planner import Deal, Field, PlayedDeal
from tdarena.formats.registry import all_planners
from tdarena.games import places_by
from tdarena.stats.score_sheet import ScoreSheet
from tdarena.stats.scores import ScoreRatings

FORMATS = ("round-robin", "gauntlet", "swiss", "league")
SPREAD, LUCK = 0.3, 2.0


class Store:
    """All that a planner keeps, in memory."""

    def __init__(self) -> None:
        self.deals: dict[int, list[Outcome]] = {}
        self._rounds: dict[int, Round] = {}

    def note(self, name: str, kind: type) -> None:
        return None

    def save_note(self, name: str, value: object) -> None: ...

    def rounds(self) -> list[Round]:
        return list(self._rounds.values())

    def save_round(self, drawn: Round) -> None:
        self._rounds[drawn.number] = drawn

    def voided(self) -> tuple[()]:
        return ()

    def last_deal(self) -> int:
        return max(self.deals, default=0)

    def outcomes(self, round: int | None = None) -> Iterable[Outcome]:
        return [it for deal in self.deals.values() for it in deal if round in (None, it.plan.round)]

    def outcomes_of_deals(self, first: int, last: int) -> Iterable[Outcome]:
        return [it for deal in range(first, last + 1) for it in self.deals[deal]]


class Bots:
    def __init__(self, count: int, seed: int, *, is_zero_sum: bool) -> None:
        self.random = np.random.default_rng(seed)
        self.names = tuple(f"b{number:02}" for number in range(count))
        self.is_zero_sum = is_zero_sum
        earns, concedes = self.random.normal(0, SPREAD, (2, count))
        self.earns = dict(zip(self.names, earns + 5 * (not is_zero_sum), strict=True))
        self.concedes = dict(zip(self.names, -earns if is_zero_sum else concedes, strict=True))

    def mean(self, bot: str, rivals: Iterable[str]) -> float:
        conceded = [self.concedes[rival] for rival in rivals if rival != bot]
        return float(self.earns[bot] + sum(conceded) / len(conceded))

    def _means(self, lineup: tuple[str, ...]) -> list[float]:
        if not self.is_zero_sum:
            return [self.mean(bot, lineup) for bot in lineup]
        total = sum(self.earns[bot] for bot in lineup)
        return [
            own - (total - own) / (len(lineup) - 1) for own in map(self.earns.__getitem__, lineup)
        ]

    def play(self, deal: Deal) -> list[Outcome]:
        shape = len(deal.lineups), len(deal.lineups[0])
        scores = LUCK * self.random.normal(size=shape[1]) + self.random.gamma(4, 0.5, shape) - 2
        scores += [self._means(lineup) for lineup in deal.lineups]
        if self.is_zero_sum:
            scores -= scores.mean(axis=1, keepdims=True)
        plans = (MatchPlan(0, deal.round, deal.number, it, shape[0]) for it in deal.lineups)
        return [
            Outcome(plan, tuple(places_by(own)), tuple(own), (), (), b"")
            for plan, own in zip(plans, scores.tolist(), strict=True)
        ]


def play(format: str, bots: Bots, seats: int, deals: int, seed: int) -> list[Outcome]:
    """A league places its bots, and then plays as much again where that tells most."""
    teams = [[seat] for seat in range(seats)]
    field = Field(bots.names, teams, deals, seed, measure=Measure("score"))
    kind, store = all_planners()[format], Store()
    keys: Any = {"challengers": bots.names[:3]} if format == "gauntlet" else {}
    planner = kind(field, kind.options_type(**keys), store)
    if isinstance(planner, League):
        planner.begin_call(len(bots.names) * deals)
    while batch := list(iter(planner.next, None)):
        for deal in batch:
            store.deals[deal.number] = bots.play(deal)
            planner.observe(PlayedDeal(deal, store.deals[deal.number]))
    return list(store.outcomes())


class Coverage(NamedTuple):
    of_all: float
    of_leaders: float
    #: The share of the fields in which the best bot came first.
    finds_best: float


def coverage(
    format: str, is_zero_sum: bool, fields: int, count: int = 10, seats: int = 2, deals: int = 30
) -> Coverage:
    covered, of_leaders, found = [], [], []
    for seed in range(fields):
        bots, sheet = Bots(count, seed, is_zero_sum=is_zero_sum), ScoreSheet()
        met: dict[str, list[str]] = {name: [] for name in bots.names}
        for outcome in play(format, bots, seats, deals, seed):
            sheet.add(outcome.plan.deal, outcome.plan.bots, outcome.scores)
            for bot in outcome.plan.bots:
                met[bot] += outcome.plan.bots
        ratings = ScoreRatings(sheet, Measure("score"), is_league=format == "league")
        is_own = ratings.is_against_own_rivals
        truth = {name: bots.mean(name, met[name] if is_own else bots.names) for name in met}
        is_inside = [
            low is None or high is None or low <= truth[name] <= high
            for name, (_, low, high), _ in ratings.bots
        ]
        covered += is_inside
        of_leaders += is_inside[:3]
        first_group = [bot.name for bot in ratings.bots if not bot.group]
        found.append(first_group[0] == max(first_group, key=truth.__getitem__))
    return Coverage(*(float(np.mean(shares)) for shares in (covered, of_leaders, found)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fields", type=int, default=200)
    parser.add_argument("--bots", type=int, default=10)
    parser.add_argument("--deals", type=int, default=30)
    parser.add_argument("--seats", type=int, nargs="+", default=[2])
    parser.add_argument("--formats", nargs="+", default=FORMATS)
    given = parser.parse_args()
    rows = [
        [format, seats, "zero-sum" if is_zero_sum else "not zero-sum"]
        + [
            f"{it:.1%}"
            for it in coverage(format, is_zero_sum, given.fields, given.bots, seats, given.deals)
        ]
        for format in given.formats
        for seats in given.seats
        for is_zero_sum in (True, False)
    ]
    print(tabulate(rows, ["Format", "Seats", "Game", "Cover", "First three", "Finds the best"]))


if __name__ == "__main__":
    main()
