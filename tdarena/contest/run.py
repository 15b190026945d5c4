"""A league's run. It opens with no bot built: versions join its pool as they are taken in."""

import contextlib
from collections.abc import Mapping, Sequence

from tdarena.contest.register import Register
from tdarena.runner import changes
from tdarena.runner.active_run import ActiveRun
from tdarena.runner.admission import Entrants
from tdarena.store.run import Run
from tdarena.store.writer import RunWriter


class LeagueRun(ActiveRun):
    async def make_ready(
        self, run: Run | None, redo: Sequence[str], stack: contextlib.ExitStack
    ) -> None:
        if run:
            check_league(self, run)
        self.entrants = stack.enter_context(Entrants(self.tournament, self.folder, reads_all=False))
        await self.prepare()

    def begin(self, run: RunWriter, redo: Sequence[str]) -> None:
        if not (run.is_finished and run.has_begun):
            versions = [entry for entry in run.entries if entry.entrant]
            run.begin(self.settings, versions, 0, is_open_ended=True)


def check_league(active: ActiveRun, run: Run) -> None:
    """Raise `InputError` if the stored league cannot go on under today's settings."""
    active.keep_secret_seed(run)
    if run.has_begun:
        changes.check_settings(run, active.settings)


def new_versions(run: Run | None, fingerprints: Mapping[str, str]) -> list[str]:
    """The names that these entrants' contents would get, unless they are the current ones."""
    register = Register(run.entries if run else (), shows_all=True, most_rated=0)
    entries = (register.version(name, it, {}) for name, it in fingerprints.items())
    return [entry.name for entry in entries if not entry.is_current]
