"""Starting each entry before a competition, and playing it one match against random moves."""

from collections.abc import Sequence

from tdarena.arena.pool import PlayerPool
from tdarena.arena.trial_match import TrialMatch, moves_of_trial, play_trial
from tdarena.core.settings import MOST_SEED
from tdarena.process.cores import usable_cores
from tdarena.runner.admission import Admission
from tdarena.support.nurseries import plain_nursery
from tdarena.workbench.own_pool import pool_of


async def try_entries(admission: Admission, names: Sequence[str]) -> dict[str, TrialMatch]:
    settings = admission.tournament.settings
    moves = moves_of_trial(settings.limits)
    waiting, trials = iter(names), {}

    async def try_in_turn() -> None:
        for name in waiting:
            # Not the run's own seed, or an entry would see a deal that it is going to play.
            async with pool_of(admission, [name], PlayerPool, MOST_SEED) as pool:
                trials[name] = await play_trial(pool, name, 1, moves)

    async with plain_nursery() as nursery:
        for _ in range(max(1, usable_cores() // settings.limits.cores)):
            nursery.start_soon(try_in_turn)
    return trials
