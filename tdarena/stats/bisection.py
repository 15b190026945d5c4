"""Which of a line of versions lost the strength, when every comparison is noisy.

Versions are numbered from 0, the good one. Three explanations are weighed by Bayes' rule: no loss,
a loss spread evenly over the line, and a loss at one version. The size of a loss is unknown, and
is summed over. The likelihood of a pair's deals is the SPRT's, which assumes nothing about how
their scores are spread.

1. The two ends play until there clearly is a loss, or their SPRT passes.
2. Each batch goes to a pair that has about half the chance of holding the loss between them. A
   wrong answer only lowers a chance, so it can be undone.
3. Once one step is likely, it is measured beside the rest of the line, before it and after it.
   It is named only if it lost more than twice what the rest did.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdarena.stats.elo import expected_score
from tdarena.stats.repeats import Repeats
from tdarena.stats.sprt import Question, llr, llrs
from tdarena.stats.ties import TIE, first_best

#: The chance at which an answer is given.
SURE = 0.95
_PRIOR_OF_NONE, _PRIOR_OF_SPREAD, _PRIOR_OF_STEP = 0.25, 0.05, 0.7
#: The sizes of loss that are weighed, as multiples of the least that is sought.
_SIZES = np.sqrt(2) ** np.arange(-1, 14)
_LARGEST_LOSS = 1200
#: In standard errors: how clearly a step must outweigh the rest, and how clearly fall short.
_OUTWEIGHS, _FALLS_SHORT = 1.5, -2.8
#: A version that has not played yet is worth building for a split that is this much more even.
_COST_OF_BUILD = 0.08
_FEWEST_DEALS, _MOST_DEALS = 16, 400


class Pair(NamedTuple):
    older: int
    newer: int


class NextBatch(NamedTuple):
    pairs: list[Pair]
    #: For each pair.
    deals: int


class Belief(NamedTuple):
    no_loss: float
    spread: float
    #: The likeliest step, between two versions with none that can play between them.
    step: Pair
    chance: float


Answer = Literal["step", "no loss", "spread", "repeats"]


class PairScores:
    """The deals of one pair, scored for the newer."""

    def __init__(self) -> None:
        self.counts: Counter[float] = Counter()
        self.repeats = Repeats()

    def loss(self) -> tuple[float, float]:
        """How far the mean score is under a half, and the variance of that."""
        deals = self.counts.total()
        if not deals:
            return 0.0, 1.0
        mean = sum(score * count for score, count in self.counts.items()) / deals
        squares = sum((score - mean) ** 2 * count for score, count in self.counts.items())
        # As if one deal had been won and one lost, so that a few level deals are not certain.
        return 0.5 - mean, (squares + 0.5) / deals**2 * self.repeats.design_effect


class Bisection:
    def __init__(self, weights: Sequence[float], least_loss: float) -> None:
        """`weights` are the prior odds of each version after the first."""
        self.ends = Pair(0, len(weights))
        self.scores: defaultdict[Pair, PairScores] = defaultdict(PairScores)
        self.skipped: set[int] = set()
        self._shares = np.cumsum([0.0, *weights]) / sum(weights)
        self.seek(least_loss)

    def seek(self, least_loss: float) -> None:
        """Look for a loss of this size or more from now on, by all the deals so far too."""
        self._question = Question(-least_loss, 0.0)
        self._sizes = np.unique(np.minimum(least_loss * _SIZES, _LARGEST_LOSS))
        #: By pair, for each size: the log-likelihood ratio of a step within it, and of a spread.
        self._ratios: dict[Pair, NDArray[np.float64]] = {}
        self._weigh()

    def add(self, pair: Pair, score: float, course: int | None = None) -> None:
        """`course` is alike for deals that repeat one another."""
        scores = self.scores[pair]
        scores.counts[score] += 1
        scores.repeats.add(course)
        self._ratios.pop(pair, None)

    def skip(self, version: int) -> None:
        """Step over a version that cannot play, and forget what it played."""
        self.skipped.add(version)
        for pair in [played for played in self.scores if version in played]:
            del self.scores[pair]
            self._ratios.pop(pair, None)

    def decide(self) -> NextBatch | Answer:
        belief, ends = self.belief(), self.scores[self.ends]
        ratio = llr(ends.counts, self._question.elo0, 0.0) / ends.repeats.design_effect
        if ratio >= self._question.bounds[1]:
            return "no loss"
        if belief.spread >= SURE:
            return "spread"
        if belief.no_loss > 0.02:
            pairs = [self.ends]
        elif belief.chance < 0.85:
            pairs = [self._halving(belief.step)]
        else:
            lead = self._lead(belief.step)
            if belief.chance >= SURE and (lead >= _OUTWEIGHS or not self.rest(belief.step)):
                return "step"
            if lead <= _FALLS_SHORT:
                return "spread"
            pairs = [belief.step, *self.rest(belief.step)]
        if all(self.scores[pair].repeats.is_saturated for pair in pairs):
            return "repeats"
        return NextBatch(pairs, self._batch_size())

    def rest(self, step: Pair) -> list[Pair]:
        """The line before a step and after it."""
        around = Pair(0, step.older), Pair(step.newer, self.ends.newer)
        return [pair for pair in around if pair.older != pair.newer]

    def belief(self) -> Belief:
        self._weigh()
        playable = self._playable()
        chances = np.diff(self._below[playable])
        # An even spread, too, makes a step that is most of the line lose twice what the rest does.
        is_most = np.diff(self._shares[playable]) >= 2 / 3 - TIE
        chances[is_most] += self._spread
        spread = 0.0 if is_most.any() else self._spread
        best = first_best(chances)
        step = Pair(playable[best], playable[best + 1])
        return Belief(self._no_loss, spread, step, float(chances[best]))

    def _playable(self) -> list[int]:
        return [version for version in range(self.ends.newer + 1) if version not in self.skipped]

    def _weigh(self) -> None:
        steps = np.zeros((self.ends.newer, len(self._sizes)))
        spread = np.zeros(len(self._sizes))
        for pair, scores in self.scores.items():
            if pair not in self._ratios:
                share = self._shares[pair.newer] - self._shares[pair.older]
                elos = [*-self._sizes, *(-share * self._sizes)]
                ratios = np.reshape(llrs(scores.counts, 0.0, elos), (2, -1))
                self._ratios[pair] = ratios / scores.repeats.design_effect
            steps[pair.older : pair.newer] += self._ratios[pair][0]
            spread += self._ratios[pair][1]
        top = max(0.0, steps.max(), spread.max())
        by_step = _PRIOR_OF_STEP * np.diff(self._shares)[:, None] * np.exp(steps - top)
        by_size = _PRIOR_OF_SPREAD * np.exp(spread - top)
        none = _PRIOR_OF_NONE * math.exp(-top) * len(self._sizes)
        total = none + by_size.sum() + by_step.sum()
        self._no_loss, self._spread = float(none / total), float(by_size.sum() / total)
        #: For each version, the chance of a step at it or before it.
        self._below = np.cumsum([0.0, *by_step.sum(axis=1)]) / total
        self._size = float(self._sizes[first_best(by_size + by_step.sum(axis=0))])

    def _halving(self, likeliest: Pair) -> Pair:
        playable = self._playable()
        below = self._below / (self._below[-1] or 1)
        played = {version for pair in self.scores for version in pair}
        at = np.searchsorted(below[playable] + TIE, (0.25, 0.5, 0.75)).clip(1, len(playable) - 1)
        near = {playable[index] for index in (*at, *(at - 1))}

        def cost(pair: Pair) -> float:
            unevenness = abs(below[pair.newer] - below[pair.older] - 0.5)
            # Versions that are close differ in less, so their deals have less noise.
            length = (pair.newer - pair.older) / self.ends.newer
            return float(unevenness + _COST_OF_BUILD * len({*pair} - played) + 0.02 * length)

        versions = sorted(played | near | {*likeliest})
        pairs = list(itertools.starmap(Pair, itertools.combinations(versions, 2)))
        return pairs[first_best([-cost(pair) for pair in pairs])]

    def _lead(self, step: Pair) -> float:
        """In standard errors, by how much half the step's loss passes that of all the rest."""
        loss, variance = self.scores[step].loss()
        lead, variance = loss / 2, variance / 4
        for pair in self.rest(step):
            loss, more = self.scores[pair].loss()
            lead, variance = lead - loss, variance + more
        return lead / math.sqrt(variance)

    def _batch_size(self) -> int:
        """About what it takes to double the odds, and more as the search grows long."""
        so_far = sum(scores.counts.total() for scores in self.scores.values())
        shift = 0.5 - expected_score(-self._size)
        wanted = max(min(0.17 / shift**2, so_far / 4), so_far / 50)
        return int(min(max(wanted, _FEWEST_DEALS), _MOST_DEALS))
