"""The games of OpenSpiel, by `openspiel:NAME`. The other modules here need that extra."""

from typing import Any

from tdarena.errors import InputError
from tdarena.games.game import Game
from tdarena.games.source import GameSource


class OpenSpielSource(GameSource):
    def load(self) -> type[Game[Any, Any]]:
        try:
            from tdarena.games.openspiel.loading import load_openspiel
        except ImportError as error:
            raise InputError(
                f"{self.spec} needs OpenSpiel, which cannot be imported ({error}). "
                "Install tdarena with that extra: pip install '.[openspiel]'"
            ) from None
        return load_openspiel(self.spec.partition(":")[2])
