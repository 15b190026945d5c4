"""Standings in each of their formats."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tdarena.core.records import Round
from tdarena.ratings.scales import Scale
from tdarena.ratings.standings import Row, Standings
from tdarena.replays import faults
from tdarena.report import amendments, by_start, rulings
from tdarena.report.endings import endings_line
from tdarena.report.figures import chance, duration, json_text, rounded
from tdarena.report.tables import csv_text, fenced, markdown_text, table
from tdarena.store import logs
from tdarena.store.run import is_results_zip
from tdarena.support.text import counted, one_line, printable

NO_RESULTS = "No results yet."
ALONE = "Each of these met rivals of its own, and so has no rank."
_STAR = (
    "* Alone or with others, it won or lost everything against the rest, so its rating is only a "
    "bound."
)
_FIELDS = ("rank", "name", "elo", "low", "high", "matches", "wins", "faults", "group", "ahead")
SCORE_FIELDS = ("score", "score_low", "score_high")
_TIME_FIELDS = ("move_ms", "slowest_ms", "cpu_s")
#: More than this many are left to the bots' own files.
_MOST_FAULTS_EXPLAINED = 12


def render(standings: Standings, format: str, *, versus: bool = False) -> str:
    if format == "json":
        return json_text(as_data(standings, versus))
    if format == "csv" and standings.by_start:
        return by_start.as_csv(standings.by_start)
    if format == "csv":
        return _as_csv(standings, versus)
    return "\n\n".join(_as_text(standings, versus, markdown=format == "markdown"))


def _fields(row: Row, standings: Standings) -> dict[str, Any]:
    tally = row.tally
    elo, low, high = map(rounded, (row.elo, row.low, row.high))
    values = row.rank, row.name, elo, low, high, tally.matches, tally.wins, tally.faults
    fields = dict(zip(_FIELDS, (*values, row.group, rounded(row.ahead, 4)), strict=True))
    if standings.is_by_score:
        fields |= zip(SCORE_FIELDS, row.rating, strict=True)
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


def _head_to_head(standings: Standings, row: Row) -> dict[str, float]:
    """By the standings' measure, against each bot that it met."""
    if not standings.is_by_score:
        return _shares(standings, row)
    results = ((bot.name, standings.scale.versus(row.name, bot.name)) for bot in standings.rows)
    return {name: float(f"{met[0]:.9g}") for name, met in results if met}


def as_data(standings: Standings, versus: bool) -> dict[str, Any]:
    data: dict[str, Any] = {"bots": [_fields(row, standings) for row in standings.rows]}
    data["rate_by"] = standings.scale.rate_by
    data["endings"] = standings.endings
    data |= rulings.as_data(standings.notices)
    if standings.amendments:
        data["amendments"] = list(map(amendments.as_data, standings.amendments))
    if standings.winner:
        data["winner"] = standings.winner
    if versus:
        data["versus"] = {row.name: _shares(standings, row) for row in standings.rows}
    if versus and standings.is_by_score:
        data["versus_score"] = {row.name: _head_to_head(standings, row) for row in standings.rows}
    if standings.by_start:
        data["starts"] = by_start.as_data(standings.by_start)
    if standings.unplayable:
        data["unplayable"] = [
            {"name": bot.name, "reason": bot.reason, "log": _build_log(run, bot.name)}
            for run, bot in standings.unplayable
        ]
    return data


def _as_csv(standings: Standings, versus: bool) -> str:
    titles = [*_FIELDS, *(SCORE_FIELDS if standings.is_by_score else ())]
    titles += _TIME_FIELDS if standings.has_times else ()
    titles += ["draws"] if standings.has_draws else []
    titles += ["finish"] if standings.has_bracket else []
    titles += ["house"] if standings.has_house else []
    titles += ["entrant", "version"] if any(row.entrant for row in standings.rows) else []
    rivals = [row.name for row in standings.rows] if versus else []
    rows: list[list[Any]] = [[*titles, *(f"vs {name}" for name in rivals)]]
    for row in standings.rows:
        met = _head_to_head(standings, row) if versus else {}
        rows.append([*map(_fields(row, standings).get, titles), *map(met.get, rivals)])
    return csv_text(rows).rstrip("\n")


def _as_text(standings: Standings, versus: bool, *, markdown: bool) -> Iterator[str]:
    if not standings.rows:
        yield NO_RESULTS
    if len({row.group for row in standings.rows}) > 1:
        yield standings.scale.why_apart
    groups, alone = standings.groups()
    for rows in groups:
        yield _table(rows, standings, markdown)
    if alone:
        yield ALONE
        yield _table(alone, standings, markdown, is_ranked=False)
    if gap := gap_of_two(standings):
        yield markdown_text(gap) if markdown else gap
    if any(row.outside for row in standings.rows):
        yield markdown_text(_STAR) if markdown else _STAR
    if endings := endings_line(standings.endings):
        yield markdown_text(endings) if markdown else endings
    if versus and standings.rows:
        yield f"Head to head: {standings.scale.head_to_head}."
        yield _versus(standings, markdown)
    if standings.by_start:
        yield from by_start.as_text(standings.by_start, markdown=markdown)
    blocks = [*_bracket(standings), *(_mishaps if markdown else troubles)(standings)]
    blocks += rulings.blocks(standings.notices)
    blocks += [amendments.listing(standings.amendments)] if standings.amendments else []
    yield from map(fenced, blocks) if markdown else blocks


def gap_of_two(standings: Standings, label: Callable[[str], str] = one_line) -> str:
    """Each of two bots is measured from their mean, so its own interval is not the gap's."""
    if len(standings.rows) != 2:
        return ""
    first, second = (row.name for row in standings.rows)
    if (gap := standings.scale.gap(first, second)) is None:
        return ""
    size = standings.scale.signed(gap, standings.scale.unit)
    return f"Gap from {label(second)} to {label(first)}: {size}."


def _table(rows: list[Row], standings: Standings, markdown: bool, is_ranked: bool = True) -> str:
    cells = [_cells(row, standings.scale) for row in rows]
    is_shown = {
        "Rank": is_ranked,
        "Beats next": is_ranked,
        "Finish": standings.has_bracket,
        "Version": any(row.name == row.entrant for row in rows),
        "Draws": standings.has_draws,
        "Move time": standings.has_times,
        "CPU": standings.has_times,
    }
    headers = [title for title in cells[0] if is_shown.get(title, True)]
    shown = [[row[title] for title in headers] for row in cells]
    return table(headers, shown, left={headers.index("Bot")}, markdown=markdown)


def _cells(row: Row, scale: Scale) -> dict[str, object]:
    tally = row.tally
    return {
        "Rank": row.rank,
        "Bot": f"{row.name} (house)" if row.is_house else row.name,
        "Finish": row.finish or "",
        "Version": row.version,
        scale.title: f"{'*' * row.outside}{row.rating.value:{scale.spec}}",
        "95% interval": scale.ends(row.rating),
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
        own, spec = _head_to_head(standings, row), standings.scale.versus_spec
        met = (format(own[rival.name], spec) if rival.name in own else "·" for rival in rows)
        cells.append([row.name if is_narrow else f"{index} {row.name}", *met])
    return table(["", *headers], cells, left={0}, markdown=markdown)


def _bracket(standings: Standings) -> Iterator[str]:
    if any(seated.advancing for drawn in standings.rounds for seated in drawn.tables):
        mean = "score" if any(it.mean_scores for it in standings.rounds[0].tables) else "place"
        yield f"Bracket, with each bot's mean {mean}; + marks those who went through."
        yield from map(_round, standings.rounds)
    if standings.winner:
        lines = [f"Winner: {standings.winner}"]
        for finish, title in ((2, "Second"), (3, "Third")):
            if names := [name for name, own in standings.finishes.items() if own == finish]:
                lines.append(f"{title}: {', '.join(names)}")
        yield "\n".join(map(one_line, lines))


def _round(drawn: Round) -> str:
    lines = [f"Round {drawn.number}"]
    for seated in drawn.tables:
        means = dict(zip(seated.order, seated.shown_means, strict=True))
        seats = (
            f"{'+' * (bot in seated.advancing)}{bot}{f' {means[bot]}' if bot in means else ''}"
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
        log = "" if is_results_zip(group.run) else faults.log_line(group.run, group.bot)
        yield printable(told + log).rstrip()
    for run, entry in standings.unplayable:
        told = f"{entry.name} did not play, and is not rated: {entry.reason}"
        path = _build_log(run, entry.name)
        yield printable(f"{told}\n  Log: {path}" if path else told)


def _build_log(run: Path, bot: str) -> str | None:
    return None if is_results_zip(run) else str(logs.build_log(run, bot))
