"""`contest freeze`, `extend`, `pin` and `disqualify`. They work while the league is running."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from tdarena.api import result_types
from tdarena.api.keywords import checked
from tdarena.config.options import Option, Spec
from tdarena.ratings.notices import by_name
from tdarena.report import grades, rulings
from tdarena.store.contest import RulingKind
from tdarena.store.contest_writer import writing_record
from tdarena.support.errors import InputError
from tdarena.support.text import counted, listed
from tdarena.support.times import read_time

_Reason = Annotated[str, Option("Why. It is published.", "TEXT")]
_Undo = Annotated[bool, Option("Undo the last such ruling. It stays in the list.")]
_Entrant = Annotated[str, Option()]


@checked
def freeze(run: Spec, *, reason: _Reason = "", undo: _Undo = False) -> result_types.Ruled:
    """Hold every later hand-in. Play goes on."""
    return _rule(run, "freeze", None, reason, undo)


@checked
def extend(
    run: Spec,
    entrant: _Entrant,
    *,
    until: Annotated[
        str | datetime | None, Option("Such as 2027-01-17T23:59:00+01:00.", "TIME")
    ] = None,
    reason: _Reason = "",
    undo: _Undo = False,
) -> result_types.Ruled:
    """Move one entrant's deadline, and admit what was held."""
    time = None if until is None else read_time(until, "--until")
    return _rule(run, "extend", entrant, reason, undo, until=time)


@checked
def pin(
    run: Spec,
    entrant: _Entrant,
    version: Annotated[int | None, Option(within=Meta(ge=1, le=10**9))] = None,
    *,
    reason: _Reason = "",
    undo: _Undo = False,
) -> result_types.Ruled:
    """Make an earlier version the current one, until the next hand-in that is accepted."""
    if version is None and not undo:
        raise InputError("Give the number of the version to pin, after the entrant.")
    return _rule(run, "pin", entrant, reason, undo, version=version)


@checked
def disqualify(
    run: Spec, entrant: _Entrant, *, reason: _Reason = "", undo: _Undo = False
) -> result_types.Ruled:
    """Take an entrant and its matches out of the ratings, and out of later stages."""
    return _rule(run, "disqualify", entrant, reason, undo)


def _rule(
    run: Spec,
    kind: RulingKind,
    entrant: str | None,
    reason: str,
    undo: bool,
    until: float | None = None,
    version: int | None = None,
) -> result_types.Ruled:
    with writing_record(Path(run)) as record:
        waited = {hand_in.receipt for hand_in in record.waiting()}
        if undo:
            ruling = record.undo(kind, entrant, reason)
        else:
            ruling = record.rule(kind, entrant, reason, until, version)
        (named,), names = by_name(record, [ruling]), record.names()
        admitted = [names[it.entrant] for it in record.waiting() if it.receipt not in waited]
        still_held = record.held().get(named.entrant or "") if kind == "extend" else None
        is_over = record.is_closed
    lines, warnings = [rulings.describe(named)], []
    if admitted:
        lines.append(
            f"That admits {counted(len(admitted), 'hand-in')}, of "
            f"{listed([*dict.fromkeys(admitted)], 20)}. The league tries each now if it is "
            "running, or else in its next call."
        )
    if kind == "disqualify" and is_over:
        lines.append("If a later stage has begun, run its file again, so that it follows this.")
    if still_held:
        warnings.append(f"The last hand-in of {named.entrant} is held. {still_held.reason}")
    if kind in ("pin", "disqualify"):
        warnings += grades.stale_sheet(record.folder)
    return result_types.Ruled.told(rulings.ruling_as_data(named), "\n".join(lines), warnings)
