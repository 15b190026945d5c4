"""Playing a tournament whose bots are all known at its start."""

from collections.abc import Sequence
from pathlib import Path

from tdarena.config.tournament import Tournament
from tdarena.core.settings import seed_hash
from tdarena.formats.registry import planner_of
from tdarena.formats.round_robin import RoundRobin
from tdarena.runner.active_run import Machines
from tdarena.runner.admission import Admission
from tdarena.runner.opening import open_run
from tdarena.runner.plans import planner_for
from tdarena.runner.watcher import Watcher
from tdarena.support.text import counted

#: A schedule this long is more often a mistake than a plan.
_PLAINLY_LARGE = 1_000_000


async def play(
    tournament: Tournament, folder: Path, watcher: Watcher, machines: Machines, redo: Sequence[str]
) -> None:
    """Play what is missing of it."""
    async with open_run(tournament, folder, watcher, redo) as active:
        run = active.run
        for name, error in active.admission.unplayable.items():
            watcher.warn(f"{name} does not play: {error.in_full}")
        announce(active.admission, run.progress.planned)
        watcher.say(f"Run: {folder}")
        watcher.say(f"Seed hash: {seed_hash(run.settings.seed)}")
        async with active.playing(planner_for(run, planner_of(run.settings)), machines) as runner:
            await runner.play()
        run.finish()


def announce(admission: Admission, planned: int) -> None:
    settings, bots = admission.tournament.settings, list(admission.programs)
    who = f"among {len(bots)} bots" if len(bots) != 1 else f"by {bots[0]} alone"
    admission.watcher.say(
        f"{settings.name}: {counted(planned, 'match')} of {settings.game_name} "
        f"{who}, at {settings.players} seats."
    )
    if planned >= _PLAINLY_LARGE:
        cure = "Lower deals"
        if settings.format == RoundRobin.format and len(bots) > len(settings.teams):
            cure += ", or set tables = N to play a balanced sample of N tables"
        admission.watcher.warn(f"This run is very large. {cure}, unless you mean it.")
