"""What a match is worth to each seat: by its place, or by its score.

Whatever compares bots asks a `Measure`, and reads no places or scores for itself.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from statistics import fmean

from msgspec import Struct, structs

from tdarena.core.records import Outcome
from tdarena.core.settings import RateBy, Settings


class Seen(Struct, frozen=True):
    """What some matches show of a game's scores."""

    lowest: float = math.inf
    highest: float = -math.inf
    #: Of the sums of a match's scores.
    least_sum: float = math.inf
    most_sum: float = -math.inf

    def with_match(self, scores: Sequence[float]) -> "Seen":
        total = math.fsum(scores)
        return self | Seen(min(scores), max(scores), total, total)

    def __or__(self, other: "Seen") -> "Seen":
        return Seen(
            min(self.lowest, other.lowest),
            max(self.highest, other.highest),
            min(self.least_sum, other.least_sum),
            max(self.most_sum, other.most_sum),
        )

    @property
    def is_empty(self) -> bool:
        return self.lowest > self.highest

    @property
    def fixed_sum(self) -> float | None:
        """What every match's scores add up to, if one seat's gain is the others' loss."""
        rounding = 1e-6 * max(abs(self.lowest), abs(self.highest))
        if self.is_empty or self.most_sum - self.least_sum > rounding:
            return None
        if abs(self.most_sum) <= rounding:
            return 0.0
        return self.most_sum if self.lowest < self.highest else None


class Measure(Struct, frozen=True):
    """By score, the price of a fault depends on the results, so see them first: `knowing`."""

    rate_by: RateBy = "place"
    #: Each seat's side, or nothing if all play alone.
    team_of: tuple[int, ...] = ()
    #: The game's own, if it names one.
    worst_score: float | None = None
    #: The matches with no fault, and those with one, whose scores may be from mid-game.
    clean: Seen = Seen()
    faulty: Seen = Seen()

    @classmethod
    def of(cls, settings: Settings) -> "Measure":
        """That by which a run is played."""
        return cls(settings.rate_by or "place", tuple(settings.team_of), settings.worst_score)

    @property
    def is_by_score(self) -> bool:
        return self.rate_by == "score"

    @property
    def level(self) -> float:
        """The `lead` of seats that did exactly as well as the others."""
        return 0.0 if self.is_by_score else 0.5

    @property
    def lowest(self) -> float:
        """Of the scores that it has seen."""
        return min(self.clean.lowest, self.faulty.lowest)

    @property
    def fixed_sum(self) -> float | None:
        """0 in a zero-sum game, the sum in a constant-sum one, else None."""
        return (self.faulty if self.clean.is_empty else self.clean).fixed_sum

    def knowing(self, outcomes: Iterable[Outcome]) -> "Measure":
        """This measure, having also seen `outcomes`. Seeing one twice changes nothing."""
        clean, faulty = self.clean, self.faulty
        for outcome in outcomes if self.is_by_score else ():
            if outcome.faults:
                faulty = faulty.with_match(outcome.scores)
            else:
                clean = clean.with_match(outcome.scores)
        return structs.replace(self, clean=clean, faulty=faulty)

    def worth(self, outcome: Outcome) -> Sequence[float]:
        """For each seat, and more is better.

        By place it is the share of the other sides that it beat, with a half for a tie.
        """
        if self.is_by_score:
            return self.charged(outcome.scores, [fault.seat for fault in outcome.faults])
        sides = self._sides(outcome.places)
        place_of = dict(zip(sides, outcome.places, strict=True))
        return [
            fmean(_beats(place_of[side], place) for it, place in place_of.items() if it != side)
            for side in sides
        ]

    def rewards(self, outcome: Outcome) -> list[float]:
        """The `worth`, with 0 as level: by place, from -1 for last to 1 for first."""
        return [float(it) if self.is_by_score else 2 * it - 1 for it in self.worth(outcome)]

    def lead(self, outcome: Outcome, seats: Collection[int]) -> float:
        """How `seats` did against all the others, as a mean over every such pair.

        By place a pair counts 1, a half or 0. By score it counts the difference of the scores.
        """
        others = [seat for seat in range(len(outcome.places)) if seat not in seats]
        if self.is_by_score:
            worth = self.worth(outcome)
            return fmean(worth[seat] for seat in seats) - fmean(worth[seat] for seat in others)
        places, sides = outcome.places, self._sides(outcome.places)
        ours = {sides[seat]: places[seat] for seat in seats}.values()
        theirs = {sides[seat]: places[seat] for seat in others}.values()
        return fmean(_beats(place, other) for place in ours for other in theirs)

    def charged(self, scores: Sequence[float], faulted: Collection[int]) -> Sequence[float]:
        """The scores as they are rated, so that a crash never pays. `faulted` are seats.

        A side that faulted has the worst score. In a zero-sum game the others share what it lost.
        """
        if not faulted:
            return scores
        worst = self.worst_score
        if worst is None:
            worst = min(self.lowest, *scores)
        sides = self._sides(scores)
        out = {sides[seat] for seat in faulted}
        is_out = [side in out for side in sides]
        rated = [min(worst, it) if lost else it for it, lost in zip(scores, is_out, strict=True)]
        if (total := self.fixed_sum) is None or all(is_out):
            return rated
        share = (total - math.fsum(rated)) / is_out.count(False)
        return [it if lost else it + share for it, lost in zip(rated, is_out, strict=True)]

    def _sides(self, seats: Sequence[float]) -> Sequence[int]:
        return self.team_of or range(len(seats))


def _beats(place: float, other: float) -> float:
    return 1.0 if place < other else 0.5 if place == other else 0.0
