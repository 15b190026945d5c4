"""Playing an experiment: `regress`, `bisect` and `tune` differ only in their planners."""

import contextlib
import time
from collections.abc import AsyncIterator, Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tdarena.build.boundary import NotItself
from tdarena.config.tournament import Tournament
from tdarena.formats.registry import AnyPlanner
from tdarena.runner.active_run import ActiveRun, Machines
from tdarena.runner.opening import open_run
from tdarena.runner.plans import PlannerT, planner_for
from tdarena.runner.watcher import Watcher
from tdarena.support.errors import InputError
from tdarena.versions.bot import Bot
from tdarena.versions.unplayable import BuildFailed, Unplayable


class Experiment(NamedTuple):
    tournament: Tournament
    folder: Path
    watcher: Watcher
    machines: Machines
    max_minutes: float | None
    #: Finds a bot that the planner wants, and that is not among the tournament's.
    bot_named: Callable[[str], Bot] | None = None

    @contextlib.asynccontextmanager
    async def played(
        self, kind: type[PlannerT], heading: str
    ) -> AsyncIterator[tuple[ActiveRun, PlannerT]]:
        """Play until the planner knows enough or the budget is spent. The run is then open."""
        async with open_run(self.tournament, self.folder, self.watcher) as active:
            planner = planner_for(active.run, kind)
            self.watcher.say(heading)
            self.watcher.say(f"Run: {self.folder}")
            self.watcher.say(f"Seed: {active.run.settings.seed}")
            async with active.playing(planner, self.machines) as runner:
                if self.max_minutes:
                    planner.limit_time(self.max_minutes)
                await runner.play()
                while planner.wanted and not planner.is_done:
                    if time.monotonic() > planner.deadline:
                        break
                    await self._admit(active, planner, planner.wanted[0])
                    await runner.play()
            active.run.finish()
            yield active, planner

    async def _admit(self, active: ActiveRun, planner: AnyPlanner, name: str) -> None:
        assert self.bot_named
        run, admission = active
        try:
            for failure in (await admission.admit([admission.read(self.bot_named(name))])).values():
                raise failure
        except NotItself:
            raise
        except BuildFailed:
            planner.skip(name, "it does not build")
        except InputError as error:
            planner.skip(name, error.in_full if isinstance(error, Unplayable) else str(error))
        else:
            run.begin(run.settings, admission.entries(run.entries), run.progress.planned)
            planner.admit(name)


def against_rivals(rivals: Sequence[str]) -> str:
    """The end of a heading."""
    return f", by how each does against {', '.join(rivals)}" if rivals else ""


def lopsided_rivals(deals: int) -> InputError:
    return InputError(
        f"--against: each rival won or lost nearly all of {deals:,} deals, so they cannot tell "
        "two versions apart. Name rivals that are nearer to the bot in strength."
    )
