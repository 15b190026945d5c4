"""Simulated bots whose strength is a known function of their params, for the tuner to tune."""

import itertools
from types import SimpleNamespace

import numpy as np
from msgspec.structs import replace

from tdarena.core.measure import Measure
from tdarena.core.records import Effort, Fault, MatchPlan, Outcome
from tdarena.experiments.tuning import tuning_of
from tdarena.formats.planner import Field, PlayedDeal
from tdarena.formats.tune import TuneOptions, TunePlanner
from tdarena.stats.elo import ELO, expected_score
from tdarena.stats.ranges import ParamRange

#: How far below the top the start is, in Elo, by the number of params.
DEPTHS = {1: 70, 2: 70, 4: 70, 12: 230, 40: 770}


class Bowl:
    """Params are in 0..1. A quarter do nothing, and the others' curvatures differ fifty-fold.

    They are coupled a little. With `skew`, each has one side that is steeper than the other.
    """

    def __init__(self, size, seed, *, skew=0.0, at_top=False):
        rng = self.rng = np.random.default_rng([size, seed])
        self.size, self.seed = size, seed
        self.curvatures = np.exp(rng.uniform(0, np.log(50), size))
        self.curvatures[rng.permutation(size)[: size // 4]] = 0
        mixing = np.eye(size) + rng.normal(size=(size, size)) * 0.35 / np.sqrt(size)
        self.axes = mixing * np.sqrt(self.curvatures)
        self.top = rng.uniform(0.2, 0.8, size)
        self.skews = (skew or 1e-9) * rng.choice([-1, 1], size)
        away = rng.choice([-1, 1], size) * rng.uniform(0.1, 0.35, size)
        self.start = (self.top + away).clip(0, 1).round(3)
        self.axes *= np.sqrt(DEPTHS[size] / self.loss(self.start))
        if at_top:
            self.start = self.top

    def loss(self, points):
        """The Elo below the top."""
        offsets = np.expm1(self.skews * (np.asarray(points) - self.top)) / self.skews
        return ((offsets @ self.axes.T) ** 2).sum(axis=-1)

    def duel(self, first, second, deals=1):
        """The first point's mean score, with two independent matches a deal."""
        chance = 1 / (1 + np.exp(ELO * (self.loss(first) - self.loss(second))))
        return self.rng.binomial(2 * deals, chance) / (2 * deals)

    def gain(self, found):
        """The true Elo of a search's best params over the start."""
        return self.loss(self.start) - self.loss(self.point(found.best))

    def point(self, params):
        return list(params.values()) if params else self.start


def tune(bowl, deals, **table):
    return tuning_of(played_out(bowl, deals, **table))


def played_out(
    bowl,
    deals,
    *,
    seats=2,
    rival=None,
    faults=lambda point, rng: False,
    in_flight=1,
    minutes=None,
    rounds=None,
    stakes=None,
    fault="crash",
    **clock,
):
    """The real planner at its end, with so many deals under way at a time. `rival` is its loss.

    With `stakes`, the game is played for score.
    """
    ranges = tuple(ParamRange(f"p{n}", 0.0, 1.0, float(it)) for n, it in enumerate(bowl.start))
    options = TuneOptions.of("bot", ranges, () if rival is None else ("rival",))
    teams, measure = [[seat] for seat in range(seats)], Measure("score" if stakes else "place")
    field = Field(("bot", *options.against), teams, deals, bowl.seed, measure=measure, **clock)
    rounds = [] if rounds is None else rounds
    past = SimpleNamespace(rounds=rounds.copy, save_round=rounds.append)
    planner, under_way = TunePlanner(field, options, past), []
    if minutes:
        planner.limit_time(minutes)
    while True:
        while len(under_way) < in_flight and (deal := planner.next()):
            under_way.append(deal)
        if not under_way:
            return planner
        deal = under_way.pop(0)
        planner.observe(PlayedDeal(deal, list(_play(bowl, deal, rival, faults, stakes, fault))))


def checked_again(bowl, planner, times):
    """What a search by place at two seats would have found, had its check been dealt otherwise."""
    if not planner.checks:
        return [tuning_of(planner)] * times
    duel, size = planner.checks[0], len(planner.checks)
    kinds = [
        duel._replace(
            outcomes=[_won_by(*match) for match in zip(duel.outcomes, winners, strict=True)]
        )
        for winners in itertools.product(("first", "second"), repeat=2)
    ]
    gain = bowl.gain(planner)
    chances = expected_score(gain), expected_score(-gain)
    found = []
    for drawn in bowl.rng.choice(4, (times, size), p=np.outer(chances, chances).ravel()):
        planner.checks = [kinds[kind] for kind in drawn]
        found.append(tuning_of(planner))
    return found


def _won_by(outcome, winner):
    return replace(outcome, places=tuple(1 if bot == winner else 2 for bot in outcome.plan.bots))


def covers(found, true):
    _, low, high = found.gain
    return (low is None or low <= true) and (high is None or true <= high)


def _play(bowl, deal, rival, faults, stakes, fault):
    points = [[bowl.point(own) for own in params] for params in deal.params]
    losses = np.where(np.array(deal.lineups) == "bot", bowl.loss(points), rival or 0)
    # With Gumbel noise, one seat is ahead of another just as often as their Elo says.
    showings = bowl.rng.gumbel(size=losses.shape) - ELO * losses
    if stakes:
        showings = np.array([stakes.scores(seats, bowl.rng) for seats in losses.tolist()])
    for bots, params, seated, shown in zip(
        deal.lineups, deal.params, points, showings.tolist(), strict=True
    ):
        crashed = [
            at for at, bot in enumerate(bots) if bot == "bot" and faults(seated[at], bowl.rng)
        ]
        scores = tuple(shown)
        shown = [-np.inf if at in crashed else it for at, it in enumerate(shown)]
        places = tuple(1 + sum(other > own for other in shown) for own in shown)
        plan = MatchPlan(deal.number, deal.round, deal.number, bots, len(points), params)
        crashes = tuple(Fault(at, fault, 1, "exited") for at in crashed)
        yield Outcome(plan, places, scores, crashes, (Effort(),) * len(bots), b"%d" % deal.number)
