"""`play`. It needs a person at a terminal, so it is not among the public names."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from msgspec import Meta

from tdarena.api.call import Call
from tdarena.api.keywords import takes
from tdarena.config.flags import tournament_of
from tdarena.config.options import GameOptions, Option, Spec
from tdarena.config.strangers import with_entrants
from tdarena.formats.person import PersonMatch, PersonOptions
from tdarena.formats.registry import as_stored
from tdarena.runner.options import MachineOptions
from tdarena.support.blocking import run_blocking
from tdarena.support.errors import InputError
from tdarena.versions.specs import from_command_line
from tdarena.workbench.play import Terminal, play_person


@dataclass
class PlayRequest(GameOptions):
    game: str
    bots: Sequence[str]
    terminal: Terminal
    _: KW_ONLY
    seat: Annotated[int, Option("Your seat.", "N", Meta(ge=0))] = 0
    out: Annotated[Spec | None, Option("A new folder for the match.", "RUN")] = None


@takes(PlayRequest)
def play(request: PlayRequest) -> list[str]:
    """Play one match and store it. Gives the warnings."""
    tournament = tournament_of(
        request.game,
        request,
        fewest=len(request.bots) + 1,
        format=PersonMatch.format,
        options=as_stored(PersonOptions(request.seat)),
        deals=1,
    )
    players, bots = tournament.settings.players, from_command_line(request.bots)
    if request.seat >= players or len(bots) >= players:
        raise InputError(f"There are {players} seats, from 0, and one is yours. Raise --players.")
    with Call(MachineOptions(), request.out) as call:
        folder = call.new_folder("play", tournament.settings.game_name)
        tournament = with_entrants(tournament, bots, request.isolation)
        run_blocking(play_person, tournament, folder, call.watcher, request.terminal)
    return call.watcher.warnings
