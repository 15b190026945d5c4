"""The games of OpenSpiel, by `openspiel:NAME`. The other modules here need that extra."""

from collections.abc import Mapping
from typing import Any

from tdarena.games.game import Game
from tdarena.games.source import GameSource
from tdarena.support.errors import InputError


class OpenSpielSource(GameSource):
    def load(self) -> type[Game[Any, Any]]:
        return self.load_version(None)

    def load_version(self, rules_version: int | None) -> type[Game[Any, Any]]:
        _need_openspiel()
        from tdarena.games.openspiel.loading import load_openspiel

        return load_openspiel(self.spec.partition(":")[2], rules_version)

    def objection(self, rules: Mapping[str, Any]) -> str | None:
        _need_openspiel()
        from tdarena.games.openspiel.loading import objection_to

        return objection_to(self.spec.partition(":")[2], rules)

    def side_names(self) -> tuple[str, ...]:
        name = self.spec.partition(":")[2].partition("(")[0]
        return ("Black", "White") if name in ("chess", "go") else ()

    def imported_from(self) -> list[str]:
        import pyspiel

        return [pyspiel.__file__]


def openspiel_names() -> list[str]:
    _need_openspiel()
    from tdarena.games.openspiel.loading import playable_names

    return playable_names()


def _need_openspiel() -> None:
    try:
        import pyspiel  # noqa: F401
    except ImportError as error:
        raise InputError(
            f"OpenSpiel cannot be imported ({error}). Install tdarena with that extra: "
            "pip install '.[openspiel]'"
        ) from None
