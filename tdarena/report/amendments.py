"""A run's amendments, for a reader and as data."""

from collections.abc import Sequence
from typing import Any

from tdarena.core.records import Outcome
from tdarena.store.amendments import Amendment
from tdarena.support.text import counted, one_line


def listing(amendments: Sequence[Amendment]) -> str:
    lines = (f"  {describe(amendment)}" for amendment in amendments)
    return "\n".join([f"{counted(len(amendments), 'amendment')}:", *lines])


def describe(amendment: Amendment) -> str:
    subject, matches = amendment.subject, amendment.matches
    if amendment.kind == "redraw":
        what = f"The rounds after round {subject} were drawn again"
        what += f", and {counted(len(matches), 'match')} set aside."
    else:
        old = _result(amendment.old[matches.index(subject)])
        if amendment.new:
            what = (
                f"Match {subject} was played again. Before: {old}. Now: {_result(amendment.new)}."
            )
        else:
            others = ", ".join(str(match) for match in matches if match != subject)
            rest = f", with the rest of its deal ({others})" if others else ""
            what = f"Match {subject} was voided{rest}. Before: {old}."
    return one_line(f"{amendment.date[:10]}: {what} Reason: {amendment.reason}")


def _result(outcome: Outcome) -> str:
    """Such as `ada #1, bob #2 (timeout)`."""
    kinds = {fault.seat: f" ({fault.kind})" for fault in outcome.faults}
    places, bots = outcome.places, outcome.plan.bots
    seats = sorted(range(len(places)), key=places.__getitem__)
    return ", ".join(f"{bots[seat]} #{places[seat]}{kinds.get(seat, '')}" for seat in seats)


def as_data(amendment: Amendment) -> dict[str, Any]:
    return {
        "kind": amendment.kind,
        "match": None if amendment.kind == "redraw" else amendment.subject,
        "set_aside": amendment.matches,
        "reason": amendment.reason,
        "date": amendment.date,
    }
