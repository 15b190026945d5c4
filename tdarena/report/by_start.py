"""Results by start, as text and as data."""

from collections.abc import Iterator, Sequence
from typing import Any

from tdarena.ratings.by_start import StartResults, StartStandings, StartTally
from tdarena.report.tables import csv_text, table

#: With more, each start has a row for each bot, in place of a column.
MOST_BOTS_ACROSS = 8
_COUNTS = ("matches", "wins", "draws", "faults")


def caption(standings: StartStandings) -> str:
    figure = "mean score" if standings.is_by_score else "share of the points"
    side = "seat" if _all_play_alone(standings) and not standings.side_names else "side"
    return f"the {figure} of each {side} and each bot"


def _all_play_alone(standings: StartStandings) -> bool:
    return all(len(seats) == 1 for seats in standings.teams)


def side_titles(standings: StartStandings) -> list[str]:
    if standings.side_names:
        return list(standings.side_names)
    word = "Seat" if _all_play_alone(standings) else "Seats"
    return [f"{word} {'+'.join(map(str, seats))}" for seats in standings.teams]


def shown_mean(standings: StartStandings, tally: StartTally | None) -> str:
    if tally is None:
        return "·"
    return f"{tally.mean:z#.3g}".rstrip(".") if standings.is_by_score else f"{tally.mean:.1%}"


def _fields(standings: StartStandings, tally: StartTally) -> dict[str, Any]:
    mean = float(f"{tally.mean:.9g}") if standings.is_by_score else round(tally.mean, 4)
    return {key: getattr(tally, key) for key in _COUNTS} | {_figure(standings): mean}


def _figure(standings: StartStandings) -> str:
    return "score" if standings.is_by_score else "points"


def as_data(standings: StartStandings) -> list[dict[str, Any]]:
    return [
        {
            "start": start.name,
            "matches": start.matches,
            "sides": [
                {"seats": seats, **_fields(standings, tally)}
                for seats, tally in zip(standings.teams, start.sides, strict=True)
            ],
            "bots": [
                {"name": bot, **_fields(standings, tally)} for bot, tally in standings.ranked(start)
            ],
        }
        for start in standings.starts
    ]


def as_csv(standings: StartStandings) -> str:
    rows = (
        [start.name, bot, *_fields(standings, tally).values()]
        for start in standings.starts
        for bot, tally in standings.ranked(start)
    )
    return csv_text([["start", "name", *_COUNTS, _figure(standings)], *rows]).rstrip("\n")


def as_text(standings: StartStandings, *, markdown: bool) -> Iterator[str]:
    if not standings.starts:
        return
    across = standings.bots if len(standings.bots) <= MOST_BOTS_ACROSS else []
    yield f"By start: {caption(standings)}."
    headers = ["Start", "Matches", *side_titles(standings), *across]
    rows = [_overview(standings, start, across) for start in standings.starts]
    yield table(headers, rows, left={0}, markdown=markdown)
    if not across:
        headers = ["Start", "Bot", "Matches", "Wins", "Draws", "Faults"]
        rows = [
            [start.name, bot, *_counts(tally), shown_mean(standings, tally)]
            for start in standings.starts
            for bot, tally in standings.ranked(start)
        ]
        yield table([*headers, _figure(standings).title()], rows, left={0, 1}, markdown=markdown)


def _counts(tally: StartTally) -> list[str]:
    return [f"{getattr(tally, key):,}" for key in _COUNTS]


def _overview(standings: StartStandings, start: StartResults, bots: Sequence[str]) -> list[str]:
    tallies = [*start.sides, *map(start.bots.get, bots)]
    return [start.name, f"{start.matches:,}", *(shown_mean(standings, it) for it in tallies)]
