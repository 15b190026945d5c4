"""Who is first and who second, and how sure that is."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from tdarena.ratings.standings import Row, Standings


class Headline(NamedTuple):
    #: Several if they are level, and then there is no `second`.
    first: list[str]
    second: list[str]
    #: That the first is truly stronger than the second; the least, if there are several.
    chance: float | None = None
    #: The other finalist, if it is disqualified; or the winner, if `first` moved up for it.
    disqualified: str | None = None
    has_moved_up: bool = False


def places(standings: Standings) -> list[tuple[int, str]]:
    """Each bot's, by the bracket or else by rating, the best first. A house bot takes none."""
    if standings.has_bracket:
        return sorted((finish, name) for name, finish in standings.finishes.items())
    rows = [row for row in standings.rows if not row.is_house]
    ranks = sorted(row.rank for row in rows)
    return [(1 + bisect_left(ranks, row.rank), row.name) for row in rows]


def podium(standings: Standings) -> list[tuple[int, str]]:
    return [(place, name) for place, name in places(standings) if place <= 3]


def still_in(standings: Standings, playing: Sequence[str]) -> list[str]:
    """Those who can still win an unfinished knockout, best seeded first."""
    if not (standings.has_bracket and standings.rounds) or standings.rounds[-1].winner:
        return []
    drawn = standings.rounds[-1]
    out = {bot for table in drawn.tables if table.advancing for bot in table.bots} - drawn.through
    left = drawn.entered - out
    return [bot for bot in playing if bot in left]


def headline(standings: Standings, rows: Sequence[Row]) -> Headline:
    """Of a knockout's final, or else of the first group of `rows`."""
    if standings.rounds and (winner := standings.rounds[-1].winner):
        if winner != standings.winner:
            moved_up = [name for place, name in places(standings) if place == 1]
            return Headline(moved_up, [], disqualified=winner, has_moved_up=True)
        finals = [table.order for table in standings.rounds[-1].tables if winner in table.order]
        first, second = [winner], list(finals[0][1:2]) if finals else []
        if any(notice.name in second for notice in standings.notices.disqualified):
            return Headline(first, [], disqualified=second[0])
    else:
        rows = [row for row in rows if row.group == rows[0].group and not row.is_house]
        ranks = sorted({row.rank for row in rows})
        first = [row.name for row in rows if row.rank in ranks[:1]]
        second = [row.name for row in rows if row.rank in ranks[1:2]] if len(first) == 1 else []
    chances = [standings.scale.chance_stronger(first[0], bot) for bot in second]
    known = (chance for chance in chances if chance is not None)
    return Headline(first, second, min(known, default=None))
