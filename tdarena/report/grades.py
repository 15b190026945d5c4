"""The grade sheet, and its summary."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from tdarena.ratings.expect import Finding, verdict_of
from tdarena.ratings.grades import Grade
from tdarena.report.figures import rounded
from tdarena.report.standings import SCORE_FIELDS
from tdarena.report.tables import csv_text
from tdarena.support.text import counted, one_line

SHEET = "grades.csv"
_FIGURES = ("elo", "low", "high", "matches", "wins", "faults")


def sheet(grades: Sequence[Grade], is_by_score: bool) -> str:
    thresholds = list(grades[0].findings) if grades else []
    figures = [*(SCORE_FIELDS if is_by_score else ()), *_FIGURES]
    titles = ["id", "name", "status", "grade", *thresholds, *figures, "why"]
    return csv_text([titles, *(_cells(grade, is_by_score) for grade in grades)])


def _cells(grade: Grade, is_by_score: bool) -> list[object]:
    figures: list[object] = [None] * len(_FIGURES)
    if row := grade.row:
        figures = [*map(rounded, (row.elo, row.low, row.high))]
        figures += [row.tally.matches, row.tally.wins, row.tally.faults]
    if is_by_score:
        figures[:0] = row.rating if row else [None] * len(SCORE_FIELDS)
    findings = grade.findings.values()
    why = grade.reason or " ".join(dict.fromkeys(finding.sentence for finding in findings))
    words = [grade.entrant.id, grade.entrant.name, grade.status, grade.highest_passed]
    return [*words, *(finding.verdict for finding in findings), *figures, one_line(why)]


def summary(grades: Sequence[Grade]) -> Iterator[Finding]:
    """One finding for each threshold."""
    for name in grades[0].findings if grades else ():
        findings = [grade.findings[name] for grade in grades]
        counts = Counter(finding.verdict for finding in findings)
        told = f'{counts["pass"]:,} of {counted(len(grades), "entrant")} reached "{name}"'
        if counts["undecided"]:
            told += f", and {counts['undecided']:,} may have: raise deals, or set estimate = true"
        yield Finding(verdict_of(findings), f"{told}.")


def stale_sheet(run: Path) -> list[str]:
    """A warning, if the run has a sheet, for whoever has just changed its results."""
    told = f"{run / SHEET} is from before this. Run the tournament file again to write it anew."
    return [told] if (run / SHEET).exists() else []
