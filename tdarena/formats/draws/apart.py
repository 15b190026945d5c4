"""Bots that must not share a table."""

import functools
import math
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations, product

from tdarena.formats.planner import Field
from tdarena.support.errors import InputError


def clashes(field: Field, bots: Iterable[str]) -> int:
    return sum(not field.may_meet(pair) for pair in combinations(bots, 2)) if field.apart else 0


def count_tables(field: Field, size: int, among: Collection[str] | None = None) -> int:
    """How many choices of so many bots may meet."""
    bots = set(field.bots if among is None else among)
    named = sorted(bots & frozenset().union(*field.apart))

    @functools.cache
    def choices(open_to: tuple[str, ...], seats: int) -> int:
        if seats < 2:
            return len(bots) - len(named) + len(open_to) if seats else 1
        # Each table is counted under the first of the named bots that it seats.
        total = math.comb(len(bots) - len(named), seats)
        for index, bot in enumerate(open_to):
            rest = tuple(other for other in open_to[index + 1 :] if field.may_meet((bot, other)))
            total += choices(rest, seats - 1)
        return total

    return choices(tuple(named), size)


def check_all_have_a_table(field: Field, size: int) -> None:
    for bot in sorted(frozenset().union(*field.apart).intersection(field.bots)):
        others = [other for other in field.bots if other != bot and field.may_meet((bot, other))]
        if not count_tables(field, size - 1, others):
            raise InputError(
                f"apart leaves {bot} no table of {size} bots. Add bots, or keep fewer apart."
            )


def parted(field: Field, tables: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    """A bracket's tables, with bots swapped between them for as long as that parts any.

    The swap is with the nearest seed, and at best keeps a favourite among the favourites.
    """
    seed = {bot: index for index, bot in enumerate(field.bots)}
    drawn = [list(table) for table in tables]
    is_favourite = {bot: table.index(bot) < len(table) // 2 for table in drawn for bot in table}

    def swapped(bot: str, other: str) -> list[list[str]]:
        return [[{bot: other, other: bot}.get(name, name) for name in table] for table in drawn]

    def harm(tables: list[list[str]]) -> int:
        return sum(clashes(field, table) for table in tables)

    def distance(swap: tuple[str, str]) -> tuple[bool, int, int]:
        bot, other = swap
        return is_favourite[bot] != is_favourite[other], abs(seed[bot] - seed[other]), -seed[bot]

    while now := harm(drawn):
        stuck = [bot for table in drawn if clashes(field, table) for bot in table]
        options = (swapped(*swap) for swap in sorted(product(stuck, is_favourite), key=distance))
        if not (better := next((option for option in options if harm(option) < now), None)):
            break
        drawn = better
    return [tuple(sorted(table, key=seed.__getitem__)) for table in drawn]
