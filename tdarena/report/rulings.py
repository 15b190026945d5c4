"""A contest's rulings, held hand-ins and seasons, for a reader and as data."""

from collections.abc import Iterator, Sequence
from typing import Any

from tdarena.ratings.notices import Notices
from tdarena.store.contest import ContestRecord, Ruling, Season
from tdarena.support.text import counted, one_line
from tdarena.support.times import in_iso, in_utc


def blocks(notices: Notices) -> Iterator[str]:
    """What follows the standings."""
    if notices.season:
        yield describe_season(notices.season)
    if held := held_lines(notices):
        yield "\n  ".join(["Held, and not played:", *held])
    if notices.rulings:
        yield listing(notices.rulings)


def held_lines(notices: Notices) -> list[str]:
    return [one_line(f"{notice.name}: {notice.reason}") for notice in notices.held]


def hand_ins_until(record: ContestRecord) -> str:
    """Of a league that is open."""
    if record.holds().ruling("freeze"):
        return "Hand-ins are frozen, and play goes on."
    if record.deadline:
        return f"The deadline for hand-ins is {in_utc(record.deadline)}."
    return "New versions may still come."


def listing(rulings: Sequence[Ruling]) -> str:
    return "\n  ".join([f"{counted(len(rulings), 'ruling')}:", *map(describe, rulings)])


def describe_season(season: Season) -> str:
    return one_line(f"Season {season.number} began on {in_utc(season.time)}: {season.note}")


def describe(ruling: Ruling) -> str:
    """Its `entrant` must be a public name."""
    what = {
        "freeze": "Hand-ins were frozen.",
        "extend": f"{ruling.entrant} was given until {in_utc(ruling.until or 0)}.",
        "pin": f"{ruling.entrant} was pinned to version {ruling.version}.",
        "disqualify": f"{ruling.entrant} was disqualified.",
    }[ruling.kind]
    parts = [f"{in_utc(ruling.time)}: {what}", _reason(ruling.reason)]
    if ruling.undone:
        parts += [f"Undone on {in_utc(ruling.undone)}.", _reason(ruling.undo_reason)]
    return one_line(" ".join(filter(None, parts)))


def _reason(text: str) -> str:
    return text and f"Reason: {text}{'' if text[-1] in '.!?' else '.'}"


def ruling_as_data(ruling: Ruling) -> dict[str, Any]:
    """Its `entrant` must be a public name."""
    return {
        "kind": ruling.kind,
        "name": ruling.entrant,
        "reason": ruling.reason,
        "date": in_iso(ruling.time),
        "until": None if ruling.until is None else in_iso(ruling.until),
        "version": ruling.version,
        "undone": None if ruling.undone is None else in_iso(ruling.undone),
        "undo_reason": ruling.undo_reason,
    }


def season_as_data(season: Season) -> dict[str, Any]:
    return {"number": season.number, "note": season.note, "date": in_iso(season.time)}


def as_data(notices: Notices) -> dict[str, Any]:
    data: dict[str, Any] = {
        "held": [notice._asdict() for notice in notices.held],
        "disqualified": [notice._asdict() for notice in notices.disqualified],
    }
    if notices.rulings:
        data["rulings"] = list(map(ruling_as_data, notices.rulings))
    if notices.season:
        data["season"] = season_as_data(notices.season)
    return data
