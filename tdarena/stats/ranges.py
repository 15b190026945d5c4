"""The range of a param that is tuned, and its place on the search's scale of 0 to 1."""

import math
from functools import cached_property

from msgspec import Struct

Number = int | float
#: A range of floats is tried at no fewer values than this, and at under ten times as many.
_FLOAT_STEPS = 200


class ParamRange(Struct, frozen=True, dict=True):
    """It is of whole numbers if both its ends are."""

    name: str
    low: Number
    high: Number
    #: The bot's own value, if it has one.
    start: Number | None = None

    @cached_property
    def _is_whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    @cached_property
    def _digits(self) -> int:
        return -math.floor(math.log10((self.high - self.low) / _FLOAT_STEPS))

    @property
    def grain(self) -> float:
        """The distance between its values, on the scale."""
        return (1 if self._is_whole else 10.0**-self._digits) / (self.high - self.low)

    @property
    def first_place(self) -> float:
        """Where the search begins: as near to the start as it may, or else in the middle."""
        value = (self.low + self.high) / 2 if self.start is None else self.start
        return min(1.0, max(0.0, self.place_of(round(value) if self._is_whole else value)))

    def place_of(self, value: Number) -> float:
        return (value - self.low) / (self.high - self.low)

    def value_at(self, place: float) -> Number:
        value = self.low + place * (self.high - self.low)
        if self._is_whole:
            return round(value)
        if self.start is not None and place == self.place_of(self.start):
            return float(self.start)
        # Rid of float noise and of a negative zero. The ends may have more digits than the steps.
        return float(min(self.high, max(self.low, round(value, self._digits + 6)))) + 0.0
