"""The search of `tune`: which two points to compare next, and where the best one seems to be.

Each duel is mirrored about a centre, which measures every param's slope at once. Each param is
moved as far as costs a set amount of strength, so the steps find their own size. Some duels also
send one param much further, which measures its curvature.

By score, strength is the mean lead, and every Elo here is a normalised one at the duels' spread.
"""

from collections.abc import Sequence
from random import Random

import numpy as np

from tdarena.stats.comparisons import Floats
from tdarena.stats.elo import ELO
from tdarena.stats.normalized import DealScale
from tdarena.stats.response import Duels, Response, fit_response
from tdarena.stats.safe_ranges import safe_ranges

#: The Elo that the steps give up: so much in all, but at least so much for each param.
_GIVEN_UP, _GIVEN_UP_EACH = 100, 12
#: After so many deals the steps shrink, since a real hill is a quadratic only near its top.
_SHRINK_AFTER = 2000
_FIRST_STEP, _LONGEST_STEP = 0.2, 0.4
#: The share of duels that measure a curvature, and the Elo that they give up for it.
_PROBES, _PROBE_GIVES_UP = 0.5, 120
#: The share of duels that may go half way from a safe value to one that faults, until the two
#: are so close. The best value may lie between them.
_SCOUTS, _CLOSE_ENOUGH = 0.15, 0.02
#: Params that act together would overshoot, if each went all the way to its own top.
_DAMPING = 0.6


class ParamSearch:
    """Points are scaled to 0..1. `grains` is the distance between each param's values."""

    def __init__(
        self, start: Sequence[float], grains: Sequence[float], seed: int, scale: DealScale
    ) -> None:
        self._scale = scale
        #: What one Elo of the search is in the units of the result: by score, the game's own.
        self.unit = 1.0
        #: By score, the largest lead of a duel with no fault.
        self.furthest = 0.0
        self.start = np.array(start, float)
        self._grains = np.array(grains, float)
        self._dice = Random(seed)  # unlike numpy's, its numbers are the same in every release
        size = len(start)
        self.low, self.high = np.zeros(size), np.ones(size)
        self._scouted = self.low, self.high
        self.centre: Floats = self.start.clip(0, 1)
        self._each = max(_GIVEN_UP / size, _GIVEN_UP_EACH) * ELO
        self.response = Response(np.zeros(size), np.full(size, 2 * self._each / _FIRST_STEP**2))
        self._pairs: Floats = np.empty((0, 2, size))
        self._scores: list[float] = []
        self._faults: list[tuple[bool, bool]] = []
        self._shrink = 1.0

    def propose(self, count: int) -> Floats:
        """So many more duels, each of two points."""
        size = len(self.centre)
        draws = np.array([self._dice.random() for _ in range(count * (2 * size + 4))])
        signs, rounding, extra = np.split(draws.reshape(count, -1), [size, 2 * size], axis=1)
        steps = np.where(signs < 0.5, -1.0, 1.0)
        offsets = np.stack([steps, -steps], axis=1) * self._reach(self._each, _LONGEST_STEP)
        rows = np.flatnonzero(extra[:, 0] < _PROBES)
        params, sides = (extra[rows, 1] * size).astype(int), (extra[rows, 2] * 2).astype(int)
        far = self._reach(_PROBE_GIVES_UP * ELO, 1.0)[params]
        room = np.where(steps > 0, self.high - self.centre, self.centre - self.low)[rows, params]
        offsets[rows, sides, params] = steps[rows, params] * np.where(room < far / 4, -far, far)
        offsets[rows, 1 - sides, params] = 0
        # Rounded by chance, so that a coarse param tries the values on both sides of the centre.
        points = self.centre + offsets + (rounding[:, None] - 0.5) * self._grains
        pairs = self._on_grid(points)
        scouts = extra[:, 3] < _SCOUTS
        pairs[scouts] = self._rounded(points[scouts]).clip(*self._scouted)
        self._part_equals(pairs)
        self._pairs = np.concatenate([self._pairs, pairs])
        return pairs

    @property
    def is_settled(self) -> bool:
        """Whether the faults have left only one point that is known to be safe."""
        return bool((self.high - self.low < self._grains / 2).all())

    def _part_equals(self, pairs: Floats) -> None:
        """Rounding, or the end of a range, can make a duel's two points one."""
        equal = (abs(pairs[:, 0] - pairs[:, 1]) < self._grains / 2).all(axis=1)
        at = pairs[equal, 0]
        inward = np.where(at - self.low < self.high - at, 1, -1)
        pairs[equal, 1] = self._on_grid(at + inward * self._grains)

    def _reach(self, given_up: float, longest: float) -> Floats:
        reach = np.sqrt(2 * given_up / self.response.curvature).clip(0, longest) * self._shrink
        at_least: Floats = np.maximum(reach, 0.75 * self._grains)
        return at_least

    def _on_grid(self, points: Floats) -> Floats:
        return self._rounded(points).clip(self.low, self.high)

    def _rounded(self, points: Floats) -> Floats:
        rounded: Floats = np.round(points / self._grains) * self._grains
        return rounded

    def tell(self, score: float, faulted: tuple[bool, bool] = (False, False)) -> None:
        """The first point's score in the next duel, and whether each point made the bot fault."""
        self._scores.append(score)
        self._faults.append(faulted)

    def advance(self, count: int, sensitivity: float = 1.0) -> None:
        """Move the centre, by the first `count` duels."""
        pairs, scores = self._pairs[:count], np.array(self._scores[:count])
        faults = np.array(self._faults[:count])
        self.low, self.high, below, above = safe_ranges(
            pairs.reshape(2 * count, -1), faults.ravel()
        )
        self._scouted = self._half_way(self.low, below), self._half_way(self.high, above)
        self.centre = self.centre.clip(self.low, self.high)
        outright = 0.5
        if self._scale.is_by_score:
            scores, outright = self._as_shares(scores, scores[~faults.any(axis=1)])
        # A fault that the safe ranges do not explain counts as a loss, which steers away too.
        by_fault = 0.5 + outright * (faults[:, 1] * 1.0 - faults[:, 0])
        scores = np.where(faults.any(axis=1), by_fault, scores)
        is_safe = ((pairs >= self.low) & (pairs <= self.high)).all(axis=(1, 2))
        weights = self._nearness(pairs) * is_safe
        duels = Duels(
            pairs[:, 0], pairs[:, 1], scores, weights, sensitivity, self._scale.is_by_score
        )
        self.response = fit_response(duels, self.centre, self.start.clip(0, 1), self.response)
        slope, curvature = self.response
        trusted = self._reach(self._each, _LONGEST_STEP)
        move = (_DAMPING * slope / curvature).clip(-trusted, trusted)
        moved = (self.centre + move).clip(self.low, self.high)
        self.response = Response(slope - curvature * (moved - self.centre), curvature)
        self.centre = moved
        self._shrink = min(1.0, (_SHRINK_AFTER / count) ** 0.125)

    def _as_shares(self, leads: Floats, clean: Floats) -> tuple[Floats, float]:
        """Leads on the scale of shares, and how far from a half the furthest clean one lies.

        The `clean` ones are those with no fault. None is cut off at 0 or 1, since a rare, large
        loss must count in full.
        """
        self.furthest = float(abs(clean).max(initial=0))
        spread = float(np.sqrt(np.mean(clean**2))) if self.furthest else 1.0
        self.unit = self._scale.t_of(1) * spread
        share_of_lead = ELO / 4 / self.unit
        return 0.5 + leads * share_of_lead, max(0.5, self.furthest * share_of_lead)

    def _half_way(self, safe: Floats, unsafe: Floats) -> Floats:
        is_open = abs(unsafe - safe) > np.maximum(_CLOSE_ENOUGH, 1.5 * self._grains)
        return np.where(is_open, self._rounded((safe + unsafe) / 2), safe)

    def _nearness(self, pairs: Floats) -> Floats:
        """Duels count less the further they were from where the centre now is."""
        lost = ((pairs - self.centre) ** 2 @ self.response.curvature / 2).max(axis=1)
        usual = (self._each * len(self.centre) + _PROBE_GIVES_UP * ELO) * self._shrink**2
        weights: Floats = np.minimum(1, usual / np.maximum(lost, 1e-9)) ** 2
        return weights

    def best(self) -> Floats:
        """The centre, but with the start's value for each param that gains next to nothing."""
        best = self._on_grid(self.centre)
        may_stay = (self.start >= self.low) & (self.start <= self.high)
        return np.where(may_stay & (self.gains(best) < 0.5), self.start, best)

    def gains(self, point: Floats) -> Floats:
        """The Elo that each param's value there has over its start, as the fit sees it."""
        slope, curvature = self.response
        to, back = point - self.centre, self.start - self.centre
        gains: Floats = (slope * (to - back) - curvature * (to**2 - back**2) / 2) / ELO
        return gains

    def within(self, elo: float) -> tuple[Floats, Floats]:
        """For each param, the least and the greatest value that lose at most `elo`."""
        slope, curvature = self.response
        top = self.centre + slope / curvature
        half = np.sqrt((top - top.clip(self.low, self.high)) ** 2 + 2 * elo * ELO / curvature)
        return self._on_grid(top - half), self._on_grid(top + half)
