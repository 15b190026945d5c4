"""A knockout's rounds, laid out so that each table stands beside those that feed it."""

from collections.abc import Sequence

from tdarena.core.records import Round, Table
from tdarena.store.run import Run


def seeds(run: Run) -> dict[str, int]:
    """A bot that is disqualified keeps its own, since the tables were drawn by it."""
    entered = (it.name for it in run.entries if it.status in ("playing", "disqualified"))
    seeded = (name for name in entered if name not in run.settings.house)
    return {name: seed for seed, name in enumerate(seeded, 1)}


def columns(rounds: Sequence[Round]) -> list[list[Table]]:
    """The tables of each round from top to bottom. A bye is a table of one, with no deals.

    The play-off for third place feeds nothing, and is left out.
    """
    laid: list[list[Table]] = []
    place_after: dict[str, int] = {}
    for drawn in reversed(rounds):
        byes = [Table((bot,), [], advancing=(bot,)) for bot in drawn.byes]
        last = len(place_after)
        column = sorted(
            [*(table for table in drawn.tables if not table.is_for_third), *byes],
            key=lambda table: min(place_after.get(bot, last) for bot in table.bots),
        )
        seated = (bot for table in column for bot in table.bots)
        place_after = {bot: place for place, bot in enumerate(seated)}
        laid.append(column)
    return laid[::-1]


def links(column: Sequence[Table], following: Sequence[Table]) -> list[tuple[float, float]]:
    """Each table's middle and that of one which it feeds, as percentages of the height."""

    def middle(index: int, tables: Sequence[Table]) -> float:
        return round(100 * (index + 0.5) / len(tables), 3)

    seated = {bot: index for index, table in enumerate(following) for bot in table.bots}
    return [
        (middle(index, column), middle(fed, following))
        for index, table in enumerate(column)
        for fed in sorted({seated[bot] for bot in table.advancing if bot in seated})
    ]
