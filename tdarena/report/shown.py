"""Noting what a report gives away, so that a run which plays those deals later can say so."""

import errno
from collections.abc import Callable, Collection

from tdarena.store.run import Run
from tdarena.store.shown import note_shown


def note(
    run: Run, deals: Collection[int], warn: Callable[[str], None], *, seed: bool = False
) -> None:
    if run.settings.is_league:
        return  # it plays no deal twice, and nothing at all once its seed is out
    try:
        note_shown(run, deals, seed=seed)
    except OSError as error:
        # Where nothing can be written, nothing more can be played either.
        if error.errno not in (errno.EROFS, errno.EACCES):
            warn(
                f"What this report shows could not be noted in {run.folder} ({error.strerror}), "
                "so nothing will warn you if the run plays those deals again."
            )
