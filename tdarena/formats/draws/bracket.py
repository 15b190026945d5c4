"""Who sits where in a round of a knockout."""

from collections.abc import Sequence


def table_sizes(bots: int, sides: int) -> list[int]:
    """The tables of a round of so many bots. Those left over have byes.

    A round cuts the field to the next size from which no later round needs a bye: a power of two
    at two or four sides, and of three at three.
    """
    if bots <= sides:
        return [bots] if bots > 1 else []
    through = sides // 2
    target = 1
    while (larger := target // through * sides + target % through * 2) < bots:
        target = larger
    full, rest = divmod(bots - target, sides - through)
    return [sides] * full + [2 * rest] * (rest > 0)


def draw(seeds: Sequence[str], sides: int) -> tuple[list[tuple[str, ...]], tuple[str, ...]]:
    """The tables and the byes, such that no favourite has to put out another."""
    sizes = table_sizes(len(seeds), sides)
    first = len(seeds) - sum(sizes)
    cut = first + sum(size // 2 for size in sizes)
    favourites = _snake(seeds[first:cut], [size // 2 for size in sizes])
    underdogs = _snake(seeds[cut:][::-1], [size - size // 2 for size in sizes])
    tables = [(*ours, *theirs[::-1]) for ours, theirs in zip(favourites, underdogs, strict=True)]
    return tables, tuple(seeds[:first])


def _snake(bots: Sequence[str], rooms: Sequence[int]) -> list[list[str]]:
    """`bots` dealt to tables with so much room each, there and back again."""
    tables: list[list[str]] = [[] for _ in rooms]
    waiting = iter(bots)
    for row in range(max(rooms, default=0)):
        for table, room in list(zip(tables, rooms, strict=True))[:: -1 if row % 2 else 1]:
            if row < room:
                table.append(next(waiting))
    return tables
