"""Pure rules. The names in `__all__` are the public interface for authors of games."""

from tdarena.games.dice import Dice
from tdarena.games.freeform import FreeformGame
from tdarena.games.game import Event, Game, IllegalMove, Result, Rules, View, places_by
from tdarena.games.played import Played

__all__ = [
    "Dice",
    "Event",
    "FreeformGame",
    "Game",
    "IllegalMove",
    "Played",
    "Result",
    "Rules",
    "View",
    "places_by",
]
