"""`play`. It needs a person at a terminal, so it is not among the public names."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from tdarena.api.call import Call
from tdarena.config.options import Given, tournament_of
from tdarena.formats.person import PersonMatch, PersonOptions
from tdarena.formats.registry import as_stored
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import InputError
from tdarena.versions.specs import from_command_line
from tdarena.workbench.play import Terminal, play_person


def play(
    game: str, specs: Sequence[str], seat: int, out: Path | None, given: Given, terminal: Terminal
) -> list[str]:
    """Play one match and store it. Gives the warnings."""
    own = {"format": PersonMatch.format, "options": as_stored(PersonOptions(seat)), "deals": 1}
    tournament = tournament_of(game, given, fewest=len(specs) + 1, **own)
    players, bots = tournament.settings.players, from_command_line(specs)
    if not 0 <= seat < players or len(bots) >= players:
        raise InputError(f"There are {players} seats, from 0, and one is yours. Raise --players.")
    with Call({"out": out}) as call:
        folder = call.new_folder("play", tournament.settings.game_name)
        tournament = replace(tournament, entrants=list(bots))
        run_blocking(play_person, tournament, folder, call.watcher, terminal)
    return call.watcher.warnings
