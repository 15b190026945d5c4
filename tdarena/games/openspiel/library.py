"""Loading a game of OpenSpiel's, and judging whether the arena can play it."""

import contextlib
import functools
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
import pyspiel

from tdarena.support.text import one_line

#: A game's parameters, with its `name` among them. A wrapped game is such a mapping too.
Parameters = Mapping[str, Any]

_Type = pyspiel.GameType
COOPERATIVE = "it is cooperative: all its players get one score, so none can win"
_FILE_PARAMETER = re.compile(r"filename|.*_(file|root)")


class Refusal(ValueError):
    """Why a game cannot be played, as a clause."""


@contextlib.contextmanager
def refusing() -> Iterator[None]:
    """Turn OpenSpiel's errors into `Refusal`. It also prints each of them, which is silenced."""
    kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    except Refusal:
        raise
    except (RuntimeError, ValueError, IndexError, TypeError, MemoryError) as error:
        said = " ".join(re.sub(r"^\S+\.(cc|h):\d+", "it needs", str(error)).split())
        raise Refusal(f"OpenSpiel says: {one_line(said, 300).rstrip('.')}") from None
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nowhere)


@functools.cache
def game_types() -> dict[str, Any]:
    return {kind.short_name: kind for kind in pyspiel.registered_games()}


def is_playable(name: str) -> bool:
    """With no parameters. Some games are slow to load, so few are loaded to find out."""
    kind = game_types()[name]
    try:
        _refuse_kind(kind)
        return bool(kind.default_loadable and (kind.min_num_players > 1 or load({"name": name})))
    except Refusal:
        return False


def load(parameters: Parameters) -> Any:
    """OpenSpiel's game, if the arena can play it. Raises `Refusal`."""
    return _load(msgspec.json.encode(parameters, order="sorted"))


@functools.lru_cache(maxsize=64)
def _load(encoded: bytes) -> Any:
    parameters = msgspec.json.decode(encoded)
    _refuse_files(parameters)
    if (kind := game_types()[parameters["name"]]).default_loadable:
        _refuse_kind(kind)
    with refusing():
        game = pyspiel.load_game(parameters.pop("name"), parameters)
        _refuse_kind(game.get_type())
        if game.num_players() < 2:
            raise Refusal(
                "these parameters leave it one player, who has nobody to be rated against"
            )
        game.new_initial_state()
    return game


def _refuse_files(parameters: Parameters) -> None:
    for key, value in parameters.items():
        if isinstance(value, dict):
            _refuse_files(value)
        elif value and _FILE_PARAMETER.fullmatch(key):
            raise Refusal(f"its {key} names a file, which a run could not keep")


def _refuse_kind(kind: Any) -> None:
    if kind.dynamics == _Type.Dynamics.MEAN_FIELD:
        raise Refusal("it is a mean-field game, with a crowd in place of seats")
    if kind.max_num_players < 2:
        raise Refusal("it is for one player, who has nobody to be rated against")
    if kind.utility == _Type.Utility.IDENTICAL:
        raise Refusal(COOPERATIVE)
    if kind.chance_mode == _Type.ChanceMode.SAMPLED_STOCHASTIC:
        raise Refusal("it draws its own chance and does not list it, so no match could be replayed")
    if not (kind.provides_observation_string or kind.provides_information_state_string):
        raise Refusal("it has no text for what a player sees")


def has_secrets(game: Any) -> bool:
    return declares_secrets(game.get_type())


def declares_secrets(kind: Any) -> bool:
    return bool(kind.information == _Type.Information.IMPERFECT_INFORMATION)


def has_chance(game: Any) -> bool:
    # Chess960 calls itself deterministic, and then draws its first position.
    is_declared = game.get_type().chance_mode != _Type.ChanceMode.DETERMINISTIC
    return bool(is_declared or game.new_initial_state().is_chance_node())
