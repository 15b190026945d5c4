"""`amend`."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from tdarena.api.call import Call
from tdarena.api.keywords import takes
from tdarena.api.results import RunResults, open_run
from tdarena.config.options import MatchNumber, Option, Spec
from tdarena.contest import amending
from tdarena.report import grades
from tdarena.runner.options import MachineOptions
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import InputError
from tdarena.support.text import printable

_LONGEST_REASON = 1000


@dataclass
class AmendRequest(MachineOptions):
    run: Spec
    match: MatchNumber
    _: KW_ONLY
    reason: Annotated[str, Option("Why. It is published.", "TEXT")]
    replay: Annotated[bool, Option("Play it again, with the same deal and versions.")] = False
    void: Annotated[bool, Option("Strike out its deal at its table, in every rotation.")] = False


@takes(AmendRequest)
def amend(request: AmendRequest) -> RunResults:
    """Play a match again, or void its deal."""
    reason = " ".join(printable(request.reason.replace("\r", " ")).split())
    if request.replay == request.void:
        raise InputError("Give either --replay, to play the match again, or --void.")
    if not 0 < len(reason) <= _LONGEST_REASON:
        raise InputError(
            f"Say why with --reason, in at most {_LONGEST_REASON:,} characters, to be public."
        )
    with Call(request) as call:
        folder = open_run(request.run).folder
        run_blocking(
            amending.amend, folder, request.match, request.void, reason, call.machines, call.watcher
        )
        if (folder / grades.SHEET).exists():
            call.watcher.warn(
                f"{folder / grades.SHEET} is from before this. Run the tournament file again to "
                "write it anew."
            )
        return RunResults(folder, call.watcher.warnings)
