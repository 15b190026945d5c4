"""Every entrant against the same thresholds."""

from collections.abc import Sequence
from typing import NamedTuple

from tdarena.ratings.expect import Expectation, Finding, findings_for, verdict_of
from tdarena.ratings.standings import Row, Standings


class Graded(NamedTuple):
    """Someone who is to have a grade."""

    id: str
    name: str
    has_handed_in: bool = True


class Grading(NamedTuple):
    #: From the lowest to the highest.
    thresholds: Sequence[Expectation]
    entrants: Sequence[Graded]


class Grade(NamedTuple):
    entrant: Graded
    #: `rated`, `not rated`, `could not play`, `handed in nothing`, `held` or `disqualified`.
    status: str
    row: Row | None
    #: By threshold: the verdict, and the sentences that gave it.
    findings: dict[str, Finding]
    #: Why it could not play, is held or is disqualified.
    reason: str

    @property
    def highest_passed(self) -> str:
        passed = [name for name, found in self.findings.items() if found.verdict == "pass"]
        return passed[-1] if passed else ""


def grades_of(grading: Grading, standings: Standings, rotations: int) -> list[Grade]:
    rows = {row.name: row for row in standings.rows}
    reasons = {entry.owner: entry.reason for _, entry in standings.unplayable}
    notices, grades = standings.notices, []
    ruled = {it.name: ("held", it.reason) for it in notices.held if it.name not in rows}
    ruled |= {it.name: ("disqualified", it.reason) for it in notices.disqualified}
    for entrant in grading.entrants:
        name, findings = entrant.name, {}
        for threshold in grading.thresholds:
            found = findings_for(name, threshold, standings, rotations)
            findings[threshold.name] = Finding(
                verdict_of(found), " ".join(finding.sentence for finding in found)
            )
        status = "rated" if name in rows else "could not play" if name in reasons else "not rated"
        status = status if entrant.has_handed_in else "handed in nothing"
        reason = "" if name in rows else reasons.get(name, "")
        if notice := ruled.get(name):
            status, reason = notice
        grades.append(Grade(entrant, status, rows.get(name), findings, reason))
    return grades
