"""Splitting a ranked list into tables of near neighbours, with as few rematches as can be found.

Bots are known here by their ranks, and `met[a][b]` is how often two have shared a table.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

Met = Sequence[Sequence[int]]
Tables = list[list[int]]

#: The steps that the exhaustive search may take, times the bots. Ten bots need fewer.
_SEARCH_WORK = 200_000


def pair_up(bots: Sequence[int], size: int, met: Met) -> Tables:
    """Tables of `size` that seat all `bots`, the best first."""
    return with_fewest_rematches(_from_the_top(bots, size, met), met)


def with_fewest_rematches(tables: Tables, met: Met) -> Tables:
    bots, size = sorted(bot for table in tables for bot in table), len(tables[0])
    while _swap_away_a_rematch(tables, met):
        pass
    if rematches(tables, met):
        tables = _searched(bots, size, met, tables)
    return sorted(sorted(table) for table in tables)


def rematches(tables: Tables, met: Met) -> int:
    return sum(met[a][b] for table in tables for a, b in combinations(table, 2))


def _from_the_top(bots: Sequence[int], size: int, met: Met) -> Tables:
    """The best bot left is joined by the best that those at its table have met least."""
    waiting, tables = list(bots), []
    while waiting:
        table = [waiting.pop(0)]
        while len(table) < size:
            table.append(min(waiting, key=lambda bot: _meetings(bot, table, met)))
            waiting.remove(table[-1])
        tables.append(table)
    return tables


def _swap_away_a_rematch(tables: Tables, met: Met) -> bool:
    """Find a bot with a rematch, and swap it with the nearest in rank for which that helps."""
    homes = {bot: table for table in tables for bot in table}
    for bot, ours in homes.items():
        if not (now := _meetings(bot, ours, met)):
            continue
        for other in sorted(homes, key=lambda other: (abs(other - bot), other)):
            theirs = homes[other]
            after = _meetings(bot, theirs, met) + _meetings(other, ours, met) - 2 * met[bot][other]
            if theirs is not ours and after < now + _meetings(other, theirs, met):
                ours[ours.index(bot)], theirs[theirs.index(other)] = other, bot
                return True
    return False


def _searched(bots: Sequence[int], size: int, met: Met, best: Tables) -> Tables:
    """Try, seat by seat, every split that could still beat `best`, until the steps run out."""

    def additions(seated: list[int], cost: int) -> Iterator[tuple[list[int], int]]:
        table = seated[len(seated) - len(seated) % size :]
        taken = set(seated)
        free = [bot for bot in bots if bot not in taken]
        for bot in [bot for bot in free if bot > table[-1]] if table else free[:1]:
            if (total := cost + _meetings(bot, table, met)) < fewest:
                yield [*seated, bot], total

    fewest = rematches(best, met)
    stack = [additions([], 0)]
    for _ in range(_SEARCH_WORK // len(bots)):
        if not stack or not fewest:
            break
        if (step := next(stack[-1], None)) is None:
            stack.pop()
        elif len(step[0]) < len(bots):
            stack.append(additions(*step))
        else:
            seated, fewest = step
            best = [seated[start : start + size] for start in range(0, len(seated), size)]
    return best


def _meetings(bot: int, table: Sequence[int], met: Met) -> int:
    return sum(map(met[bot].__getitem__, table))
