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
from tdarena.store.contest_writer import public_reason
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import InputError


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
    if request.replay == request.void:
        raise InputError("Give either --replay, to play the match again, or --void.")
    reason = public_reason(request.reason, is_needed=True)
    with Call(request) as call:
        folder = open_run(request.run).folder
        run_blocking(
            amending.amend, folder, request.match, request.void, reason, call.machines, call.watcher
        )
        for warning in grades.stale_sheet(folder):
            call.watcher.warn(warning)
        return RunResults(folder, call.watcher.warnings)
