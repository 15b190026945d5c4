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

By score, losses add up in the game's units and not in normalised Elo, since each pair has its own
spread. So the least loss is taken at the spread of the two ends. The largest lead that any deal has
shown then stands for a deal won outright, which makes every lead a share from 0 to 1.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdarena.stats.elo import ELO, Z_95, expected_score
from tdarena.stats.normalized import DealScale, Estimate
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
#: The variance of a deal's share, at two independent matches.
_USUAL_VARIANCE = 0.125
#: Merging leads that are within this factor hides under 1% of their mean square.
_NEAR = 1.25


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

    @property
    def distinct(self) -> float:
        """How many independent deals would tell as much."""
        return self.counts.total() / self.repeats.design_effect


class Bisection:
    def __init__(self, weights: Sequence[float], least_loss: float, scale: DealScale) -> None:
        """`weights` are the prior odds of each version after the first."""
        self.ends = Pair(0, len(weights))
        self.scores: defaultdict[Pair, PairScores] = defaultdict(PairScores)
        self.skipped: set[int] = set()
        self._shares = np.cumsum([0.0, *weights]) / sum(weights)
        self._scale, self._least_loss = scale, least_loss
        #: There is no answer before so many deals.
        self.fewest_deals = scale.fewest_deals(least_loss, 1 - SURE)
        #: How far from level a deal's score can be, and the variance of its share.
        self._furthest, self._variance = 0.5, _USUAL_VARIANCE
        self.seek(least_loss)

    def seek(self, least_loss: float) -> None:
        """Look for a loss of this Elo or more from now on, by all the deals so far too."""
        self._question = Question(-least_loss, 0.0)
        self._sizes = np.unique(np.minimum(least_loss * _SIZES, _LARGEST_LOSS))
        #: By pair, for each size: the log-likelihood ratio of a step within it, and of a spread.
        self._ratios: dict[Pair, NDArray[np.float64]] = {}

    def _rescale(self) -> None:
        """By score: seek the Elo that gives the same mean share as the least loss does."""
        leads = (lead for scores in self.scores.values() for lead in scores.counts)
        furthest = max(map(abs, leads), default=0.0)
        ends = self.scores[self.ends].counts
        squares = sum((lead / furthest) ** 2 * count for lead, count in ends.items() if lead)
        variance = (squares + 1) / (ends.total() + 1) / 4
        if (furthest, variance) != (self._furthest, self._variance):
            self._furthest, self._variance = furthest, variance
            shift = min(self._scale.t_of(self._least_loss) * math.sqrt(variance), 0.499)
            self.seek(math.log((0.5 + shift) / (0.5 - shift)) / ELO)

    def _as_shares(self, counts: Counter[float]) -> Counter[float]:
        if not self._scale.is_by_score:
            return counts
        # A fit takes time for each distinct share, so near ones are merged into their mean.
        totals: defaultdict[float, float] = defaultdict(float)
        deals: Counter[float] = Counter()
        for lead, count in counts.items():
            near = lead and math.copysign(_NEAR ** round(math.log(abs(lead), _NEAR)), lead)
            totals[near] += lead / (self._furthest or 1) * count
            deals[near] += count
        shares: Counter[float] = Counter()
        for near, count in deals.items():
            shares[0.5 + totals[near] / count / 2] += count
        return shares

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
        belief = self.belief()
        if self._ends_pass():
            return "no loss"
        may_answer = sum(scores.distinct for scores in self.scores.values()) >= self.fewest_deals
        if belief.spread >= SURE and may_answer:
            return "spread"
        if belief.no_loss > 0.02 or belief.spread >= SURE:
            pairs = [self.ends]
        elif belief.chance < 0.85:
            pairs = [self._halving(belief.step)]
        else:
            lead = self._lead(belief.step)
            outweighs = lead >= _OUTWEIGHS or not self.rest(belief.step)
            if may_answer and belief.chance >= SURE and outweighs:
                return "step"
            if may_answer and lead <= _FALLS_SHORT:
                return "spread"
            pairs = [belief.step, *self.rest(belief.step)]
        if all(self.scores[pair].repeats.is_saturated for pair in pairs):
            return "repeats"
        return NextBatch(pairs, self._batch_size())

    def _ends_pass(self) -> bool:
        """Whether the bad end passes the sequential test against the good one."""
        ends = self.scores[self.ends]
        if ends.distinct < self.fewest_deals:
            return False
        if self._scale.is_by_score:
            (ratio,) = self._scale.llrs(ends.counts, -self._least_loss, [0.0])
        else:
            ratio = llr(ends.counts, self._question.elo0, 0.0)
        return ratio / ends.repeats.design_effect >= self._question.bounds[1]

    def lead_of(self, pair: Pair) -> Estimate | None:
        """How far above level the newer's mean score is, if they have played."""
        scores = self.scores[pair]
        return self._scale.lead(scores.counts, scores.repeats.design_effect, self._furthest)

    def _loss(self, pair: Pair) -> tuple[float, float]:
        """With its variance."""
        if not (lead := self.lead_of(pair)):
            return 0.0, (2 * self._furthest) ** 2
        return -lead.value, ((lead.high - lead.value) / Z_95) ** 2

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
        if self._scale.is_by_score:
            self._rescale()
        steps = np.zeros((self.ends.newer, len(self._sizes)))
        spread = np.zeros(len(self._sizes))
        for pair, scores in self.scores.items():
            if pair not in self._ratios:
                share = self._shares[pair.newer] - self._shares[pair.older]
                elos = [*-self._sizes, *(-share * self._sizes)]
                ratios = np.reshape(llrs(self._as_shares(scores.counts), 0.0, elos), (2, -1))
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
        loss, variance = self._loss(step)
        lead, variance = loss / 2, variance / 4
        for pair in self.rest(step):
            loss, more = self._loss(pair)
            lead, variance = lead - loss, variance + more
        return lead / math.sqrt(variance) if variance else 0.0

    def _batch_size(self) -> int:
        """About what it takes to double the odds, and more as the search grows long."""
        so_far = sum(scores.counts.total() for scores in self.scores.values())
        shift = 0.5 - expected_score(-self._size)
        doubling = 0.17 / shift**2 * (self._variance / _USUAL_VARIANCE)
        wanted = max(min(doubling, so_far / 4), so_far / 50)
        return int(min(max(wanted, _FEWEST_DEALS), _MOST_DEALS))
