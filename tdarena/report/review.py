"""A review, as text and as data."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from tdarena.experiments.review.findings import KindCost, Weighed
from tdarena.experiments.review.reviewer import Critique, Subject
from tdarena.games.game import ANY_MOVE
from tdarena.replays.positions import step_at
from tdarena.replays.stored_game import replaying, setup_of
from tdarena.report.position import position_command
from tdarena.report.tables import table
from tdarena.store.run import Run
from tdarena.support.text import command_line, counted, in_words, one_line, printable
from tdarena.versions.bot import Bot

_MOST_KINDS = 12
_WIDEST_MOVE = 200


def as_data(run: Run, subject: Subject, critic: Bot, critique: Critique) -> dict[str, Any]:
    setup = setup_of(run)

    def move_data(move: Weighed) -> dict[str, Any]:
        turn, (match, number) = move.turn, move.turn.places[0]
        with replaying(run, run.record(match), setup) as replay:
            step_at(replay, number)
            position = replay.call(replay.match.game.render, turn.seat)
            notation = replay.call(replay.match.game.notation)
        return {
            "match": match,
            "move": number,
            "seat": turn.seat,
            "side": notation.sides[turn.seat] if notation.sides else None,
            "count": notation.count(number),
            "played": turn.played,
            "better": move.better,
            "cost": _rounded(move.cost),
            "kind": turn.kind,
            "times": len(turn.places),
            "position": position,
        }

    def kind_data(kind: KindCost) -> dict[str, Any]:
        return {
            "kind": kind.kind,
            "moves": kind.moves,
            "disputed": kind.disputed,
            "cost": _rounded(kind.cost),
            "error": _rounded(kind.error),
            "habit": kind.is_habit,
            "worst": kind.worst,
        }

    return {
        "bot": subject.bot,
        "critic": critic.name,
        "matches": len(subject.records),
        "weighed": critique.weighed,
        "moves": list(map(move_data, critique.moves)),
        "kinds": list(map(kind_data, critique.kinds)),
    }


def _rounded(cost: float) -> float:
    """A critic's units may be of any size."""
    return float(f"{cost:z.4g}")


def as_text(run: Run, critic: Bot, data: Mapping[str, Any]) -> str:
    """`data` is from `as_data`. The summary comes last, where a terminal leaves it in sight."""
    lines = []
    for rank, move in enumerate(data["moves"], 1):
        lines += [*_move_lines(run, rank, move), ""]
    bot, weighed = one_line(data["bot"]), counted(data["weighed"], "move")
    matches = counted(data["matches"], "match", "matches")
    lines.append(f"{one_line(critic.name)} weighed {weighed} of {bot}, in {matches}.")
    lines += [_units(critic), "", _kinds_table(data["kinds"]), ""]
    if not data["moves"]:
        lines.append("No single move was costly enough to be sure of.")
    if habits := [_habit(kind) for kind in data["kinds"] if kind["habit"]]:
        lines.append(f"{'Habits' if habits[1:] else 'A habit'}: {bot} loses by {in_words(habits)}.")
    elif [kind["kind"] for kind in data["kinds"]] != [ANY_MOVE]:
        lines.append("No habit shows: no kind of move is costly often enough to be sure of.")
    if saved := data.get("saved"):
        folder = data["folder"]
        lines.append(f"{counted(len(saved), 'position')} in {folder}. To test a bot on them:")
        lines.append(f"  {command_line('tdarena', 'check', 'BOT', '--positions', folder)}")
    return printable("\n".join(lines).rstrip())


def _move_lines(run: Run, rank: int, move: Mapping[str, Any]) -> Iterator[str]:
    match, number, seat = move["match"], move["move"], move["seat"]
    times = f" It was played {move['times']:,} times." if move["times"] > 1 else ""
    cost = _figure(move["cost"])
    who = f"as {one_line(move['side'], 40)}" if move["side"] else f"in seat {seat}"
    who += f" at its move {move['count']}" if move["count"] != number else ""
    yield f"{rank}. Match {match}, move {number}, {who}, cost {cost}.{times}"
    yield textwrap.indent(move["position"], "     ")
    yield f"   Played: {one_line(move['played'], _WIDEST_MOVE)}"
    yield f"   Better: {one_line(move['better'], _WIDEST_MOVE)}"
    where = match, "--move", number, "--seat", seat
    yield f"   {command_line('tdarena', 'replay', run.folder, *where)}"
    yield f"   {position_command(run.folder, match, number, '--avoid', move['played'])}"


def _habit(kind: Mapping[str, Any]) -> str:
    name, worst = one_line(kind["kind"], 40), one_line(kind["worst"] or "", 40)
    return f'"{name}"' if worst in ("", name) else f'"{name}" (above all "{worst}")'


def _units(critic: Bot) -> str:
    if critic.protocol == "uci":
        return "Costs are in centipawns."
    if critic.kind == "builtin":
        return "A cost of 2,000 turns a sure win into a sure loss, so 20 is 1% of a match."
    return "Costs are in the critic's own units."


def _kinds_table(kinds: list[dict[str, Any]]) -> str:
    rows = [
        [
            one_line(kind["kind"], 40),
            f"{kind['moves']:,}",
            f"{kind['disputed']:,}",
            f"{_figure(kind['cost'])} ± {_figure(kind['error'])}",
            one_line(kind["worst"] or "", 40),
        ]
        for kind in kinds[:_MOST_KINDS]
    ]
    headers = ["Kind of move", "Chosen", "Disputed", "Cost a match", "Costliest"]
    more = len(kinds) - len(rows)
    rest = f"\nAnd {counted(more, 'cheaper kind')}, which --format json lists." if more else ""
    return table(headers, rows, left={0, 4}) + rest


def _figure(cost: float) -> str:
    return f"{cost:,.0f}" if abs(cost) >= 10 else f"{cost:z.2g}"
