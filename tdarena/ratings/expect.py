"""The `[expect]` table: a gate on a whole tournament."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Annotated, Literal, NamedTuple

import msgspec

from tdarena.ratings.scales import EloScale, Scale
from tdarena.ratings.standings import Row, Standings
from tdarena.stats.elo import Z_95, Share, expected_score
from tdarena.support.text import counted, with_interval


class Expectation(msgspec.Struct, frozen=True):
    above: str | None = None
    #: In Elo, and in the game's own units. With neither, `above` goes by the run's measure.
    by: Annotated[float, msgspec.Meta(ge=-10_000, le=10_000)] | None = None
    by_score: Annotated[float, msgspec.Meta(ge=-1e300, le=1e300)] | None = None
    max_faults: Annotated[int, msgspec.Meta(ge=0)] | None = None
    wins: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    against: str | None = None
    #: Whether to judge the measured value, and not its whole interval.
    estimate: bool = False
    name: str = ""


Verdict = Literal["pass", "fail", "undecided"]


class Finding(NamedTuple):
    verdict: Verdict
    sentence: str


def verdict_of(findings: Iterable[Finding]) -> Verdict:
    verdicts = {finding.verdict for finding in findings}
    return "fail" if "fail" in verdicts else "undecided" if "undecided" in verdicts else "pass"


def judge(
    expected: Mapping[str, Sequence[Expectation]], standings: Standings, rotations: int
) -> Iterator[Finding]:
    """`rotations` is the number of matches that a table plays on one deal."""
    for name, thresholds in expected.items():
        found = (findings_for(name, expected, standings, rotations) for expected in thresholds)
        yield from dict.fromkeys(chain.from_iterable(found))


def findings_for(
    name: str, expected: Expectation, standings: Standings, rotations: int
) -> list[Finding]:
    row = next((row for row in standings.rows if row.name == name), None)
    if row is None:
        faults = _faults(name, standings)
        said = f"{name} is not rated.{faults}" if faults else f"{name} did not play."
        return [Finding("fail", said)]
    findings = []
    if expected.max_faults is not None:
        count = sum(group.count for group in standings.faults if group.rated_as == name)
        said = f"{name} had {counted(count, 'fault')}, with at most {expected.max_faults} allowed."
        findings.append(Finding("pass" if count <= expected.max_faults else "fail", said))
    if expected.above is not None:
        for scale, by in _margins(expected, standings):
            findings.append(_gap(row, expected.above, by, scale, expected, standings))
    if expected.wins is not None:
        findings.append(_share(row, expected.wins, expected, standings, rotations))
    return findings


def _share(
    row: Row, least: float, expected: Expectation, standings: Standings, rotations: int
) -> Finding:
    name, rival, faults = row.name, expected.against, _faults(row.name, standings)
    wanted = f"{name} should win {least * 100:g}% of its matches"
    if rival is not None:
        wanted = f"{name} should take {least * 100:g}% of the points from {rival}"
    if least and row.tally.faulted_matches >= row.tally.matches:
        return Finding("fail", f"{wanted}, but faulted in every match.{faults}")
    share, has = _counted_share(row, rival, standings, rotations), "has"
    # A league's leaders meet leaders, and two given bots may hardly meet.
    ratings = standings.ratings
    if ratings.is_league and rival is None and share:
        field = [other.name for other in standings.rows if other is not row]
        share = ratings.share_against(name, field, rotations, share)
        has = "against the whole field would win"
    elif ratings.is_league and rival and (not share or share.low < least <= share.high):
        share, has = _rated_share(name, rival, standings), "by the ratings would take"
    if share is None:
        why = "the two did not meet" if rival else "no results link it to the whole field"
        return Finding("undecided", f"{wanted}, but {why}.{faults}")
    estimate, low, high = share
    measured = f"{wanted}, and {has} {with_interval(f'{estimate:.1%}', low, high, '.1%')}.{faults}"
    judged = (estimate, estimate) if expected.estimate else (low, high)
    return _judged(measured, judged, least, faults, standings)


def _counted_share(
    row: Row, rival: str | None, standings: Standings, rotations: int
) -> Share | None:
    """Of its matches that a bot won, or of the points that it took from `rival`, if they met."""
    matches = float(row.tally.matches)
    share = row.tally.wins / max(1, matches)
    if rival is not None:
        if not (met := standings.ratings.versus(row.name, rival)):
            return None
        share, matches = met[0], min(met[1], matches)
    # The matches of a deal share its luck, so a deal counts as one trial; so do all its repeats.
    return _wilson(share, max(1.0, matches / rotations * standings.distinct_share))


def _rated_share(name: str, rival: str, standings: Standings) -> Share | None:
    if name == rival or (gap := standings.ratings.difference(name, rival)) is None:
        return None
    low = 0.0 if gap.low is None else expected_score(gap.low)
    return Share(
        expected_score(gap.elo), low, 1.0 if gap.high is None else expected_score(gap.high)
    )


def _wilson(share: float, trials: float) -> Share:
    lent = Z_95**2 / trials
    centre = (share + lent / 2) / (1 + lent)
    reach = math.sqrt(lent * share * (1 - share) + lent**2 / 4) / (1 + lent)
    return Share(share, max(0.0, centre - reach), min(1.0, centre + reach))


def _margins(expected: Expectation, standings: Standings) -> list[tuple[Scale, float]]:
    margins: list[tuple[Scale, float]] = []
    if expected.by is not None:
        margins.append((EloScale(standings.ratings), expected.by))
    if expected.by_score is not None:
        margins.append((standings.score_scale or standings.scale, expected.by_score))
    return margins or [(standings.scale, 0)]


def _gap(
    row: Row, other: str, by: float, scale: Scale, expected: Expectation, standings: Standings
) -> Finding:
    name = row.name
    wanted = f"{name} should be above {other}"
    if by:
        size = f"{abs(by):g} {scale.unit}"
        margin = f"at least {size} above" if by > 0 else f"at most {size} below"
        wanted = f"{name} should be {margin} {other}"
    elif standings.is_by_score or scale.rate_by == "score":
        wanted += f" by {scale.rate_by}"
    faults = _faults(name, standings) + _faults(other, standings)
    if row.tally.faulted_matches >= row.tally.matches:
        return Finding("fail", f"{wanted}, but faulted in every match.{faults}")
    rated = any(each.name == other for each in standings.rows)
    if (gap := scale.gap(name, other) if rated else None) is None:
        is_linked = rated and standings.ratings.difference(name, other)
        why = "the two met different rivals" if is_linked else "no results link the two"
        return Finding("undecided", f"{wanted}, but {why}.{faults}")
    measured = f"{wanted}, and is {scale.signed(gap)}.{faults}"
    judged = (gap.value, gap.value) if expected.estimate else (gap.low, gap.high)
    return _judged(measured, judged, by, faults, standings)


def _judged(
    measured: str,
    ends: tuple[float | None, float | None],
    least: float,
    faults: str,
    standings: Standings,
) -> Finding:
    low, high = ends
    if low is not None and low >= least:
        return Finding("pass", measured)
    if high is not None and high < least:
        return Finding("fail", measured)
    cure = "More deals would narrow that."
    if faults:
        cure = "A fault loses its match, so mend those first."
    elif standings.has_many_repeats:
        cure = "The deals repeat, so raise opening to narrow that."
        if standings.ratings.is_league:
            cure = "The deals repeat, so begin another league with a longer opening."
    return Finding("undecided", f"{measured} {cure}")


def _faults(name: str, standings: Standings) -> str:
    """A sentence to add, if the bot had any."""
    groups = (group for group in standings.faults if group.rated_as == name)
    kinds = " and ".join(counted(group.count, f"{group.first.kind} fault") for group in groups)
    return f" {name} had {kinds}." if kinds else ""
