"""Where a table's bots sit in each match of a deal."""

import zlib
from collections.abc import Sequence

from tdarena.core.records import Lineup


def lineups(table: Sequence[str], teams: Sequence[Sequence[int]], deal_index: int) -> list[Lineup]:
    """Every distinct rotation of `table` in its deal `deal_index`, counted from 0.

    A bot takes all the seats of a side. If there are fewer bots than sides they alternate, and
    each in turn has the spare one; a bot that is named several times takes that many sides.
    Lineups are part of the matches' keys, so any change here makes stored runs play again.
    """
    names, sides = sorted(table), len(teams)
    if not 0 < len(names) <= sides:
        raise ValueError(f"{len(names)} bots cannot take {sides} sides")
    if len(names) == sides:
        ring = _circle(names, deal_index)
    else:
        turn, spare = divmod(deal_index, len(names))
        circle = _circle(names, turn)
        first = circle.index(names[spare])
        ring = [circle[(first + side) % len(names)] for side in range(sides)]
    side_of = {seat: side for side, team in enumerate(teams) for seat in team}
    seats = [side_of[seat] for seat in range(len(side_of))]
    rotated = (tuple([ring[side - shift] for side in seats]) for shift in range(sides))
    return list(dict.fromkeys(rotated))


def rotations(bots: int, teams: Sequence[Sequence[int]]) -> int:
    """How many matches a table of so many different bots plays on a deal."""
    return len(lineups([str(bot) for bot in range(bots)], teams, 0))


def _circle(names: list[str], index: int) -> list[str]:
    """One of the orders around a table. Successive indices go through them all.

    The first bot stays put, and the others are visited in a zigzag that turns one step a deal.
    So each full turn makes any two bots neighbours equally often.
    """
    first, *others = names
    count = len(others)
    if count < 2:
        return names
    # Tables start at different orders, or with few deals the alphabet would choose neighbours.
    start = zlib.crc32("\n".join(names).encode(errors="backslashreplace"))
    turns, step = index // count + start // count, index + start
    wheel = [others.pop(0)]
    while others:
        turns, pick = divmod(turns, len(others))
        wheel.append(others.pop(pick))
    zigzag = ((at + 1) // 2 if at % 2 else -(at // 2) for at in range(count))
    return [first, *(wheel[(step + offset) % count] for offset in zigzag)]
