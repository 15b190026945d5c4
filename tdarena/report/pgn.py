"""Chess matches in Portable Game Notation, as its export format has them."""

import functools
import re
import textwrap
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

from tdarena.core.evaluations import Eval, moves_to_mate
from tdarena.core.replay import Replay, Step
from tdarena.core.seating import TimeBank
from tdarena.core.settings import Limits
from tdarena.core.time_control import as_tc
from tdarena.replays.stored_game import replaying, setup_of
from tdarena.report.endings import why_adjudicated
from tdarena.store.run import Run
from tdarena.support.errors import InputError
from tdarena.support.text import one_line

if TYPE_CHECKING:
    from tdarena.games.openspiel.chess import Chess

_WIDTH = 79
#: Stands for a space at which no line may break. `one_line` lets none through in a note.
_UNBROKEN = "\0"
_TERMINATIONS = {"timeout": "time forfeit", "crash": "abandoned"}


def pgn_games(run: Run) -> Iterator[bytes]:
    setup = setup_of(run)
    if not hasattr(setup.game, "from_uci"):
        raise InputError(
            f"PGN is for openspiel:chess, and {run.folder} is of {run.settings.game_name}. "
            "Use --format jsonl for its moves."
        )
    limits_of = functools.cache(run.limits_of)
    for record in run.records():
        limits = list(map(limits_of, record.outcome.plan.bots))
        with replaying(run, record, setup) as replay:
            text = _game(run.settings.name, replay, limits)
        yield text.encode()


def _game(event: str, replay: Replay, limits: Sequence[Limits]) -> str:
    """`limits` are by seat."""
    game = cast("Chess", replay.match.game)
    tokens = list(_moves(replay, game, list(map(TimeBank, limits))))
    tags = _tags(event, replay, game, limits)
    tokens += _comment(_cause(replay, game))
    header = "".join(f'[{name} "{_quoted(value)}"]\n' for name, value in tags.items())
    moves = textwrap.fill(
        " ".join([*tokens, tags["Result"]]), _WIDTH, break_long_words=False, break_on_hyphens=False
    )
    return f"{header}\n{moves.replace(_UNBROKEN, ' ')}\n\n"


def _tags(event: str, replay: Replay, game: "Chess", limits: Sequence[Limits]) -> dict[str, str]:
    """Once the match has been played through. The seven that are required, and then by name."""
    outcome, plan, ended = replay.outcome, replay.outcome.plan, replay.transcript.ended_at
    white, black = outcome.places[game.WHITE], outcome.places[game.BLACK]
    required = {
        "Event": event,
        "Site": "?",
        "Date": time.strftime("%Y.%m.%d", time.gmtime(ended)) if ended else "????.??.??",
        "Round": f"{plan.deal}.{plan.number}",
        "White": plan.bots[game.WHITE],
        "Black": plan.bots[game.BLACK],
        "Result": "1/2-1/2" if white == black else "1-0" if white < black else "0-1",
    }
    tags = {"PlyCount": str(len(replay.match.moves)), "Termination": _termination(replay)}
    whites, blacks = as_tc(limits[game.WHITE]), as_tc(limits[game.BLACK])
    if whites == blacks:
        tags["TimeControl"] = whites
    else:
        tags |= {"TimeControl": "?", "WhiteTimeControl": whites, "BlackTimeControl": blacks}
    if not game.has_standard_start:
        tags |= {"FEN": game.start_fen, "SetUp": "1"}
    # A position with no name of its own goes by its FEN, whose castling may be spelled otherwise.
    if plan.start and plan.start.name not in (game.start_fen, plan.start.fen):
        tags["Opening"] = plan.start.name
    if game.is_chess960:
        tags["Variant"] = "Chess960"
    return required | dict(sorted(tags.items()))


def _cause(replay: Replay, game: "Chess") -> str:
    names = ["White" if seat == game.WHITE else "Black" for seat in range(2)]
    if faults := "; ".join(f"{names[it.seat]} {it.detail}" for it in replay.outcome.faults):
        return faults + ", but the other side cannot mate" * replay.match.is_drawn_on_time
    if replay.match.adjudication:
        return why_adjudicated(replay.match, names)
    return game.explain_result(names)


def _moves(replay: Replay, game: "Chess", banks: Sequence[TimeBank]) -> Iterator[str]:
    number, needs_number = int(game.start_fen.split()[-1]), True
    for step in replay:
        if step.move is None:
            continue
        if step.seat == game.WHITE:
            yield f"{number}."
        else:
            yield from [f"{number}..."] if needs_number else []
            number += 1
        yield step.move
        if step.position < replay.match.opening:
            comment = _comment("book")
        else:
            comment = _of_answer(step, banks[step.seat], 1 if step.seat == game.WHITE else -1)
        yield from comment
        needs_number = bool(comment)


def _of_answer(step: Step, bank: TimeBank, sign: int) -> list[str]:
    """The note and the time as engines' tools read them, and then as databases do.

    `sign` turns an evaluation to White's side.
    """
    if step.time_us is None:
        return []
    bank.spend(step.time_us)
    ms = round(step.time_us / 1000)
    commands = {"emt": _on_a_clock(ms)}
    if bank.limits.has_bank:
        commands["clk"] = _on_a_clock(bank.ms)
    if step.eval is not None:
        commands["eval"] = _in_pawns(sign * step.eval)
    spelled = (f"[%{name}{_UNBROKEN}{value}]" for name, value in commands.items())
    return _comment(f"{step.note or ''} {ms / 1000:.3f}s", " ".join(spelled))


def _on_a_clock(ms: int) -> str:
    return f"{ms // 3_600_000}:{ms // 60_000 % 60:02}:{ms % 60_000 / 1000:06.3f}"


def _in_pawns(centipawns: Eval) -> str:
    moves = moves_to_mate(centipawns)
    return f"{centipawns / 100:z.2f}" if moves is None else f"#{moves}"


def _termination(replay: Replay) -> str:
    if faults := replay.outcome.faults:
        return _TERMINATIONS.get(faults[0].kind, "rules infraction")
    return "adjudication" if replay.match.adjudication else "normal"


def _comment(text: str, commands: str = "") -> list[str]:
    """PGN has no escape for a brace, and readers give `%` and `[` meanings of their own."""
    safe = one_line(text).translate(str.maketrans("{}[]", "()()")).replace("%", "％")
    whole = f"{safe} {commands}".strip()
    return f"{{{whole}}}".split() if whole else []


def _quoted(value: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", one_line(value))
