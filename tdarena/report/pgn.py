"""Chess matches in Portable Game Notation, as its export format has them."""

import re
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from tdarena.core.records import Fault
from tdarena.core.replay import Replay, Step
from tdarena.replays.stored_game import replaying, setup_of
from tdarena.store.run import Run
from tdarena.support.errors import InputError
from tdarena.support.text import one_line

if TYPE_CHECKING:
    from tdarena.games.openspiel.chess import Chess

_WIDTH = 79
_TERMINATIONS = {"timeout": "time forfeit", "crash": "abandoned"}


def pgn_games(run: Run) -> Iterator[bytes]:
    """They hold no date and no measured time, so that two runs' exports can be compared."""
    setup = setup_of(run)
    if not hasattr(setup.game, "from_uci"):
        raise InputError(
            f"PGN is for openspiel:chess, and {run.folder} is of {run.settings.game_name}. "
            "Use --format jsonl for its moves."
        )
    for record in run.records():
        with replaying(run, record, setup) as replay:
            text = _game(run.settings.name, replay)
        yield text.encode()


def _game(event: str, replay: Replay) -> str:
    game, outcome = cast("Chess", replay.match.game), replay.outcome
    plan, faults = outcome.plan, outcome.faults
    tokens = list(_moves(replay, game))
    white, black = outcome.places[game.WHITE], outcome.places[game.BLACK]
    result = "1/2-1/2" if white == black else "1-0" if white < black else "0-1"
    tags = {
        "Event": event,
        "Site": "?",
        "Date": "????.??.??",
        "Round": f"{plan.deal}.{plan.number}",
        "White": plan.bots[game.WHITE],
        "Black": plan.bots[game.BLACK],
        "Result": result,
    }
    if not game.has_standard_start:
        tags |= {"FEN": game.start_fen, "SetUp": "1"}
    tags |= {"PlyCount": str(len(replay.match.moves)), "Termination": _termination(faults)}
    if game.is_chess960:
        tags["Variant"] = "Chess960"
    names = {game.WHITE: "White", game.BLACK: "Black"}
    endings = [f"{names[fault.seat]} {fault.detail}" for fault in faults]
    tokens += _comment("; ".join(endings) or game.explain_result([names[0], names[1]]))
    header = "".join(f'[{name} "{_quoted(value)}"]\n' for name, value in tags.items())
    moves = textwrap.fill(
        " ".join([*tokens, result]), _WIDTH, break_long_words=False, break_on_hyphens=False
    )
    return f"{header}\n{moves}\n\n"


def _moves(replay: Replay, game: "Chess") -> Iterator[str]:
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
        yield from (comment := _comment(_remark(step)))
        needs_number = bool(comment)


def _remark(step: Step) -> str:
    return "book" if step.source == "opening" else step.note or ""


def _termination(faults: tuple[Fault, ...]) -> str:
    return _TERMINATIONS.get(faults[0].kind, "rules infraction") if faults else "normal"


def _comment(text: str) -> list[str]:
    """PGN has no escape for a brace, and readers give `%` and `[` meanings of their own."""
    safe = one_line(text).translate(str.maketrans("{}[]", "()()")).replace("%", "％")
    return f"{{{safe.strip()}}}".split() if safe.strip() else []


def _quoted(value: str) -> str:
    return re.sub(r'["\\]', r"\\\g<0>", one_line(value))
