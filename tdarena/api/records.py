"""`export` and `replay`. Each gives its text piece by piece, so any size of run will do."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from tdarena.api.keywords import checked
from tdarena.config.options import MatchNumber, Option, OwnGamesOption, SeasonOption, Spec, as_list
from tdarena.contest.published import open_match
from tdarena.protocols.messages import line_of
from tdarena.replays.stored_game import replaying
from tdarena.report import exports, match_text, position
from tdarena.report.pgn import pgn_games
from tdarena.store.run import Run
from tdarena.support.errors import InputError
from tdarena.support.text import printable

_EXPORTS: dict[str, Callable[[Run], Iterator[bytes]]] = {
    "csv": exports.csv_lines,
    "jsonl": lambda run: map(line_of, exports.matches(run)),
    "steps": lambda run: map(line_of, exports.steps(run)),
    "pgn": pgn_games,
}


@checked
def export(
    run: Spec,
    *,
    format: Annotated[Literal["csv", "jsonl", "steps", "pgn"], Option()] = "csv",
    season: SeasonOption = None,
) -> Iterator[str]:
    """A run's results for other tools."""
    with Run(Path(run), season) as opened:
        yield from map(bytes.decode, _EXPORTS[format](opened))


@checked
def replay(
    run: Spec,
    match: MatchNumber,
    *,
    seat: Annotated[int | None, Option("Only what this seat saw.", "N", Meta(ge=0))] = None,
    wire: Annotated[bool, Option("Print the lines that the seat was sent.")] = False,
    every_move: Annotated[bool, Option("Show the position after every move.")] = False,
    move: Annotated[
        int | None, Option("Show only the position before it.", "N", Meta(ge=1))
    ] = None,
    game: OwnGamesOption = (),
) -> Iterator[str]:
    """One match, move by move."""
    if move and (wire or every_move):
        raise InputError("--move shows one position. Leave out --wire and --every-move.")
    with open_match(Path(run), match, as_list(game)) as opened:
        if (wire and seat is None) or (seat or 0) >= opened.settings.players:
            raise InputError(f"Name a seat from 0 to {opened.settings.players - 1} with --seat.")
        with replaying(opened, opened.record(match)) as played:
            if wire and seat is not None:
                yield from map(bytes.decode, match_text.wire(opened, played, seat))
            elif move:
                yield printable("\n".join(position.show_move(opened, played, move, seat))) + "\n"
            else:
                for text in match_text.narrate(opened, played, seat, every_move=every_move):
                    yield printable(text) + "\n"
