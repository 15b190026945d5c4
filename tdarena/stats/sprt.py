"""The sequential probability ratio test (SPRT): is the candidate at `elo0` or at `elo1`?

Nothing is assumed about how deals' scores are spread. For a mean s, D(s) is how much less likely
the scores become when their distribution is tilted, as gently as can be, to have that mean:

    D(s) = max over t in [-1/(1-s), 1/s] of Σ ln(1 + t(x - s))

The log-likelihood ratio is D at the mean that `elo0` predicts, less D at that of `elo1`. That is
the logistic model. Under the normalised one, the hypotheses are those of `normalized.py`.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from tdarena.stats.elo import expected_score
from tdarena.stats.normalized import DealScale, NormalizedHypothesis
from tdarena.support.errors import InputError

_WIDEST = 2000
_NARROWEST = 0.01
#: A ratio this near a bound has reached it, so that rounding does not decide.
_REACHED = 1e-9
_PAIRS_OF_GAMES = DealScale()

Model = Literal["logistic", "normalized"]


class Question(Struct, frozen=True):
    """A candidate at `elo0` passes with chance `alpha`, and one at `elo1` fails with `beta`."""

    elo0: float = -10.0
    elo1: float = 0.0
    alpha: float = 0.05
    beta: float = 0.05
    #: What kind of Elo the two are in.
    model: Model = "logistic"

    def check(self) -> None:
        """Raise `InputError` unless the test can answer this."""
        for flag, elo in ("--elo0", self.elo0), ("--elo1", self.elo1):
            if not abs(elo) <= _WIDEST:
                raise InputError(
                    f"{flag} {elo:g} is not a difference that can be tested. "
                    f"Give a number from -{_WIDEST} to {_WIDEST}."
                )
        if round(self.elo1 - self.elo0, 9) < _NARROWEST:
            raise InputError(
                f"--elo0 {self.elo0:g} must be below --elo1 {self.elo1:g}, by {_NARROWEST} or "
                "more. For example, --elo0 -10 --elo1 0 catches a loss of 10 Elo."
            )
        for flag, rate in ("--alpha", self.alpha), ("--beta", self.beta):
            if not 0 < rate < 1:
                raise InputError(
                    f"{flag} {rate:g} is not an error rate. "
                    "Give a number above 0 and below 1, such as 0.05."
                )
        if self.alpha + self.beta >= 1:
            raise InputError(
                f"--alpha {self.alpha:g} and --beta {self.beta:g} add up to 1 or more, which a "
                "coin toss achieves. Lower them, for example to 0.05 each."
            )

    @property
    def bounds(self) -> tuple[float, float]:
        """The log-likelihood ratios at which the test fails and passes."""
        return (
            math.log(self.beta) - math.log1p(-self.alpha),
            math.log1p(-self.beta) - math.log(self.alpha),
        )


#: The question of `--gain`.
GAIN = Question(0.0, 10.0)


def llr(counts: Mapping[float, int], elo0: float, elo1: float) -> float:
    """The log-likelihood ratio of `elo1` to `elo0`, given how many deals had each score."""
    return llrs(counts, elo0, [elo1])[0]


def llrs(counts: Mapping[float, int], elo0: float, others: Iterable[float]) -> list[float]:
    """That of each of the `others` to `elo0`."""
    misfit = _Hypothesis(elo0).fit(counts)
    return [misfit - _Hypothesis(elo).fit(counts) for elo in others]


class _Hypothesis:
    """A mean score s, and the tilt t that last fitted the scores to it."""

    def __init__(self, elo: float) -> None:
        self.mean = expected_score(elo)
        self.tilt = 0.0

    def fit(self, counts: Mapping[float, float]) -> float:
        """D(s), by Newton's steps from the last tilt, bisecting when one leaves the bracket."""
        mean = self.mean
        gaps = [(score - mean, count) for score, count in sorted(counts.items()) if count]
        excess = sum(gap * count for gap, count in gaps)
        low, high = (0.0, 1 / mean) if excess > 0 else (-1 / (1 - mean), 0.0)
        # The maximum can be at the far end only if no deal had the score that this end rules out.
        tilt, ruled_out = (high, 0.0) if excess > 0 else (low, 1.0)
        if counts.get(ruled_out) or excess * _slope(gaps, tilt)[0] <= 0:
            tilt = self.tilt if low < self.tilt < high else 0.0
            for _ in range(200):
                slope, bend = _slope(gaps, tilt)
                if slope * slope <= 1e-14 * bend:  # about twice what is left to gain
                    break
                low, high = (tilt, high) if slope > 0 else (low, tilt)
                tilt += slope / bend
                if not low < tilt < high:
                    tilt = (low + high) / 2
        self.tilt = tilt
        return sum([count * math.log1p(tilt * gap) for gap, count in gaps])

    def term(self, score: float) -> float:
        """What a deal adds to the sum at the present tilt."""
        change = self.tilt * (score - self.mean)
        return math.log1p(change) if change > -1 else -math.inf

    def greatest_term(self, score: float) -> float:
        """The most that a deal adds to the sum at any tilt."""
        return math.log(score / self.mean if score > self.mean else (1 - score) / (1 - self.mean))


def _slope(gaps: Sequence[tuple[float, float]], tilt: float) -> tuple[float, float]:
    """The sum's first derivative in t, and the negative of its second."""
    slope = bend = 0.0
    for gap, count in gaps:
        part = gap / (1 + tilt * gap)
        slope += count * part
        bend += count * part * part
    return slope, bend


class _LogisticRatio:
    """The two hypotheses, and bounds between which their ratio surely lies."""

    def __init__(self, question: Question) -> None:
        self.weak, self.strong = _Hypothesis(question.elo0), _Hypothesis(question.elo1)
        self.least, self.most = -math.inf, math.inf

    def add(self, score: float) -> None:
        self.least += self.weak.term(score) - self.strong.greatest_term(score)
        self.most += self.weak.greatest_term(score) - self.strong.term(score)

    def fit(self, counts: Mapping[float, float]) -> float:
        self.least = self.most = self.weak.fit(counts) - self.strong.fit(counts)
        return self.least


class _NormalizedRatio:
    """The same, but the bounds are generous estimates, since no sure ones are known.

    Between fits, each deal moves the ratio by its step under the last fit. The bounds allow for
    an error as large as those steps' own spread.
    """

    def __init__(self, question: Question, scale: DealScale) -> None:
        self.weak = NormalizedHypothesis(question.elo0, scale)
        self.strong = NormalizedHypothesis(question.elo1, scale)
        self.least, self.most = -math.inf, math.inf
        self._ratio = self._squares = 0.0
        #: For how many more deals the last fit serves.
        self._fresh = 0.0

    def add(self, score: float) -> None:
        step = self.weak.term(score) - self.strong.term(score)
        self._fresh = self._fresh - 1 if math.isfinite(step) else 0
        if self._fresh <= 0:
            self.least, self.most = -math.inf, math.inf
            return
        self._ratio += step
        self._squares += step * step
        slack = math.sqrt(self._squares)
        self.least, self.most = self._ratio - slack, self._ratio + slack

    def fit(self, counts: Mapping[float, float]) -> float:
        self._ratio = self.weak.fit(counts) - self.strong.fit(counts)
        self._squares, self._fresh = 0.0, sum(counts.values()) / 10
        return self._ratio


class Sprt:
    """Feed it whole deals in schedule order. After the verdict it takes no more."""

    def __init__(self, question: Question, scale: DealScale = _PAIRS_OF_GAMES) -> None:
        question.check()
        if scale.is_by_score and question.model == "logistic":
            raise ValueError("scores in a game's own units have no logistic Elo")
        self.question, self.scale = question, scale
        self.deals = 0
        #: How many deals had each score.
        self.counts: dict[float, int] = {}
        self.verdict: Literal["pass", "fail"] | None = None
        #: There is no verdict before this many deals, not counting repeats.
        self.fewest_deals = scale.fewest_deals(question.elo1 - question.elo0, question.alpha)
        self._lower, self._upper = question.bounds
        # The ratio is worked out only when it may have reached a bound.
        self._ratio = self._new_ratio()
        self._design_effect = 1.0

    def _new_ratio(self) -> _LogisticRatio | _NormalizedRatio:
        if self.question.model == "logistic":
            return _LogisticRatio(self.question)
        return _NormalizedRatio(self.question, self.scale)

    @property
    def llr(self) -> float:
        return self._new_ratio().fit(self.counts) / self._design_effect

    def aim(self, elo0: float, elo1: float) -> None:
        """Weigh other hypotheses from now on, by all the deals so far too."""
        self.question = replace(self.question, elo0=elo0, elo1=elo1)
        self._ratio = self._new_ratio()

    def add(self, score: float, design_effect: float = 1.0) -> None:
        """`design_effect` is that of all the deals so far. The ratio is divided by it."""
        if not (math.isfinite(score) if self.scale.is_by_score else 0 <= score <= 1):
            raise ValueError(f"a deal's score is from 0 to 1 by place, and finite, not {score}")
        if self.verdict:
            return
        self.deals += 1
        self.counts[score] = self.counts.get(score, 0) + 1
        self._ratio.add(score)
        self._design_effect = design_effect
        if self.deals < self.fewest_deals * design_effect:
            return
        lower, upper = self._lower * design_effect, self._upper * design_effect
        if self._ratio.least < lower + 1e-6 or self._ratio.most > upper - 1e-6:
            ratio = self._ratio.fit(self.counts)
            if ratio >= upper - _REACHED:
                self.verdict = "pass"
            elif ratio <= lower + _REACHED:
                self.verdict = "fail"

    def deals_to_go(self) -> int:
        """About how many more deals a verdict would take.

        The ratio is taken for a random walk whose steps are like those so far. Its drift is
        itself uncertain, so the walk's mean length is averaged over the plausible drifts.
        """
        from statistics import NormalDist

        if self.verdict:
            return 0
        ratio = self.llr
        to_floor = math.ceil(self.fewest_deals * self._design_effect) - self.deals
        if not self._lower < ratio < self._upper:
            return max(1, to_floor)
        # A few typical deals stand in while there are too few real ones, and then fade.
        counts: dict[float, float] = dict(self.counts)
        bad, good = self.scale.extremes(counts)
        for score, share in (bad, 5), (self.scale.level, 10), (good, 5):
            counts[score] = counts.get(score, 0) + share / (1 + self.deals)
        total = sum(counts.values())
        fitted = self._new_ratio()
        drift, weak, strong = fitted.fit(counts) / total, fitted.weak, fitted.strong
        steps = [(weak.term(score) - strong.term(score), count) for score, count in counts.items()]
        variance = max(sum(count * (step - drift) ** 2 for step, count in steps) / total, 1e-18)
        lengths = [
            _mean_walk(ratio - self._lower, self._upper - ratio, plausible, variance)
            for plausible in NormalDist(drift, math.sqrt(variance / total)).quantiles(32)
        ]
        return max(1, to_floor, math.ceil(self._design_effect * sum(lengths) / len(lengths)))


def _mean_walk(down: float, up: float, drift: float, variance: float) -> float:
    """The mean number of steps until Brownian motion has fallen by `down` or risen by `up`."""
    if drift < 0:
        down, up, drift = up, down, -drift
    pull = 2 * drift / variance
    if pull * (down + up) < 1e-6:
        return down * up / variance
    chance_up = math.expm1(-pull * down) / math.expm1(-pull * (down + up))
    return (chance_up * up - (1 - chance_up) * down) / drift
