"""`amend`."""

import os
from typing import Any

from msgspec import Struct

from tdarena.api.call import Call
from tdarena.api.results import RunResults, open_run
from tdarena.config.options import take
from tdarena.contest import amending
from tdarena.report import grades
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import InputError
from tdarena.support.text import printable

_LONGEST_REASON = 1000


class _AmendOptions(Struct):
    match: int = 0
    replay: bool = False
    void: bool = False
    reason: str = ""


def amend(run: str | os.PathLike[str], match: int, **options: Any) -> RunResults:
    """Play a match again, or void its deal. The keywords are the options of `tdarena amend`."""
    if options.get("out"):
        raise InputError("An amendment is stored in the run itself, so leave --out out.")
    if isinstance(reason := options.get("reason"), str):
        options["reason"] = " ".join(printable(reason.replace("\r", " ")).split())
    with Call(options, _AmendOptions) as call:
        own = take(_AmendOptions, {**options, "match": match})
        if own.replay == own.void:
            raise InputError("Give either --replay, to play the match again, or --void.")
        if not 0 < len(own.reason) <= _LONGEST_REASON:
            raise InputError(
                f"Say why with --reason, in at most {_LONGEST_REASON:,} characters, to be public."
            )
        folder = open_run(run).folder
        run_blocking(
            amending.amend, folder, match, own.void, own.reason, call.machines, call.watcher
        )
        if (folder / grades.SHEET).exists():
            call.watcher.warn(
                f"{folder / grades.SHEET} is from before this. Run the tournament file again to "
                "write it anew."
            )
        return RunResults(folder, call.watcher.warnings)
