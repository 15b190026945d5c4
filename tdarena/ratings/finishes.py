"""Each bot's place in a knockout's bracket."""

import math
from collections.abc import Collection, Sequence

from tdarena.core.records import Round


def finishes(rounds: Sequence[Round], playing: Collection[str]) -> dict[str, int]:
    """For the winner and those who are out. Those who went out together share a place."""
    # The further a bot came, the lower its key.
    keys: dict[str, tuple[int, float]] = {}
    still_in = set(playing).intersection(rounds[0].entered if rounds else ())
    for drawn in rounds:
        if not all(table.advancing for table in drawn.tables if set(table.bots) & set(playing)):
            break
        for bot in still_in - drawn.through:
            keys[bot] = (-drawn.number, math.inf)
        for table in drawn.tables:
            if table.is_for_third or drawn.winner in table.bots:
                # Only the first is parted from those level with it.
                stage = -drawn.number + table.is_for_third
                for bot, merit in zip(table.order, table.merits, strict=True):
                    keys[bot] = (stage, -math.inf if bot in table.advancing else -merit)
        still_in &= drawn.through
        if drawn.winner:
            keys[drawn.winner], still_in = (-drawn.number - 1, 0), set()
    keys = {bot: key for bot, key in keys.items() if bot in playing and bot not in still_in}
    return {
        bot: 1 + len(still_in) + sum(other < key for other in keys.values())
        for bot, key in keys.items()
    }
