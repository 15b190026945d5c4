"""The `[expect]` table: a gate on a whole tournament."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal, NamedTuple

import msgspec

from tdarena.results.standings import Standings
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
            yield Finding("fail", f"{name} did not play.")
            continue
        if it.max_faults is not None:
            faults = rows[name].tally.faults
            said = f"{name} had {counted(faults, 'fault')}, with at most {it.max_faults} allowed."
            yield Finding("pass" if faults <= it.max_faults else "fail", said)
        if it.above is not None:
            yield _gap(name, it.above, it.by, standings)


def _gap(name: str, other: str, by: float, standings: Standings) -> Finding:
    wanted = f"{name} should be {by:g} Elo above {other}"
    rated = any(row.name == other for row in standings.rows)
    gap = standings.ratings.difference(name, other) if rated else None
    if gap is None:
        return Finding("undecided", f"{wanted}, but no results link the two.")
    ends = interval(gap.low, gap.high, "+.0f")
    measured = f"{wanted}, and is {gap.elo:+.0f} (95% interval {ends})."
    if gap.low is not None and gap.low >= by:
        return Finding("pass", measured)
    if gap.high is not None and gap.high < by:
        return Finding("fail", measured)
    return Finding("undecided", f"{measured} More deals would narrow that.")
