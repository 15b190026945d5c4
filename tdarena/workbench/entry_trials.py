"""Starting each entry before a competition, and playing it one match against random moves."""

from collections.abc import Sequence

from msgspec.structs import replace

from tdarena.arena.pool import PlayerPool
from tdarena.build.program import Builder, Entrant
from tdarena.config.tournament import MOST_SEED
from tdarena.core.settings import Settings
from tdarena.process.cores import usable_cores
from tdarena.support.nurseries import plain_nursery
from tdarena.workbench.own_pool import watched_pool
from tdarena.workbench.trial_match import TrialMatch, play_trial

#: A trial is cut short where a bot that uses all its time would have thought for this long.
_MOST_MS = 20_000
_FEWEST_MOVES, _MOST_MOVES = 12, 100


async def try_entries(
    entries: Sequence[Entrant], settings: Settings, builder: Builder
) -> dict[str, TrialMatch]:
    # Not the run's own seed, or an entry would see a deal that it is going to play.
    settings = replace(settings, game=builder.game_spec, seed=MOST_SEED)
    moves = min(max(_MOST_MS // settings.limits.move_ms, _FEWEST_MOVES), _MOST_MOVES)
    waiting, trials = iter(entries), {}

    async def try_in_turn() -> None:
        for entry in waiting:
            async with watched_pool([entry], settings, builder, PlayerPool) as pool:
                trials[entry.name] = await play_trial(pool, entry.name, 1, moves)

    async with plain_nursery() as nursery:
        for _ in range(max(1, usable_cores() // settings.limits.cores)):
            nursery.start_soon(try_in_turn)
    return trials
