"""One move of a stored match: shown to a reader, and cut out as a position's file."""

import itertools
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import asdict

from tdarena.config.options import flag
from tdarena.core.records import Start
from tdarena.core.replay import Replay, Step
from tdarena.core.settings import Limits
from tdarena.core.time_control import CLOCK
from tdarena.games.freeform import Examples
from tdarena.games.registry import source_of
from tdarena.replays.positions import SavedPosition, step_at, with_checked_moves
from tdarena.report.figures import duration
from tdarena.store.run import Run, is_results_zip
from tdarena.support import toml_text
from tdarena.support.errors import InputError
from tdarena.support.text import command_line, one_line, printable

_WIDTH = 100
_MOST_LEGAL_IN_FILE = 40
#: A position of a bot that had thought for longer is quicker to test with no earlier moves.
_QUICK_US = 2_000_000
_HOW = {
    "forced": "was forced",
    "opening": "was drawn for the opening",
    "stand-in": "was a stand-in's",
}


def position_command(run: Path, match: int, move: int, *more: str) -> str:
    return command_line("tdarena", "position", run, match, "--move", move, *more)


def show_move(run: Run, replay: Replay, number: int, seat: int | None) -> Iterator[str]:
    """With a `seat`, only what that seat could know."""
    step, plan, game = step_at(replay, number), replay.outcome.plan, replay.match.game
    bot = plan.bots[step.seat]
    seen_as = "" if seat is None else f", as seat {seat} saw it"
    yield f"Match {plan.number} of {run.settings.game_name}, before move {number}{seen_as}"
    yield f"\n{textwrap.indent(printable(replay.call(game.render, seat)), '  ')}\n"
    yield one_line(f"To move: {bot}, in seat {step.seat}")
    if seat in (None, step.seat):
        yield "\n".join(_legal(step.legal, len(step.legal)))
        yield one_line(_played(step, plan.start))
        if step.source != "forced" and not is_results_zip(run.folder):
            yield f"To keep it as a test: {position_command(run.folder, plan.number, number)}"


def _legal(legal: Sequence[str], most: int) -> list[str]:
    shown = [one_line(move) for move in itertools.islice(legal, most)]
    shown += [f"and {len(legal) - most:,} more"] if len(legal) > most else []
    return _wrapped("For example: " if isinstance(legal, Examples) else "Legal: ", shown, "  ")


def _played(step: Step, start: Start | None) -> str:
    if step.fault:
        return f"Fault ({step.fault.kind}): it {step.fault.detail}."
    if step.move is None:
        return "The match ended before this move was made."
    if step.source == "opening" and start and step.position < len(start.moves):
        return f"Played: {step.move}, which was the book's"
    if step.source != "chosen":
        return f"Played: {step.move}, which {_HOW[step.source]}"
    note = f', with the note "{step.note}"' if step.note else ""
    return f"Played: {step.move}, in {duration(step.time_us or 0)}{note}"


def position_file(
    run: Run, replay: Replay, number: int, expect: Sequence[str], avoid: Sequence[str]
) -> str:
    step, plan, settings = step_at(replay, number), replay.outcome.plan, run.settings
    if step.source == "forced":
        raise InputError(
            f"--move {number}: that move was forced, so no bot is asked for it. Choose another."
        )
    times = replay.transcript.times[step.seat]
    asked = sum(seat == step.seat for seat in replay.match.seats)
    start = plan.start or Start(0, "")
    book_plies = min(len(start.moves), step.position)
    position = SavedPosition(
        expect=list(expect),
        avoid=list(avoid),
        game=source_of(settings.game).relative(Path.cwd()),
        rules_version=settings.rules_version,
        rules=settings.rules | start.rules,
        players=settings.players,
        limits=_clock_of(run.limits_of(plan.bots[step.seat])),
        seed=f"{replay.match.seed:x}",
        fen=start.fen,
        book_plies=book_plies,
        opening=min(settings.opening, step.position - book_plies),
        ask_earlier=sum(times[:asked]) < _QUICK_US,
        moves=[*replay.match.moves, *_made_at_once(replay, step)],
    )
    position = with_checked_moves(position, replay.match, step.seat, step.legal, flag)
    played = f"played {step.move}" if step.source == "chosen" and step.move else "chose no move"
    about = [
        one_line(f"Seat {step.seat} to move. In the match, {plan.bots[step.seat]} {played}."),
        "",
        *printable(replay.call(replay.match.game.render, step.seat)).split("\n"),
        "",
        *_legal(step.legal, _MOST_LEGAL_IN_FILE),
    ]
    keys = asdict(position) | {
        "moves": None,
        "fen": start.fen or None,
        "book_plies": book_plies or None,
    }
    keys = {key: value for key, value in keys.items() if value != {}}
    moves = _wrapped("moves = [", list(map(toml_text.spelled, position.moves)), "  ")
    lines = [*(f"# {line}".rstrip() for line in about), "", *toml_text.pairs(keys), *moves]
    return "\n".join(lines) + "]\n"


def _clock_of(limits: Limits) -> dict[str, int]:
    """A bot that has other time to think may choose another move."""
    usual = asdict(Limits())
    return {
        key: value
        for key, value in asdict(limits).items()
        if key in (*CLOCK, "start_ms") and value != usual[key]
    }


def _made_at_once(replay: Replay, step: Step) -> list[str]:
    """The moves of the seats that chose before it, in the same step of the game."""
    moves = replay.transcript.moves[step.position : step.number - 1]
    if len(moves) < step.number - 1 - step.position:
        raise InputError(f"--move {step.number}: a fault ended the match before that move.")
    return moves


def _wrapped(start: str, items: Sequence[str], indent: str) -> list[str]:
    """A list with commas, broken between its items only."""
    lines = [start]
    for index, item in enumerate(items, 1):
        if index > 1 and len(lines[-1]) + len(item) > _WIDTH - 4:
            lines.append(indent)
        lines[-1] += f"{item}, " if index < len(items) else item
    return [line.rstrip() for line in lines]
