"""What a field says of each of its bots, which a league needs since it follows their luck.

The strengths are taken to be normal, with the spread that the field shows beyond its errors. A bot
that lies far from the rest is no sample of them, so it neither widens the spread nor is drawn in.
"""

from typing import NamedTuple

import numpy as np

from tdarena.stats.comparisons import Floats, logistic

#: So many standard deviations from the centre, a bot is as likely as not to be of another kind.
_OUTLYING = 3.2
#: Of a normal distribution, the standard deviation over the median distance from the centre.
_DEVIATIONS_PER_MEDIAN = 1.4826
#: As in the James-Stein estimator, a field of three says nothing, and a small one says little.
_BOTS_SPENT = 3
_STEPS = 200


class FieldPrior(NamedTuple):
    #: For each bot, the chance that it is a sample of the field.
    belongs: Floats
    #: 1 / the field's variance.
    precision: float = 0.0
    #: The variance of the logarithm of that, since the spread too is only measured.
    doubt: float = 0.0


def field_prior(estimates: Floats, variances: Floats) -> FieldPrior:
    """From what each bot's own results say of it."""
    nothing = FieldPrior(np.zeros(len(estimates)))
    if len(estimates) <= _BOTS_SPENT:
        return nothing
    centre = _median(estimates)
    spread = (_DEVIATIONS_PER_MEDIAN * _median(np.abs(estimates - centre))) ** 2
    spread += _median(variances)
    for _ in range(_STEPS):
        distances, totals = estimates - centre, spread + variances
        belongs = logistic((_OUTLYING**2 - distances**2 / totals) / 2)
        if belongs.sum() <= _BOTS_SPENT:
            return nothing
        kept = spread / totals
        centre = float(np.average(estimates, weights=belongs / totals))
        squares = belongs @ ((kept * distances) ** 2 + kept * variances)
        spread = float(squares / (belongs.sum() - _BOTS_SPENT))
    return FieldPrior(belongs, 1 / spread, 2 / max(1.0, float(belongs @ kept**2)))


def _median(values: Floats) -> float:
    """The upper one. `np.median` imports `numpy.ma`, which takes longer than a small fit."""
    return float(np.sort(values)[len(values) // 2])
