"""The grade sheet, and its summary."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence

from tdarena.ratings.expect import Finding, verdict_of
from tdarena.ratings.grades import Grade
from tdarena.support.spreadsheet import spreadsheet_safe
from tdarena.support.text import counted, one_line

SHEET = "grades.csv"
_FIGURES = ("elo", "low", "high", "matches", "wins", "faults")


def sheet(grades: Sequence[Grade]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    thresholds = list(grades[0].findings) if grades else []
    titles = ["id", "name", "status", "grade", *map(spreadsheet_safe, thresholds)]
    writer.writerow([*titles, *_FIGURES, "why"])
    for grade in grades:
        figures: list[object] = [None] * len(_FIGURES)
        if row := grade.row:
            figures = [None if it is None else round(it, 2) for it in (row.elo, row.low, row.high)]
            figures += [row.tally.matches, row.tally.wins, row.tally.faults]
        sentences = dict.fromkeys(it.sentence for it in grade.findings.values())
        why = grade.reason or " ".join(sentences)
        words = [grade.entrant.id, grade.entrant.name, grade.status, grade.highest_passed]
        words += [it.verdict for it in grade.findings.values()]
        writer.writerow([*map(spreadsheet_safe, words), *figures, spreadsheet_safe(one_line(why))])
    return text.getvalue()


def summary(grades: Sequence[Grade]) -> Iterator[Finding]:
    """One finding for each threshold."""
    for name in grades[0].findings if grades else ():
        findings = [grade.findings[name] for grade in grades]
        counts = Counter(it.verdict for it in findings)
        told = f'{counts["pass"]:,} of {counted(len(grades), "entrant")} reached "{name}"'
        if counts["undecided"]:
            told += f", and {counts['undecided']:,} may have: raise deals, or set estimate = true"
        yield Finding(verdict_of(findings), f"{told}.")
