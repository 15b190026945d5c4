"""The count of a game of Go, by area and with every stone alive, and how players write it."""

import re
from collections.abc import Sequence

from tdarena.games.notation import Notation


def owners(rows: Sequence[str]) -> list[str]:
    """`rows`, with `x` or `o` on each empty point that only Black's or White's stones reach."""
    size, marked = len(rows), [list(row) for row in rows]
    unseen = {(x, y) for y in range(size) for x in range(size) if rows[y][x] == "."}
    while unseen:
        region, border = [unseen.pop()], set()
        for x, y in region:
            for near in (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1):
                if near in unseen:
                    unseen.remove(near)
                    region.append(near)
                elif min(near) >= 0 and max(near) < size and rows[near[1]][near[0]] != ".":
                    border.add(rows[near[1]][near[0]])
        if len(border) == 1:
            for x, y in region:
                marked[y][x] = min(border).lower()
    return ["".join(row) for row in marked]


def count(rows: Sequence[str], komi: float, handicap: int) -> list[dict[str, float]]:
    """The parts of Black's count and of White's."""
    points = "".join(owners(rows))
    black, white = (
        {"stones": float(points.count(side)), "territory": points.count(side.lower())}
        for side in "XO"
    )
    return [black, white | {"komi": komi} | ({"handicap": handicap} if handicap else {})]


def as_sum(parts: dict[str, float]) -> str:
    """Such as `30 stones + 8 territory + 7.5 komi = 45.5`."""
    terms = " + ".join(f"{points:g} {what}" for what, points in parts.items())
    terms = re.sub("^1 stones", "1 stone", terms)
    return f"{terms} = {sum(parts.values()):g}"


class GoNotation(Notation):
    sides = ("Black", "White")

    def __init__(self, totals: Sequence[float] | None) -> None:
        """`totals` are the two counts, if the board was counted."""
        self._totals = totals

    def result(self, places: Sequence[int], faults: Sequence[str]) -> str:
        if max(places) == 1:
            return "Void" if len(faults) > 1 else "Draw"
        if faults:
            margin = "T" if faults[0] == "timeout" else "F"
        else:
            margin = f"{abs(self._totals[0] - self._totals[1]):g}" if self._totals else "R"
        return f"{'BW'[places.index(1)]}+{margin}"

    def scores(self, places: Sequence[int], scores: Sequence[float]) -> Sequence[str]:
        return [f"{total:g}" for total in self._totals] if self._totals else ["", ""]
