"""How well a league finds the podium, beside a sampled round robin. Both use the real planners.

Sixty bots are spread normally by 200 Elo. Each match is drawn by itself, so that any two bots
finish as their gap says. In the cycle, the three best are level, but A beats B, B beats C and
C beats A, each two times in three. With --hopeless, five of the sixty are far below the rest.

python benchmarks/league.py [--fields 500] [--seats 2 4] [--deals 100] [--cycle] [--hopeless]
"""

import argparse
import statistics
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from tabulate import tabulate

from tdarena.core.records import MatchPlan, Outcome, Round
from tdarena.formats.league import League, LeagueOptions
from tdarena.formats.planner import Field, PlayedDeal
from tdarena.formats.round_robin import RoundRobin, RoundRobinOptions
from tdarena.stats.comparisons import Tally
from tdarena.stats.fit import strengths
from tdarena.stats.ratings import Ratings, rate
from tdarena.stats.results import Results

BOTS, SPREAD, ELO = 60, 200, np.log(10) / 400
#: In Elo from the mean of the rest: from a bot that wins now and then to one that never does.
HOPELESS = (-800, -1000, -1200, -1600, -4000)
LEAGUE_DEALS, ROUND_ROBIN_DEALS = 4000, 20_000
NAMES = tuple(f"b{number:02}" for number in range(BOTS))
NUMBERS = {name: number for number, name in enumerate(NAMES)}


class Store:
    """All that a planner keeps, in memory."""

    def __init__(self) -> None:
        self.deals: dict[int, list[Outcome]] = {}

    def note(self, name: str, kind: type) -> None:
        return None

    def save_note(self, name: str, value: object) -> None: ...

    def rounds(self) -> list[Round]:
        return []

    def save_round(self, drawn: Round) -> None: ...

    def last_deal(self) -> int:
        return max(self.deals, default=0)

    def outcomes_of_deals(self, first: int, last: int) -> Iterable[Outcome]:
        return [it for deal in range(first, last + 1) for it in self.deals[deal]]


class Bots:
    def __init__(self, seed: int, *, has_cycle: bool, has_hopeless: bool) -> None:
        self.random = np.random.default_rng(seed)
        self.theta = self.random.normal(0, SPREAD * ELO, BOTS)
        if has_hopeless:
            self.theta[: len(HOPELESS)] = np.array(HOPELESS) * ELO
        self.best = np.argsort(-self.theta)[:3].tolist()
        #: How much stronger the row is when it meets the column.
        self.edge = np.zeros((BOTS, BOTS))
        if has_cycle:
            self.theta[self.best] = self.theta[self.best[0]]
            self.edge[self.best, np.roll(self.best, -1)] = np.log(2)

    def places(self, seated: np.ndarray) -> np.ndarray:
        """For matches by row. Gumbel noise makes every pair finish by the logistic of its gap."""
        edges = self.edge[seated[:, :, None], seated[:, None, :]].sum(axis=2)
        showings = self.theta[seated] + edges + self.random.gumbel(size=seated.shape)
        return (-showings).argsort(axis=1).argsort(axis=1) + 1


def field_of(seats: int, deals: int, seed: int) -> Field:
    return Field(NAMES, [[seat] for seat in range(seats)], deals, seed)


def play_league(bots: Bots, seats: int, deals: int, seed: int) -> list[Outcome]:
    store: Any = Store()
    league = League(field_of(seats, deals, seed), LeagueOptions(), store)
    for goal in ("placed", "owed"):
        league.goal = goal
        league.begin_call(max(0, LEAGUE_DEALS - len(store.deals)) * seats)
        while batch := list(iter(league.next, None)):
            seated = [[NUMBERS[bot] for bot in it] for deal in batch for it in deal.lineups]
            places = map(tuple, bots.places(np.array(seated)).tolist())
            for deal in batch:
                plans = (MatchPlan(0, 0, deal.number, it, seats) for it in deal.lineups)
                store.deals[deal.number] = [
                    Outcome(it, next(places), (), (), (), b"") for it in plans
                ]
                league.observe(PlayedDeal(deal, store.deals[deal.number]))
        league.end_call()
    return [outcome for deal in store.deals.values() for outcome in deal]


def round_robin_seats(seats: int) -> np.ndarray:
    """One sample serves every field, since the strengths are drawn without regard to the names."""
    tables = 1000
    store: Any = Store()
    field = field_of(seats, ROUND_ROBIN_DEALS // tables, 1)
    planner = RoundRobin(field, RoundRobinOptions(tables), store)
    return np.array(
        [[NUMBERS[bot] for bot in it] for deal in iter(planner.next, None) for it in deal.lineups]
    )


def round_robin_podium(bots: Bots, seated: np.ndarray) -> list[int]:
    """The real fit, from sums: there is no need for intervals here."""
    places, seats = bots.places(seated), seated.shape[1]
    wins = np.zeros(BOTS * BOTS)
    for ours in range(seats):
        for theirs in range(seats):
            pairs = seated[:, ours] * BOTS + seated[:, theirs]
            wins += np.bincount(pairs, places[:, ours] < places[:, theirs], BOTS * BOTS)
    won = wins.reshape(BOTS, BOTS) / (seats - 1)
    a, b = np.nonzero(np.triu(won + won.T))
    theta = strengths(Tally.of_pairs(a, b, (won + won.T)[a, b], won[a, b]), BOTS)
    return np.argsort(-theta)[:3].tolist()


def judge_league(bots: Bots, outcomes: list[Outcome]) -> dict[str, float]:
    results = Results()
    for it in outcomes:
        results.add(it.plan.deal, it.plan.bots, it.places)
    matches = Counter(bot for it in outcomes for bot in it.plan.bots)
    plain = judge_ratings(bots, rate(results))
    return {
        **judge_ratings(bots, rate(results, is_league=True)),
        **{f"{key}, with no prior from the field": share for key, share in plain.items()},
        "Worst bot's share of seats": matches[NAMES[bots.theta.argmin()]] / matches.total(),
    }


def judge_ratings(bots: Bots, ratings: Ratings) -> dict[str, float]:
    leaders = ratings.bots[:3]
    main = [NUMBERS[it.name] for it in ratings.bots if not it.outside]
    truth = 1500 + (bots.theta - bots.theta[main].mean()) / ELO
    gap = ratings.difference(leaders[0].name, leaders[1].name)
    true_gap = truth[NUMBERS[leaders[0].name]] - truth[NUMBERS[leaders[1].name]]
    podium = [NUMBERS[it.name] for it in leaders]
    return {
        "League: in order": podium == bots.best,
        "League: the right three": set(podium) == set(bots.best),
        "Leaders' intervals cover": statistics.mean(
            covers(it.low, it.high, truth[NUMBERS[it.name]]) for it in leaders
        ),
        "First's lead is covered": bool(gap) and covers(gap.low, gap.high, true_gap),
    }


def covers(low: float | None, high: float | None, truth: float) -> bool:
    return bool((low is None or low <= truth) and (high is None or truth <= high))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--fields", type=int, default=500)
    parser.add_argument("--seats", type=int, nargs="+", default=[2, 4])
    parser.add_argument("--deals", type=int, default=100, help="to place each version")
    parser.add_argument("--cycle", action="store_true")
    parser.add_argument("--hopeless", action="store_true")
    arguments = parser.parse_args()
    columns = {}
    for seats in arguments.seats:
        seated, trials = round_robin_seats(seats), []
        for seed in range(arguments.fields):
            bots = Bots(seed, has_cycle=arguments.cycle, has_hopeless=arguments.hopeless)
            found = judge_league(bots, play_league(bots, seats, arguments.deals, seed))
            podium = round_robin_podium(bots, seated)
            found["Round robin: in order"] = podium == bots.best
            found["Round robin: the right three"] = set(podium) == set(bots.best)
            trials.append(found)
        columns[""] = list(trials[0])
        columns[f"{seats} seats"] = [
            f"{statistics.mean(it[key] for it in trials):.1%}" for key in trials[0]
        ]
    print(tabulate(columns, "keys", "github"))


if __name__ == "__main__":
    main()
