"""Standings in each of their formats."""

import itertools
from collections.abc import Iterator
from typing import Any

from tdarena.core.records import Round
from tdarena.ratings.standings import Row, Standings
from tdarena.replays import faults
from tdarena.report import amendments
from tdarena.report.figures import chance, duration, json_text, rounded
from tdarena.report.tables import csv_text, fenced, markdown_text, table
from tdarena.store import logs
from tdarena.support.text import counted, interval, one_line, printable

NO_RESULTS = "No results yet."
_STAR = (
    "* Alone or with others, it won or lost everything against the rest, so its rating is only a "
    "bound."
)
_FIELDS = ("rank", "name", "elo", "low", "high", "matches", "wins", "faults", "group", "ahead")
_TIME_FIELDS = ("move_ms", "slowest_ms", "cpu_s")
#: More than this many are left to the bots' own files.
_MOST_FAULTS_EXPLAINED = 12


def render(standings: Standings, format: str, *, versus: bool = False) -> str:
    if format == "json":
        return json_text(as_data(standings, versus))
    if format == "csv":
        return _as_csv(standings, versus)
    return "\n\n".join(_as_text(standings, versus, markdown=format == "markdown"))


def _fields(row: Row, standings: Standings) -> dict[str, Any]:
    tally = row.tally
    elo, low, high = map(rounded, (row.elo, row.low, row.high))
    values = row.rank, row.name, elo, low, high, tally.matches, tally.wins, tally.faults
    fields = dict(zip(_FIELDS, (*values, row.group, rounded(row.ahead, 4)), strict=True))
    if standings.has_times:
        times = tally.mean_us / 1e3, tally.slowest_us / 1e3, tally.cpu_us / 1e6
        fields |= zip(_TIME_FIELDS, (round(time, 3) for time in times), strict=True)
    if standings.has_draws:
        fields["draws"] = tally.draws
    if standings.has_bracket:
        fields["finish"] = row.finish
    if standings.has_house:
        fields["house"] = row.is_house
    if row.entrant:
        fields |= {"entrant": row.entrant, "version": row.version}
    return fields


def _shares(standings: Standings, row: Row) -> dict[str, float]:
    """The bot's share of its comparisons with each bot that it met."""
    results = ((bot.name, standings.ratings.versus(row.name, bot.name)) for bot in standings.rows)
    return {name: round(met[0], 4) for name, met in results if met}


def as_data(standings: Standings, versus: bool) -> dict[str, Any]:
    data: dict[str, Any] = {"bots": [_fields(row, standings) for row in standings.rows]}
    if standings.amendments:
        data["amendments"] = list(map(amendments.as_data, standings.amendments))
    if standings.winner:
        data["winner"] = standings.winner
    if versus:
        data["versus"] = {row.name: _shares(standings, row) for row in standings.rows}
    if standings.unplayable:
        data["unplayable"] = [
            {"name": bot.name, "reason": bot.reason, "log": str(logs.build_log(run, bot.name))}
            for run, bot in standings.unplayable
        ]
    return data


def _as_csv(standings: Standings, versus: bool) -> str:
    titles = [*_FIELDS, *(_TIME_FIELDS if standings.has_times else ())]
    titles += ["draws"] if standings.has_draws else []
    titles += ["finish"] if standings.has_bracket else []
    titles += ["house"] if standings.has_house else []
    titles += ["entrant", "version"] if any(row.entrant for row in standings.rows) else []
    rivals = [row.name for row in standings.rows] if versus else []
    rows: list[list[Any]] = [[*titles, *(f"vs {name}" for name in rivals)]]
    for row in standings.rows:
        shares = _shares(standings, row) if versus else {}
        rows.append([*map(_fields(row, standings).get, titles), *map(shares.get, rivals)])
    return csv_text(rows).rstrip("\n")


def _as_text(standings: Standings, versus: bool, *, markdown: bool) -> Iterator[str]:
    groups = [list(rows) for _, rows in itertools.groupby(standings.rows, lambda row: row.group)]
    if not groups:
        yield NO_RESULTS
    if len(groups) > 1:
        yield "No results link these groups of bots, so each is ranked apart."
    for rows in groups:
        yield _table(rows, standings, markdown)
    if any(row.outside for row in standings.rows):
        yield markdown_text(_STAR) if markdown else _STAR
    if versus and standings.rows:
        yield "Head to head: the share of points that the row took from the column."
        yield _versus(standings, markdown)
    blocks = [*_bracket(standings), *(_mishaps if markdown else troubles)(standings)]
    blocks += [amendments.listing(standings.amendments)] if standings.amendments else []
    yield from map(fenced, blocks) if markdown else blocks


def _table(rows: list[Row], standings: Standings, markdown: bool) -> str:
    cells = list(map(_cells, rows))
    is_shown = {
        "Finish": standings.has_bracket,
        "Version": any(row.name == row.entrant for row in rows),
        "Draws": standings.has_draws,
        "Move time": standings.has_times,
        "CPU": standings.has_times,
    }
    headers = [title for title in cells[0] if is_shown.get(title, True)]
    shown = [[row[title] for title in headers] for row in cells]
    return table(headers, shown, left={1}, markdown=markdown)


def _cells(row: Row) -> dict[str, object]:
    tally = row.tally
    return {
        "Rank": row.rank,
        "Bot": f"{row.name} (house)" if row.is_house else row.name,
        "Finish": row.finish or "",
        "Version": row.version,
        "Elo": f"{'*' * row.outside}{row.elo:.0f}",
        "95% interval": interval(row.low, row.high),
        "Beats next": chance(row.ahead),
        "Matches": f"{tally.matches:,}",
        "Win rate": f"{tally.wins / max(1, tally.matches):.1%}",
        "Draws": f"{tally.draws / max(1, tally.matches):.1%}",
        "Faults": tally.faults,
        "Move time": duration(tally.mean_us),
        "CPU": duration(tally.cpu_us),
    }


def _versus(standings: Standings, markdown: bool) -> str:
    rows = standings.rows
    is_narrow = len(rows) <= 8
    headers = [row.name if is_narrow else str(index) for index, row in enumerate(rows, 1)]
    cells = []
    for index, row in enumerate(rows, 1):
        shares = _shares(standings, row)
        met = (f"{shares[rival.name]:.0%}" if rival.name in shares else "·" for rival in rows)
        cells.append([row.name if is_narrow else f"{index} {row.name}", *met])
    return table(["", *headers], cells, left={0}, markdown=markdown)


def _bracket(standings: Standings) -> Iterator[str]:
    if any(seated.advancing for drawn in standings.rounds for seated in drawn.tables):
        yield "Bracket, with each bot's mean place; + marks those who went through."
        yield from map(_round, standings.rounds)
    if standings.winner:
        lines = [f"Winner: {standings.winner}"]
        for finish, title in ((2, "Second"), (3, "Third")):
            if names := [row.name for row in standings.rows if row.finish == finish]:
                lines.append(f"{title}: {', '.join(names)}")
        yield "\n".join(map(one_line, lines))


def _round(drawn: Round) -> str:
    lines = [f"Round {drawn.number}"]
    for seated in drawn.tables:
        means = dict(zip(seated.order, seated.mean_places, strict=True))
        seats = (
            f"{'+' * (bot in seated.advancing)}{bot}{f' {means[bot]:.2f}' if bot in means else ''}"
            for bot in seated.order or seated.bots
        )
        title = "For third: " if seated.is_for_third else ""
        lines.append(
            f"  {title}{'  |  '.join(seats)}{f'  ({seated.tie_break})' if seated.tie_break else ''}"
        )
    if drawn.byes:
        lines.append(f"  Bye: {', '.join(drawn.byes)}")
    return printable("\n".join(lines))


def _mishaps(standings: Standings) -> Iterator[str]:
    """`troubles` for publishing: no word that a bot or its build wrote, and no path."""
    lines = [
        f"{group.bot}: {counted(group.count, f'{group.first.kind} fault')}, "
        f"{'first ' * (group.count > 1)}in match {group.match}."
        for group in standings.faults
    ]
    lines += [
        f"{entry.name} could not play, and is not rated." for _, entry in standings.unplayable
    ]
    if lines:
        yield "\n".join(map(one_line, lines))


def troubles(standings: Standings) -> Iterator[str]:
    """The faults and the entrants that could not play, each with where to read more."""
    for index, group in enumerate(standings.faults):
        fault = group.first
        told = f"{group.bot}: {counted(group.count, f'{fault.kind} fault')}."
        told += f" {'First' if group.count > 1 else 'Once'}"
        told += f" {faults.what_happened(group.match, fault)}.\n"
        if index < _MOST_FAULTS_EXPLAINED:
            told += f"{faults.explain(group.run, group.match, fault)}\n"
        yield printable(told + faults.log_line(group.run, group.bot))
    for run, entry in standings.unplayable:
        told = f"{entry.name} did not play, and is not rated: {entry.reason}"
        yield printable(f"{told}\n  Log: {logs.build_log(run, entry.name)}")
