"""A chart's scale."""

import math
from collections.abc import Iterable


class Axis:
    """Spans some values with a margin, in which an interval with an open end can run on."""

    def __init__(
        self, values: Iterable[float | None], *, ticks: int = 4, least_margin: float = 5
    ) -> None:
        known = [value for value in values if value is not None] or [0.0]
        margin = max((max(known) - min(known)) * 0.08, least_margin)
        self._low, self._high = min(known) - margin, max(known) + margin
        roughly = (self._high - self._low) / ticks
        power = 10 ** math.floor(math.log10(roughly))
        step = min((power * size for size in (1, 2, 5, 10)), key=lambda size: abs(size - roughly))
        steps = range(math.ceil(self._low / step), math.floor(self._high / step) + 1)
        #: The format spec of a tick.
        self.spec = f"z.{max(0, -math.floor(math.log10(step) + 1e-9))}f"
        #: Round values, none so near an end that its label would stick out.
        self.ticks = [number * step for number in steps if 4 <= self.percent(number * step) <= 96]

    def percent(self, value: float) -> float:
        """How far along `value` lies."""
        return round(100 * (value - self._low) / (self._high - self._low), 2)
