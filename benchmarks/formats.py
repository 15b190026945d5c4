"""How well each format ranks sixty entrants of known strengths, at four seats, for one budget.

Matches are simulated. A seat's showing is its bot's strength, plus the luck of that seat in that
deal, plus noise, and the best showing wins. The file's order says nothing of strength.

python benchmarks/formats.py [MATCHES] [TRIALS]
"""

import random
import statistics
import sys
from collections.abc import Container, Iterable
from copy import deepcopy

import msgspec
from tabulate import tabulate

from tdarena.core.records import MatchPlan, Outcome, Round, TableDeal
from tdarena.formats.planner import Field, PlayedDeal
from tdarena.formats.registry import AnyPlanner, all_planners
from tdarena.games import places_by
from tdarena.stats.ratings import rate
from tdarena.stats.results import Results

BOTS = 60
SEATS = [[0], [1], [2], [3]]
#: Evenly spread. With this luck and noise the ends are about 600 Elo apart.
STRENGTHS = [2.7 * rank / (BOTS - 1) for rank in range(BOTS)]
LUCK = NOISE = 0.7


class Simulation:
    def __init__(self, strengths: dict[str, float], seed: int) -> None:
        self.strengths = strengths
        self.random = random.Random(seed)
        self.luck: dict[int, list[float]] = {}
        self.drawn: dict[int, Round] = {}
        self.played: list[Outcome] = []

    def rounds(self) -> list[Round]:
        return deepcopy(list(self.drawn.values()))

    def save_round(self, drawn: Round) -> None:
        self.drawn[drawn.number] = deepcopy(drawn)

    def discard_rounds_after(self, number: int) -> None:
        raise AssertionError("Nothing is amended here.")

    def voided(self) -> Container[TableDeal]:
        return ()

    def last_deal(self) -> int:
        return max(self.luck, default=0)

    def note(self, name: str, kind: type) -> None:
        """Nothing is resumed here, so no note is read back."""

    def save_note(self, name: str, value: object) -> None: ...

    def outcomes(self, round: int | None = None) -> Iterable[Outcome]:
        return [each for each in self.played if round in (None, each.plan.round)]

    def play(self, planner: AnyPlanner) -> Results:
        results, gauss = Results(), self.random.gauss
        while deal := planner.next():
            luck = self.luck.setdefault(deal.number, [gauss(0, LUCK) for _ in SEATS])
            for lineup in deal.lineups:
                seats = zip(lineup, luck, strict=True)
                places = places_by([gauss(self.strengths[b] + own, NOISE) for b, own in seats])
                plan = MatchPlan(len(results) + 1, deal.round, deal.number, lineup, len(SEATS))
                self.played.append(Outcome(plan, tuple(places), (), (), (), b""))
                results.add(deal.number, lineup, places)
            planner.observe(PlayedDeal(deal, self.played[-len(deal.lineups) :]))
        return results


def trial(format: str, options: dict[str, object], matches: int, seed: int) -> list[float]:
    """The deals a table, the matches, the rank correlation, whether the best won, and the range."""
    names = [f"bot-{number}" for number in range(BOTS)]
    strengths = dict(zip(random.Random(seed).sample(names, BOTS), STRENGTHS, strict=True))
    kind, field = all_planners()[format], Field(tuple(names), SEATS, 1, seed)
    own = kind.options_type(**options)
    deals = max(1, round(matches / kind.count(field, own, [])))
    field = msgspec.structs.replace(field, deals=deals)
    simulation = Simulation(strengths, seed)
    results = simulation.play(kind(field, own, simulation))
    ratings = sorted(rate(results).bots, key=lambda rating: rating.elo)
    true_ranks = [STRENGTHS.index(strengths[rating.name]) for rating in ratings]
    first = simulation.rounds()[-1].winner if format == "knockout" else ratings[-1].name
    return [
        field.deals,
        len(results),
        statistics.correlation(range(BOTS), true_ranks),
        first == max(strengths, key=strengths.__getitem__),
        ratings[-1].elo - ratings[0].elo,
    ]


def main(matches: int = 9600, trials: int = 40) -> None:
    rows = []
    for format, options in [
        ("round-robin", {"tables": 300}),
        ("swiss", {}),
        ("gauntlet", {"challengers": ("bot-0",)}),
        ("knockout", {}),
    ]:
        runs = [trial(format, options, matches, seed) for seed in range(trials)]
        deals, played, correlation, best, span = map(statistics.mean, zip(*runs, strict=True))
        worst = min(run[2] for run in runs)
        figures = f"{played:,.0f} {correlation:.3f} {worst:.3f} {best:.0%} {span:.0f}"
        rows.append([format, deals, *figures.split()])
    headers = ["Format", "Deals", "Matches", "Correlation", "Worst", "Best won", "Elo range"]
    print(tabulate(rows, headers, "github", disable_numparse=True))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
