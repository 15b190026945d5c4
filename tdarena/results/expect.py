"""The `[expect]` table: a gate on a whole tournament."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal, NamedTuple

import msgspec

from tdarena.results.standings import Row, Standings
from tdarena.text import counted, interval


class Expectation(msgspec.Struct, frozen=True):
    above: str | None = None
    by: Annotated[float, msgspec.Meta(ge=-10_000, le=10_000)] = 0
    max_faults: Annotated[int, msgspec.Meta(ge=0)] | None = None


class Finding(NamedTuple):
    verdict: Literal["pass", "fail", "undecided"]
    sentence: str


def judge(expected: Mapping[str, Expectation], standings: Standings) -> Iterator[Finding]:
    rows = {row.name: row for row in standings.rows}
    for name, it in expected.items():
        if name not in rows:
            faults = _faults(name, standings)
            yield Finding(
                "fail", f"{name} is not rated.{faults}" if faults else f"{name} did not play."
            )
            continue
        if it.max_faults is not None:
            count = sum(group.count for group in standings.faults if group.bot == name)
            said = f"{name} had {counted(count, 'fault')}, with at most {it.max_faults} allowed."
            yield Finding("pass" if count <= it.max_faults else "fail", said)
        if it.above is not None:
            yield _gap(rows[name], it.above, it.by, standings)


def _gap(row: Row, other: str, by: float, standings: Standings) -> Finding:
    name = row.name
    wanted = f"{name} should be above {other}"
    if by:
        margin = f"at least {by:g} Elo above" if by > 0 else f"at most {-by:g} Elo below"
        wanted = f"{name} should be {margin} {other}"
    faults = _faults(name, standings) + _faults(other, standings)
    if row.tally.faulted_matches >= row.tally.matches:
        return Finding("fail", f"{wanted}, but faulted in every match.{faults}")
    rated = any(it.name == other for it in standings.rows)
    gap = standings.ratings.difference(name, other) if rated else None
    if gap is None:
        return Finding("undecided", f"{wanted}, but no results link the two.{faults}")
    ends = interval(gap.low, gap.high, "+.0f")
    measured = f"{wanted}, and is {gap.elo:+.0f} (95% interval {ends}).{faults}"
    if gap.low is not None and gap.low >= by:
        return Finding("pass", measured)
    if gap.high is not None and gap.high < by:
        return Finding("fail", measured)
    cure = "More deals would narrow that."
    if faults:
        cure = "A fault loses its match, so mend those first."
    elif standings.has_many_repeats:
        cure = "The deals repeat, so raise opening to narrow that."
    return Finding("undecided", f"{measured} {cure}")


def _faults(name: str, standings: Standings) -> str:
    """A sentence to add, if the bot had any."""
    groups = (it for it in standings.faults if it.bot == name)
    kinds = " and ".join(counted(it.count, f"{it.first.kind} fault") for it in groups)
    return f" {name} had {kinds}." if kinds else ""
